// Warnings about guarded objects whose values cease to match the rule that guards them.

import { cite } from "../lifecycle/reason.js";
import type { Policy } from "../policy/model.js";
import { ruleLeftBehind } from "../policy/rule-left-behind.js";
import { isDefaultPack } from "../rules/locate.js";
import { isObjectRule } from "../rules/rule.js";
import type { Plan, PlannedResource } from "./plan.js";

function warningFor(policy: Policy, { change, cause }: PlannedResource): string[] {
  const [isDeleted, isDrifted] = [cause !== undefined, change.stored !== undefined];
  if (!isDrifted && (isDeleted || change.changed.length === 0)) return [];
  const rule = ruleLeftBehind(policy, { ...change, stage: "check" }, isDeleted ? "old" : "new");
  // To leave the reach of a default pack is to have nothing more to lose, or else the pack has its own warning.
  if (!rule || isDefaultPack(rule.file)) return [];
  const cited = `${cite(rule)} (${rule.action})`;
  if (isDeleted)
    return [
      `${change.address} was changed outside the engine. It matches ${cited} as the state has it, so that holds.`,
    ];
  const what = change.changed.length > 0 ? "the update of" : "storing what was changed outside the engine in";
  return [`${what} ${change.address} takes it out of the reach of ${cited}. A later run can delete it.`];
}

export const newlyUnguarded = ({ resources }: Plan, policies: readonly Policy[]): string[] =>
  policies
    .filter(({ rules }) => rules.some((rule) => isObjectRule(rule) && rule.condition))
    .flatMap((policy) => resources.flatMap((resource) => warningFor(policy, resource)));
