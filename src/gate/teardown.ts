// A wrapper that destroys several folders in turn takes the status 0 of `--skip-denied` to mean that all is gone, and goes
// on to the network that the skipped database lies in. No plan shows what one folder needs of another, so it may not go on.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { UserError } from "../errors/user-error.js";
import type { Typed } from "./request.js";
import type { RunResult } from "./result.js";

/** `result` is that of a destroy in `dir`. */
export function noteLeftStanding({ teardownFile }: Typed, dir: string, { checked }: RunResult): void {
  if (teardownFile && checked?.report.skipped) writeFileSync(teardownFile, dir);
}

/** It holds whatever the rules of `dir`, which may have none. */
export function refuseFurtherDestroy({ teardownFile }: Typed, dir: string, isDestroy: () => boolean): void {
  const first = teardownFile && existsSync(teardownFile) ? readFileSync(teardownFile, "utf8") : dir;
  if (first !== dir && isDestroy())
    throw new UserError(
      `\`--skip-denied\` has left objects in ${first}, which may need what this would destroy in ${dir}. ` +
        "Nothing was run here.\n  If they do not, destroy this folder with a command of its own.",
    );
}
