// The new objects of a plan, in the form in which the rules are asked about them.
import type { View } from "../policy/model.js";
import type { Others } from "../rules/rule.js";
import { childAt, isWhollyKnown, type Value } from "../values/value.js";
import { groupBy } from "./group.js";
import type { Plan, PlannedCreate, PlannedResource } from "./plan.js";

/** For the variables `created` and `existing`. */
export function othersAmong(fresh: readonly Pick<View, "type" | "new">[], stored: readonly View[]): Others {
  const byType = groupBy(fresh, ({ type }) => [type]);
  const storedByType = groupBy(stored, ({ type }) => [type]);
  const known = new Map<string, Value[]>();
  const created: Others["created"] = (type, attribute) => {
    const key = `${type} ${attribute}`;
    const values =
      known.get(key) ??
      (byType.get(type) ?? [])
        .map((view) => childAt(view.new, attribute))
        .filter((each) => each !== null && isWhollyKnown(each));
    known.set(key, values);
    return values;
  };
  return { created, existing: (type) => (storedByType.get(type) ?? []).map(({ old }) => old) };
}

export function asResource(
  { sensitive = [], isImport: _, masked = [], ...view }: PlannedCreate,
  others?: Others,
): PlannedResource {
  const change = { ...view, action: "create", old: null, changed: [], forcing: [], masked, others } as const;
  return { change, cause: undefined, dependsOn: [], sensitive };
}

/** The successor of a replaced object is new as a parent, but the rules with `change` speak of it, and not these. */
export function createsIn({ creates, resources }: Plan): PlannedResource[] {
  const fresh = creates.filter(({ isImport }) => !isImport);
  const successors = resources.filter(({ cause }) => cause !== undefined).map(({ change }) => change);
  // A resource of a published Pulumi plugin is there under its token and its Terraform type.
  const others = othersAmong(
    [...fresh, ...successors].flatMap((each) => [each, each.terraform ?? []].flat()),
    resources.flatMap(({ change }) => [change, change.terraform ?? []].flat()),
  );
  return fresh.map((create) => asResource(create, others));
}
