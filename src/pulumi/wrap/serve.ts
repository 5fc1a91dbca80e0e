import { UserError } from "../../errors/user-error.js";
import { readPulumiFile } from "../../layout/pulumi-file.js";
import { findCopies } from "../../project/wrap/search.js";
import { type Interceptor, type ProxyOptions, startProxy } from "../../rpc/proxy.js";
import type { EngineLog } from "../protocol/engine-log.js";
import { Redactor } from "../protocol/redactor.js";
import { onDismissal } from "../protocol/serve.js";
import { PublishedPlugin, SERVICE, unimplemented } from "../published/plugin.js";
import { laterOutput } from "../published/program.js";
import { History } from "./history.js";
import { withIgnores } from "./ignore.js";
import { resourceCalls, type Tell, type Wrapper } from "./resources.js";
import { Rulebook } from "./rulebook.js";
import { StackState } from "./stack-state.js";
import { startUpCalls } from "./start-up.js";

type Stop = () => Promise<void>;
type Routes = Omit<ProxyOptions, "listen">;

/** Most runs have nothing to say, and never load the log. */
function teller(engineAddress: string | undefined, redactor: Redactor): Tell {
  let opening: Promise<EngineLog> | undefined;
  return async (level, message, urn) => {
    opening ??= import("../protocol/engine-log.js").then(({ EngineLog }) => new EngineLog(engineAddress, redactor));
    const log = await opening;
    log[level](message, urn);
    await log.flush();
  };
}

/** Ends the plugin and then this process, when told to or when the engine has died. */
function tieLives(stops: readonly Stop[]): void {
  let isEnding = false;
  const end = (): void => {
    if (!isEnding) void Promise.allSettled(stops.map((stop) => stop())).then(() => process.exit(0));
    isEnding = true;
  };
  onDismissal(end);
}

/** What tells a wrapper from a front. `pinned` is the version of the entry that the engine chose, if that has one. */
type Parts = Pick<Wrapper, "plugin" | "rulebook" | "front"> & { readonly pinned?: string | undefined };

/** `willStop` ties a plugin's life to this process's, and must be called before the plugin is started. */
type Assemble = (tell: Tell, willStop: (plugin: PublishedPlugin) => PublishedPlugin) => Promise<Parts>;

async function routesFor(assemble: Assemble, engineArgs: readonly string[], stops: Stop[]): Promise<Routes> {
  const [engineAddress, redactor] = [engineArgs.at(-1), new Redactor()];
  const tell = teller(engineAddress, redactor);
  const { pinned, ...parts } = await assemble(tell, (plugin) => {
    stops.push(() => plugin.stop());
    plugin.onEnd = (status) => process.exit(status);
    return plugin;
  });
  const [history, state] = [new History(), new StackState(parts.plugin.copies.projectDir)];
  const wrapper = { ...parts, history, redactor, state, engineAddress, tell };
  const calls = { ...startUpCalls(wrapper, pinned), ...withIgnores(wrapper, resourceCalls(wrapper)) };
  return {
    upstream: (path) => parts.plugin.sessionFor(path),
    interceptors: new Map(Object.entries(calls).map(([method, call]) => [SERVICE + method, call])),
  };
}

/** The engine shows the error of a call, while it may hide what a plugin prints before it dies. */
function refusing(error: unknown): Routes {
  const interceptors = new Map<string, Interceptor>([
    [`${SERVICE}Handshake`, () => Promise.reject(unimplemented())],
    [`${SERVICE}Cancel`, async () => Buffer.alloc(0)],
  ]);
  return { interceptors, upstream: (path) => Promise.reject(path.startsWith(SERVICE) ? error : unimplemented()) };
}

/** Stands in for a plugin until the engine ends it. */
export async function servePlugin(engineArgs: readonly string[], assemble: Assemble): Promise<void> {
  for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});
  const stops: Stop[] = [];
  tieLives(stops);
  const routes = await routesFor(assemble, engineArgs, stops).catch(refusing);
  const { port } = await startProxy({ listen: { host: "127.0.0.1", port: 0 }, ...routes });
  process.stdout.write(`${port}\n`);
  laterOutput.pipe(process.stdout, { end: false });
}

/** For the plugin that `subject` names, which the project has wrapped. */
export const serveWrapper = (projectDir: string, subject: string, engineArgs: readonly string[]): Promise<void> =>
  servePlugin(engineArgs, async (tell, willStop) => {
    const [name = "", pinned] = subject.split("@");
    const pulumi = readPulumiFile(projectDir);
    if (!pulumi) throw new UserError(`there is no Pulumi.yaml in ${projectDir}.`);
    const plugin = willStop(new PublishedPlugin(findCopies(projectDir, pulumi, name), engineArgs));
    const rulebook = await Rulebook.read(pulumi, plugin, tell);
    // With no choice to make, the plugin starts now and responds to every call itself.
    if (pinned !== undefined || plugin.copies.list.length === 1) await plugin.serve(pinned);
    return { plugin, rulebook, pinned };
  });
