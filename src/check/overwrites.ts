// A plan that was made without an `ignore` rule, and would change the value that the rule leaves alone.
import type { RuleReason } from "../lifecycle/reason.js";
import { blame } from "../policy/blame.js";
import { matchIgnores } from "../policy/ignored.js";
import type { Policy } from "../policy/model.js";
import { merged, narrowed, pathsOf } from "../policy/reasons.js";
import { covers } from "../rules/cover.js";
import type { Path, Pattern } from "../values/path.js";
import { valueAt } from "../values/value.js";
import type { PlannedResource } from "./plan.js";

/** As under `ignore_changes`, `settings.tier` is not ignored where a whole `settings` block comes or goes. */
function isInPassingBlock({ change }: PlannedResource, patterns: readonly Pattern[], path: Path): boolean {
  return path.some(
    (step, index) =>
      typeof step === "number" &&
      !patterns.some((pattern) => covers(pattern, path.slice(0, index))) &&
      [change.old, change.new].some((side) => valueAt(side, path.slice(0, index + 1)) === null),
  );
}

/** The reasons to deny it. A replacement takes the configured values, so it counts only if ignored changes alone force it. */
export function overwrites(policy: Policy, resource: PlannedResource): RuleReason[] {
  const { cause, change } = resource;
  if (cause !== undefined && cause !== "change") return [];
  // In place, a default that comes back overwrites the value too.
  const computed = new Set(cause === undefined ? [] : change.computed);
  const changed = change.changed.filter((path) => !computed.has(path));
  const matches = matchIgnores(policy, { ...change, changed, stage: "check" }).flatMap(({ reason, patterns }) =>
    narrowed([reason], (path) => !isInPassingBlock(resource, patterns, path)),
  );
  // In place, a doubt is settled by the apply only if Spandrel is there, and then it has made the plan too.
  const reasons = merged(matches).map((reason): RuleReason => {
    if (reason.kind === "undecided") return { ...reason, kind: "unknown" };
    return reason.kind === "ignore" ? { ...reason, kind: "unhonoured" } : reason;
  });
  if (cause === undefined || reasons.length === 0) return reasons;
  const { causes, unexplained } = blame(change.forcing, changed);
  const ignored = new Set(pathsOf(reasons));
  const suspects = causes.length > 0 && unexplained.length === 0 ? causes : changed;
  return suspects.every((path) => ignored.has(path)) ? narrowed(reasons, (path) => suspects.includes(path)) : [];
}
