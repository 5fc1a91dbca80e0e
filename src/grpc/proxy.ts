import { once } from "node:events";
import {
  type ClientHttp2Session,
  constants,
  createSecureServer,
  createServer,
  type ServerHttp2Session,
  type ServerHttp2Stream,
} from "node:http2";
import { describeFailure } from "../errors/user-error.js";
import {
  type Address,
  exchange,
  framed,
  gather,
  type Headers,
  headersOf,
  lostConnection,
  type Reply,
  SESSION_OPTIONS,
  SESSION_WINDOW_BYTES,
  STATUS,
  StatusError,
  statusError,
  type Tls,
} from "./http2-call.js";

/** Calls the server behind, with the caller's metadata, deadline and cancellation. `path` defaults to the caller's. */
export type Forward = (request: Uint8Array, path?: string) => Promise<Buffer>;

/**
 * Answers one unary call. A `StatusError` that it throws, its own or one from `forward`, reaches the caller with all
 * its trailers; any other error does as UNKNOWN.
 */
export type Interceptor = (request: Buffer, forward: Forward) => Promise<Uint8Array>;

export type Upstream = (path: string) => Promise<ClientHttp2Session>;

export interface ProxyOptions {
  /** Port 0 takes a free one. */
  readonly listen: Address;
  readonly tls?: Tls | undefined;
  /** From `dial`; or, for a server that starts late, a function that gives it for each call's path. */
  readonly upstream: ClientHttp2Session | Upstream;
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

const RESPONSE = { ":status": 200, "content-type": "application/grpc" };
const isGone = (stream: ServerHttp2Stream): boolean => stream.closed || stream.destroyed;

function respondWithTrailers(caller: ServerHttp2Stream, headers: Headers, trailers: () => Headers): void {
  caller.respond(headers, { waitForTrailers: true, sendDate: false } as { waitForTrailers: true });
  caller.once("wantTrailers", () => isGone(caller) || caller.sendTrailers(trailers()));
}

function refuse(caller: ServerHttp2Stream, trailers: Headers): void {
  if (!isGone(caller)) caller.respond({ ...RESPONSE, ...trailers }, { endStream: true });
  caller.resume();
}

function fail(caller: ServerHttp2Stream, error: unknown): void {
  refuse(caller, (error instanceof StatusError ? error : statusError(STATUS.unknown, describeFailure(error))).trailers);
}

function relay(caller: ServerHttp2Stream, headers: Headers, upstream: ClientHttp2Session): void {
  if (upstream.closed || upstream.destroyed) {
    refuse(caller, lostConnection(undefined).trailers);
    return;
  }
  const callee = upstream.request(headers);
  let trailers: Headers | undefined;
  let failure: Error | undefined;
  const outcome = (): Headers => trailers ?? lostConnection(failure).trailers;

  callee.on("response", (_: unknown, flags: number, raw: string[]) => {
    if (isGone(caller)) return;
    if (flags & constants.NGHTTP2_FLAG_END_STREAM) {
      callee.resume();
      return refuse(caller, headersOf(raw));
    }
    respondWithTrailers(caller, headersOf(raw), outcome);
    callee.pipe(caller);
  });
  callee.on("trailers", (_: unknown, __: unknown, raw: string[]) => (trailers = headersOf(raw)));
  callee.on("error", (error) => (failure = error));
  callee.on("close", () => {
    if (!caller.headersSent) refuse(caller, outcome());
    else if (!isGone(caller)) caller.resume().end();
  });
  caller.on("close", () => {
    callee.resume();
    if (!callee.closed) callee.close(constants.NGHTTP2_CANCEL);
  });
  // Node also ends a cancelled stream, which must not look like a complete request.
  caller.on("end", () => caller.rstCode || callee.end());
  caller.pipe(callee, { end: false });
}

function intercept(caller: ServerHttp2Stream, headers: Headers, upstream: Upstream, by: Interceptor): void {
  const request = gather(caller);
  const { "grpc-encoding": _, "grpc-accept-encoding": __, ...metadata } = headers;
  let last: Reply | undefined;
  const forward: Forward = async (message, path) => {
    const session = await upstream(path ?? String(headers[":path"]));
    last = await exchange(session, path ? { ...metadata, ":path": path } : metadata, message, caller);
    return last.message;
  };
  caller.on("end", async () => {
    if (isGone(caller)) return;
    try {
      const response = framed(await by(request(), forward));
      if (isGone(caller)) return;
      respondWithTrailers(caller, last?.headers ?? RESPONSE, () => last?.trailers ?? { "grpc-status": "0" });
      caller.end(response);
    } catch (error) {
      fail(caller, error);
    }
  });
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
