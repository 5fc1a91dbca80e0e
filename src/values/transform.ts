import { setOf } from "./equality.js";
import type { Step } from "./path.js";
import { isUnknown, listOf, objectOf, type Value } from "./value.js";

/** A copy of a collection with each child replaced. Any other value comes back as it is. */
export function mapChildren(value: Value, replace: (child: Value, step: Step) => Value): Value {
  if (typeof value !== "object" || value === null) return value;
  switch (value.kind) {
    case "list":
      return listOf(value.items.map((item, index) => replace(item, index)));
    case "set":
      return setOf(value.items.map((item, index) => replace(item, index)));
    case "object":
      return objectOf([...value.entries].map(([key, item]) => [key, replace(item, key)]));
    case "dynamic":
      return { ...value, value: mapChildren(value.value, replace) };
    default:
      return value;
  }
}

export function unknownsAsNull(value: Value): Value {
  if (typeof value === "object" && value?.kind === "dynamic") return { ...value, value: unknownsAsNull(value.value) };
  return isUnknown(value) ? null : mapChildren(value, unknownsAsNull);
}
