// Warnings about guarded objects whose values cease to match their guard.

import { cite } from "../lifecycle/reason.js";
import { lostGuard } from "../policy/lost-guard.js";
import type { Policy } from "../policy/model.js";
import { isDefaultPack } from "../rules/locate.js";
import { isObjectRule } from "../rules/rule.js";
import type { Plan, PlannedResource } from "./plan.js";

function warningFor(policy: Policy, { change, cause }: PlannedResource): string[] {
  const [isDeleted, isDrifted] = [cause !== undefined, change.stored !== undefined];
  if (!isDrifted && (isDeleted || change.changed.length === 0)) return [];
  const rule = lostGuard(policy, { ...change, stage: "check" }, isDeleted ? "old" : "new");
  // To leave a default pack's guard is to have nothing more to lose, or else the pack has its own warning.
  if (!rule || isDefaultPack(rule.file)) return [];
  const guard = `${cite(rule)} (${rule.action})`;
  if (isDeleted)
    return [
      `${change.address} was changed outside the engine. It matches ${guard} as the state has it, so that holds.`,
    ];
  const what = change.changed.length > 0 ? "the update of" : "storing what was changed outside the engine in";
  return [`${what} ${change.address} takes it out of the reach of ${guard}. A later run can delete it.`];
}

export const lostGuards = ({ resources }: Plan, policies: readonly Policy[]): string[] =>
  policies
    .filter(({ rules }) => rules.some((rule) => isObjectRule(rule) && rule.condition))
    .flatMap((policy) => resources.flatMap((resource) => warningFor(policy, resource)));
