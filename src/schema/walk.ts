import { setOf } from "../values/equality.js";
import type { Path, Step } from "../values/path.js";
import { mapChildren } from "../values/transform.js";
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
