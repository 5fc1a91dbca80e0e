// Terraform sends the members of a set in one fixed order, and providers lean on it: the plugin framework pairs
// the members of a plan, a configuration and a state by position. In another order, a member that forces
// replacement would be compared with its neighbour.
import { Decimal } from "decimal.js";
import { childType } from "./dynamic.js";
import { compareNumbers } from "./number.js";
import type { Type } from "./type.js";
import { isUnknown, type ListValue, type SetValue, type Value } from "./value.js";

const ascending = <T>(a: T, b: T): number => Number(a > b) - Number(a < b);

/** One character for each byte of UTF-8, so that strings compare as Go's do. */
const asBytes = (text: string): string => (/[^ -~]/.test(text) ? Buffer.from(text).toString("latin1") : text);

const SHORT_ESCAPES = new Map([...'\x07\b\f\n\r\t\v"\\'].map((raw, index) => [raw, 'abfnrtv"\\'[index]]));

function escaped(character: string): string {
  const code = character.codePointAt(0) ?? 0;
  const [letter, width] = code < 0x80 ? ["x", 2] : code < 0x10000 ? ["u", 4] : ["U", 8];
  return `\\${SHORT_ESCAPES.get(character) ?? letter + code.toString(16).padStart(width, "0")}`;
}

/** Go's `%q`. */
const quoted = (text: string): string => `"${text.replace(/["\\]|[^ \p{L}\p{M}\p{N}\p{P}\p{S}]/gu, escaped)}"`;

/** Go's `%.10g`. */
function rounded(text: string): string {
  if (/^-?\d{1,10}$/.test(text)) return text;
  const number = new Decimal(text).toSignificantDigits(10, Decimal.ROUND_HALF_EVEN);
  return number.e < -4 || number.e >= 10 ? number.toExponential().replace(/(?<=e[+-])\d$/, "0$&") : number.toFixed();
}

/** The text by which Terraform orders members that are not primitive. */
function sortText(value: Value, type: Type): string {
  if (value === null) return "~";
  if (typeof value !== "object") return typeof value === "string" ? quoted(value) : value ? "T" : "F";
  switch (value.kind) {
    case "unknown":
      return "?";
    case "number":
      return rounded(value.text);
    case "dynamic":
      return sortText(value.value, value.type);
    case "object": {
      const entries = [...value.entries].sort(([a], [b]) => ascending(asBytes(a), asBytes(b)));
      const parts = entries.map(
        ([key, item]) => `${type.kind === "map" ? `${quoted(key)}:` : ""}${sortText(item, childType(type, key))};`,
      );
      return type.kind === "map" ? `{${parts.join("")}}` : `<${parts.join("")}>`;
    }
    default: {
      const items = itemsInOrder(value, type);
      const text = items.map((item, index) => `${sortText(item, childType(type, index))};`).join("");
      return type.kind === "tuple" ? `<${text}>` : `[${text}]`;
    }
  }
}

const ordered = new WeakMap<SetValue, readonly Value[]>();

/** The members of a set as Terraform lists them: the known ones, then the unknown, then null. */
function inTerraformOrder(set: SetValue, element: Type): readonly Value[] {
  if (set.items.length < 2) return set.items;
  let items = ordered.get(set);
  if (!items) {
    const keyed = set.items.map((item) => ({
      item,
      rank: item === null ? 2 : Number(isUnknown(item)),
      number: typeof item === "object" && item?.kind === "number" ? item : undefined,
      text: asBytes(typeof item === "string" ? item : sortText(item, element)),
    }));
    keyed.sort(
      (a, b) =>
        a.rank - b.rank || (a.number && b.number ? compareNumbers(a.number, b.number) : ascending(a.text, b.text)),
    );
    items = keyed.map(({ item }) => item);
    ordered.set(set, items);
  }
  return items;
}

/** The items of a list, tuple or set, in the order in which they are sent and stored. */
export function itemsInOrder(value: ListValue | SetValue, type: Type): readonly Value[] {
  return value.kind === "set" ? inTerraformOrder(value, childType(type, 0)) : value.items;
}
