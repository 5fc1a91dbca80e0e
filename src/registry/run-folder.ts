// The private folder of one run. It holds launchers, so programs must be able to run from it.
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { UserError } from "../errors/user-error.js";
import { isProgram } from "../process/locate.js";
import { cacheDir } from "./cache-dir.js";

function canHoldPrograms(folder: string): boolean {
  const probe = join(folder, "probe");
  writeFileSync(probe, "", { mode: 0o700 });
  const canRun = isProgram(probe);
  rmSync(probe);
  return canRun;
}

function folderIn(parent: string, prefix: string): string | undefined {
  const folder = mkdtempSync(join(parent, prefix));
  if (canHoldPrograms(folder)) return folder;
  rmSync(folder, { recursive: true });
  return undefined;
}

/** It lies in the temporary folder, or in the cache where that is mounted `noexec`. The caller removes it. */
export function makeRunFolder(prefix = "spandrel-"): string {
  const temporary = folderIn(resolve(tmpdir()), prefix);
  if (temporary) return temporary;
  mkdirSync(cacheDir(), { recursive: true });
  const cached = folderIn(cacheDir(), prefix);
  if (cached) return cached;
  throw new UserError(
    `no program can run from ${tmpdir()} or from ${cacheDir()}, which are mounted \`noexec\`. Nothing was run.\n` +
      "  Set TMPDIR or SPANDREL_CACHE_DIR to a folder that is not.",
  );
}
