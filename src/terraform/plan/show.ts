// Has the engine write a saved plan as JSON. That takes the providers' schemas, so the folder must be initialised.
import { mkdtemp, realpath, rm, stat, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parsePlanJson } from "../../check/json-input.js";
import { UserError } from "../../errors/user-error.js";
import { runAside } from "../exec/aside.js";
import { ENGINES, type EngineName, isOnPath } from "../exec/programs.js";
import { type Archive, hasErrored, readArchive } from "./archive.js";
import { type Seal, sealOf } from "./seal.js";
import { parseState, type StoredObject } from "./state.js";

export interface ShownPlan {
  readonly json: unknown;
  readonly engine: EngineName;
  readonly seal: Seal | undefined;
  /** The state before the refresh, unless the plan is encrypted. */
  readonly stored: readonly StoredObject[];
}

/** Adds what only the file itself tells. */
function withUnshown(json: unknown, archive: Archive | undefined): Pick<ShownPlan, "json" | "stored"> {
  if (!archive) return { json, stored: [] };
  const state = parseState(String(archive.get("tfstate-prev")), "the state in the plan");
  const stored = state instanceof UserError ? [] : state.objects;
  return { json: { errored: hasErrored(archive), ...Object(json) }, stored };
}

/** Each engine refuses a plan that any other engine or version wrote, so the one that reads it is the right one. */
async function show(path: string, dir: string): Promise<ShownPlan> {
  const archive = await readArchive(path);
  const seal = archive && sealOf(archive, path);
  const failures: string[] = [];
  for (const engine of ENGINES.filter((each) => isOnPath(each, process.env))) {
    const args = [`-chdir=${dir}`, "show", "-json", "-no-color", path];
    const { ok, stdout, stderr } = await runAside({ program: engine, args, env: process.env });
    if (ok) return { ...withUnshown(parsePlanJson(stdout.slice(stdout.search(/^\{/m)), path), archive), engine, seal };
    failures.push(`${engine}: ${(stderr || stdout).trim().replaceAll(/\s+/g, " ")}`);
  }
  throw new UserError(
    [
      `cannot read ${path} as a saved plan. That takes the engine and the initialised folder that made it.`,
      ...(failures.length > 0 ? failures : ["Neither `tofu` nor `terraform` is on PATH."]),
      "Run the check there, or give it the output of `tofu show -json PLAN` (or the same with `terraform`).",
    ].join("\n  "),
  );
}

/** A plan holds secrets, so it is copied only if it came through a pipe, which the engine cannot read again. */
export async function showSavedPlan(
  plan: { bytes: Buffer; path: string | undefined },
  name: string,
  dir: string,
): Promise<ShownPlan> {
  // `/dev/stdin` and its like name another file in the engine's process.
  const file = plan.path === undefined ? undefined : await realpath(plan.path).catch(() => undefined);
  if (file !== undefined && !file.startsWith("/dev/") && (await stat(file)).isFile()) return show(file, dir);
  const scratch = await mkdtemp(join(tmpdir(), "spandrel-"));
  const copy = join(scratch, "plan");
  try {
    await writeFile(copy, plan.bytes, { mode: 0o600 });
    return await show(copy, dir);
  } catch (error) {
    throw error instanceof UserError ? new UserError(error.message.replaceAll(copy, () => name)) : error;
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}
