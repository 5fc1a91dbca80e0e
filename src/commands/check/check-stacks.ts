// `spandrel check` of several plans. Each is held against the rules of its own stack, and none stops the others.

import { existsSync } from "node:fs";
import { basename, join, relative, sep } from "node:path";
import { classifyBytes, readPlanBytes } from "../../check/plan-file.js";
import { isChecked, merged, type StackReport } from "../../check/stacks.js";
import { UserError } from "../../errors/user-error.js";
import { foldersUpFrom } from "../../files/tree.js";
import { EXIT } from "../../process/exit-status.js";
import { ruleFilesIn } from "../../rules/misnamed.js";
import { stacksIn } from "../doctor/stacks.js";
import { type CheckRequest, checkFile } from "./check-file.js";
import { type FoundPlan, isFolder } from "./find-plans.js";

export interface StacksRequest extends Omit<CheckRequest, "file" | "name" | "path" | "stack"> {
  readonly plans: readonly FoundPlan[];
  /** The folder that the stacks are named from. */
  readonly top: string;
  /** The same folder in the checkout whose rules count, such as that of a pull request's base branch. */
  readonly rulesTop: string;
}

/**
 * A stack that the other checkout lacks is new, or has been renamed. Its own rules then hold beside those above it.
 * A stack that is in neither has been removed, or the check was run in the wrong folder, where no rules hold.
 */
function ruleDirsOf({ name, dir }: FoundPlan, { top, rulesTop, rules }: StacksRequest): string[] {
  const there = join(rulesTop, relative(top, dir));
  if (existsSync(there) || rules.length > 0) return [there];
  if (existsSync(dir)) return [there, dir];
  if (foldersUpFrom(there).some((folder) => ruleFilesIn(folder).length > 0)) return [there];
  throw new UserError(
    `${name} would be the plan of ${relative(top, dir)}, but there is no such folder here. ` +
      "Run the check in the folder whose stacks the plans mirror.",
  );
}

/** `plans/db.json` lies in no folder of `db`, so that stack's own rules are not applied, whatever its author hopes. */
function missedNamesake({ name, dir }: FoundPlan, { top, rulesTop, rules }: StacksRequest): string[] {
  const [stem = ""] = basename(name).split(".");
  const namesake = join(rulesTop, stem);
  const isMissed = stem !== "" && stem !== basename(dir) && isFolder(namesake) && ruleFilesIn(namesake).length > 0;
  if (rules.length > 0 || !isMissed || (dir !== top && stacksIn(dir).length > 0)) return [];
  return [
    `${name} was not held against the rules in ${stem}. If it is that stack's plan, put it in a folder \`${stem}\`.`,
  ];
}

async function checkStack(plan: FoundPlan, request: StacksRequest): Promise<StackReport> {
  const { name, path, dir } = plan;
  const stack = relative(request.top, dir).replaceAll(sep, "/") || ".";
  try {
    const file = classifyBytes(await readPlanBytes(path, name), name);
    const ruleDirs = ruleDirsOf(plan, request);
    const { report, ...rest } = await checkFile({ ...request, file, name, path, stack: { dir, ruleDirs } });
    const isGone = request.rules.length === 0 && ![dir, ...ruleDirs].some((each) => existsSync(each));
    const gone = `there is no folder ${stack} here, so only the rules above it were applied.`;
    return {
      stack,
      plan: name,
      ...rest,
      report: {
        ...report,
        warnings: [...(isGone ? [gone] : []), ...missedNamesake(plan, request), ...report.warnings],
      },
    };
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return { stack, plan: name, error: error.message };
  }
}

/** One at a time, since a plan may take hundreds of megabytes. */
export async function checkStacks(request: StacksRequest): Promise<StackReport[]> {
  const reports: StackReport[] = [];
  for (const plan of request.plans) reports.push(await checkStack(plan, request));
  return reports;
}

/** A plan that could not be checked may hold anything, so it counts for more than a denial. */
export function statusOfStacks(stacks: readonly StackReport[]): number {
  if (!stacks.every(isChecked)) return EXIT.error;
  return merged(stacks).denials.length > 0 ? EXIT.failed : EXIT.success;
}
