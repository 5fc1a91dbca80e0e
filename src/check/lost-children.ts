// A role that is replaced under its old name takes its inline policy with it. The policy names the role by that name, so
// the plan has no change for it, and the run succeeds. Only the next refresh finds that it is gone.
import { firstNames } from "../text/list.js";
import { childrenOf } from "../values/value.js";
import { groupBy } from "./group.js";
import { handlesOf } from "./links.js";
import type { Plan, PlannedResource } from "./plan.js";
import type { Report } from "./report.js";
import { belongsTo, namesParent } from "./settings.js";

const MOST_NAMED = 10;

/** For the end of a run that has applied the plan. */
export function lostChildren({ resources, engine }: Plan, { deletes }: Report): string[] {
  const replaced = deletes.flatMap(({ resource, outcome }) =>
    outcome !== "forgotten" && resource.change.new !== null && resource.deposed === undefined ? resource : [],
  );
  if (replaced.length === 0) return [];
  const byHandle = groupBy(replaced, ({ change }) => handlesOf(change.old));
  const isLost = (child: PlannedResource, parent: PlannedResource): boolean =>
    belongsTo(child, parent) && !child.change.changed.some(([name]) => name === namesParent(child, parent));
  const found = resources
    .filter(({ cause, change }) => cause === undefined && change.new !== null)
    .flatMap((child) => {
      const named = [...childrenOf(child.change.old)].flatMap(
        ([, value]) => (typeof value === "string" && byHandle.get(value)) || [],
      );
      const parent = named.find((each) => isLost(child, each));
      return parent ? { parent: parent.change.address, child: child.change.address } : [];
    });
  const again = engine === "pulumi" ? "Run `pulumi up --refresh`" : "Apply again";
  return Array.from(
    groupBy(found, ({ parent }) => [parent]),
    ([parent, children]) => {
      const names = firstNames(
        children.map(({ child }) => child),
        MOST_NAMED,
      );
      return (
        `${parent} was replaced, and what belongs to it may have gone with it, though the plan did not say so: ` +
        `${names}. ${again} to restore that.`
      );
    },
  );
}
