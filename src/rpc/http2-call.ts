// gRPC as HTTP/2 carries it. A gRPC library cannot pass on calls that it does not know, as a proxy must.
import { constants, type Http2Stream } from "node:http2";
import { unzipSync } from "node:zlib";
import { UserError } from "../errors/user-error.js";
import { type Address, ClientSession, type Headers, type Tls } from "./session.js";

export type { Address, ClientSession, Tls };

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
const PREFIX_BYTES = 5;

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

function prefixOf(message: Uint8Array): Buffer {
  const prefix = Buffer.alloc(PREFIX_BYTES);
  prefix.writeUInt32BE(message.length, 1);
  return prefix;
}

export const framed = (message: Uint8Array): Buffer => Buffer.concat([prefixOf(message), message]);

/** Sends a side's one message. A large one is not copied. */
export function endWith(stream: Http2Stream, message: Uint8Array): void {
  if (message.length < 65_536) return void stream.end(framed(message));
  stream.write(prefixOf(message));
  stream.end(message);
}

/** Splits what a stream sends into messages. Each is copied once, into a buffer of the size that its prefix gives. */
export class MessageReader {
  readonly #prefix = Buffer.alloc(PREFIX_BYTES);
  #filling = this.#prefix;
  #filled = 0;

  constructor(private readonly onMessage: (message: Buffer) => void) {}

  get isBetweenMessages(): boolean {
    return this.#filling === this.#prefix && this.#filled === 0;
  }

  add(chunk: Buffer): void {
    for (let at = 0; ; ) {
      const copied = chunk.copy(this.#filling, this.#filled, at);
      at += copied;
      this.#filled += copied;
      if (this.#filled < this.#filling.length) return;
      const full = this.#filling;
      this.#filled = 0;
      if (full === this.#prefix) {
        const size = full.readUInt32BE(1);
        if (size > MAX_MESSAGE_BYTES)
          throw statusError(STATUS.exhausted, `a message has more than ${MAX_MESSAGE_BYTES} bytes`);
        this.#filling = Buffer.allocUnsafe(size);
      } else {
        this.#filling = this.#prefix;
        this.onMessage(this.#prefix[0] === 0 ? full : unzipSync(full, { maxOutputLength: MAX_MESSAGE_BYTES }));
      }
    }
  }
}

export const notUnary = (): StatusError =>
  statusError(STATUS.internal, "a unary call did not carry exactly one message");

/** Connects to a gRPC server on this machine. A failure shows in the calls. End it with `destroy()`. */
export const dial = (address: Address, tls?: Tls): ClientSession => new ClientSession(address, tls);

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

/** Ends a call before its server has. Node's servers hang up after about a thousand resets, so no other call gets one. */
export function cancel(stream: Http2Stream): void {
  if (!stream.closed) stream.close(constants.NGHTTP2_CANCEL);
}

/** Is given the function that cancels a call with an error. It returns one to be run when the call has ended. */
export type Canceller = (cancel: (error: unknown) => void) => () => void;

/** Sends a call's one message, and hears those of the response. If `onMessage` throws, that ends the call. */
export function converse(
  session: ClientSession,
  metadata: Headers,
  request: Uint8Array,
  onMessage: (message: Buffer) => void,
  canceller?: Canceller,
): Promise<Omit<Reply, "message">> {
  return new Promise((resolve, reject) => {
    if (session.closed) throw lostConnection(session.cause);
    let headers: Headers = {};
    let ending: Headers = {};
    let failure: Error | undefined;
    const stream = session.request(metadata, (received, last) => {
      if (last) ending = received;
      else headers = received;
    });
    const giveUp = (error: unknown): void => {
      reject(error);
      stream.removeAllListeners("data").resume();
      cancel(stream);
    };
    const release = canceller?.(giveUp);
    const reader = new MessageReader(onMessage);
    stream.on("data", (chunk: Buffer) => {
      try {
        reader.add(chunk);
      } catch (error) {
        giveUp(error);
      }
    });
    stream.on("error", (error) => (failure = error));
    stream.on("close", () => {
      release?.();
      const { ":status": _, ...trailers } = ending;
      if (trailers["grpc-status"] === undefined) reject(lostConnection(session.cause ?? failure));
      else if (trailers["grpc-status"] !== "0") reject(new StatusError(trailers));
      else if (!reader.isBetweenMessages) reject(statusError(STATUS.internal, "a message was cut short"));
      else resolve({ headers, trailers });
    });
    endWith(stream, request);
  });
}

/** One unary call. It rejects with a `StatusError`. */
export async function exchange(
  session: ClientSession,
  metadata: Headers,
  request: Uint8Array,
  canceller?: Canceller,
): Promise<Reply> {
  let message: Buffer | undefined;
  const keep = (received: Buffer): void => {
    if (message) throw notUnary();
    message = received;
  };
  const { headers, trailers } = await converse(session, metadata, request, keep, canceller);
  if (!message) throw notUnary();
  return { headers, message, trailers };
}
