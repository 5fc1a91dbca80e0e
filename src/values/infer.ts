import { BOOL, DYNAMIC, NUMBER, STRING, type Type } from "./type.js";
import type { DynamicValue, Value } from "./value.js";

/** The type that Terraform gives a literal. A part that is null or unknown stays dynamic. */
export function inferType(value: Value): Type {
  if (value === null) return DYNAMIC;
  if (typeof value !== "object") return typeof value === "string" ? STRING : BOOL;
  switch (value.kind) {
    case "number":
      return NUMBER;
    case "unknown":
      return DYNAMIC;
    case "dynamic":
      return value.type;
    case "list":
    case "set":
      return { kind: "tuple", elements: value.items.map(inferType) };
    case "object":
      return { kind: "object", attributes: new Map([...value.entries].map(([key, item]) => [key, inferType(item)])) };
  }
}

/** A value as a dynamic place holds it. */
export function asDynamic(value: Value): DynamicValue {
  return typeof value === "object" && value?.kind === "dynamic"
    ? value
    : { kind: "dynamic", type: inferType(value), value };
}

/** The type that the child of a collection at `step` must have. */
export function childType(type: Type, step: string | number): Type {
  if (type.kind === "object") return type.attributes.get(String(step)) ?? DYNAMIC;
  if (type.kind === "tuple") return type.elements[Number(step)] ?? DYNAMIC;
  return "element" in type ? type.element : DYNAMIC;
}
