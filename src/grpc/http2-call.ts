// gRPC as HTTP/2 carries it. Loading a gRPC library would cost a plugin more than all its work.
import {
  type ClientHttp2Session,
  connect,
  constants,
  type Http2Stream,
  type OutgoingHttpHeaders,
  type SessionOptions,
} from "node:http2";
import { connect as connectPlain } from "node:net";
import { connect as connectTls } from "node:tls";
import { unzipSync } from "node:zlib";
import { UserError } from "../errors/user-error.js";

export const STATUS = {
  ok: 0,
  cancelled: 1,
  unknown: 2,
  overdue: 4,
  exhausted: 8,
  unimplemented: 12,
  internal: 13,
  unavailable: 14,
};

/** Pulumi's own limit, which is above Terraform's 256 MiB. */
export const MAX_MESSAGE_BYTES = 400 * 1024 * 1024;
export const PREFIX_BYTES = 5;
const STREAM_WINDOW_BYTES = 16 * 1024 * 1024;
export const SESSION_WINDOW_BYTES = 1024 * 1024 * 1024;

export const SESSION_OPTIONS: SessionOptions = {
  maxSessionMemory: Number.MAX_SAFE_INTEGER,
  maxHeaderListPairs: 10_000,
  // The state of a half-made resource travels in a trailer.
  maxSendHeaderBlockLength: Number.MAX_SAFE_INTEGER,
  settings: { initialWindowSize: STREAM_WINDOW_BYTES },
};

export type Headers = OutgoingHttpHeaders;

/** A Unix socket, or a TCP port. */
export type Address = { readonly path: string } | { readonly host: string; readonly port: number };

/** Mutual TLS, in PEM: this side's certificate and key, and the one certificate that it trusts. */
export interface Tls {
  readonly cert: string;
  readonly key: string;
  readonly ca: string;
}

/** A call that ended with a status other than OK. */
export class StatusError extends UserError {
  readonly code: number;

  constructor(readonly trailers: Headers) {
    const text = String(trailers["grpc-message"] ?? "");
    super(text.replace(/(%[0-9a-f]{2})+/gi, (run) => Buffer.from(run.replaceAll("%", ""), "hex").toString()));
    this.code = Number(trailers["grpc-status"] ?? STATUS.unknown);
  }
}

export function statusError(code: number, message: string): StatusError {
  const text = message.replace(/[^ -$&-~]+/g, (run) => Buffer.from(run).toString("hex").replace(/../g, "%$&"));
  return new StatusError({ "grpc-status": String(code), "grpc-message": text });
}

export const lostConnection = (cause: Error | undefined): StatusError =>
  statusError(STATUS.unavailable, `the connection was lost${cause ? `: ${cause.message}` : ""}`);

/** Node's own reading joins the values of a repeated name, which spoils binary metadata. */
export function headersOf(raw: readonly string[]): Headers {
  const headers: Record<string, string | string[]> = Object.create(null);
  for (let at = 0; at < raw.length; at += 2) {
    const [name = "", value = ""] = [raw[at], raw[at + 1]];
    const earlier = headers[name];
    headers[name] = earlier === undefined ? value : [earlier, value].flat();
  }
  return headers;
}

export function framed(message: Uint8Array): Buffer {
  const frame = Buffer.allocUnsafe(PREFIX_BYTES + message.length);
  frame.writeUInt8(0);
  frame.writeUInt32BE(message.length, 1);
  frame.set(message, PREFIX_BYTES);
  return frame;
}

/** Gathers what a stream sends. Once it has ended, the function returned gives its one message. */
export function gather(stream: Http2Stream): () => Buffer {
  const chunks: Buffer[] = [];
  let size = 0;
  stream.on("data", (chunk: Buffer) => {
    size += chunk.length;
    if (size <= PREFIX_BYTES + MAX_MESSAGE_BYTES) chunks.push(chunk);
  });
  return () => {
    if (size > PREFIX_BYTES + MAX_MESSAGE_BYTES)
      throw statusError(STATUS.exhausted, `a message has more than ${MAX_MESSAGE_BYTES} bytes`);
    const frame = Buffer.concat(chunks);
    if (size < PREFIX_BYTES || frame.readUInt32BE(1) !== size - PREFIX_BYTES)
      throw statusError(STATUS.internal, "a unary call did not carry exactly one message");
    const message = frame.subarray(PREFIX_BYTES);
    return frame[0] === 0 ? message : unzipSync(message, { maxOutputLength: MAX_MESSAGE_BYTES });
  };
}

/** Connects to a gRPC server on this machine. A failure shows in the calls. End it with `destroy()`. */
export function dial(address: Address, tls?: Tls): ClientHttp2Session {
  const session = connect(`${tls ? "https" : "http"}://localhost`, {
    ...SESSION_OPTIONS,
    createConnection: () =>
      tls ? connectTls({ ...address, ...tls, servername: "localhost", ALPNProtocols: ["h2"] }) : connectPlain(address),
  });
  session.on("error", () => {});
  session.once("connect", () => session.destroyed || session.setLocalWindowSize(SESSION_WINDOW_BYTES));
  return session;
}

export interface Reply {
  readonly headers: Headers;
  readonly message: Buffer;
  readonly trailers: Headers;
}

/** The headers of a call with no metadata and no deadline. */
export const callHeaders = (path: string): Headers => ({
  ":method": "POST",
  ":path": path,
  "content-type": "application/grpc",
  te: "trailers",
});

/** One unary call, which is cancelled if `caller` closes first. It rejects with a `StatusError`. */
export function exchange(
  session: ClientHttp2Session,
  headers: Headers,
  request: Uint8Array,
  caller?: Http2Stream,
): Promise<Reply> {
  return new Promise<() => Reply>((resolve, reject) => {
    if (caller?.closed) return reject(statusError(STATUS.cancelled, "the call was cancelled"));
    if (session.closed || session.destroyed) return reject(lostConnection(undefined));
    const stream = session.request(headers);
    const message = gather(stream);
    let first: Headers = {};
    let last: Headers | undefined;
    let failure: Error | undefined;
    const cancel = (): void => stream.close(constants.NGHTTP2_CANCEL);
    caller?.once("close", cancel);
    stream.on("response", (_: unknown, __: unknown, raw: string[]) => (first = headersOf(raw)));
    stream.on("trailers", (_: unknown, __: unknown, raw: string[]) => (last = headersOf(raw)));
    stream.on("error", (error) => (failure = error));
    stream.on("close", () => {
      caller?.off("close", cancel);
      const { ":status": _, ...trailers } = last ?? first;
      if (trailers["grpc-status"] === undefined) reject(lostConnection(failure));
      else if (trailers["grpc-status"] !== "0") reject(new StatusError(trailers));
      else resolve(() => ({ headers: first, message: message(), trailers }));
    });
    stream.end(framed(request));
  }).then((read) => read());
}
