// What the `ignore` rules take out of a change. That comes before the decision, as `ignore_changes` comes before a plan.
import type { RuleReason } from "../lifecycle/reason.js";
import { covers } from "../rules/cover.js";
import type { Rule } from "../rules/rule.js";
import { distinct, overlap, type Path, type Pattern } from "../values/path.js";
import { matchPaths } from "./match.js";
import type { Policy, ResourceChange } from "./model.js";
import { ofKind, pathsOf } from "./reasons.js";
import { Scope } from "./scope.js";

export const isIgnoreRule = ({ action }: Rule): boolean => action === "ignore";

/** What one `ignore` rule that holds, or may, says of a change. */
export interface IgnoreMatch {
  /** `ignore`, `undecided`, `unknown` or `failed`, on the changed paths that are this rule's. There may be none. */
  readonly reason: RuleReason;
  /** What to ignore, as a rule writes it: a position in a list or a set may be left out. */
  readonly patterns: readonly Pattern[];
  /** The same as paths of this change: around each changed one, the widest that the rule names. */
  readonly around: readonly Path[];
}

/** Whether a rule names a path, or something above it. For a wrapped plugin it may do so in Terraform's names. */
function names(scope: Scope, rule: Rule, path: Path): boolean {
  const spellings = [path, scope.viewFor(rule).path?.(path) ?? path];
  return rule.changes.some(({ value }) => spellings.some((each) => covers(value, each)));
}

/** The widest part of the object around `path` that the rule names, and in which no earlier rule has decided anything. */
function widestAround(scope: Scope, rule: Rule, path: Path, taken: readonly Path[]): Path {
  const prefixes = path.map((_, index) => path.slice(0, index + 1));
  return prefixes.find((each) => names(scope, rule, each) && !taken.some((other) => overlap(each, other))) ?? path;
}

/**
 * The paths whose change a `final` file forbids behind this rule. The rule leaves them in the plan, to be denied. If it
 * took them out, a replacement for any other cause would give the new object the forbidden value.
 */
function forbiddenByFinal(scope: Scope, rule: Rule, paths: readonly Path[]): Path[] {
  const rules = scope.rules
    .slice(scope.rules.indexOf(rule))
    .filter(({ finalIn }) => finalIn !== undefined && finalIn !== rule.finalIn);
  const behind = new Scope({ ...scope.policy, rules, liftsFinal: false }, scope.change);
  return pathsOf(ofKind(matchPaths(behind, paths), "forbid"));
}

function matchRule(scope: Scope, rule: Rule, changed: readonly Path[]): IgnoreMatch[] {
  const named = changed.filter((path) => names(scope, rule, path));
  const truth = scope.holds(rule);
  if (truth.kind === "false" || (truth.kind !== "true" && named.length === 0)) return [];

  // No nearer rule comes before that of a `final` file.
  const rules = scope.rules
    .slice(0, scope.rules.indexOf(rule))
    .filter(({ finalIn }) => rule.finalIn === undefined || finalIn === rule.finalIn);
  const earlier = matchPaths(new Scope({ ...scope.policy, rules }, scope.change), named);
  const doubts = earlier.filter((each) => each.kind === "undecided");
  const decided = earlier.filter(({ kind }) => kind !== "warn" && kind !== "lifted" && kind !== "undecided");
  const taken = [...pathsOf(decided), ...forbiddenByFinal(scope, rule, named)];
  const paths = named.filter((path) => !taken.includes(path));
  const around = distinct(paths.map((path) => widestAround(scope, rule, path, taken)));
  const isWhole = taken.length === 0 && scope.viewFor(rule).path === undefined;
  const patterns = isWhole ? rule.changes.map(({ value }) => value) : around;

  if (truth.kind === "true" && doubts.length === 0)
    return [{ reason: { kind: "ignore", rule, paths }, patterns, around }];
  if (paths.length === 0) return [];
  if (truth.kind === "failed") return [{ reason: { ...truth, rule, paths }, patterns: [], around: [] }];
  const waitingFor = [truth, ...doubts].flatMap((each) => ("waitingFor" in each ? each.waitingFor : []));
  const kind = truth.kind === "unavailable" || rule.unknown === "deny" ? "unknown" : "undecided";
  return [
    { reason: { kind, rule, paths, waitingFor: distinct(waitingFor), candidates: [rule] }, patterns: around, around },
  ];
}

/**
 * The `ignore` rules, in order. As for any rule, a path goes to the first that matches: after an `allow` for
 * `tags.owner`, an `ignore` for `tags` leaves that one key to the provider.
 */
export function matchIgnores(policy: Policy, change: ResourceChange): IgnoreMatch[] {
  const scope = new Scope(policy, change);
  const found: IgnoreMatch[] = [];
  let left = change.changed;
  for (const rule of scope.rules.filter(isIgnoreRule)) {
    found.push(...matchRule(scope, rule, left));
    const ignored = new Set(pathsOf(ofKind(reasonsIn(found), "ignore")));
    left = left.filter((path) => !ignored.has(path));
  }
  return found;
}

/** The reasons that concern a changed path. */
export const reasonsIn = (matches: readonly IgnoreMatch[]): RuleReason[] =>
  matches.flatMap(({ reason }) => (reason.paths.length > 0 ? reason : []));
