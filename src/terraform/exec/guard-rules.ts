// `exec` passes a guard only where the rules that it stands for are in force.
import { existsSync } from "node:fs";
import { dirname, relative, resolve, sep } from "node:path";
import { UserError } from "../../errors/user-error.js";
import { CONFIG_FILE } from "../../layout/names.js";
import { hasPolicy, openRuleFile } from "../../rules/load.js";
import { isCopy } from "../../rules/terragrunt.js";
import { shownPath } from "../../yaml/text.js";
import type { Guard } from "./guard.js";

/** Those of a folder's rule files that have a rule, an include or a limit. */
export const filesWithRules = (files: readonly string[]): string[] =>
  files.filter((path) => hasPolicy(openRuleFile(path).data));

/** What a new guard names: the nearest file with rules. Undefined unless it is in this folder or in one above it. */
export function rulesFileFor(dir: string, files: readonly string[]): string | undefined {
  const [nearest] = filesWithRules(files);
  const path = nearest && relative(dir, nearest).replaceAll(sep, "/");
  return path?.replace(/^(\.\.\/)*/, "") === CONFIG_FILE ? path : undefined;
}

function lostFile(dir: string, guard: Guard, files: readonly string[]): string | undefined {
  // From Terragrunt's copy of a module, a path leads nowhere.
  if (guard.rulesFile === undefined || isCopy(dir))
    return filesWithRules(files.slice(0, 1)).length > 0 ? undefined : files[0];
  const now = rulesFileFor(dir, files);
  // A file that is nearer than the one named has since become the folder's own.
  const isAsNear = now !== undefined && dirname(now).length <= dirname(guard.rulesFile).length;
  if (isAsNear) return undefined;
  const named = resolve(dir, guard.rulesFile);
  // If that one is there and does not hold, a nearer file without rules hides it.
  return existsSync(named) && !files.includes(named) ? files[0] : named;
}

/** `files` are the rule files that hold in `dir`, nearest first. One from further up does not make up for a lost one. */
export function refuseLostRules(dir: string, guard: Guard, files: readonly string[]): void {
  const lost = lostFile(dir, guard, files);
  if (lost === undefined) return;
  throw new UserError(
    `this module's guard stands for the rules of ${shownPath(lost)}, which ${existsSync(lost) ? "has none" : "is gone"}. ` +
      "Nothing was run.\n  Put them back. If the rules above it are all that should hold, run `spandrel init --guard`.",
  );
}
