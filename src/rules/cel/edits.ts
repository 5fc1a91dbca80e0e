// Functions that say which way an edit goes. None fails on a null, a missing attribute or a value of another type, so
// one condition can serve every version of a provider.
import {
  type CelFunc,
  type CelInput,
  CelScalar,
  type CelValue,
  celFunc,
  celList,
  isCelList,
  isCelMap,
  listType,
} from "@bufbuild/cel";
import { parse as parseYaml } from "yaml";
import { amountOf } from "./amounts.js";
import { spend } from "./steps.js";

const { BOOL, DYN, STRING } = CelScalar;

/** In characters. YAML is slow to read, and CloudFormation takes no larger template. */
const LONGEST_YAML = 2 ** 20;

/** A list stands for its items, and null for none. */
function* itemsIn(value: CelValue | undefined): Generator<CelValue> {
  spend(1);
  if (isCelList(value)) for (let at = 0; at < value.size; at++) yield* itemsIn(value.get(at));
  else if (value !== undefined && value !== null) yield value;
}

function* childrenAt(values: Iterable<CelValue>, step: string): Generator<CelValue> {
  for (const value of values)
    if (isCelMap(value)) for (const key of step === "*" ? value.keys() : [step]) yield* itemsIn(value.get(key));
}

/** The values at a path such as `rule.expiration.days`, in every element of the lists on the way. */
const valuesAt = (root: CelValue, path: CelValue): Iterable<CelValue> =>
  String(path).split(".").reduce(childrenAt, itemsIn(root));

/** It reads no more of `now` than it needs. A replica that is added with an unknown ARN has not removed another. */
type Compare = (old: Iterable<CelValue>, now: Iterable<CelValue>) => boolean;

const most = (values: Iterable<CelValue>): number => [...values].map(amountOf).reduce((a, b) => Math.max(a, b), 0);

/** No expiry is spelt as null, 0 or -1. */
const lifetime = (values: Iterable<CelValue>): number =>
  [...values]
    .map(amountOf)
    .reduce((least, amount) => (amount <= 0 ? least : Math.min(least, amount)), Number.POSITIVE_INFINITY);

const prefixes = (values: Iterable<CelValue>): string[] =>
  [...values].flatMap((value) => (typeof value === "string" && value !== "" ? value : []));

const COMPARISONS: Readonly<Record<string, Compare>> = {
  lowers(old, now) {
    const before = most(old);
    return before > 0 && most(now) < before;
  },
  shortens: (old, now) => lifetime(now) < lifetime(old),
  removes(old, now) {
    const missing = new Set<CelValue>([...old].filter((value) => typeof value !== "object"));
    if (missing.size === 0) return false;
    for (const value of now) if (missing.delete(value) && missing.size === 0) return false;
    return true;
  },
  // A filter without prefixes takes everything.
  widens(old, now) {
    const before = prefixes(old);
    if (before.length === 0) return false;
    const after = prefixes(now);
    spend(before.length * after.length);
    const isNew = (prefix: string): boolean => !before.some((other) => prefix.startsWith(other));
    return after.length === 0 || after.some(isNew);
  },
};

/** A `Map`, since the library tells a plain object by its `constructor`, which may be a key. */
export const parseJson = (text: string): CelInput =>
  JSON.parse(text, (_, value) =>
    typeof value === "object" && value !== null && !Array.isArray(value) ? new Map(Object.entries(value)) : value,
  );

function parse(text: CelValue): CelInput {
  if (typeof text !== "string") return null;
  spend(text.length);
  try {
    if (/^\s*[[{]/.test(text)) return parseJson(text);
    if (text.length > LONGEST_YAML) return null;
    // A tag such as CloudFormation's `!Ref` is only a warning to the parser.
    const data = parseYaml(text, { mapAsMap: true, stringKeys: true, resolveKnownTags: false, logLevel: "error" });
    return typeof data === "object" ? data : null;
  } catch {
    return null;
  }
}

export const EDITS: CelFunc[] = [
  celFunc("parse", [DYN], DYN, parse),
  ...[STRING, listType(DYN)].flatMap((PATHS) => [
    celFunc("pluck", [DYN, PATHS], listType(DYN), (root, paths) =>
      celList([...itemsIn(paths)].flatMap((path) => [...valuesAt(root, path)])),
    ),
    ...Object.entries(COMPARISONS).map(([name, holds]) =>
      celFunc(name, [DYN, DYN, PATHS], BOOL, (old, now, paths) =>
        [...itemsIn(paths)].some((path) => holds(valuesAt(old, path), valuesAt(now, path))),
      ),
    ),
  ]),
  ...Object.entries(COMPARISONS).map(([name, holds]) =>
    celFunc(name, [DYN, DYN], BOOL, (old, now) => holds(itemsIn(old), itemsIn(now))),
  ),
];
