import type { Action } from "../lifecycle/reason.js";
import { covers, touches } from "../rules/cover.js";
import { type Outcome, type Rule, rulesFor } from "../rules/rule.js";
import { type Change, changedLeaves } from "../values/changes.js";
import { formatPath, type Path } from "../values/path.js";
import { childAt, isUnknown, UNKNOWN, unwrap, type Value, valueAt } from "../values/value.js";

/** One resource's way from its stored state to a proposed one. It needs no schema. */
export interface Case {
  readonly type: string;
  readonly old: Value;
  readonly new: Value;
  /** As `changesBetween` gives them. */
  readonly paths: readonly Path[];
}

/** What the rules make of some changed paths, before any provider is asked. */
export type Verdict =
  | { readonly kind: "provider-decides"; readonly paths: readonly Path[] }
  | { readonly kind: Action; readonly rule: Rule; readonly paths: readonly Path[] }
  | {
      readonly kind: "undecided";
      readonly rule: Rule;
      readonly paths: readonly Path[];
      readonly waitingFor: readonly Path[];
      /** `rule`, and each later rule that may come to decide if it does not. */
      readonly candidates: readonly Rule[];
    }
  | { readonly kind: "failed"; readonly rule: Rule; readonly paths: readonly Path[]; readonly reason: string };

/** The path of the unknown value that `path` is at or inside, if there is one. */
function unknownAbove(value: Value, path: Path): Path | undefined {
  let here = value;
  for (const [depth, step] of path.entries()) {
    here = childAt(here, step);
    if (isUnknown(unwrap(here))) return path.slice(0, depth + 1);
  }
  return undefined;
}

/** The leaves that differ. An unknown is one change, whatever was there, since it may also bring what was not. */
export function changesBetween(old: Value, proposed: Value): Change[] {
  const found = changedLeaves(old, proposed).map((change): Change => {
    const path = isUnknown(unwrap(change.after)) ? unknownAbove(proposed, change.path) : undefined;
    return path && path.length < change.path.length ? { path, before: valueAt(old, path), after: UNKNOWN } : change;
  });
  return [...new Map(found.map((change) => [JSON.stringify(change.path), change])).values()];
}

type Evaluate = (rule: Rule) => Outcome;

function matchOf(rule: Rule, path: Path, proposed: Value, evaluate: Evaluate): Outcome {
  if (rule.changes.some(({ value }) => covers(value, path))) return evaluate(rule);
  if (!rule.changes.some(({ value }) => touches(value, path)) || !isUnknown(unwrap(valueAt(proposed, path))))
    return { kind: "false" };
  return evaluate(rule).kind === "false" ? { kind: "false" } : { kind: "undecided", waitingFor: [path] };
}

function judgePath(rules: readonly Rule[], path: Path, proposed: Value, evaluate: Evaluate): Verdict {
  const paths = [path];
  const candidates: Rule[] = [];
  const waitingFor: Path[] = [];
  for (const rule of rules) {
    const outcome = matchOf(rule, path, proposed, evaluate);
    if (outcome.kind === "false") continue;
    if (outcome.kind !== "undecided" && candidates.length === 0)
      return outcome.kind === "failed" ? { ...outcome, rule, paths } : { kind: rule.action, rule, paths };
    candidates.push(rule);
    if (outcome.kind === "undecided") waitingFor.push(...outcome.waitingFor);
    if (outcome.kind === "true") break;
  }
  const [rule] = candidates;
  return rule
    ? { kind: "undecided", rule, paths, waitingFor: distinct(waitingFor), candidates }
    : { kind: "provider-decides", paths };
}

export const distinct = (paths: readonly Path[]): Path[] => [
  ...new Map(paths.map((path) => [formatPath(path), path])).values(),
];

/** For each changed path the first rule that matches decides. Paths with the same fate share a verdict. */
export function judge(allRules: readonly Rule[], change: Case): Verdict[] {
  const rules = rulesFor(allRules, change.type);
  const outcomes = new Map<Rule, Outcome>();
  const evaluate: Evaluate = (rule) => {
    const outcome = outcomes.get(rule) ?? rule.condition?.evaluate(change.old, change.new) ?? { kind: "true" };
    outcomes.set(rule, outcome);
    return outcome;
  };

  const groups = new Map<string, { verdict: Verdict; paths: Path[] }>();
  for (const path of change.paths) {
    const verdict = judgePath(rules, path, change.new, evaluate);
    const deciders = "candidates" in verdict ? verdict.candidates : "rule" in verdict ? [verdict.rule] : [];
    const waits = "waitingFor" in verdict ? verdict.waitingFor : [];
    const key = JSON.stringify([verdict.kind, deciders.map((rule) => rules.indexOf(rule)), waits]);
    const group = groups.get(key) ?? { verdict, paths: [] };
    group.paths.push(path);
    groups.set(key, group);
  }
  return [...groups.values()].map(({ verdict, paths }) => ({ ...verdict, paths }));
}

/** Whether the verdict is one of these actions, or may yet become one. */
export function mayBe(verdict: Verdict, ...actions: Action[]): boolean {
  if (verdict.kind === "undecided") return verdict.candidates.some(({ action }) => actions.includes(action));
  return actions.some((action) => action === verdict.kind);
}

/** The verdicts on those of their paths that pass a test. */
export function narrowed<V extends Verdict>(verdicts: readonly V[], test: (path: Path) => boolean): V[] {
  return verdicts
    .map((verdict) => ({ ...verdict, paths: verdict.paths.filter(test) }))
    .filter(({ paths }) => paths.length > 0);
}

export const pathsOf = (verdicts: readonly Verdict[]): Path[] => verdicts.flatMap(({ paths }) => paths);

/** A verdict that is also a `Reason`. */
export type Ruled = Exclude<Verdict, { kind: "provider-decides" }>;

export const ofKind = (verdicts: readonly Verdict[], ...kinds: Ruled["kind"][]): Ruled[] =>
  verdicts.filter((verdict): verdict is Ruled => kinds.some((kind) => kind === verdict.kind));
