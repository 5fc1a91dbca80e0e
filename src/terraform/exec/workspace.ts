// A plain run reads the selected workspace once. The gate's steps each read it again, and must all find the same.
import { existsSync } from "node:fs";
import { readArchive, workspaceIn } from "../plan/archive.js";
import type { EngineRun } from "./engine-run.js";
import { workspaceOf } from "./installed.js";

/** A script in the engine's place may have chosen another workspace than the folder's. */
export const workspaceOfPlan = (path: string): Promise<string | undefined> =>
  readArchive(path).then((archive) => archive && workspaceIn(archive));

/**
 * Call it as the run starts. The function returned gives the run for a later step: if `tofu workspace select prod` was
 * typed elsewhere while the prompt for `dev` waited, that step is held to `dev`. `path` is the plan that the run makes.
 * The variable is set only then, since a provisioner's own engine would inherit it.
 */
export function keepingWorkspace(run: EngineRun, path?: string): () => Promise<EngineRun> {
  const atStart = workspaceOf(run);
  return async () => {
    const now = workspaceOf(run);
    const planned = (now !== atStart && path && existsSync(path) && (await workspaceOfPlan(path))) || atStart;
    return planned === now ? run : { ...run, env: { ...run.env, TF_WORKSPACE: planned } };
  };
}
