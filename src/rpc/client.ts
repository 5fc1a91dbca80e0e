import type { ClientSession } from "../http2/client-session.js";
import {
  callHeaders,
  converse,
  exchange,
  MAX_MESSAGE_BYTES,
  PREFIX_BYTES,
  STATUS,
  statusError,
  tooLarge,
} from "./http2-call.js";

/** One call by its full path, such as `/pulumirpc.Engine/Log`. It rejects with a `StatusError`. */
export function unary(session: ClientSession, path: string, request: Buffer, timeoutMs?: number): Promise<Buffer> {
  const answer = exchange(session, callHeaders(path), request).then(({ message }) => message);
  if (timeoutMs === undefined) return answer;
  return new Promise((resolve, reject) => {
    const giveUp = (): void => reject(statusError(STATUS.overdue, `no answer within ${timeoutMs / 1000} seconds`));
    const timer = setTimeout(giveUp, timeoutMs);
    answer.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}

/** Hears each message of a server's stream for as long as it lasts. If `onMessage` throws, only this call ends. */
export function subscribe(
  session: ClientSession,
  path: string,
  request: Buffer,
  onMessage: (message: Buffer) => void,
): Promise<unknown> {
  return new Promise((resolve, reject) => {
    const stream = session.request(callHeaders(path));
    let rest: Buffer = Buffer.alloc(0);
    const split = (chunk: Buffer): void => {
      rest = rest.length > 0 ? Buffer.concat([rest, chunk]) : chunk;
      while (rest.length >= PREFIX_BYTES) {
        const size = rest.readUInt32BE(1);
        if (size > MAX_MESSAGE_BYTES) throw tooLarge();
        if (rest.length < PREFIX_BYTES + size) return;
        onMessage(rest.subarray(PREFIX_BYTES, PREFIX_BYTES + size));
        rest = rest.subarray(PREFIX_BYTES + size);
      }
    };
    const hear = (chunk: Buffer): void => {
      try {
        split(chunk);
      } catch (error) {
        reject(error);
        stream.cancel();
      }
    };
    converse(stream, request, hear).then(resolve, reject);
  });
}

/** `host:port`, where an IPv6 host is in brackets. */
export function tcpAddress(text: string): { host: string; port: number } {
  const colon = text.lastIndexOf(":");
  return { host: text.slice(0, colon).replace(/^\[(.*)\]$/, "$1"), port: Number(text.slice(colon + 1)) };
}
