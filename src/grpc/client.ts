import type { ClientHttp2Session } from "node:http2";
import { callHeaders, exchange, framed, MAX_MESSAGE_BYTES, PREFIX_BYTES, STATUS, statusError } from "./http2-call.js";

/** One call by its full path, such as `/pulumirpc.Engine/Log`. It rejects with a `StatusError`. */
export function unary(session: ClientHttp2Session, path: string, request: Buffer, timeoutMs?: number): Promise<Buffer> {
  const answer = exchange(session, callHeaders(path), request).then(({ message }) => message);
  if (timeoutMs === undefined) return answer;
  return new Promise((resolve, reject) => {
    const giveUp = (): void => reject(statusError(STATUS.overdue, `no answer within ${timeoutMs / 1000} seconds`));
    const timer = setTimeout(giveUp, timeoutMs);
    answer.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}

/** Hears each message of a server's stream for as long as it lasts. A fault ends it without a word. */
export function subscribe(session: ClientHttp2Session, path: string, onMessage: (message: Buffer) => void): void {
  const stream = session.request(callHeaders(path));
  let rest: Buffer = Buffer.alloc(0);
  stream.on("error", () => {});
  stream.on("data", (chunk: Buffer) => {
    rest = rest.length > 0 ? Buffer.concat([rest, chunk]) : chunk;
    while (rest.length >= PREFIX_BYTES) {
      const size = rest.readUInt32BE(1);
      if (size > MAX_MESSAGE_BYTES) return void stream.destroy();
      if (rest.length < PREFIX_BYTES + size) return;
      onMessage(rest.subarray(PREFIX_BYTES, PREFIX_BYTES + size));
      rest = rest.subarray(PREFIX_BYTES + size);
    }
  });
  stream.end(framed(Buffer.alloc(0)));
}

/** `host:port`, where an IPv6 host is in brackets. */
export function tcpAddress(text: string): { host: string; port: number } {
  const colon = text.lastIndexOf(":");
  return { host: text.slice(0, colon).replace(/^\[(.*)\]$/, "$1"), port: Number(text.slice(colon + 1)) };
}
