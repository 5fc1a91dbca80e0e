// A destroy refreshes in a step of its own, so its plan lists no drift. What was stored is then taken from the state.
import type { Plan } from "../../check/plan.js";
import type { StoredObject } from "./state.js";

export function withStoredValues(plan: Plan, objects: readonly StoredObject[]): Plan {
  const current = new Map(objects.flatMap((object) => (object.isDeposed ? [] : [[object.address, object]])));
  const resources = plan.resources.map((resource) => {
    const { change, cause, deposed } = resource;
    const object = current.get(change.previousAddress ?? change.address) ?? current.get(change.address);
    const isWanted = cause !== undefined && deposed === undefined && change.stored === undefined;
    return isWanted && object?.type === change.type
      ? { ...resource, change: { ...change, stored: object.old } }
      : resource;
  });
  return { ...plan, resources };
}
