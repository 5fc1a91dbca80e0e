import { createHash } from "node:crypto";
import { typeToJson } from "./type.js";
import { isWhollyKnown, type SetValue, type Value } from "./value.js";

const LONGEST_PLAIN_KEY = 256;
const keys = new WeakMap<object, string>();

function spell(value: Exclude<Value, null | string | boolean>): string {
  switch (value.kind) {
    case "number":
      return value.text;
    case "unknown":
      return "?";
    case "list":
      return `[${value.items.map(keyOf).join()}]`;
    case "set":
      return `<${value.items.map(keyOf).sort().join()}>`;
    case "object": {
      const entries = [...value.entries].map(([name, item]) => `${JSON.stringify(name)}:${keyOf(item)}`);
      return `{${entries.sort().join()}}`;
    }
    case "dynamic":
      return `(${JSON.stringify(typeToJson(value.type))}${keyOf(value.value)})`;
  }
}

/** A string that two values share exactly when they are identical. It makes work on sets linear. */
export function keyOf(value: Value): string {
  if (typeof value !== "object" || value === null) return JSON.stringify(value);
  let key = keys.get(value);
  if (key === undefined) {
    key = spell(value);
    // Without this, each level of a deep value would hold a copy of all below it.
    if (key.length > LONGEST_PLAIN_KEY) key = `#${createHash("sha256").update(key).digest("base64")}`;
    keys.set(value, key);
  }
  return key;
}

/** The same value, where an unknown is like any other unknown. */
export const identical = (a: Value, b: Value): boolean =>
  a === b || (typeof a === "object" && typeof b === "object" && keyOf(a) === keyOf(b));

/** Certainly the same value: an unknown equals nothing. */
export const equal = (a: Value, b: Value): boolean => identical(a, b) && isWhollyKnown(a);

/** A set of these items. Items that hold an unknown may yet turn out to differ, so they all stay. */
export function setOf(items: readonly Value[]): SetValue {
  if (items.length < 2) return { kind: "set", items };
  const seen = new Set<string>();
  const isNew = (item: Value): boolean => seen.size < seen.add(keyOf(item)).size || !isWhollyKnown(item);
  return { kind: "set", items: items.filter(isNew) };
}
