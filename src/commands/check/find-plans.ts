// Which plans the arguments of `spandrel check` name, and which stack each is the plan of.

import { closeSync, openSync, readdirSync, readSync, statSync } from "node:fs";
import { basename, dirname, join, relative, resolve, sep } from "node:path";
import { UserError } from "../../errors/user-error.js";
import { foldersUpFrom, realPath } from "../../files/tree.js";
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

/** The checkouts in which a folder below the working directory may be a stack. The first is the working directory. */
type Tops = readonly [string, ...string[]];

const isStackIn = (tops: Tops, below: string): boolean => tops.some((top) => isStack(join(top, below)));

/**
 * The stack below the working directory that a plan's folder mirrors, if that folder is no stack itself. A glob over the
 * folder that Terragrunt wrote gives `out/db/tfplan.json`, which is the plan of `db`.
 */
export function mirroredStack(path: string, ...tops: Tops): string | undefined {
  const [top] = tops;
  const folder = dirname(resolve(top, path));
  if (isStack(folder)) return undefined;
  const steps = relative(top, folder).split(sep);
  return steps
    .map((_, index) => join(top, ...steps.slice(index)))
    .find((dir) => dir.startsWith(join(top, sep)) && isStackIn(tops, relative(top, dir)));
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

/** A saved plan is a zip file whose first entry is `tfplan`. The JSON of a plan or a preview soon comes to such a key. */
const START_OF_PLAN =
  /^PK.{28}tfplan|^[^\w{]*\{.*"(planned_values|resource_changes|plan_format_version|steps"\s*:\s*\[\s*\{\s*"op)"/s;

const START_BYTES = 64 * 1024;

function startsLikePlan(path: string): boolean {
  try {
    // To open a named pipe would wait for ever.
    if (!statSync(path).isFile()) return false;
    const [start, descriptor] = [Buffer.alloc(START_BYTES), openSync(path, "r")];
    const size = readSync(descriptor, start);
    closeSync(descriptor);
    return START_OF_PLAN.test(start.toString("latin1", 0, size));
  } catch {
    // A file that cannot be opened, such as a link to nothing, is told by its name alone.
    return false;
  }
}

/**
 * A name counts so that a plan which is empty or broken is reported, and the content so that `tf.out` is not passed over.
 * Where plans alone are kept, each JSON file is one. Beside a stack's own files it needs `plan` or `preview` in its name.
 */
function isPlan(path: string): boolean {
  const name = basename(path);
  const isNamedSo = /\.json$/i.test(name)
    ? /plan|preview/i.test(name) || !isStack(dirname(path))
    : /(^|\.)(tf)?plan$/i.test(name);
  return isNamedSo || startsLikePlan(path);
}

/** `file` lies below `folder`, which was given. */
function stackOf(folder: string, file: string, tops: Tops): string {
  const [[top], path, within] = [tops, join(folder, file), dirname(file)];
  const [own, mirror] = [dirname(path), join(top, within)];
  if (isStack(own)) return own;
  if (within !== "." && isStackIn(tops, within)) return mirror;
  // What was given may be a part of a folder of plans, as `out/db` is, or hold one, as `.` does. But if `prod/db` has
  // been removed, `out/prod/db/tfplan.json` is still not the plan of `db`.
  const found = mirroredStack(path, ...tops);
  if (found && (mirror === own || within === "." || found.endsWith(join(sep, within)))) return found;
  // Given `stacks`, the plan `stacks/db/out/tfplan.json` lies inside its stack.
  const isInStack = foldersUpFrom(own).some((each) => each.startsWith(join(top, sep)) && isStack(each));
  return isInStack ? own : mirror;
}

function plansIn(name: string, tops: Tops): FoundPlan[] {
  const folder = resolve(tops[0], name);
  const plans = new Set(filesBelow(folder, name).filter((file) => isPlan(join(folder, file))));
  if (plans.size === 0)
    throw new UserError(`${name} holds no plan: no file in it is named like \`tfplan.json\` or \`db.tfplan\`.`);
  // Terragrunt may write both `tfplan.tfplan` and `tfplan.json`. They are one plan, and the JSON needs no engine.
  const hasJson = (file: string): boolean => !/\.json$/i.test(file) && plans.has(`${file.replace(/\.\w+$/, "")}.json`);
  return [...plans]
    .filter((file) => !hasJson(file))
    .map((file) => ({ name: join(name, file), path: join(folder, file), dir: stackOf(folder, file, tops) }));
}

/**
 * A file that is named twice is checked once. A second checkout, such as that of a pull request's base branch, has the
 * stacks that have been removed from the first.
 */
export function findPlans(names: readonly string[], ...tops: Tops): FoundPlan[] {
  if (names.includes("-")) throw new UserError("standard input lies in no stack's folder, so check it on its own.");
  const found = names.flatMap((name) => {
    const path = resolve(tops[0], name);
    return isFolder(path) ? plansIn(name, tops) : [{ name, path, dir: mirroredStack(path, ...tops) ?? dirname(path) }];
  });
  return [...new Map(found.map((plan) => [plan.path, plan])).values()];
}
