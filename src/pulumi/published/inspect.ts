import type { Copies } from "../../project/wrap/search.js";
import { startProxy } from "../../rpc/proxy.js";
import { PublishedPlugin, unimplemented } from "./plugin.js";

/** Runs a plugin with no engine, for as long as `ask` takes. It is never configured, so it can change nothing. */
export async function inspectPlugin<T>(
  copies: Copies,
  version: string | undefined,
  ask: (plugin: PublishedPlugin) => Promise<T>,
): Promise<T> {
  // A plugin will not start without an engine's address.
  const engine = await startProxy({
    listen: { host: "127.0.0.1", port: 0 },
    upstream: () => Promise.reject(unimplemented()),
    interceptors: new Map([["/pulumirpc.Engine/Log", async () => Buffer.alloc(0)]]),
  });
  const plugin = new PublishedPlugin(copies, [`127.0.0.1:${engine.port}`]);
  try {
    await plugin.serve(version);
    return await ask(plugin);
  } finally {
    await plugin.stop();
    engine.close();
  }
}
