// gRPC as HTTP/2 carries it. Loading a gRPC library would cost a plugin more than all its work.
import { connect as connectPlain } from "node:net";
import { connect as connectTls } from "node:tls";
import { unzipSync } from "node:zlib";
import { UserError } from "../errors/user-error.js";
import { ClientSession } from "../http2/client-session.js";
import type { Headers } from "../http2/hpack.js";
import type { Stream } from "../http2/stream.js";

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

export function framed(message: Uint8Array): Buffer {
  const frame = Buffer.allocUnsafe(PREFIX_BYTES + message.length);
  frame.writeUInt8(0);
  frame.writeUInt32BE(message.length, 1);
  frame.set(message, PREFIX_BYTES);
  return frame;
}

export const tooLarge = (): StatusError =>
  statusError(STATUS.exhausted, `a message has more than ${MAX_MESSAGE_BYTES} bytes`);

/** Gathers one side of a unary call. */
export class Body {
  readonly #chunks: Buffer[] = [];
  #size = 0;

  add(chunk: Buffer): void {
    this.#size += chunk.length;
    if (this.#size <= PREFIX_BYTES + MAX_MESSAGE_BYTES) this.#chunks.push(chunk);
  }

  /** Its one message, once all of it has come. */
  message(): Buffer {
    if (this.#size > PREFIX_BYTES + MAX_MESSAGE_BYTES) throw tooLarge();
    const frame = Buffer.concat(this.#chunks);
    if (frame.length < PREFIX_BYTES || frame.readUInt32BE(1) !== frame.length - PREFIX_BYTES)
      throw statusError(STATUS.internal, "a unary call did not carry exactly one message");
    const message = frame.subarray(PREFIX_BYTES);
    return frame[0] === 0 ? message : unzipSync(message, { maxOutputLength: MAX_MESSAGE_BYTES });
  }
}

/** Connects to a gRPC server on this machine. A failure shows in the calls. End it with `destroy()`. */
export function dial(address: Address, tls?: Tls): ClientSession {
  if (!tls) return new ClientSession(connectPlain(address), "http");
  return new ClientSession(connectTls({ ...address, ...tls, servername: "localhost", ALPNProtocols: ["h2"] }), "https");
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

/** Sends a call's one message, and hears the answer. It rejects with a `StatusError` unless the call ends well. */
export function converse(
  stream: Stream,
  request: Uint8Array,
  onData: (chunk: Buffer) => void,
): Promise<Omit<Reply, "message">> {
  return new Promise((resolve, reject) => {
    let headers: Headers | undefined;
    let ending: Headers | undefined;
    stream.read((part, last) => {
      if (Buffer.isBuffer(part)) onData(part);
      else if (last) ending = part;
      else headers = part;
    });
    stream.on("close", (cause) => {
      const { ":status": _, ...trailers } = ending ?? {};
      if (trailers["grpc-status"] === undefined) reject(lostConnection(cause));
      else if (trailers["grpc-status"] !== "0") reject(new StatusError(trailers));
      else resolve({ headers: headers ?? {}, trailers });
    });
    stream.send(framed(request), true);
  });
}

/** One unary call, which is cancelled if `caller` closes first. It rejects with a `StatusError`. */
export async function exchange(
  session: ClientSession,
  metadata: Headers,
  request: Uint8Array,
  caller?: Stream,
): Promise<Reply> {
  if (caller?.closed) throw statusError(STATUS.cancelled, "the call was cancelled");
  const stream = session.request(metadata);
  const body = new Body();
  const cancel = (): void => stream.cancel();
  caller?.on("close", cancel);
  try {
    const { headers, trailers } = await converse(stream, request, (chunk) => body.add(chunk));
    return { headers, message: body.message(), trailers };
  } finally {
    caller?.off("close", cancel);
  }
}

export type { ClientSession };
