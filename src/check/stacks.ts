// The reports of several plans, taken as one.
import { firstNamesAndCount } from "../text/list.js";
import { count } from "../text/numbers.js";
import { groupBy } from "./group.js";
import { type Risk, risksIn, whatIsAtRisk } from "./headline.js";
import type { CheckResult, Report } from "./report.js";

interface OfStack {
  /** The stack's folder, from the working directory and with forward slashes. */
  readonly stack: string;
  /** The plan's file. */
  readonly plan: string;
}

export interface CheckedStack extends OfStack, CheckResult {}

/** The plan or the stack's rules could not be used, so nothing is known of it. */
export interface UncheckedStack extends OfStack {
  readonly error: string;
}

export type StackReport = CheckedStack | UncheckedStack;

export const isChecked = (stack: StackReport): stack is CheckedStack => "report" in stack;

/** All the plans as if they were one. Only what counts resources can be read from it, since addresses repeat. */
export function merged(stacks: readonly StackReport[]): Report {
  const reports = stacks.filter(isChecked).map(({ report }) => report);
  return {
    engine: reports[0]?.engine ?? "terraform",
    deletes: reports.flatMap(({ deletes }) => deletes),
    changes: reports.flatMap(({ changes }) => changes),
    denials: reports.flatMap(({ denials }) => denials),
    warnings: [],
  };
}

export const isQuiet = (stack: StackReport): boolean =>
  isChecked(stack) && stack.report.deletes.length + stack.report.changes.length + stack.report.denials.length === 0;

/** Compared from left to right. An allowed loss comes next to a denied one, since it is the one that will happen. */
function weightsOf(stack: StackReport): number[] {
  const { deletes, changes, denials } = merged([stack]);
  const risks = risksIn(merged([stack]));
  const many = (outcome: Risk["outcome"], kind?: Risk["kind"]): number =>
    risks.filter((risk) => risk.outcome === outcome && risk.kind === (kind ?? risk.kind)).length;
  const [denied, allowed] = [
    [many("denied", "delete"), denials.length],
    [many("allowed", "delete"), many("allowed")],
  ];
  return [...denied, ...allowed, Number(!isChecked(stack)), many("warned"), deletes.length, changes.length];
}

export function worstStackFirst(stacks: readonly StackReport[]): StackReport[] {
  const weighed = stacks.map((stack) => ({ stack, weights: weightsOf(stack) }));
  return weighed
    .toSorted((a, b) => a.weights.map((weight, index) => (b.weights[index] ?? 0) - weight).find(Boolean) ?? 0)
    .map(({ stack }) => stack);
}

/** A stack is named by its folder, and also by its plan where it has several, as for two workspaces. */
export function namesOf(stacks: readonly StackReport[]): (stack: StackReport) => string {
  const plans = groupBy(stacks, ({ stack }) => [stack]);
  return ({ stack, plan }) => (plans.get(stack)?.length === 1 ? stack : `${stack} (${plan})`);
}

/** Such as `3 plans: 1 denied, 1 not checked. Data at risk: 1 delete (1 denied).` */
export function stacksHeadline(stacks: readonly StackReport[]): string {
  const denied = stacks.filter((stack) => isChecked(stack) && stack.report.denials.length > 0).length;
  const unchecked = stacks.filter((stack) => !isChecked(stack)).length;
  const verdicts = [`${denied || "none"} denied`, ...(unchecked > 0 ? [`${unchecked} not checked`] : [])];
  const verdict = `${count(stacks.length, "plan")}: ${verdicts.join(", ")}.`;
  return unchecked === stacks.length ? verdict : `${verdict} ${whatIsAtRisk(merged(stacks))}`;
}

const MOST_NAMED = 3;

/** Each warning once, after the stacks that it is true of. */
export function warningsOf(stacks: readonly StackReport[]): string[] {
  const nameOf = namesOf(stacks);
  return [...groupBy(stacks.filter(isChecked), ({ report }) => report.warnings)].map(
    ([warning, own]) => `${firstNamesAndCount(own.map(nameOf), MOST_NAMED)}: ${warning}`,
  );
}
