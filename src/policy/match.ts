// What the rules with `change` say of each changed path, before anyone knows which of them force a replacement.
import type { RuleReason } from "../lifecycle/reason.js";
import { covers, touches } from "../rules/cover.js";
import { isAboutType, type Rule, type Truth } from "../rules/rule.js";
import { distinct, type Path } from "../values/path.js";
import { isUnknown, isWhollyKnown, unwrap, valueAt } from "../values/value.js";
import { withFinals } from "./final.js";
import type { Policy, ResourceChange } from "./model.js";
import { merged, narrowed, warningOf } from "./reasons.js";
import { Scope } from "./scope.js";

const FALSE: Truth = { kind: "false" };

function matchOf(scope: Scope, rule: Rule, changed: Path): Truth {
  // ignored.ts has taken out what it could. A change that is left does happen, so the later rules must see it.
  if (rule.action === "ignore") return FALSE;
  const view = scope.viewFor(rule);
  const path = view.path?.(changed) ?? changed;
  // A rule that fits a plugin's token and its Terraform type may list paths in the names of both.
  const spellings = view.path && isAboutType(rule, scope.change.type) ? [path, changed] : [path];
  if (rule.changes.some(({ value }) => spellings.some((each) => covers(value, each)))) return scope.holds(rule);
  // If all of `tags` is unknown, a rule on `tags.team` may yet turn out to match.
  if (!rule.changes.some(({ value }) => touches(value, path))) return FALSE;
  const [wasHidden, isHidden] = [view.old, view.new].map((side) => isUnknown(unwrap(valueAt(side, path))));
  if (!wasHidden && !isHidden) return FALSE;
  const truth = scope.holds(rule);
  if (truth.kind === "false") return truth;
  // An old value is unknown only where a preview masks it.
  const isMasked = wasHidden || scope.change.masked?.some((masked) => covers(masked, changed));
  return isMasked || truth.kind === "unavailable" ? { kind: "unavailable" } : { kind: "undecided", waitingFor: [path] };
}

/** The inherited rule that would have decided this path otherwise. */
function overruled(scope: Scope, rule: Rule, path: Path): Rule | undefined {
  const next = scope.rules.find(
    (other) => other.depth > rule.depth && other.action !== "warn" && matchOf(scope, other, path).kind === "true",
  );
  return next?.action === rule.action ? undefined : next;
}

/**
 * Whether a matching `deny` is passed over for the rule behind it. There are two cases:
 *
 * - `deny` on `size`, then `forbid` on `size`. The `deny` lets a change in place through, so the `forbid` must decide.
 * - `deny` on `name`, then `keep` on `name`, in a run with `--allow x_db.a`. The proxy cannot tell whether it is
 *   planning `x_db.a`, so it keeps the name of every resource. The check of the plan then denies the others.
 */
function givesWay(scope: Scope, deny: Rule, path: Path): boolean {
  const next = scope.rules
    .slice(scope.rules.indexOf(deny) + 1)
    .find((rule) => rule.action !== "deny" && rule.action !== "warn" && matchOf(scope, rule, path).kind === "true");
  const { defersDenials, allowed = [] } = scope.policy;
  if (next?.action === "forbid")
    return !(defersDenials && scope.change.address === undefined && next.addresses.length > 0);
  return defersDenials === true && allowed.length > 0 && (next?.action === "keep" || next?.action === "forget");
}

/** Nor does a `deny` hide a later `forbid` that only warns. */
function warningsBehind(scope: Scope, deny: Rule, path: Path): RuleReason[] {
  const next = scope.rules
    .slice(scope.rules.indexOf(deny) + 1)
    .find(
      (rule) => (rule.onlyWarns === "forbid" || rule.action === "allow") && matchOf(scope, rule, path).kind === "true",
    );
  return next?.action === "warn" && !scope.liftingFlag(next) ? [{ kind: "warn", rule: next, paths: [path] }] : [];
}

