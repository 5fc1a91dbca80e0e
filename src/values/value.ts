import type { NumberValue } from "./number.js";
import type { Path, Step } from "./path.js";
import type { Type } from "./type.js";

/** An immutable Terraform value. It can be walked and compared without its type; only the wire needs that. */
export type Value = null | string | boolean | NumberValue | Unknown | ListValue | SetValue | ObjectValue | DynamicValue;

export interface Unknown {
  readonly kind: "unknown";
}

/** A list or a tuple. */
export interface ListValue {
  readonly kind: "list";
  readonly items: readonly Value[];
}

/** The order of the items means nothing to Terraform. It is kept, so that a diff can point into a program. */
export interface SetValue {
  readonly kind: "set";
  readonly items: readonly Value[];
}

/** An object or a map. An object holds every attribute of its type, nulls included. */
export interface ObjectValue {
  readonly kind: "object";
  readonly entries: ReadonlyMap<string, Value>;
}

/** A value in a place that takes any type. */
export interface DynamicValue {
  readonly kind: "dynamic";
  readonly type: Type;
  readonly value: Value;
}

export const UNKNOWN: Unknown = { kind: "unknown" };

export const listOf = (items: readonly Value[]): ListValue => ({ kind: "list", items });

export const objectOf = (entries: Iterable<readonly [string, Value]>): ObjectValue => ({
  kind: "object",
  entries: new Map(entries),
});

export const isUnknown = (value: Value): value is Unknown => typeof value === "object" && value?.kind === "unknown";

export const isObject = (value: Value): value is ObjectValue => typeof value === "object" && value?.kind === "object";

export const isSet = (value: Value): value is SetValue => typeof value === "object" && value?.kind === "set";

/** The value itself, without the wrapper that a dynamic place gives it. */
export function unwrap(value: Value): Exclude<Value, DynamicValue> {
  return typeof value === "object" && value?.kind === "dynamic" ? unwrap(value.value) : value;
}

/** The items of a list, tuple or set; none for any other value. */
export function itemsOf(value: Value): readonly Value[] {
  const bare = unwrap(value);
  return typeof bare === "object" && bare !== null && "items" in bare ? bare.items : [];
}

/** Each value directly inside this one, with its key or position. */
export function childrenOf(value: Value): Iterable<readonly [Step, Value]> {
  const bare = unwrap(value);
  return isObject(bare) ? bare.entries : itemsOf(bare).entries();
}

/** The value one step down: null where there is none, and unknown inside an unknown. */
export function childAt(value: Value, step: Step): Value {
  const bare = unwrap(value);
  if (isUnknown(bare)) return UNKNOWN;
  if (typeof step === "number") return itemsOf(bare)[step] ?? null;
  return isObject(bare) ? (bare.entries.get(step) ?? null) : null;
}

export const valueAt = (value: Value, path: Path): Value => path.reduce(childAt, value);

/** A copy of an object with one entry set. */
export const withEntry = (object: ObjectValue, key: string, value: Value): ObjectValue =>
  objectOf([...object.entries, [key, value]]);

export function isWhollyKnown(value: Value): boolean {
  if (typeof value !== "object" || value === null) return true;
  if (isUnknown(unwrap(value))) return false;
  for (const [, child] of childrenOf(value)) if (!isWhollyKnown(child)) return false;
  return true;
}

/** Null, an empty string or an empty collection. */
export function isEmpty(value: Value): boolean {
  const bare = unwrap(value);
  if (bare === null || bare === "") return true;
  if (typeof bare !== "object") return false;
  return "items" in bare ? bare.items.length === 0 : isObject(bare) && bare.entries.size === 0;
}

/** Empty, false or 0: the values that SDKv2 (normalizeNullValues in grpc_provider.go) cannot tell from null. */
export function isZero(value: Value): boolean {
  return (
    isEmpty(value) || value === false || (typeof value === "object" && value?.kind === "number" && value.text === "0")
  );
}
