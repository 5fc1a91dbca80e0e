// A cloud deletes a child with its parent while the plan calls the child unchanged, and a forgotten bucket is not
// whole without its policy. No plan shows either, so the dependencies in the state are all there is to go by.

import { cite } from "../lifecycle/reason.js";
import { decide } from "../policy/decide.js";
import type { Policy } from "../policy/model.js";
import { ofKind } from "../policy/reasons.js";
import { groupBy } from "./group.js";
import { namesOf } from "./links.js";
import type { Plan, PlannedResource } from "./plan.js";
import type { Report } from "./report.js";

const MOST_NAMED = 3;

/** The rule that would stop a delete of this object, or leave it out. */
function guardOf(resource: PlannedResource, policies: readonly Policy[]): string | undefined {
  for (const policy of policies) {
    const change = { ...resource.change, new: null, changed: [], forcing: [] };
    const { reasons } = decide(policy, { ...change, action: "delete", stage: "delete" });
    const [guard] = ofKind(reasons, "deny", "forget", "unknown");
    if (guard) return cite(guard.rule);
  }
  return undefined;
}

/** The first few members of some groups. It reads no further, as thousands may depend on thousands. */
function firstOf(groups: ReadonlyMap<string, PlannedResource[]>, keys: readonly string[]): PlannedResource[] {
  return [...new Set(keys.flatMap((key) => groups.get(key)?.slice(0, MOST_NAMED + 1) ?? []))];
}

function named(resources: readonly PlannedResource[], label: (resource: PlannedResource) => string): string {
  const names = resources.slice(0, MOST_NAMED).map((resource) => `${resource.change.address} (${label(resource)})`);
  return `${names.join(", ")}${resources.length > MOST_NAMED ? " and more" : ""}`;
}

export function cascades(
  plan: Plan,
  { deletes, changes }: Pick<Report, "deletes" | "changes">,
  policies: readonly Policy[],
): string[] {
  const forgotten = new Set(
    [...deletes, ...changes].filter(({ outcome }) => outcome === "forgotten").map(({ resource }) => resource),
  );
  const deleted = deletes.map(({ resource }) => resource).filter((resource) => !forgotten.has(resource));
  const deletedNames = new Set(deleted.flatMap(namesOf));

  const labels = new Map([...forgotten].map((resource) => [resource, "forgotten"]));
  for (const resource of plan.resources) {
    if (resource.cause !== undefined || forgotten.has(resource)) continue;
    const guard = resource.dependsOn.some((name) => deletedNames.has(name)) && guardOf(resource, policies);
    if (guard) labels.set(resource, `guarded by ${guard}`);
  }
  const label = (resource: PlannedResource): string => labels.get(resource) ?? "";
  const dependents = groupBy(labels.keys(), ({ dependsOn }) => dependsOn);
  const forgottenByName = groupBy(forgotten, namesOf);

  return deleted.flatMap((resource) => {
    const { address } = resource.change;
    const children = firstOf(dependents, namesOf(resource));
    const parents = firstOf(forgottenByName, resource.dependsOn);
    const takesAlong =
      `${address} is deleted, and ${named(children, label)} ${children.length > 1 ? "depend" : "depends"} on it. ` +
      "A service may delete a child with its parent, whatever the plan says. If this one does, guard the parent too.";
    const takesApart =
      `${address} is deleted, and it depends on ${named(parents, label)}. ` +
      "The object that is left behind loses whatever this adds to it. To leave it whole, forget this one too.";
    return [...(children.length > 0 ? [takesAlong] : []), ...(parents.length > 0 ? [takesApart] : [])];
  });
}
