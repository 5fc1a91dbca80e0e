// A destroy applies the pending moves in the refresh that it starts with (destroyPlan in internal/tofu/context_plan.go).
// Its plan then has only the new addresses, as has that of a refresh for a move to another type. So the old ones are
// taken from the state.
import { jsonAt } from "../../check/json-input.js";
import type { Plan, PlannedResource } from "../../check/plan.js";
import { UserError } from "../../errors/user-error.js";
import { childAt, type Value } from "../../values/value.js";
import { objectKey } from "./object-key.js";
import type { StoredObject } from "./state.js";

/** An ordinary plan has an entry for each resource that stays, and gives a cause for each delete of a current object. */
export function mayHideMoves({ resources }: Plan, json: unknown): boolean {
  const changes = Object.values(jsonAt(json, "resource_changes") ?? []);
  const onlyDeletes = changes.every(
    (each) => jsonAt(each, "mode") !== "managed" || String(jsonAt(jsonAt(each, "change"), "actions")) === "delete",
  );
  return resources.some(
    ({ cause, deposed, change }) => onlyDeletes || (cause === "unknown" && change.new === null && !deposed),
  );
}

/** What an object may be known by, the surest first. A refresh may change anything but the ID, and a move the type. */
function marksOf({ type, old }: { type: string; old: Value }): string[] {
  const id = childAt(old, "id");
  return [objectKey(type, old), ...(typeof id === "string" ? [`${type} ${id}`, `id ${id}`] : []), type];
}

export function withHiddenMoves(plan: Plan, stored: readonly StoredObject[]): Plan {
  const before = new Set(stored.map(({ address }) => address));
  const after = new Set(plan.resources.map(({ change }) => change.address));
  const left = new Map<string, StoredObject[]>();
  for (const object of stored.filter(({ address }) => !after.has(address)))
    for (const mark of marksOf(object)) left.set(mark, [...(left.get(mark)?.slice(0, 1) ?? []), object]);
  if (left.size === 0) return plan;

  function withMove(resource: PlannedResource): PlannedResource {
    const { change } = resource;
    if (before.has(change.address) || change.previousAddress !== undefined) return resource;
    const [from] =
      marksOf(change)
        .map((mark) => left.get(mark) ?? [])
        .find(({ length }) => length === 1) ?? [];
    if (!from)
      throw new UserError(
        `${change.address} has been moved, and the plan does not say from where, so it is not clear ` +
          "which rules hold for it. Nothing was applied.\n  Store the move first, with an ordinary `apply`.",
      );
    return { ...resource, change: { ...change, previousAddress: from.address, previousType: from.type } };
  }
  return { ...plan, resources: plan.resources.map(withMove) };
}
