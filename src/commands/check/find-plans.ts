// Which plans the arguments of `spandrel check` name, and which stack each is the plan of.

import { existsSync, readdirSync, statSync } from "node:fs";
import { basename, dirname, join, relative, resolve, sep } from "node:path";
import { UserError } from "../../errors/user-error.js";
import { realPath } from "../../files/tree.js";
import { ruleFilesIn } from "../../rules/misnamed.js";
import { TERRAGRUNT_CACHE } from "../../rules/terragrunt.js";
import { stacksIn } from "../doctor/stacks.js";

const MOST_ENTRIES = 100_000;

const NO_PLANS = [".git", ".terraform", TERRAGRUNT_CACHE, "node_modules"];

export interface FoundPlan {
  /** As messages name it. */
  readonly name: string;
  readonly path: string;
  /** The stack's folder. It need not exist, since a change may have removed it. */
  readonly dir: string;
}

export const isFolder = (path: string): boolean => statSync(path, { throwIfNoEntry: false })?.isDirectory() === true;

const isStack = (dir: string): boolean => isFolder(dir) && (stacksIn(dir).length > 0 || ruleFilesIn(dir).length > 0);

/**
 * The stack below `top` that a plan's folder mirrors, if that folder is no stack itself. A glob over the folder
 * that Terragrunt wrote gives `out/db/tfplan.json`, which is the plan of `db`.
 */
export function mirroredStack(path: string, top: string): string | undefined {
  const folder = dirname(resolve(top, path));
  if (isStack(folder)) return undefined;
  const steps = relative(top, folder).split(sep);
  return steps
    .map((_, index) => join(top, ...steps.slice(index)))
    .find((dir) => dir.startsWith(join(top, sep)) && isStack(dir));
}

/** Hidden folders count: Terragrunt writes the plans of a stack's units below `.terragrunt-stack`. */
function filesBelow(folder: string, name: string): string[] {
  const files: string[] = [];
  const folders = new Map([[realPath(folder), ""]]);
  for (const within of folders.values()) {
    for (const entry of readdirSync(join(folder, within)).sort()) {
      const path = join(within, entry);
      const real = realPath(join(folder, path));
      if (!isFolder(real)) files.push(path);
      else if (!folders.has(real) && !NO_PLANS.includes(entry)) folders.set(real, path);
    }
    if (files.length + folders.size > MOST_ENTRIES)
      throw new UserError(`${name} holds more than ${MOST_ENTRIES} files. Give a folder that holds only plans.`);
  }
  return files;
}

/**
 * Where plans alone are kept, each JSON file is one, so that none is passed over for its name. Beside a stack's own
 * files, only those with `plan` or `preview` in the name are.
 */
function isPlan(path: string): boolean {
  const name = basename(path);
  if (/\.json$/i.test(name)) return /plan|preview/i.test(name) || !isStack(dirname(path));
  // Terragrunt may write both `tfplan.tfplan` and `tfplan.json`. They are one plan, and the JSON needs no engine.
  return /(^|\.)(tf)?plan$/i.test(name) && !existsSync(`${path.replace(/\.\w+$/, "")}.json`);
}

function plansIn(name: string, top: string): FoundPlan[] {
  const folder = resolve(top, name);
  const files = filesBelow(folder, name).filter((file) => isPlan(join(folder, file)));
  if (files.length === 0)
    throw new UserError(`${name} holds no plan: no file in it is named like \`tfplan.json\` or \`db.tfplan\`.`);
  return files.map((file) => {
    const path = join(folder, file);
    return { name: join(name, file), path, dir: isStack(dirname(path)) ? dirname(path) : join(top, dirname(file)) };
  });
}

/** `top` is the working directory. A file that is named twice is checked once. */
export function findPlans(names: readonly string[], top: string): FoundPlan[] {
  if (names.includes("-")) throw new UserError("standard input lies in no stack's folder, so check it on its own.");
  const found = names.flatMap((name) => {
    const path = resolve(top, name);
    return isFolder(path) ? plansIn(name, top) : [{ name, path, dir: mirroredStack(path, top) ?? dirname(path) }];
  });
  return [...new Map(found.map((plan) => [plan.path, plan])).values()];
}
