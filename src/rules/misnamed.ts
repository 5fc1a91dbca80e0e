// A file that is meant to be spandrel.yaml, and would otherwise be passed over in silence.
import { lstatSync, readdirSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { UserError } from "../errors/user-error.js";
import { CONFIG_FILE } from "../layout/names.js";

export const isLikeRuleFile = (name: string): boolean => /^\.?spandrel\.ya?ml(\.txt|\.ya?ml)?\s*$/i.test(name);

export const isWellNamed = (path: string): boolean => basename(path) === CONFIG_FILE;

/** The rule file of a folder, and any that is meant to be it. A listing tells letter case on every file system. */
export function ruleFilesIn(dir: string): string[] {
  try {
    return readdirSync(dir).flatMap((name) => (isLikeRuleFile(name) ? join(dir, name) : []));
  } catch {
    // A folder may be open to pass through and not to list.
    return lstatSync(join(dir, CONFIG_FILE), { throwIfNoEntry: false }) ? [join(dir, CONFIG_FILE)] : [];
  }
}

export function misnamed(path: string): UserError {
  const hasTwin = ruleFilesIn(dirname(path)).some(isWellNamed);
  const advice = hasTwin ? `Move what ${path} holds into it.` : `Rename ${path}.`;
  return new UserError(`rules and providers are read from ${CONFIG_FILE}. ${advice}`);
}

/** For a command that would take the file to be missing. */
export function refuseMisnamed(dir: string): void {
  const files = ruleFilesIn(dir);
  if (files[0] !== undefined && !files.some(isWellNamed)) throw misnamed(files[0]);
}
