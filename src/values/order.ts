import { compareNumbers } from "./number.js";
import { mapChildren } from "./transform.js";
import { childrenOf, isSet, unwrap, type Value } from "./value.js";

const ascending = <T>(a: T, b: T): number => Number(a > b) - Number(a < b);

const rankOf = (value: Value): string => (value === null ? "~" : typeof value === "object" ? value.kind : typeof value);

function compare(left: Value, right: Value): number {
  const [a, b] = [unwrap(left), unwrap(right)];
  if (rankOf(a) !== rankOf(b) || a === null || b === null) return ascending(rankOf(a), rankOf(b));
  if (typeof a !== "object" || typeof b !== "object") return ascending(a, b);
  if (a.kind === "number" && b.kind === "number") return compareNumbers(a, b);
  const [ours, theirs] = [a, b].map((value) => [...childrenOf(value)].sort(([x], [y]) => ascending(x, y)));
  for (const [index, [step, child]] of ours?.entries() ?? []) {
    const other = theirs?.[index];
    const order = other ? ascending(step, other[0]) || compare(child, other[1]) : 1;
    if (order !== 0) return order;
  }
  return ascending(ours?.length, theirs?.length);
}

/** The same value with every set in one fixed order: strings and numbers ascend, as Terraform lists them. */
export function sortSets(value: Value): Value {
  const inner = mapChildren(value, sortSets);
  return isSet(inner) ? { kind: "set", items: inner.items.toSorted(compare) } : inner;
}
