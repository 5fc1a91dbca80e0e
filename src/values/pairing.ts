import { keyOf } from "./equality.js";
import { mapChildren } from "./transform.js";
import { childAt, childrenOf, isSet, isUnknown, itemsOf, unwrap, type Value } from "./value.js";

/** Bounds on the search for a likeness, which keep pairing linear in the size of a set. */
const RAREST_FACTS = 4;
const CANDIDATES_PER_FACT = 32;

/** What is known of a value, as "path=leaf" strings. Positions are left out, so nested sets compare too. */
export function factsOf(value: Value, at = "", facts = new Set<string>()): Set<string> {
  const bare = unwrap(value);
  if (bare === null || isUnknown(bare)) return facts;
  if (typeof bare !== "object" || bare.kind === "number") return facts.add(`${at}=${keyOf(bare)}`);
  for (const [step, child] of childrenOf(bare)) factsOf(child, typeof step === "number" ? at : `${at}/${step}`, facts);
  return facts;
}

function groupIndexes(indexes: Iterable<number>, keysOf: (index: number) => Iterable<string>): Map<string, number[]> {
  const groups = new Map<string, number[]>();
  for (const index of indexes) {
    for (const key of keysOf(index)) {
      const group = groups.get(key);
      if (group) group.push(index);
      else groups.set(key, [index]);
    }
  }
  return groups;
}

/**
 * Says which member of `right` each member of `left` corresponds to: an identical one, else the most
 * alike, else any that remains. Only the surplus of the larger side stays unpaired.
 */
export function pairMembers(left: readonly Value[], right: readonly Value[]): Map<number, number> {
  const pairs = new Map<number, number>();
  const free = new Set(right.keys());
  const pair = (from: number, to: number | undefined): void => {
    if (to !== undefined && !pairs.has(from) && free.delete(to)) pairs.set(from, to);
  };
  const unpaired = (): number[] => [...left.keys()].filter((index) => !pairs.has(index));

  if (left.length > 1 || right.length > 1) {
    const byKey = groupIndexes(free, (index) => [keyOf(right[index] ?? null)]);
    for (const [index, member] of left.entries()) pair(index, byKey.get(keyOf(member))?.pop());

    const rightFacts = new Map([...free].map((index) => [index, factsOf(right[index] ?? null)]));
    const byFact = groupIndexes(free, (index) => rightFacts.get(index) ?? []);
    const likenesses = unpaired().flatMap((from) => {
      const facts = [...factsOf(left[from] ?? null)];
      const rarest = facts.map((fact) => byFact.get(fact) ?? []).filter((group) => group.length > 0);
      rarest.sort((a, b) => a.length - b.length);
      const candidates = new Set(rarest.slice(0, RAREST_FACTS).flatMap((group) => group.slice(0, CANDIDATES_PER_FACT)));
      return [...candidates].map((to) => {
        const theirs = rightFacts.get(to) ?? new Set();
        return {
          from,
          to,
          missing: facts.filter((fact) => !theirs.has(fact)).length,
          mine: facts.length,
          theirs: theirs.size,
        };
      });
    });
    likenesses.sort((a, b) => a.missing - b.missing || b.mine - a.mine || a.theirs - b.theirs);
    for (const { from, to } of likenesses) pair(from, to);
  }

  const remaining = [...free].reverse();
  for (const index of unpaired()) pair(index, remaining.pop());
  return pairs;
}

/** The same value with the members of each set in the order of their counterparts in `model`. */
export function orderLike(value: Value, model: Value): Value {
  if (model === null || value === model) return value;
  if (!isSet(value)) return mapChildren(value, (child, step) => orderLike(child, childAt(model, step)));
  const models = itemsOf(model);
  const pairs = [...pairMembers(models, value.items)].sort(([a], [b]) => a - b);
  const placed = new Set(pairs.map(([, to]) => to));
  const ordered = pairs.map(([from, to]) => orderLike(value.items[to] ?? null, models[from] ?? null));
  return { kind: "set", items: [...ordered, ...value.items.filter((_, index) => !placed.has(index))] };
}
