import type { Block, Field } from "../schema/model.js";
import { holdsOne, memberBlock } from "../schema/walk.js";
import type { Type } from "../values/type.js";
import { allForms, countOf, offeredForms } from "./forms.js";
import type { Count, Form, NameTree } from "./kept-names.js";
import { isSequence, showsMany } from "./names.js";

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

/** Equal blocks with equal kept names share one `ObjectShape`, so identity tells repeated structures apart. */
export interface ObjectShape {
  readonly kind: "object";
  readonly block: Block;
  /** By Pulumi name. */
  readonly properties: ReadonlyMap<string, Property>;
  /** By Terraform name: the properties that show the field, the preferred one first. Some fields have none. */
  readonly forms: ReadonlyMap<string, readonly Property[]>;
  /** By Pulumi name: what `shapes:` has retired. No program may use these, but stored inputs may still have them. */
  readonly retired: ReadonlyMap<string, Property>;
  readonly kept: NameTree | undefined;
}

export interface Property {
  readonly name: string;
  readonly field: Field;
  readonly shape: Shape;
  readonly count: Count;
  /** The count of the field's oldest name, even if that is retired. */
  readonly firstCount: Count;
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

function toProperties(
  field: Field,
  forms: readonly Form[],
  all: readonly Form[],
  names: NameTree | undefined,
): Property[] {
  return forms.map((form) => {
    let shape: Shape | undefined;
    return {
      name: form.name,
      field,
      // Lazy, so that using a resource does not build the thousands of blocks below it.
      get shape() {
        shape ??= formShape(field, form, names);
        return shape;
      },
      count: form.shape ?? countOf(field),
      firstCount: all.at(-1)?.shape ?? countOf(field),
      input: inputOf(field, forms),
      output: field.writeOnly ? "never" : field.required || field.computed ? "always" : "maybe",
      deprecated: form.deprecated ?? field.deprecated,
    };
  });
}

function buildShape(block: Block, names: NameTree | undefined): ObjectShape {
  const all = allForms(block, names);
  const forms = new Map<string, readonly Property[]>();
  const retired = new Map<string, Property>();
  for (const field of block.fields.values()) {
    const [own = [], below] = [all.get(field.name), names?.fields?.get(field.name)];
    const offered = offeredForms(field, own, below?.choice);
    forms.set(field.name, toProperties(field, offered, own, below));
    const left = own.filter(({ name }) => !offered.some((form) => form.name === name));
    for (const property of toProperties(field, left, own, below)) retired.set(property.name, property);
  }
  const properties = new Map([...forms.values()].flat().map((property) => [property.name, property]));
  return { kind: "object", block, properties, forms, retired, kept: names };
}

const shared = new WeakMap<Block, WeakMap<NameTree, ObjectShape>>();
const NO_NAMES: NameTree = {};

export function objectShape(block: Block, names?: NameTree): ObjectShape {
  const key = names?.fields?.size ? names : NO_NAMES;
  const byNames = shared.get(block) ?? new WeakMap<NameTree, ObjectShape>();
  const shape = byNames.get(key) ?? buildShape(block, key);
  shared.set(block, byNames.set(key, shape));
  return shape;
}

/** The objects that a value holds, through any collections. Those in a tuple have no name. */
export function objectIn(shape: Shape): ObjectShape | undefined {
  if ("element" in shape) return objectIn(shape.element);
  return shape.kind === "object" ? shape : undefined;
}

/** The property that a program or a stored value means by a name. */
export const propertyNamed = (shape: ObjectShape, name: string): Property | undefined =>
  shape.properties.get(name) ?? shape.retired.get(name);

/** Whether a field, or one at any depth in it, has or had a second name. */
export const flipsWithin = (names: NameTree | undefined): boolean =>
  names !== undefined &&
  (names.choice !== undefined ||
    (names.forms?.length ?? 0) > 1 ||
    [...(names.fields?.values() ?? [])].some(flipsWithin));
