import type { Block, Field } from "../schema/model.js";
import { plural } from "./plural.js";

/** `subnet_id` becomes `subnetId`. Leading underscores and one trailing underscore stay. */
export function camelCase(name: string): string {
  return name.replace(/(?<=[^_])_+([^_])/g, (_, next: string) => next.toUpperCase());
}

const DIGITS = ["Zero", "One", "Two", "Three", "Four", "Five", "Six", "Seven", "Eight", "Nine"];

export const upperFirst = (name: string): string => name.charAt(0).toUpperCase() + name.slice(1);
export const lowerFirst = (name: string): string => name.charAt(0).toLowerCase() + name.slice(1);

/** `mssql_server` becomes `MssqlServer`: always an identifier, whatever a provider calls its type. */
export function pascalCase(name: string): string {
  const joined = name
    .split(/[^A-Za-z0-9]+/)
    .map(upperFirst)
    .join("");
  return (
    joined.replace(/^(\d)(.?)/, (_, digit: string, next: string) => DIGITS[Number(digit)] + next.toUpperCase()) ||
    "Unnamed"
  );
}

/** Whether a field's values are lists or sets. */
export const isSequence = ({ type }: Field): boolean => type.kind === "list" || type.kind === "set";

/** Whether a field shows as an array. One that is capped at one item shows as that item. */
export const showsMany = (field: Field): boolean => isSequence(field) && field.nested?.maxItems !== 1;

/** The name that the current schema alone gives a field: plural for an array, unless a sibling owns the plural. */
export function naturalName(field: Field, parent: Block): string {
  const many = showsMany(field) ? plural(field.name) : field.name;
  return camelCase(parent.fields.has(many) ? field.name : many);
}

/** The first candidate that is free, or else the last one with the lowest number that makes it so. */
export function firstFree(candidates: readonly string[], isTaken: (name: string) => boolean): string {
  const free = candidates.find((name) => !isTaken(name));
  if (free !== undefined) return free;
  let serial = 2;
  while (isTaken(`${candidates.at(-1)}${serial}`)) serial++;
  return `${candidates.at(-1)}${serial}`;
}
