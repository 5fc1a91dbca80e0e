import { accessSync, constants, existsSync } from "node:fs";
import { dirname } from "node:path";
import { capture } from "../../process/capture.js";
import { cacheDir } from "../../registry/cache-dir.js";
import { compareVersions } from "../../registry/versions.js";

export interface Diagnostic {
  readonly level: "ok" | "warning" | "problem";
  readonly message: string;
}

export const ok = (message: string): Diagnostic => ({ level: "ok", message });
export const warning = (message: string): Diagnostic => ({ level: "warning", message });
export const problem = (message: string): Diagnostic => ({ level: "problem", message });

const OLDEST_PULUMI = "3.125.0";
const VERSION_TIMEOUT_MS = 30_000;

export async function versionOf(program: string, cwd?: string): Promise<string | undefined> {
  const env = { ...process.env, PULUMI_SKIP_UPDATE_CHECK: "true", CHECKPOINT_DISABLE: "1" };
  const { stdout } = await capture({ program, args: ["version"], env, cwd, timeoutMs: VERSION_TIMEOUT_MS });
  return /\d+\.\d+\.\d+/.exec(stdout)?.[0];
}

export async function examineTerraform(): Promise<Diagnostic> {
  for (const program of ["tofu", "terraform"]) {
    const version = await versionOf(program);
    if (version !== undefined) return ok(`${program} ${version}`);
  }
  return warning("no working `tofu` or `terraform` is on PATH.");
}

export async function examinePulumi(): Promise<Diagnostic> {
  const version = await versionOf("pulumi");
  if (version === undefined) return problem(`no working \`pulumi\` is on PATH. Install ${OLDEST_PULUMI} or later.`);
  if (compareVersions(version, OLDEST_PULUMI) >= 0) return ok(`Pulumi ${version}`);
  return problem(`Pulumi ${version} is too old. Install ${OLDEST_PULUMI} or later.`);
}

export function examineCache(): Diagnostic {
  let folder = cacheDir();
  while (!existsSync(folder) && dirname(folder) !== folder) folder = dirname(folder);
  try {
    accessSync(`${folder}/`, constants.W_OK);
    return ok(`cache ${cacheDir()}`);
  } catch {
    return warning(`the cache ${cacheDir()} cannot be written. Set SPANDREL_CACHE_DIR to a folder that can.`);
  }
}

export function examineMirror(): Diagnostic[] {
  const mirror = process.env.SPANDREL_MIRROR;
  if (!mirror) return [];
  // A URL may hold a password, so it is not shown.
  if (/^[a-z]+:\/\//i.test(mirror)) return [ok("SPANDREL_MIRROR is a URL (not contacted)")];
  return [existsSync(mirror) ? ok(`mirror ${mirror}`) : problem(`SPANDREL_MIRROR is ${mirror}, which does not exist.`)];
}
