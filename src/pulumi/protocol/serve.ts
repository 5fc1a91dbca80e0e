import { STATUS, statusError } from "../../rpc/http2-call.js";
import { startProxy } from "../../rpc/proxy.js";
import type { Handler } from "../bridge/service.js";

const PARENT_POLL_MS = 500;
/** How long running calls have to end after a stop. The engine allows five seconds before it kills a plugin. */
const WIND_DOWN_MS = 2500;

/** The engine's address: the last argument, after any logging flags. */
export function engineAddress(args: readonly string[]): string | undefined {
  return args.findLast((arg) => /^[^-].*:\d+$/.test(arg));
}

/** The handler of each call, by its full path. */
export type Server = Map<string, Handler>;

/** From now on, these handlers answer the calls of their names. */
export function addHandlers(server: Server, handlers: Record<string, Handler>): void {
  for (const [name, handler] of Object.entries(handlers)) server.set(`/pulumirpc.ResourceProvider/${name}`, handler);
}

export function providerServer(handlers: Record<string, Handler>): Server {
  const server: Server = new Map();
  addHandlers(server, handlers);
  return server;
}

/** Calls `end` when the plugin is told to stop or the engine has died, perhaps more than once. */
export function onDismissal(end: () => void): void {
  // On Windows the engine sends Ctrl-Break (sdk/go/common/util/cmdutil/term_windows.go).
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK"]) process.on(signal, end);
  const engine = process.ppid;
  setInterval(() => process.ppid !== engine && end(), PARENT_POLL_MS).unref();
}

/** What stands behind a plugin's server. */
export interface Backend {
  /** Asks running calls to end. */
  cancel(): Promise<void>;
  close(): Promise<void>;
}

/** Listens on loopback, tells the engine where, and ends the process when told to or when the engine has died. */
export async function serve(server: Server, backend: Backend): Promise<void> {
  const listening = startProxy({
    listen: { host: "127.0.0.1", port: 0 },
    interceptors: server,
    upstream: (path) => Promise.reject(statusError(STATUS.unimplemented, `Spandrel does not implement ${path}`)),
  });
  let ending = false;
  const end = async (): Promise<void> => {
    if (ending) return;
    ending = true;
    const drained = backend.cancel().then(async () => (await listening).drain());
    await Promise.race([drained, new Promise((resolve) => setTimeout(resolve, WIND_DOWN_MS))]).catch(() => {});
    await backend.close();
    process.exit(0);
  };
  onDismissal(end);

  process.stdout.write(`${(await listening).port}\n`);
}
