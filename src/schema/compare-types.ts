import { type Type, typeToJson } from "../values/type.js";
import type { Field } from "./model.js";

/** The type of one item of a list or set, or else the type itself. */
export const itemType = (type: Type): Type => (type.kind === "list" || type.kind === "set" ? type.element : type);

export const holdsMany = ({ type, nested }: Field): boolean => itemType(type) !== type && nested?.maxItems !== 1;

/** A type in Terraform's words, without the members of objects: those are compared one by one. */
export function outline(type: Type): string {
  if ("element" in type) return `${type.kind}(${outline(type.element)})`;
  return type.kind === "tuple" ? `tuple(${JSON.stringify(type.elements.map(typeToJson))})` : type.kind;
}

/** The outline of a type for someone to whom a set is a list. */
export const looseOutline = (type: Type): string => outline(type).replaceAll("set(", "list(");

/** Whether two fields hold the same sort of item, however many. */
export const sameItems = (before: Field, after: Field): boolean =>
  looseOutline(itemType(before.type)) === looseOutline(itemType(after.type));

/** Whether a field went from one item to many of the same sort, or back. */
export const changesCount = (before: Field, after: Field): boolean =>
  holdsMany(before) !== holdsMany(after) && sameItems(before, after);

/** A change of count among objects. `string` to `list(string)` is an ordinary change of type. */
export const flips = (before: Field, after: Field): boolean =>
  changesCount(before, after) && itemType(after.type).kind === "object";

/** Whether references to a value still work: a set may become a list, but a list that becomes a set loses its indexes. */
export function referencesSurvive(before: Type, after: Type): boolean {
  if (after.kind === "dynamic") return true;
  if (!("element" in before && "element" in after)) return outline(before) === outline(after);
  const sameKind = before.kind === after.kind || (before.kind === "set" && after.kind === "list");
  return sameKind && referencesSurvive(before.element, after.element);
}

/** Whether a Terraform configuration can go on writing the field as it did. */
export function syntaxSurvives(before: Field, after: Field): boolean {
  if (before.kind === after.kind || !(before.required || before.optional)) return true;
  // Terraform lets a plain list or set of objects be written as blocks.
  return after.kind === "attribute" && !after.nested && itemType(after.type) !== after.type;
}
