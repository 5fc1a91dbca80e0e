import { once } from "node:events";
import { createServer, type Socket } from "node:net";
import { createServer as createTlsServer } from "node:tls";
import { describeFailure } from "../errors/user-error.js";
import type { ClientSession } from "../http2/client-session.js";
import type { Headers } from "../http2/hpack.js";
import { type OnCall, ServerSession } from "../http2/server-session.js";
import type { Stream } from "../http2/stream.js";
import {
  type Address,
  Body,
  exchange,
  framed,
  lostConnection,
  type Reply,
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

function fail(caller: Stream, error: unknown): void {
  const { trailers } = error instanceof StatusError ? error : statusError(STATUS.unknown, describeFailure(error));
  caller.send({ ...RESPONSE, ...trailers }, true);
}

function pipe(from: Stream, to: Stream, onPart?: () => void): void {
  to.on("drain", () => from.resume());
  from.read((part, last) => {
    onPart?.();
    if (!to.send(part, last)) from.pause();
  });
}

function relay(caller: Stream, headers: Headers, upstream: ClientSession): void {
  const callee = upstream.request(headers);
  let answering = false;
  caller.on("close", () => callee.cancel());
  // After an answer that is complete, the caller's stream takes nothing more.
  callee.on("close", (cause) => {
    if (answering) caller.send(lostConnection(cause).trailers, true);
    else fail(caller, lostConnection(cause));
  });
  pipe(callee, caller, () => (answering = true));
  pipe(caller, callee);
}

function intercept(caller: Stream, headers: Headers, upstream: Upstream, by: Interceptor): void {
  const request = new Body();
  const { "grpc-encoding": _, "grpc-accept-encoding": __, ...metadata } = headers;
  let latest: Reply | undefined;
  const forward: Forward = async (message, path) => {
    const session = await upstream(path ?? String(headers[":path"]));
    latest = await exchange(session, path ? { ...metadata, ":path": path } : metadata, message, caller);
    return latest.message;
  };
  const answer = async (): Promise<void> => {
    const response = framed(await by(request.message(), forward));
    caller.send(latest?.headers ?? RESPONSE);
    caller.send(response);
    caller.send(latest?.trailers ?? { "grpc-status": "0" }, true);
  };
  caller.read((part, last) => {
    if (Buffer.isBuffer(part)) request.add(part);
    // A cancellation may follow in the same read.
    if (last) queueMicrotask(() => caller.closed || answer().catch((error: unknown) => fail(caller, error)));
  });
}

/** A gRPC server that stands in for another: streams, metadata, statuses and methods unknown to it all get through. */
export async function startProxy({ listen, tls, upstream, interceptors }: ProxyOptions): Promise<RunningProxy> {
  const reach: Upstream = typeof upstream === "function" ? upstream : async () => upstream;
  const onCall: OnCall = (caller, headers) => {
    const interceptor = interceptors.get(String(headers[":path"]));
    if (interceptor) return intercept(caller, headers, reach, interceptor);
    reach(String(headers[":path"]))
      .then((session) => caller.closed || relay(caller, headers, session))
      .catch((error: unknown) => fail(caller, error));
  };
  const sessions = new Map<Socket, ServerSession>();
  const accept = (socket: Socket): void => {
    sessions.set(socket, new ServerSession(socket, onCall));
    socket.once("close", () => sessions.delete(socket));
  };
  const server = tls
    ? createTlsServer({ ...tls, ALPNProtocols: ["h2"], requestCert: true, rejectUnauthorized: true }, accept)
    : createServer(accept);
  await once(server.listen(listen), "listening");
  const address = server.address();
  return {
    port: typeof address === "object" ? address?.port : undefined,
    async drain() {
      server.close();
      const closed = [...sessions.keys()].map((socket) => new Promise((resolve) => socket.once("close", resolve)));
      for (const session of sessions.values()) session.close();
      await Promise.all(closed);
    },
    close() {
      server.close();
      for (const session of sessions.values()) session.destroy();
    },
  };
}
