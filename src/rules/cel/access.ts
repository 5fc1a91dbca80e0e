// Fields, indexes, optionals and variables, as functions. @bufbuild/cel has no optionals, and an exception in its own
// field access (access.ts) ends the whole evaluation, where reading an unknown must be an error that `||` can absorb.

import {
  type CelFunc,
  type CelInput,
  type CelList,
  CelScalar,
  type CelValue,
  celFunc,
  celList,
  celMethod,
  isCelList,
  isCelMap,
  isCelUint,
  listType,
  mapType,
} from "@bufbuild/cel";
import { STEPS_IN_A_ROUND, spend } from "./steps.js";
import { lazyList } from "./values.js";

const { BOOL, DOUBLE, DYN, INT, STRING, UINT } = CelScalar;
const LIST = listType(DYN);

export const NO_SUCH_KEY = "reads a key that is not there, or reads inside null";
export const NOT_A_RANGE = "is null, or is not a list or a map";
export const NO_VALUE = "has no value";

/** A variable is a list of one item, so that it is read only where the condition uses it. */
export const variableOf = (read: () => CelInput): CelList => lazyList(1, read);

/** An optional is a list of one item or none. */
const optionals = new WeakSet<CelList>();

function optionalOf(...value: CelValue[]): CelList {
  const list = celList(value);
  optionals.add(list);
  return list;
}

const isOptional = (value: CelValue): value is CelList => isCelList(value) && optionals.has(value);

function contentOf(optional: CelValue): CelValue | undefined {
  if (!isOptional(optional)) throw new Error("found no matching overload");
  return optional.get(0);
}

function lookUp(container: CelValue | undefined, key: CelValue): CelValue | undefined {
  const bare = isCelUint(key) ? key.value : key;
  if (typeof bare === "object") return undefined;
  if (isCelMap(container)) return container.get(bare);
  const isPosition = typeof bare === "bigint" || Number.isInteger(bare);
  return isCelList(container) && isPosition ? container.get(Number(bare)) : undefined;
}

/** A state holds every attribute, with null for those that are not set. So null counts as absent. */
function selectOptional(container: CelValue, key: CelValue): CelList {
  const value = lookUp(isOptional(container) ? container.get(0) : container, key);
  return value === undefined || value === null ? optionalOf() : optionalOf(value);
}

function found(value: CelValue | undefined, otherwise: string): CelValue {
  if (value === undefined) throw new Error(otherwise);
  return value;
}

/** An inner loop goes over the same list again for each item of the outer one. */
const variables = new WeakMap<object, CelList[]>();

function variablesOver(range: CelValue): CelList[] {
  if (!isCelMap(range) && (!isCelList(range) || optionals.has(range))) throw new Error(NOT_A_RANGE);
  const known = variables.get(range);
  // The library copies the items at the start of each loop, which is far quicker than making them.
  spend(known ? range.size / 100 : range.size * STEPS_IN_A_ROUND);
  if (known) return known;
  const made = isCelMap(range)
    ? [...range.keys()].map((key) => variableOf(() => key))
    : Array.from({ length: range.size }, (_, index) => variableOf(() => range.get(index) ?? null));
  variables.set(range, made);
  return made;
}

/** A loop that ends early, as `exists` does at its first match, counts only the rounds that it took. */
function countRound(goesOn: boolean): boolean {
  spend(STEPS_IN_A_ROUND);
  return goesOn;
}

/** What each running `map` or `filter` has gathered. The library's `+` would nest one list in the next for each item. */
const gathered = new WeakMap<CelList, CelValue[]>();

function append(list: CelList, item: CelValue): CelList {
  const items = gathered.get(list) ?? [];
  items.push(item);
  const longer = celList(items);
  gathered.set(longer, items);
  return longer;
}

/** No condition can spell a name that starts with `@`. */
export const ACCESS: CelFunc[] = [
  celFunc("@select", [DYN, DYN], DYN, (container, key) =>
    isOptional(container) ? selectOptional(container, key) : found(lookUp(container, key), NO_SUCH_KEY),
  ),
  celFunc("@optional", [DYN, DYN], DYN, selectOptional),
  celFunc("@has", [DYN, DYN], BOOL, (container, key) => selectOptional(container, key).size > 0),
  celFunc("@read", [LIST], DYN, (variable) => variable.get(0) ?? null),
  celFunc("@variables", [DYN], LIST, variablesOver),
  celFunc("@round", [BOOL], BOOL, countRound),
  celFunc("@append", [LIST, DYN], LIST, append),
  // For the library (map.ts), a key whose value is null is not `in` its map.
  ...[STRING, INT, UINT, DOUBLE, BOOL, DYN].map((type) =>
    celFunc("@in", [type, mapType(DYN, DYN)], BOOL, (key, map) => lookUp(map, key) !== undefined),
  ),
  celFunc("optional.of", [DYN], DYN, optionalOf),
  celFunc("optional.none", [], DYN, optionalOf),
  celMethod("hasValue", DYN, [], BOOL, function () {
    return contentOf(this) !== undefined;
  }),
  celMethod("value", DYN, [], DYN, function () {
    return found(contentOf(this), NO_VALUE);
  }),
];
