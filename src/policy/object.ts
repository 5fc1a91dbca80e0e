// What the rules without `change` say of a delete, and of a move.
import type { RuleReason } from "../lifecycle/reason.js";
import { isObjectRule, type Rule } from "../rules/rule.js";
import type { Address } from "./address.js";
import { ofKind } from "./reasons.js";
import { Scope } from "./scope.js";

const isGuard = (rule: Rule): boolean => isObjectRule(rule) && (rule.action === "deny" || rule.action === "forget");

function overruled(scope: Scope, rule: Rule): Rule | undefined {
  const next = scope.rules.find(
    (other) => other.depth > rule.depth && isGuard(other) && scope.holds(other).kind === "true",
  );
  return next?.action === rule.action ? undefined : next;
}

/** The rules that match, up to the first `deny` or `forget` that nothing lifts. That one comes last. */
export function matchObject(scope: Scope): RuleReason[] {
  const noted: RuleReason[] = [];
  for (const rule of scope.rules) {
    if (!isObjectRule(rule) || rule.action === "allow") continue;
    const outcome = scope.holds(rule);
    if (outcome.kind === "false") continue;
    const lifted = scope.lift(rule, []);
    if (lifted?.kind === "failed") return [lifted];
    if (lifted) noted.push(lifted);
    else if (outcome.kind === "failed") return [{ ...outcome, rule, paths: [] }];
    else if (rule.action === "warn") noted.push({ kind: "warn", rule, paths: [] });
    else if (outcome.kind === "true")
      return [...noted, { kind: rule.action, rule, paths: [], overrules: overruled(scope, rule) }];
    else return [...noted, { kind: "unknown", rule, paths: [], waitingFor: [], candidates: [rule] }];
  }
  return noted;
}

/** A move out of a guard needs no delete to do harm: the next run would delete the object unguarded. */
export function matchMove(scope: Scope): RuleReason[] {
  const { policy, change } = scope;
  const { address, previousAddress, type, previousType = type } = change;
  if (previousAddress === undefined || previousAddress === address) return [];
  const matchesAt = (place: { address: Address | undefined; type: string }): RuleReason[] =>
    matchObject(new Scope({ ...policy, allowed: [] }, { ...change, ...place, previousAddress: undefined }));
  const [old, now] = [matchesAt({ address: previousAddress, type: previousType }), matchesAt({ address, type })];
  const [before, after] = [old, now].map((matches) => matches.find(({ kind }) => kind !== "lifted" && kind !== "warn"));
  // A guard that only may hold at the new address is enough only if it is the very one that may hold at the old.
  if (after && (after.kind === "deny" || after.kind === "forget" || after.rule === before?.rule)) return [];
  if (before)
    return [
      { rule: before.rule, paths: [], ...(scope.isAllowed ? { kind: "lifted", by: undefined } : { kind: "move" }) },
    ];
  const warnings = ofKind(now, "warn").length > 0 || scope.isAllowed ? [] : ofKind(old, "warn");
  return warnings.map(({ rule }) => ({ kind: "warn", rule, paths: [], isMove: true }));
}
