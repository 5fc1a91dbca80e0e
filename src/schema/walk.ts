import { setOf } from "../values/equality.js";
import type { Path, Step } from "../values/path.js";
import { mapChildren } from "../values/transform.js";
import type { Type } from "../values/type.js";
import { isObject, listOf, type ObjectValue, objectOf, type Value } from "../values/value.js";
import type { Block, Field, Nested } from "./model.js";

export const holdsOne = ({ nesting }: Nested): boolean => nesting === "single" || nesting === "group";

/** The value of a field that a configuration leaves out. */
export function absentValue({ kind, nested }: Field): Value {
  if (kind === "attribute" || !nested) return null;
  switch (nested.nesting) {
    case "single":
      return null;
    case "group":
      return emptyObject(nested.block);
    case "list":
      return listOf([]);
    case "set":
      return setOf([]);
    case "map":
      return objectOf([]);
  }
}

/** The value of a block in which nothing is set. */
export const emptyObject = (block: Block): ObjectValue => buildObject(block, absentValue);

export function buildObject(block: Block, valueFor: (field: Field) => Value): ObjectValue {
  const entries = new Map<string, Value>();
  for (const field of block.fields.values()) entries.set(field.name, valueFor(field));
  return { kind: "object", entries };
}

/** Replaces each object that a nested field holds. `step` is its key or position, if the field is a collection. */
export function mapMembers(nested: Nested, value: Value, replace: (member: Value, step?: Step) => Value): Value {
  return holdsOne(nested) ? replace(value) : mapChildren(value, replace);
}

/** Replaces the value of every field at every depth, innermost first. */
export function mapFields(block: Block, value: Value, replace: (field: Field, value: Value) => Value): Value {
  if (!isObject(value)) return value;
  return buildObject(block, (field) => {
    const { nested } = field;
    const own = value.entries.get(field.name) ?? null;
    return replace(field, nested ? mapMembers(nested, own, (member) => mapFields(nested.block, member, replace)) : own);
  });
}

/** The fields that a path passes through, outermost first. It ends where the path leaves the schema. */
export function fieldsAlong(block: Block, path: Path): Field[] {
  const [name, ...rest] = path;
  const field = typeof name === "string" ? block.fields.get(name) : undefined;
  if (!field?.nested) return field ? [field] : [];
  return [field, ...fieldsAlong(field.nested.block, holdsOne(field.nested) ? rest : rest.slice(1))];
}

const memberBlocks = new WeakMap<Type, Block>();

/** An object type as a block of optional attributes, so that code written for blocks serves it too. */
export function memberBlock(type: Type & { kind: "object" }): Block {
  let block = memberBlocks.get(type);
  if (!block) {
    const flags = { required: false, optional: true, computed: false, sensitive: false, writeOnly: false };
    const text = { description: "", deprecated: undefined };
    const fields = [...type.attributes]
      .sort(([a], [b]) => (a < b ? -1 : 1))
      .map(([name, type]): [string, Field] => [
        name,
        { name, kind: "attribute", type, nested: undefined, ...flags, ...text },
      ]);
    block = { fields: new Map(fields), type, ...text };
    memberBlocks.set(type, block);
  }
  return block;
}

/** The fields of the objects that a field holds, whether through nesting or through an object type. */
export function innerBlock(field: Field): Block | undefined {
  if (field.nested) return field.nested.block;
  let { type } = field;
  while ("element" in type) type = type.element;
  return type.kind === "object" ? memberBlock(type) : undefined;
}
