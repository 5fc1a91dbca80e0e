// Where an object's address has a say in its plan. A Terraform provider is not told addresses, so its proxy has to find
// them, and what it found is confirmed with the whole plan.
import { touches } from "../rules/cover.js";
import { isAboutType, isObjectRule, type Rule, rulesFor } from "../rules/rule.js";
import type { Path } from "../values/path.js";
import type { Policy, ResourceChange } from "./model.js";
import { Scope } from "./scope.js";

export const shapesPlan = (rule: Rule): boolean =>
  !isObjectRule(rule) && ["replace", "keep", "ignore", "forget"].includes(rule.action);

/** A `deny` or `forbid` is left to the check, unless it may stand in front of an `ignore`, of which a plan shows no trace. */
export function needsAddress({ rules, allowed = [], allowedChanges = [] }: Policy, type: string): boolean {
  const own = rulesFor(rules, type);
  const ignoring = own.findLastIndex(({ action }) => action === "ignore");
  const dependsOnIt = (rule: Rule, index: number): boolean => {
    if (rule.addresses.length > 0 && (shapesPlan(rule) || (rule.action === "allow" && !isObjectRule(rule))))
      return true;
    return index < ignoring && (rule.addresses.length > 0 || allowed.length + allowedChanges.length > 0);
  };
  return own.some(shapesPlan) && own.some(dependsOnIt);
}

/** The positions of the rules that name one of these changes. None if no such rule could shape the plan. */
export function rulesOnChanges({ rules }: Policy, type: string, changed: readonly Path[]): number[] {
  const isOnChanges = (rule: Rule): boolean =>
    isAboutType(rule, type) && rule.changes.some(({ value }) => changed.some((path) => touches(value, path)));
  const found = [...rules.entries()].filter(([, rule]) => isOnChanges(rule));
  return found.some(([, rule]) => shapesPlan(rule)) ? found.map(([position]) => position) : [];
}

/** All that the object's address decides of the rules at these positions. Two addresses with the same text plan alike. */
export function bearingOfAddress(policy: Policy, change: ResourceChange, positions: readonly number[]): string {
  const scope = new Scope(policy, change);
  const rules = positions.flatMap((position) => policy.rules[position] ?? []);
  return JSON.stringify(
    rules.map((rule) => [scope.holds({ ...rule, condition: undefined }).kind, scope.lift(rule, [])?.kind]),
  );
}
