// A destroy refreshes in a step of its own, so its plan lists no drift. What was stored is then taken from the state.
import type { Plan } from "../../check/plan.js";
import { mapChildren } from "../../values/transform.js";
import { childAt, isObject, type Value } from "../../values/value.js";
import type { StoredObject } from "./state.js";

/** A type is a name, or a list that starts with one: `["list", "string"]`. */
function hasTypeBeside(value: Value): boolean {
  if (!isObject(value) || value.entries.size !== 2 || !value.entries.has("value")) return false;
  const type = childAt(value, "type");
  const name = typeof type === "string" ? type : childAt(type, 0);
  return typeof name === "string" && /^(string|number|bool|list|set|map|object|tuple)$/.test(name);
}

/**
 * A state writes an attribute of no fixed type, such as the `input` of `terraform_data`, as `{"value": 1, "type": "number"}`,
 * and a plan as `1`. There is no schema here, so the plan's value of the same object tells that from a map with those keys.
 */
export function asInPlan(stored: Value, planned: Value): Value {
  if (hasTypeBeside(stored) && !hasTypeBeside(planned)) return childAt(stored, "value");
  return mapChildren(stored, (child, step) => asInPlan(child, childAt(planned, step)));
}

export function withStoredValues(plan: Plan, objects: readonly StoredObject[]): Plan {
  const current = new Map(objects.flatMap((object) => (object.isDeposed ? [] : [[object.address, object]])));
  const resources = plan.resources.map((resource) => {
    const { change, cause, deposed } = resource;
    const object = current.get(change.previousAddress ?? change.address) ?? current.get(change.address);
    const isWanted = cause !== undefined && deposed === undefined && change.stored === undefined;
    return isWanted && object?.type === change.type
      ? { ...resource, change: { ...change, stored: asInPlan(object.old, change.old) } }
      : resource;
  });
  return { ...plan, resources };
}
