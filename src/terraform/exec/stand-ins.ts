// The steps in which an engine starts each provider only to ask for its schema, which takes seconds for a large one.
// Spandrel answers from its cache instead, through TF_REATTACH_PROVIDERS.
import { mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";
import { UserError } from "../../errors/user-error.js";
import { loadResponses, type SchemaResponses } from "../../plugin/schema-responses.js";
import { narrowedTo, startStandIn } from "../../plugin/stand-in.js";
import { socketParent } from "../../plugin/supervised.js";
import { isScript, locate } from "../../process/locate.js";
import type { RunningProxy } from "../../rpc/proxy.js";
import { readArchive } from "../plan/archive.js";
import { mayOnlyStoreState, typeNamesIn } from "../plan/needs.js";
import type { EngineRun } from "./engine-run.js";
import { installedProviders } from "./installed.js";

/** By the provider's address. */
export type StandIns = ReadonlyMap<string, SchemaResponses>;

export interface PlanStandIns {
  readonly standIns: StandIns;
  /** Whether the apply of this plan, as the engine shows it, also needs nothing but schemas. */
  areEnoughToApply(json: unknown): boolean;
}

/** A script in the engine's place may run it in a container, or with other providers than this folder has. */
function isPlainEngine({ program, env }: EngineRun): boolean {
  const path = locate(program, env);
  return path !== undefined && !isScript(path) && !env.TF_REATTACH_PROVIDERS;
}

/** For the providers in the lock. A user's own override is left to answer itself: it may be a script that builds one. */
export async function loadStandIns(run: EngineRun): Promise<StandIns> {
  if (!isPlainEngine(run)) return new Map();
  try {
    const locked = (await installedProviders(run)).filter(({ source }) => !run.overrides.has(source));
    const loading = locked.map(async ({ source, binary }) => [source, await loadResponses(binary)] as const);
    return new Map(await Promise.all(loading));
  } catch (error) {
    // The engine will say what is wrong with its providers.
    if (error instanceof UserError) return new Map();
    throw error;
  }
}

/** With only the types that the plan names. Undefined where that cannot be read, as in an encrypted plan. */
export async function standInsFor(run: EngineRun, path: string, loaded: StandIns): Promise<PlanStandIns | undefined> {
  const archive = loaded.size > 0 ? await readArchive(path).catch(() => undefined) : undefined;
  const names = archive && typeNamesIn(archive);
  if (!names) return undefined;
  return {
    standIns: new Map([...loaded].map(([source, responses]) => [source, narrowedTo(names, responses)])),
    areEnoughToApply: (json) => mayOnlyStoreState(run.engine, archive, json),
  };
}

/** Gives `step` the run in which the engine finds these stand-ins, and so needs no proxy for their providers. */
export async function withStandIns<T>(
  run: EngineRun,
  standIns: StandIns,
  step: (run: EngineRun) => Promise<T>,
): Promise<T> {
  const sockets = mkdtempSync(join(socketParent(), "spandrel-"));
  const servers: RunningProxy[] = [];
  try {
    const reattached: Record<string, unknown> = {};
    for (const [source, responses] of standIns) {
      const path = join(sockets, String(servers.length));
      servers.push(await startStandIn(responses, path));
      const Addr = { Network: "unix", String: path };
      // `Test` keeps the engine from ending the process when it is done (ReattachConfig in go-plugin).
      reattached[source] = {
        Protocol: "grpc",
        ProtocolVersion: responses.protocol,
        Pid: process.pid,
        Test: true,
        Addr,
      };
    }
    return await step({
      ...run,
      providers: run.providers.filter(({ source }) => !standIns.has(source)),
      env: { ...run.env, TF_REATTACH_PROVIDERS: JSON.stringify(reattached) },
    });
  } finally {
    for (const server of servers) server.close();
    rmSync(sockets, { recursive: true, force: true });
  }
}
