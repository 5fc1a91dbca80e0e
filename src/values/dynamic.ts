import type { Step } from "./path.js";
import { mapChildren } from "./transform.js";
import { BOOL, containsDynamic, DYNAMIC, NUMBER, STRING, type Type } from "./type.js";
import type { DynamicValue, Value } from "./value.js";

/** The type that the child of a collection at `step` must have. */
export function childType(type: Type, step: Step): Type {
  if (type.kind === "object") return type.attributes.get(String(step)) ?? DYNAMIC;
  if (type.kind === "tuple") return type.elements[Number(step)] ?? DYNAMIC;
  return "element" in type ? type.element : DYNAMIC;
}

/** `declared`, with each dynamic part given the type that Terraform gives a literal. Nulls and unknowns give none. */
function actualType(value: Value, declared: Type): Type {
  if (value === null || !containsDynamic(declared)) return declared;
  if (typeof value !== "object") return typeof value === "string" ? STRING : BOOL;
  switch (value.kind) {
    case "number":
      return NUMBER;
    case "unknown":
      return declared;
    case "dynamic":
      return value.type;
    case "list":
    case "set":
      return {
        kind: "tuple",
        elements: value.items.map((item, index) => actualType(item, childType(declared, index))),
      };
    case "object": {
      const types = [...value.entries].map(([key, item]) => [key, actualType(item, childType(declared, key))] as const);
      return { kind: "object", attributes: new Map(types) };
    }
  }
}

/** A value together with its type, as a dynamic place holds it. */
export function asDynamic(value: Value, declared: Type = DYNAMIC): DynamicValue {
  if (typeof value === "object" && value?.kind === "dynamic") return value;
  return { kind: "dynamic", type: actualType(value, declared), value };
}

/** Undoes `asDynamic` on a mixed collection: only the places that `declared` calls dynamic keep a type. */
export function withStaticType(value: Value, actual: Type, declared: Type): Value {
  if (typeof value === "object" && value?.kind === "dynamic") return withStaticType(value.value, value.type, declared);
  if (declared.kind === "dynamic") return actual.kind === "dynamic" ? value : { kind: "dynamic", type: actual, value };
  return mapChildren(value, (child, step) => withStaticType(child, childType(actual, step), childType(declared, step)));
}