/** The `forbid` that an `allow` of the same file, or of one that includes it, stands in front of. `overruled` has the rest. */
function liftedBy(scope: Scope, allow: Rule, path: Path): RuleReason[] {
  const next = scope.rules
    .slice(scope.rules.indexOf(allow) + 1)
    .find((rule) => rule.action !== "deny" && rule.action !== "warn" && matchOf(scope, rule, path).kind === "true");
  const isLifted = next?.action === "forbid" && next.depth === allow.depth;
  return isLifted ? [{ kind: "lifted", rule: next, paths: [path], by: allow }] : [];
}

/** Whether a backstop will decide again, with every value known, before anything is done to the object. */
const canWait = ({ stage, action, forcing, isBehindSpandrel }: ResourceChange): boolean =>
  stage === "plan" ? action !== "dependent" : isBehindSpandrel === true && action === "change" && forcing.length === 0;

/** The first rule that matches decides. A `warn` and a lifted rule are noted, and the search goes on. */
function matchPath(scope: Scope, path: Path): RuleReason[] {
  const paths = [path];
  const noted: RuleReason[] = [];
  const candidates: Rule[] = [];
  const waitingFor: Path[] = [];
  let cannotWait: Rule | undefined;
  for (const rule of scope.rules) {
    const truth = matchOf(scope, rule, path);
    if (truth.kind === "false") continue;
    // The proxy looks an address up only where a plan can depend on it (placed.ts). The check holds the other rules.
    if (scope.policy.defersDenials && scope.change.address === undefined && rule.addresses.length > 0) continue;
    if (truth.kind === "unavailable" && rule.action === "allow") continue;
    // Lifting a denial must not bring on a replacement that the denial stood in front of.
    if (rule.action === "replace" && noted.some((each) => each.kind === "lifted" && each.rule.action !== "warn")) break;

    const lifted = scope.lift(rule, paths);
    if (lifted?.kind === "failed") return [lifted];
    const note = lifted ?? warningOf(rule, truth, paths, canWait(scope.change));
    if (note) {
      noted.push(note);
      continue;
    }
    if (rule.action === "deny" && truth.kind === "true" && givesWay(scope, rule, path)) continue;
    if (candidates.length === 0 && truth.kind === "failed") return [{ ...truth, rule, paths }];
    if (candidates.length === 0 && truth.kind === "true") {
      const isOnlyUnknown = !isWhollyKnown(valueAt(scope.change.new, path)) && !scope.change.masked?.length;
      if (rule.action === "deny") noted.push(...warningsBehind(scope, rule, path));
      if (rule.action === "allow") noted.push(...liftedBy(scope, rule, path));
      return [...noted, { kind: rule.action, rule, paths, overrules: overruled(scope, rule, path), isOnlyUnknown }];
    }
    candidates.push(rule);
    if (truth.kind === "undecided") waitingFor.push(...truth.waitingFor);
    const isNeverKnown = truth.kind === "unavailable" && rule.action !== "replace" && rule.action !== "keep";
    if (isNeverKnown || rule.unknown === "deny") cannotWait ??= rule;
    if (truth.kind === "true") break;
  }
  const decider = cannotWait ?? candidates.find(({ action }) => action !== "allow");
  if (!decider) return noted;
  const doubt = { paths, waitingFor: distinct(waitingFor), candidates };
  return [...noted, { ...doubt, kind: cannotWait ? "unknown" : "undecided", rule: decider }];
}

export const matchPaths = (scope: Scope, paths: readonly Path[]): RuleReason[] =>
  merged(paths.flatMap((path) => withFinals(scope, (each) => matchPath(each, path))));

/** The matches of a whole change. What follows from a kept value is kept with it, or it would be sent. */
export function matchChange(scope: Scope): RuleReason[] {
  const { changed, followsKept = [] } = scope.change;
  const follows = new Set(followsKept);
  const matches = narrowed(matchPaths(scope, changed), (path) => !follows.has(path));
  const keep = matches.find(({ kind }) => kind === "keep");
  return matches.map((each) => (each === keep ? { ...each, paths: [...each.paths, ...followsKept] } : each));
}

/** For a planner, which must know what is kept before it can ask the provider about the rest. It decides nothing. */
export const matchRules = (policy: Policy, change: ResourceChange): RuleReason[] =>
  matchChange(new Scope(policy, change));
