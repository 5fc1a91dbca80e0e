import { ValueError } from "./value-error.js";

/** A Terraform type. `dynamic` stands for any type, which each value then carries with it. */
export type Type =
  | { readonly kind: "string" | "number" | "bool" | "dynamic" }
  | {
      readonly kind: "list" | "set" | "map";
      readonly element: Type;
      /** The members may differ in type, so on the wire the whole is a dynamic tuple or object. */
      readonly mixed?: true;
    }
  | { readonly kind: "tuple"; readonly elements: readonly Type[] }
  | { readonly kind: "object"; readonly attributes: ReadonlyMap<string, Type> };

export const STRING: Type = { kind: "string" };
export const NUMBER: Type = { kind: "number" };
export const BOOL: Type = { kind: "bool" };
export const DYNAMIC: Type = { kind: "dynamic" };

/** How deep a type or a value may nest. The deepest real schema, in aws, needs about 35. */
export const MAX_DEPTH = 200;

const PRIMITIVES = new Map<unknown, Type>([STRING, NUMBER, BOOL, DYNAMIC].map((type) => [type.kind, type]));

/** Reads Terraform's JSON form of a type, such as `["list", "string"]`. */
export function typeFromJson(json: unknown, depth = 0): Type {
  const primitive = PRIMITIVES.get(json);
  if (primitive) return primitive;
  if (depth > MAX_DEPTH) throw new ValueError([], `a type is nested more than ${MAX_DEPTH} deep`);
  const [kind, inner]: unknown[] = Array.isArray(json) ? json : [];
  const child = (item: unknown): Type => typeFromJson(item, depth + 1);
  if (kind === "list" || kind === "set" || kind === "map") return { kind, element: child(inner) };
  if (kind === "tuple" && Array.isArray(inner)) return { kind, elements: inner.map(child) };
  if (kind === "object" && typeof inner === "object" && inner !== null) {
    return { kind, attributes: new Map(Object.entries(inner).map(([name, item]) => [name, child(item)])) };
  }
  throw new ValueError([], `${JSON.stringify(json)?.slice(0, 80)} is not a Terraform type`);
}

/** Writes Terraform's JSON form of a type. Equal types give equal JSON. */
export function typeToJson(type: Type): unknown {
  switch (type.kind) {
    case "list":
    case "set":
    case "map":
      return [type.kind, typeToJson(type.element)];
    case "tuple":
      return ["tuple", type.elements.map(typeToJson)];
    case "object": {
      const sorted = [...type.attributes].sort(([a], [b]) => (a < b ? -1 : 1));
      return ["object", Object.fromEntries(sorted.map(([name, item]) => [name, typeToJson(item)]))];
    }
    default:
      return type.kind;
  }
}

export function containsDynamic(type: Type): boolean {
  switch (type.kind) {
    case "list":
    case "set":
    case "map":
      return containsDynamic(type.element);
    case "tuple":
      return type.elements.some(containsDynamic);
    case "object":
      return [...type.attributes.values()].some(containsDynamic);
    default:
      return type.kind === "dynamic";
  }
}
