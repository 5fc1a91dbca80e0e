import { changedLeaves, counterparts } from "../values/changes.js";
import { asDynamic, childType } from "../values/dynamic.js";
import { identical, keyOf, setOf } from "../values/equality.js";
import type { Path, Step } from "../values/path.js";
import { DYNAMIC, type Type } from "../values/type.js";
import { isObject, isSet, itemsOf, listOf, objectOf, unwrap, type Value } from "../values/value.js";

export interface Rebased {
  readonly state: Value;
  /** Whether the change at this path is in `state`. One inside an element that is only partly taken is not. */
  has(path: Path): boolean;
}

type Merge = (step: Step, before: Value, after: Value) => Value;

function mergeChildren(old: Value, target: Value, merge: Merge): Value {
  const merged = counterparts(old, target).map(([step, before, after]) => ({
    step,
    before,
    value: merge(step, before, after),
  }));
  if (isSet(old)) {
    const edited = new Set(merged.map(({ before }) => keyOf(before)));
    const members = [...old.items.filter((item) => !edited.has(keyOf(item))), ...merged.map(({ value }) => value)];
    return setOf(members.filter((member) => member !== null));
  }
  if (isObject(old) && isObject(target)) {
    const stays = (key: string, value: Value): boolean =>
      value !== null || (old.entries.has(key) && (target.entries.has(key) || old.entries.get(key) === null));
    return objectOf(merged.flatMap(({ step, value }) => (stays(String(step), value) ? [[String(step), value]] : [])));
  }
  const shared = Math.min(itemsOf(old).length, itemsOf(target).length);
  return listOf(merged.filter(({ value }, index) => value !== null || index < shared).map(({ value }) => value));
}

const kindOf = (value: Value): string | undefined => (typeof value === "object" ? value?.kind : undefined);

/** `old`, with the values that `target` has at these changed leaves, all of which must be known. */
export function rebase(type: Type, old: Value, target: Value, leaves: readonly Path[]): Rebased {
  const wanted = new Set(leaves.map((path) => JSON.stringify(path)));
  const taken = new Set<string>();

  const merge = (declared: Type, before: Value, after: Value, path: Path): Value => {
    const below = changedLeaves(before, after, path).map((change) => JSON.stringify(change.path));
    if (!below.some((leaf) => wanted.has(leaf))) return before;
    if (below.every((leaf) => wanted.has(leaf))) {
      for (const leaf of below) taken.add(leaf);
      return after;
    }
    const none = declared.kind === "map" ? objectOf([]) : null;
    const [from, to] = [unwrap(before) ?? none, unwrap(after) ?? none];
    // Half of a new element would be something that the provider never made.
    if (kindOf(from) !== kindOf(to)) return before;
    const merged = mergeChildren(from, to, (step, a, b) => merge(childType(declared, step), a, b, [...path, step]));
    if (identical(merged, from)) return before;
    return kindOf(before) === "dynamic" ? asDynamic(merged, DYNAMIC) : merged;
  };
  return { state: merge(type, old, target, []), has: (path) => taken.has(JSON.stringify(path)) };
}
