// Small operations on lists of reasons.

import type { Action, CitedRule, Reason, RuleReason } from "../lifecycle/reason.js";
import { isDefaultPack } from "../rules/locate.js";
import type { Truth } from "../rules/rule.js";
import { distinct, type Path } from "../values/path.js";

export const ofKind = (reasons: readonly Reason[], ...kinds: RuleReason["kind"][]): RuleReason[] =>
  reasons.filter((reason): reason is RuleReason => kinds.some((kind) => kind === reason.kind));

/** Whether a rule is about a change in place too: a `forbid`, with or without `only-warn`. */
export const isForbid = ({ action, onlyWarns }: CitedRule): boolean => (onlyWarns ?? action) === "forbid";

/**
 * What a `warn` says where its condition is not false. Under `only-warn`, a condition that fails stops nothing either.
 * A default pack's `forbid` stops only a loss that it is sure of, so it too warns where its answer will never come.
 */
export function warningOf(
  rule: CitedRule,
  truth: Truth,
  paths: readonly Path[],
  canWait = false,
): RuleReason | undefined {
  const isUnanswered = truth.kind !== "true" && !(truth.kind === "undecided" && canWait);
  if (rule.action === "forbid" && isDefaultPack(rule.file) && isUnanswered)
    return { kind: "warn", rule, paths, isInDoubt: true };
  if (rule.action !== "warn" || (truth.kind === "failed" && !rule.onlyWarns)) return undefined;
  return { kind: "warn", rule, paths, ...(truth.kind !== "true" && { isInDoubt: true }) };
}

export const pathsOf = (reasons: readonly Reason[]): Path[] => reasons.flatMap(({ paths }) => paths);

/** Whether a reason is one of these actions, or may yet become one. */
export function mayBe(reason: Reason, ...actions: Action[]): boolean {
  if ("candidates" in reason) return reason.candidates.some(({ action }) => actions.includes(action));
  return actions.some((action) => action === reason.kind);
}

/** The reasons on those of their paths that pass a test. */
export const narrowed = (reasons: readonly RuleReason[], test: (path: Path) => boolean): RuleReason[] =>
  reasons.map((reason) => ({ ...reason, paths: reason.paths.filter(test) })).filter(({ paths }) => paths.length > 0);

/** The same, with each `keep` saying whether an update is sent beside it. */
export const carried = (reasons: readonly RuleReason[], isCarried: boolean): RuleReason[] =>
  reasons.map((reason) => (reason.kind === "keep" ? { ...reason, isCarried } : reason));

/** One reason for all paths of which the same is said. */
export function merged(reasons: readonly RuleReason[]): RuleReason[] {
  const numbers = new Map<CitedRule, number>();
  const numberOf = (rule: CitedRule): number | undefined =>
    numbers.set(rule, numbers.get(rule) ?? numbers.size).get(rule);
  const groups = new Map<string, { first: RuleReason; paths: Path[]; isOnlyUnknown: boolean }>();
  for (const reason of reasons) {
    const doubt = "candidates" in reason ? [reason.candidates.map(numberOf), reason.waitingFor] : [];
    const key = JSON.stringify([
      reason.kind,
      numberOf(reason.rule),
      reason.overrules && numberOf(reason.overrules),
      doubt,
    ]);
    const group = groups.get(key) ?? { first: reason, paths: [], isOnlyUnknown: true };
    for (const path of reason.paths) group.paths.push(path);
    group.isOnlyUnknown &&= "isOnlyUnknown" in reason && reason.isOnlyUnknown === true;
    groups.set(key, group);
  }
  return [...groups.values()].map(({ first, paths, isOnlyUnknown }) => ({
    ...first,
    paths: distinct(paths),
    ...("isOnlyUnknown" in first && { isOnlyUnknown }),
  }));
}
