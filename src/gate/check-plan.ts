import { check } from "../check/check.js";
import type { PlannedResource } from "../check/plan.js";
import { entriesByResource } from "./account.js";
import type { Checked, Planned } from "./engine.js";
import type { RulesInForce } from "./request.js";

const PARTIAL = "the preview did not come to its end, so there may be more denials than these.";

/** Holds a whole plan against the rules, together with what the backstops did while it was made. */
export function checkPlan<P extends Planned>(planned: P, { ruleSet, options }: RulesInForce): Checked<P> {
  const { plan, noted, isBehindSpandrel, wasBehindSpandrel = isBehindSpandrel } = planned;
  const entries = entriesByResource(noted ?? [], planned);
  const ruled = noted && ((resource: PlannedResource) => entries.get(resource)?.reasons ?? []);
  const report = check(plan, { ...options, ruleSets: [ruleSet], isBehindSpandrel, wasBehindSpandrel, ruled });
  if (!planned.isPartial) return { planned, report };
  // Warnings such as that of an `address` which matches nothing are true only of a whole plan.
  return { planned, report: { ...report, warnings: report.denials.length > 0 ? [PARTIAL] : [] } };
}
