import type { Block, Field } from "../schema/model.js";
import { holdsOne, memberBlock } from "../schema/walk.js";
import type { Type } from "../values/type.js";
import type { Form, NameTree } from "./kept-names.js";
import { camelCase, firstFree, isSequence, naturalName, showsMany } from "./names.js";

/** How a Terraform value looks in Pulumi. The package schema, the SDK and the conversions all read this. */
export type Shape =
  | { readonly kind: "string" | "number" | "bool" | "dynamic" }
  /** A list or set: as an array, or as its first item. */
  | { readonly kind: "array" | "single"; readonly collection: "list" | "set"; readonly element: Shape }
  /** One value, shown as an array of at most one. */
  | { readonly kind: "wrapped"; readonly element: Shape }
  | { readonly kind: "map"; readonly element: Shape }
  | { readonly kind: "tuple"; readonly elements: readonly Shape[] }
  | ObjectShape;

/** Equal blocks without kept names share one `ObjectShape`, so identity tells repeated structures apart. */
export interface ObjectShape {
  readonly kind: "object";
  readonly block: Block;
  /** By Pulumi name. */
  readonly properties: ReadonlyMap<string, Property>;
  /** By Terraform name: the properties that show the field, the preferred one first. Some fields have none. */
  readonly forms: ReadonlyMap<string, readonly Property[]>;
}

export interface Property {
  readonly name: string;
  readonly field: Field;
  readonly shape: Shape;
  readonly input: "required" | "optional" | "never";
  readonly output: "always" | "maybe" | "never";
  /** Why not to use it: the provider's words, or those of a kept name. */
  readonly deprecated: string | undefined;
}

/** The shape of a value of a type, with `names` for the objects inside it. */
export function shapeOfType(type: Type, names?: NameTree): Shape {
  switch (type.kind) {
    case "list":
    case "set":
      return { kind: "array", collection: type.kind, element: shapeOfType(type.element, names) };
    case "map":
      return { kind: "map", element: shapeOfType(type.element, names) };
    case "tuple":
      return { kind: "tuple", elements: type.elements.map((element) => shapeOfType(element)) };
    case "object":
      return objectShape(memberBlock(type), names);
    default:
      return { kind: type.kind };
  }
}

function ownShape({ nested, type }: Field, names: NameTree | undefined): Shape {
  if (!nested) return shapeOfType(type, names);
  const element = objectShape(nested.block, names);
  if (holdsOne(nested)) return element;
  return nested.nesting === "map"
    ? { kind: "map", element }
    : { kind: "array", collection: nested.nesting === "set" ? "set" : "list", element };
}

function formShape(field: Field, form: Form, names: NameTree | undefined): Shape {
  const own = ownShape(field, names);
  const wanted = form.shape ?? (isSequence(field) && !showsMany(field) ? "single" : undefined);
  if (own.kind === "array") return wanted === "single" ? { ...own, kind: "single" } : own;
  return wanted === "many" ? { kind: "wrapped", element: own } : own;
}

function inputOf(field: Field, forms: readonly Form[]): Property["input"] {
  if (field.required) return forms.length === 1 ? "required" : "optional";
  return field.optional ? "optional" : "never";
}

function toProperty(field: Field, form: Form, forms: readonly Form[], names: NameTree | undefined): Property {
  let shape: Shape | undefined;
  const present = field.required || (field.computed && (form.shape !== "single" || !showsMany(field)));
  return {
    name: form.name,
    field,
    // Lazy, so that using a resource does not build the thousands of blocks below it.
    get shape() {
      shape ??= formShape(field, form, names);
      return shape;
    },
    input: inputOf(field, forms),
    output: field.writeOnly ? "never" : present ? "always" : "maybe",
    deprecated: form.deprecated ?? field.deprecated,
  };
}

function buildShape(block: Block, names: NameTree | undefined): ObjectShape {
  const keptForms = (field: Field): readonly Form[] | undefined => names?.fields?.get(field.name)?.forms;
  const taken = new Set([...block.fields.values()].flatMap((field) => keptForms(field) ?? []).map(({ name }) => name));
  const forms = new Map<string, readonly Property[]>();
  for (const field of block.fields.values()) {
    const candidates = [naturalName(field, block), camelCase(field.name), field.name];
    const own = keptForms(field) ?? [{ name: firstFree(candidates, (name) => taken.has(name)) }];
    for (const { name } of own) taken.add(name);
    forms.set(
      field.name,
      own.map((form) => toProperty(field, form, own, names?.fields?.get(field.name))),
    );
  }
  const properties = new Map([...forms.values()].flat().map((property) => [property.name, property]));
  return { kind: "object", block, properties, forms };
}

const shared = new WeakMap<Block, ObjectShape>();

export function objectShape(block: Block, names?: NameTree): ObjectShape {
  if (names?.fields?.size) return buildShape(block, names);
  const shape = shared.get(block) ?? buildShape(block, undefined);
  shared.set(block, shape);
  return shape;
}
