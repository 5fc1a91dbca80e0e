import { keyOf } from "../../values/equality.js";
import { type NumberValue, toDouble } from "../../values/number.js";
import { formatPath, type Path } from "../../values/path.js";
import { isWhollyKnown, type ObjectValue, unwrap, type Value } from "../../values/value.js";

/** Raised on reading a value that CEL cannot be given. CEL's `&&`, `||`, `all` and `exists` absorb it where they can. */
export class Unreadable extends Error {}

/** Told of each unknown value that a condition reads. */
export type Wait = (path: Path) => void;

function celNumber(number: NumberValue, path: Path): bigint | number {
  const exact = number.text.includes(".") ? toDouble(number) : BigInt(number.text);
  if (exact !== undefined) return exact;
  throw new Unreadable(`\`${formatPath(path.slice(0, 1))}\` holds a fraction with more digits than CEL can compare`);
}

function celList(items: readonly Value[], path: Path, wait: Wait): unknown[] {
  const list = new Array<unknown>(items.length);
  for (const [index, item] of items.entries()) {
    let converted: unknown;
    const get = (): unknown => (converted ??= toCel(item, [...path, index], wait));
    Object.defineProperty(list, index, { enumerable: true, get });
  }
  return list;
}

/** The library knows a map by its constructor, so this is a plain one with its readers replaced. */
function celMap({ entries }: ObjectValue, path: Path, wait: Wait): Map<string, unknown> {
  const converted = new Map<string, unknown>();
  const get = (key: string): unknown => {
    // Without a schema, a property that is not set is simply not there.
    const value = entries.get(key) ?? (path.length === 0 || entries.has(key) ? null : undefined);
    if (value !== undefined && !converted.has(key)) converted.set(key, toCel(value, [...path, key], wait));
    return converted.get(key);
  };
  return Object.assign(new Map<string, unknown>(entries), {
    get,
    // The library would take the type of the first entry for that of all.
    entries: () => [].values(),
    *[Symbol.iterator]() {
      for (const key of entries.keys()) yield [key, get(key)];
    },
  });
}

/** A value as CEL sees it. Its parts are converted as they are read, so an unknown matters only if it is read. */
export function toCel(wrapped: Value, path: Path, wait: Wait): unknown {
  const value = unwrap(wrapped);
  if (typeof value !== "object" || value === null) return value;
  if (value.kind === "number") return celNumber(value, path);
  if (value.kind === "object") return celMap(value, path, wait);
  if (value.kind === "list") return celList(value.items, path, wait);
  // Members that are unknown in part may merge, so not even the size of their set is known.
  if (value.kind === "set" && isWhollyKnown(value)) {
    const sorted = value.items.toSorted((a, b) => (keyOf(a) < keyOf(b) ? -1 : 1));
    return celList(sorted, path, wait);
  }
  wait(path);
  throw new Unreadable("a value is not yet known");
}
