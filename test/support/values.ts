// Terraform values and schemas from plain literals.
import { readSchema } from "../../src/schema/read-schema.js";
import { absentValue } from "../../src/schema/walk.js";
import { asDynamic, childType } from "../../src/values/dynamic.js";
import { setOf } from "../../src/values/equality.js";
import { numberOf } from "../../src/values/number.js";
import { DYNAMIC } from "../../src/values/type.js";
import { listOf, objectOf, UNKNOWN, unwrap } from "../../src/values/value.js";

/** "?" is unknown. Without a type, arrays are lists. */
export function literal(plain, type = undefined) {
  if (plain === "?") return UNKNOWN;
  if (plain === null || plain === undefined) return null;
  if (type?.kind === "dynamic") return asDynamic(literal(plain), DYNAMIC);
  if (typeof plain === "number") return numberOf(plain);
  if (typeof plain !== "object") return plain;
  const child = (item, step) => literal(item, type && childType(type, step));
  if (Array.isArray(plain)) return (type?.kind === "set" ? setOf : listOf)(plain.map(child));
  const keys = type?.kind === "object" ? [...type.attributes.keys()] : Object.keys(plain);
  return objectOf(keys.map((key) => [key, child(plain[key], key)]));
}

/** The reverse, with null attributes left out. */
export function plainOf(wrapped) {
  const value = unwrap(wrapped);
  if (value === null || typeof value !== "object") return value;
  if (value.kind === "unknown") return "?";
  if (value.kind === "number") return Number(value.text);
  if (value.kind !== "object") return value.items.map(plainOf);
  return Object.fromEntries(
    [...value.entries].filter(([, item]) => item !== null).map(([key, item]) => [key, plainOf(item)]),
  );
}

/** A block from its form in a schema dump. */
export const blockOf = (block) => readSchema({ provider: { block } }).config;

/** A value of a block, in which the top-level fields that are left out are absent. */
export const objectFor = (block, plain) =>
  objectOf(
    [...block.fields.values()].map((field) => [
      field.name,
      literal(plain[field.name], field.type) ?? absentValue(field),
    ]),
  );

export const optional = (type = "string", flags = {}) => ({ type, optional: true, ...flags });
export const computed = (type = "string") => ({ type, computed: true });
