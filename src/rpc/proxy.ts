import { once } from "node:events";
import { createSecureServer, createServer, type ServerHttp2Session, type ServerHttp2Stream } from "node:http2";
import { describeFailure } from "../errors/user-error.js";
import {
  type Canceller,
  cancel,
  endWith,
  exchange,
  lostConnection,
  MessageReader,
  notUnary,
  type Reply,
  STATUS,
  StatusError,
  statusError,
} from "./http2-call.js";
import {
  type Address,
  type ClientSession,
  type Headers,
  headersOf,
  SESSION_OPTIONS,
  SESSION_WINDOW_BYTES,
  type Tls,
} from "./session.js";

/** Calls the server behind, with the caller's metadata, deadline and cancellation. `path` defaults to the caller's. */
export type Forward = (request: Uint8Array, path?: string) => Promise<Buffer>;

/**
 * Answers one unary call. A `StatusError` that it throws, its own or one from `forward`, reaches the caller with all
 * its trailers; any other error does as UNKNOWN.
 */
export type Interceptor = (request: Buffer, forward: Forward) => Promise<Uint8Array>;

export type Upstream = (path: string) => Promise<ClientSession>;

export interface ProxyOptions {
  /** Port 0 takes a free one. */
  readonly listen: Address;
  readonly tls?: Tls | undefined;
  /** From `dial`; or, for a server that starts late, a function that gives it for each call's path. */
  readonly upstream: ClientSession | Upstream;
  /** By full path, such as `/pulumirpc.ResourceProvider/Diff`. Every other call is forwarded as it is. */
  readonly interceptors: ReadonlyMap<string, Interceptor>;
}

export interface RunningProxy {
  /** Undefined on a Unix socket. */
  readonly port: number | undefined;
  /** Takes no more calls, and resolves once the running ones have been answered. */
  drain(): Promise<void>;
  /** Drops every caller. The upstream session stays open. */
  close(): void;
}

const RESPONSE = { ":status": "200", "content-type": "application/grpc" };

const isGone = (stream: ServerHttp2Stream): boolean => stream.closed || stream.destroyed;
const cancelled = (): StatusError => statusError(STATUS.cancelled, "the call was cancelled");

function respondWithTrailers(caller: ServerHttp2Stream, headers: Headers, trailers: () => Headers): void {
  caller.respond(headers, { waitForTrailers: true, sendDate: false } as { waitForTrailers: true });
  caller.once("wantTrailers", () => isGone(caller) || caller.sendTrailers(trailers()));
}

/** A response that is only a status. */
function refuse(caller: ServerHttp2Stream, trailers: Headers): void {
  if (!isGone(caller) && !caller.headersSent) caller.respond({ ...RESPONSE, ...trailers }, { endStream: true });
  caller.resume();
}

function fail(caller: ServerHttp2Stream, error: unknown): void {
  refuse(caller, (error instanceof StatusError ? error : statusError(STATUS.unknown, describeFailure(error))).trailers);
}

function relay(caller: ServerHttp2Stream, headers: Headers, upstream: ClientSession): void {
  if (upstream.closed) throw lostConnection(upstream.cause);
  let trailers: Headers | undefined;
  let failure: Error | undefined;
  const outcome = (): Headers => trailers ?? lostConnection(upstream.cause ?? failure).trailers;
  const callee = upstream.request(headers, (received, last) => {
    if (last) {
      trailers = received;
      // The rest of the request is of no use now.
      caller.unpipe(callee).resume();
      callee.end();
      if (caller.headersSent) return;
      callee.resume();
      refuse(caller, received);
    } else if (!isGone(caller)) {
      respondWithTrailers(caller, received, outcome);
      callee.pipe(caller);
    }
  });
  callee.on("error", (error) => (failure = error));
  callee.on("close", () => {
    if (!caller.headersSent) refuse(caller, outcome());
    else if (!isGone(caller)) caller.resume().end();
  });
  caller.on("close", () => {
    callee.unpipe(caller).resume();
    if (!trailers) cancel(callee);
  });
  // Node also ends a cancelled stream, which must not look like a complete request.
  caller.on("end", () => caller.rstCode || callee.end());
  caller.pipe(callee, { end: false });
}

function intercept(caller: ServerHttp2Stream, headers: Headers, upstream: Upstream, by: Interceptor): void {
  const { "grpc-encoding": _, "grpc-accept-encoding": __, ...metadata } = headers;
  const withCaller: Canceller = (giveUp) => {
    const onClose = (): void => giveUp(cancelled());
    caller.once("close", onClose);
    return () => caller.off("close", onClose);
  };
  let latest: Reply | undefined;
  const forward: Forward = async (message, path) => {
    const session = await upstream(path ?? String(headers[":path"]));
    if (isGone(caller)) throw cancelled();
    latest = await exchange(session, path ? { ...metadata, ":path": path } : metadata, message, withCaller);
    return latest.message;
  };

  let request: Buffer | undefined;
  const reader = new MessageReader((message) => {
    if (request) throw notUnary();
    request = message;
  });
  const answer = async (): Promise<void> => {
    if (!request || !reader.isBetweenMessages) throw notUnary();
    const response = await by(request, forward);
    if (isGone(caller)) return;
    respondWithTrailers(caller, latest?.headers ?? RESPONSE, () => latest?.trailers ?? { "grpc-status": "0" });
    endWith(caller, response);
  };
  caller.on("data", (chunk: Buffer) => {
    try {
      if (!caller.headersSent) reader.add(chunk);
    } catch (error) {
      fail(caller, error);
    }
  });
  caller.on(
    "end",
    () => isGone(caller) || caller.headersSent || answer().catch((error: unknown) => fail(caller, error)),
  );
}

/** A gRPC server that stands in for another: streams, metadata, statuses and methods unknown to it all get through. */
export async function startProxy({ listen, tls, upstream, interceptors }: ProxyOptions): Promise<RunningProxy> {
  const server = tls
    ? createSecureServer({ ...SESSION_OPTIONS, ...tls, requestCert: true, rejectUnauthorized: true })
    : createServer(SESSION_OPTIONS);
  const reach: Upstream = typeof upstream === "function" ? upstream : async () => upstream;
  const sessions = new Set<ServerHttp2Session>();
  server.on("session", (session: ServerHttp2Session) => {
    sessions.add(session);
    session.once("close", () => sessions.delete(session));
    session.setLocalWindowSize(SESSION_WINDOW_BYTES);
  });
  server.on("stream", (caller: ServerHttp2Stream, _: unknown, __: unknown, raw: string[]) => {
    caller.on("error", () => {});
    // These two name this server, and the one behind may be reached in another way.
    const { ":scheme": _scheme, ":authority": _authority, ...headers } = headersOf(raw);
    const interceptor = interceptors.get(String(headers[":path"]));
    if (interceptor) return intercept(caller, headers, reach, interceptor);
    reach(String(headers[":path"]))
      .then((session) => isGone(caller) || relay(caller, headers, session))
      .catch((error: unknown) => fail(caller, error));
  });
  await once(server.listen(listen), "listening");
  const address = server.address();
  return {
    port: typeof address === "object" ? address?.port : undefined,
    async drain() {
      server.close();
      const closed = [...sessions].map((session) => new Promise((resolve) => session.once("close", resolve)));
      for (const session of sessions) session.close();
      await Promise.all(closed);
    },
    close() {
      server.close();
      for (const session of sessions) session.destroy();
    },
  };
}
