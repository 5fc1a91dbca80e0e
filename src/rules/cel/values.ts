import { type CelInput, type CelList, type CelMap, celList, celMap } from "@bufbuild/cel";
import { keyOf } from "../../values/equality.js";
import { type NumberValue, toDouble } from "../../values/number.js";
import type { Path } from "../../values/path.js";
import { isWhollyKnown, type ObjectValue, unwrap, type Value } from "../../values/value.js";
import type { Others } from "../rule.js";

export const TOO_FINE = "reads a fraction with more digits than CEL can compare";

/** Told of each unknown value that a condition reads. It throws, and `&&`, `||`, `all` and `exists` may absorb that. */
export type Wait = (path: Path) => never;

function celNumber(number: NumberValue): bigint | number {
  const exact = number.text.includes(".") ? toDouble(number) : BigInt(number.text);
  if (exact === undefined) throw new Error(TOO_FINE);
  return exact;
}

/** A list whose items are made when they are first read. */
export function lazyList(length: number, itemAt: (index: number) => CelInput): CelList {
  const items: CelInput[] = [];
  const get = (_: CelInput[], key: string | symbol): unknown => {
    if (key === "length") return length;
    const index = typeof key === "string" ? Number(key) : Number.NaN;
    if (Number.isNaN(index)) return Reflect.get(items, key);
    items[index] ??= itemAt(index);
    return items[index];
  };
  return celList(new Proxy(items, { get }));
}

function lazyMap({ entries }: ObjectValue, path: Path, wait: Wait): CelMap {
  const converted = new Map<string, CelInput>();
  const get = (key: string): CelInput | undefined => {
    // Without a schema, a property that is not set is simply not there.
    const value = entries.get(key) ?? (path.length === 0 || entries.has(key) ? null : undefined);
    if (value !== undefined && !converted.has(key)) converted.set(key, toCel(value, [...path, key], wait));
    return converted.get(key);
  };
  const readers = {
    get,
    size: entries.size,
    keys: () => entries.keys(),
    *entries() {
      for (const key of entries.keys()) yield [key, get(key)];
    },
  };
  // These are all that the library (NativeMap in map.ts) asks of a map while it evaluates.
  return celMap(readers as unknown as ReadonlyMap<string, CelInput>);
}

/** A map that has every key, and so lists none. */
function mapOfAll(get: (key: string) => CelInput): CelMap {
  const readers = { get, size: 0, keys: () => [].values(), entries: () => [].values() };
  return celMap(readers as unknown as ReadonlyMap<string, CelInput>);
}

/** `created.aws_s3_bucket.bucket` is a list, which is empty if the plan creates no bucket. */
export const createdToCel = ({ created }: Others, wait: Wait): CelMap =>
  mapOfAll((type) => mapOfAll((attribute) => listAt(created(type, attribute), [], wait)));

/** Each object of `existing.aws_s3_bucket` is read like `old`, so an attribute that it lacks is null. */
export const existingToCel = ({ existing }: Others, wait: Wait): CelMap =>
  mapOfAll((type) => {
    const objects = existing(type);
    return lazyList(objects.length, (index) => toCel(objects[index] ?? null, [], wait));
  });

const listAt = (items: readonly Value[], path: Path, wait: Wait): CelList =>
  lazyList(items.length, (index) => toCel(items[index] ?? null, [...path, index], wait));

/** A value as CEL sees it. Its parts are converted as they are read, so an unknown matters only if it is read. */
export function toCel(wrapped: Value, path: Path, wait: Wait): CelInput {
  const value = unwrap(wrapped);
  if (typeof value !== "object" || value === null) return value;
  if (value.kind === "number") return celNumber(value);
  if (value.kind === "object") return lazyMap(value, path, wait);
  if (value.kind === "list") return listAt(value.items, path, wait);
  // Members that are unknown in part may merge, so not even the size of their set is known.
  if (value.kind !== "set" || !isWhollyKnown(value)) return wait(path);
  const sorted = value.items.toSorted((a, b) => (keyOf(a) < keyOf(b) ? -1 : 1));
  return listAt(sorted, path, wait);
}
