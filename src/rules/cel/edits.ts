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
function itemsIn(value: CelValue | undefined): CelValue[] {
  spend(1);
  if (value === undefined || value === null) return [];
  return isCelList(value) ? [...value].flatMap(itemsIn) : [value];
}

function childrenAt(value: CelValue, step: string): CelValue[] {
  if (!isCelMap(value)) return [];
  return (step === "*" ? [...value.keys()] : [step]).flatMap((key) => itemsIn(value.get(key)));
}

/** The values at a path such as `rule.expiration.days`, in every element of the lists on the way. */
const valuesAt = (root: CelValue, path: CelValue): CelValue[] =>
  String(path)
    .split(".")
    .reduce((values, step) => values.flatMap((value) => childrenAt(value, step)), itemsIn(root));

type Compare = (old: readonly CelValue[], now: readonly CelValue[]) => boolean;

const most = (values: readonly CelValue[]): number => values.map(amountOf).reduce((a, b) => Math.max(a, b), 0);

/** No expiry is spelt as null, 0 or -1. */
const lifetime = (values: readonly CelValue[]): number =>
  values
    .map(amountOf)
    .reduce((least, amount) => (amount <= 0 ? least : Math.min(least, amount)), Number.POSITIVE_INFINITY);

const prefixes = (values: readonly CelValue[]): string[] =>
  values.flatMap((value) => (typeof value === "string" && value !== "" ? value : []));

const COMPARISONS: Readonly<Record<string, Compare>> = {
  lowers: (old, now) => most(now) < most(old),
  shortens: (old, now) => lifetime(now) < lifetime(old),
  removes(old, now) {
    const kept = new Set(now);
    return old.some((value) => typeof value !== "object" && !kept.has(value));
  },
  // A filter without prefixes takes everything.
  widens(old, now) {
    const [before, after] = [prefixes(old), prefixes(now)];
    spend(before.length * after.length);
    const isNew = (prefix: string): boolean => !before.some((other) => prefix.startsWith(other));
    return before.length > 0 && (after.length === 0 || after.some(isNew));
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
      celList(itemsIn(paths).flatMap((path) => valuesAt(root, path))),
    ),
    ...Object.entries(COMPARISONS).map(([name, holds]) =>
      celFunc(name, [DYN, DYN, PATHS], BOOL, (old, now, paths) =>
        itemsIn(paths).some((path) => holds(valuesAt(old, path), valuesAt(now, path))),
      ),
    ),
  ]),
  ...Object.entries(COMPARISONS).map(([name, holds]) =>
    celFunc(name, [DYN, DYN], BOOL, (old, now) => holds(itemsIn(old), itemsIn(now))),
  ),
];
