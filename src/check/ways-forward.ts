// What can be done about a refusal. Each list has the least destructive first.
import type { Reason } from "../lifecycle/reason.js";
import { exactPattern } from "../policy/address.js";
import { flagToLift, isLiftable } from "../policy/explain.js";
import type { AllowFlag } from "../policy/options.js";
import { commandWith, type SplitCommand } from "./command-with.js";
import type { Part } from "./entries.js";
import { exceptionsFor, leadOf } from "./exceptions.js";
import { kindsInWords } from "./headline.js";
import type { CheckResult, Denial, Report } from "./report.js";
import { extendAddress, keepRenamed, skipDenied, undoShift, waitForUnknown } from "./ways-to-keep.js";

/** The command that was run, split where another flag would go. */
export interface AllowCommand extends SplitCommand {
  /** Where the allowance may reach further than the one resource. */
  readonly caution?: string;
  /** The lines for a shell that give this plan to `spandrel moves`, if they are known. */
  readonly moves?: readonly string[] | undefined;
  /** Whether `--skip-denied` can be added to this command, or takes a new plan. Undefined where it would not help. */
  readonly skip?: "flag" | "new-plan" | undefined;
}

/** One way forward for the whole report: sentences, and lines to copy. It is empty where it does not apply. */
type Way = (report: Report, command: AllowCommand) => Part[];

const MOST_LEFT_OUT_OF_COUNT = 10;

const HOW_TO_IGNORE =
  "Plan again through `spandrel exec`, so that the rule takes effect. It cannot for a resource that is built into the " +
  "engine, such as `terraform_data`: give that one `ignore_changes`.";

function adviceFor(reason: Reason, { before }: AllowCommand): string[] {
  const isCheck = before[1] === "check";
  if (reason.kind === "unknown" && reason.waitingFor.length === 0 && isCheck && !before.includes("--workspace"))
    return ["If the condition reads `workspace`, give that with `--workspace NAME`."];
  if (reason.kind === "failed") return ["Correct the rule."];
  if (reason.kind === "forced" || reason.kind === "unknown") return [];
  if (reason.kind === "move" || reason.rule.action === "deny" || reason.rule.action === "forbid") return [];
  if (reason.rule.action === "ignore") return [HOW_TO_IGNORE];
  if (reason.kind !== "unhonoured" || !isCheck)
    return [`\`--allow\` does not lift a \`${reason.rule.action}\`. Undo the edit, or change the rule.`];
  const sealed = " Then check the saved plan itself, or give `--applied-through-exec`.";
  return [
    `Plan and apply through \`spandrel exec\`, so that the rule takes effect.${reason.paths.length ? "" : sealed}`,
  ];
}

function adviceForLimit({ limit }: Denial & { kind: "max-deletes" }): string {
  if (limit.finalIn === undefined)
    return "Delete fewer in one run, raise the limit, or leave some out of the count with `--allow PATTERN`.";
  return `Delete fewer in one run, or raise the limit. ${limit.finalIn} is final, so \`--allow\` leaves nothing out of its count.`;
}

const removeCause: Way = ({ denials }, command) => [
  ...new Set(
    denials.flatMap((denial) =>
      denial.kind === "max-deletes"
        ? adviceForLimit(denial)
        : denial.reasons.flatMap((reason) => adviceFor(reason, command)),
    ),
  ),
];

const addException: Way = ({ denials }) =>
  exceptionsFor(denials).flatMap(({ file, rules }) => [leadOf(file), { code: rules.split("\n") }]);

/** The patterns that would lift a denial and no more. Undefined where no flag would help. */
export function patternsToAllow(denial: Denial): string[] | undefined {
  if (denial.kind !== "max-deletes")
    return denial.reasons.every(isLiftable) ? [exactPattern(denial.resource.change.address)] : undefined;
  const surplus = denial.counted.slice(denial.limit.value);
  const helps = surplus.length <= MOST_LEFT_OUT_OF_COUNT && denial.limit.finalIn === undefined;
  return helps ? surplus.map(({ change }) => exactPattern(change.address)) : undefined;
}

/** A forbidden change gets the flag under which the object still cannot be deleted. */
export const flagFor = (denial: Denial): AllowFlag =>
  denial.kind === "change" || denial.kind === "create" ? flagToLift(denial.reasons) : "--allow";

/** One command for all. What it allows by name no longer counts against `max-deletes`. */
export const allowByFlag: Way = ({ denials }, command) => {
  const { caution } = command;
  const named = denials.flatMap((denial) => (denial.kind !== "max-deletes" && patternsToAllow(denial) ? denial : []));
  const allowed = new Set(named.map(({ resource }) => resource));
  const uncounted = denials.flatMap((denial) => {
    if (denial.kind !== "max-deletes") return [];
    return patternsToAllow({ ...denial, counted: denial.counted.filter((each) => !allowed.has(each)) }) ?? [];
  });
  const pairs = [
    ...named.map((denial) => [flagFor(denial), exactPattern(denial.resource.change.address)]),
    ...uncounted.map((pattern) => ["--allow", pattern]),
  ];
  if (pairs.length === 0) return [];
  const patternsOf = (wanted: AllowFlag): string[] => [
    ...new Set(pairs.flatMap(([flag, pattern = ""]) => (flag === wanted ? pattern : []))),
  ];
  const line = commandWith(command, { allowed: patternsOf("--allow"), allowedChanges: patternsOf("--allow-change") });
  const all = [...named, ...uncounted.map(() => ({ kind: "delete" as const }))];
  const what = all.length === 1 ? `this one ${all[0]?.kind}` : `these ${kindsInWords(all)}`.replace(/^these 1 /, "1 ");
  const sentence = named.length > 0 ? `To allow ${what}:` : "For example:";
  return [...(caution ? [caution] : []), sentence, { code: [line] }];
};

/** Edits of the configuration or of the rules, after which nothing is denied and nothing is lost. */
const EDITS: readonly Way[] = [keepRenamed, extendAddress, undoShift, waitForUnknown, removeCause];

const listing =
  (...ways: readonly Way[]) =>
  (report: Report, command: AllowCommand): Part[][] =>
    ways.map((way) => way(report, command)).filter((parts) => parts.length > 0);

export const waysForward = listing(...EDITS, skipDenied, addException, allowByFlag);

export const waysWithoutFlags = listing(...EDITS, addException);

const UNDO = "To keep things as they are, take the edit that causes this out of the pull request.";
const MERGE_FIRST = "Where the check reads the base branch's rules, merge the exception first, on its own.";

/** The author of a pull request cannot add a flag to the pipeline, so each denial gets an exception to commit. */
export function waysInPullRequest({ report, rulesFile }: CheckResult, { before, after }: AllowCommand): Part[][] {
  const exceptions = exceptionsFor(report.denials, rulesFile).flatMap(({ file, rules }) => [
    `If it is meant, add this at the top of \`rules\` in ${file}, with a \`because\`:`,
    { code: rules.split("\n") },
  ]);
  const allowing = exceptions.length > 0 ? [[UNDO], [...exceptions, MERGE_FIRST]] : [];
  return [...listing(...EDITS)(report, { before, after }), ...allowing];
}
