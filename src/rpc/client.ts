import {
  type Canceller,
  type ClientSession,
  callHeaders,
  converse,
  exchange,
  STATUS,
  statusError,
} from "./http2-call.js";

const deadline =
  (timeoutMs: number): Canceller =>
  (cancel) => {
    const timer = setTimeout(
      () => cancel(statusError(STATUS.overdue, `no answer within ${timeoutMs / 1000} seconds`)),
      timeoutMs,
    );
    return () => clearTimeout(timer);
  };

/** One call by its full path, such as `/pulumirpc.Engine/Log`. It rejects with a `StatusError`. */
export async function unary(
  session: ClientSession,
  path: string,
  request: Buffer,
  timeoutMs?: number,
): Promise<Buffer> {
  const canceller = timeoutMs === undefined ? undefined : deadline(timeoutMs);
  return (await exchange(session, callHeaders(path), request, canceller)).message;
}

/** Hears each message of a server's stream for as long as it lasts. If `onMessage` throws, only this call ends. */
export function subscribe(
  session: ClientSession,
  path: string,
  request: Buffer,
  onMessage: (message: Buffer) => void,
): Promise<unknown> {
  return converse(session, callHeaders(path), request, onMessage);
}

/** `host:port`, where an IPv6 host is in brackets. */
export function tcpAddress(text: string): { host: string; port: number } {
  const colon = text.lastIndexOf(":");
  return { host: text.slice(0, colon).replace(/^\[(.*)\]$/, "$1"), port: Number(text.slice(colon + 1)) };
}
