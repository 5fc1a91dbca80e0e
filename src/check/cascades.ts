// A cloud deletes a child with its parent while the plan calls the child unchanged, and a forgotten bucket is not
// whole without its policy. No plan shows either, so the dependencies and values in the state are all there is to go by.

import { cite } from "../lifecycle/reason.js";
import { decide } from "../policy/decide.js";
import type { Policy } from "../policy/model.js";
import { ofKind } from "../policy/reasons.js";
import { liesIn } from "./containers.js";
import { groupBy } from "./group.js";
import { dependsOn, handlesOf, namesOf, wordsIn } from "./links.js";
import type { Plan, PlannedResource } from "./plan.js";
import type { Report } from "./report.js";

const MOST_NAMED = 3;

/** The rule that would stop a delete of this object, or leave it out. */
function guardingRule(resource: PlannedResource, policies: readonly Policy[]): string | undefined {
  for (const policy of policies) {
    const change = { ...resource.change, new: null, changed: [], forcing: [] };
    const { reasons } = decide(policy, { ...change, action: "delete", stage: "delete" });
    const [reason] = ofKind(reasons, "deny", "forget", "unknown");
    if (reason) return cite(reason.rule);
  }
  return undefined;
}

/** The first few members of some groups. It reads no further, as thousands may depend on thousands. */
function firstOf(groups: ReadonlyMap<string, PlannedResource[]>, keys: readonly string[]): PlannedResource[] {
  return [...new Set(keys.flatMap((key) => groups.get(key)?.slice(0, MOST_NAMED + 1) ?? []))];
}

function named(
  resources: readonly PlannedResource[],
  label?: (resource: PlannedResource) => string | undefined,
): string {
  const names = resources
    .slice(0, MOST_NAMED)
    .map((resource) => resource.change.address + (label ? ` (${label(resource)})` : ""));
  return `${names.join(", ")}${resources.length > MOST_NAMED ? " and more" : ""}`;
}

/** Of `projects/p/datasets/orders`, the `orders` by which a table names it. */
const lastPart = (handle: string): string => handle.slice(handle.lastIndexOf("/") + 1);

/** One warning for all the guarded or forgotten objects that lie in one that is deleted. */
function takenAlong(
  plan: Plan,
  deleted: readonly PlannedResource[],
  forgotten: ReadonlySet<PlannedResource>,
  policies: readonly Policy[],
): string[] {
  // Thousands may depend on thousands, so a child is held only against those that one of its values could name.
  const byHandle = groupBy(deleted, ({ change }) => handlesOf(change.old).map(lastPart));
  const labels = new Map<PlannedResource, string>();
  const parents = new Set<PlannedResource>();
  for (const resource of deleted.length > 0 ? plan.resources : []) {
    if (resource.dependsOn.length === 0 || (resource.cause !== undefined && !forgotten.has(resource))) continue;
    const containers = [...wordsIn(resource.change.old)]
      .flatMap((word) => byHandle.get(word) ?? [])
      .filter((parent) => dependsOn(resource, parent) && liesIn(resource, parent));
    const rule = containers.length > 0 && !forgotten.has(resource) && guardingRule(resource, policies);
    if (!rule && !(containers.length > 0 && forgotten.has(resource))) continue;
    labels.set(resource, rule ? `guarded by ${rule}` : "forgotten");
    for (const parent of containers) parents.add(parent);
  }
  if (labels.size === 0) return [];
  const children = named([...labels.keys()], (resource) => labels.get(resource));
  const [are, them] = parents.size > 1 ? ["are", "them"] : ["is", "it"];
  return [
    `${named([...parents])} ${are} deleted, and ${children} ${labels.size > 1 ? "lie" : "lies"} in ${them}. ` +
      "A service may delete a child with its parent, whatever the plan says. If this one does, guard the parent too.",
  ];
}

function takenApart(deleted: readonly PlannedResource[], forgotten: ReadonlySet<PlannedResource>): string[] {
  const forgottenByName = groupBy(forgotten, namesOf);
  return deleted.flatMap(({ change, dependsOn }) => {
    const parents = firstOf(forgottenByName, dependsOn);
    if (parents.length === 0) return [];
    return (
      `${change.address} is deleted, and it depends on ${named(parents, () => "forgotten")}. ` +
      "The object that is left behind loses whatever this adds to it. To leave it whole, forget this one too."
    );
  });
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
  return [...takenAlong(plan, deleted, forgotten, policies), ...takenApart(deleted, forgotten)];
}
