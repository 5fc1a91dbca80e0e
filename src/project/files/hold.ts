// Commands that write a project take turns, so that each plans from what the last one left.
import { createHash } from "node:crypto";
import { mkdirSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import lockfile from "proper-lockfile";
import { codeOf } from "../../errors/user-error.js";
import { cacheDir } from "../../registry/cache-dir.js";
import type { Report } from "../../registry/progress.js";
import { openProject, openPulumiProject, type Project } from "./project.js";

/** How long the turn of a killed command stays taken. A living one renews it. */
const STALE_MS = 20_000;
const RETRY_MS = 100;

type Release = () => void;

/** The library's own exit hook is not to be relied on: write-file-atomic may take it away with its own. */
function alsoOnExit(release: Release): Release {
  const giveUp = (): void => {
    process.off("exit", giveUp);
    try {
      release();
    } catch {
      // It is gone already, or goes stale.
    }
  };
  process.on("exit", giveUp);
  return giveUp;
}

async function takeTurn(dir: string, report: Report): Promise<Release | undefined> {
  const turns = join(cacheDir(), "projects");
  const turn = join(turns, createHash("sha256").update(realpathSync(dir)).digest("hex"));
  for (let tries = 0; ; tries++) {
    try {
      mkdirSync(turns, { recursive: true });
      const release = lockfile.lockSync(turn, { realpath: false, stale: STALE_MS, onCompromised: () => {} });
      return alsoOnExit(release);
    } catch (error) {
      // A full or read-only cache must not stop an install that needs nothing new in it.
      if (codeOf(error) !== "ELOCKED") return undefined;
    }
    if (tries === 0) report({ kind: "note", message: `Waiting for another Spandrel command in ${dir}` });
    await delay(RETRY_MS);
  }
}

/** Opens a project for writing, once no other process has it. It is held until `release`, or the end of the process. */
export async function holdProject(
  start: string,
  report: Report,
  open = openPulumiProject,
): Promise<Project & { readonly release: Release }> {
  const { dir } = open(start);
  const release = (await takeTurn(dir, report)) ?? (() => {});
  try {
    return { ...open(dir), release };
  } catch (error) {
    release();
    throw error;
  }
}

/** The same for a command about providers, which a workspace may have for the project. */
export const holdProviders = (start: string, report: Report): ReturnType<typeof holdProject> =>
  holdProject(start, report, openProject);
