import { equal } from "./equality.js";
import { pairMembers } from "./pairing.js";
import type { Path, Step } from "./path.js";
import { childAt, childrenOf, isSet, isUnknown, itemsOf, UNKNOWN, unwrap, type Value, valueAt } from "./value.js";

/** One leaf that differs. A value that is absent on one side is null there. */
export interface Change {
  readonly path: Path;
  readonly before: Value;
  readonly after: Value;
}

type Counterparts = readonly (readonly [step: Step, before: Value, after: Value])[];

/** An edited or added member has its position in `after`; a removed one has a position that no other uses. */
function setCounterparts(before: readonly Value[], after: readonly Value[]): Counterparts {
  const pairs = pairMembers(after, before);
  const changed = after
    .map((member, index) => [index, before[pairs.get(index) ?? -1] ?? null, member] as const)
    .filter(([, old, member]) => !equal(old, member));
  const taken = new Set(changed.map(([index]) => index));
  const kept = new Set(pairs.values());
  let spare = after.length;
  const removed = [...before.keys()].filter((index) => !kept.has(index));
  const own = new Set(removed);
  return [
    ...changed,
    ...removed.map((index) => {
      if (!taken.has(index)) return [index, before[index] ?? null, null] as const;
      while (own.has(spare)) spare++;
      return [spare++, before[index] ?? null, null] as const;
    }),
  ];
}

/** The children of two collections that correspond. Of two sets, only the members that differ. */
export function counterparts(before: Value, after: Value): Counterparts {
  if (isSet(before) && isSet(after)) return setCounterparts(itemsOf(before), itemsOf(after));
  const steps = new Set([...childrenOf(after), ...childrenOf(before)].map(([step]) => step));
  return [...steps].map((step) => [step, childAt(before, step), childAt(after, step)]);
}

const kindOf = (value: Value): string => (typeof value === "object" && value !== null ? value.kind : typeof value);

/**
 * The deepest values that differ. A collection is itself a leaf only where nothing inside it tells the
 * difference, as between null and empty. Below an unknown, each leaf that was there becomes unknown.
 */
export function changedLeaves(before: Value, after: Value, path: Path = [], found: Change[] = []): Change[] {
  if (equal(before, after)) return found;
  const count = found.length;
  const [old, now] = [unwrap(before), unwrap(after)];
  if (old === null || now === null || isUnknown(now) || kindOf(old) === kindOf(now)) {
    for (const [step, oldChild, newChild] of counterparts(old, now))
      changedLeaves(oldChild, newChild, [...path, step], found);
  }
  if (found.length === count) found.push({ path, before, after });
  return found;
}

/** The path of the unknown value that `path` is at or inside, if there is one. */
function unknownAbove(value: Value, path: Path): Path | undefined {
  let here = value;
  for (const [depth, step] of path.entries()) {
    here = childAt(here, step);
    if (isUnknown(unwrap(here))) return path.slice(0, depth + 1);
  }
  return undefined;
}

/** The leaves that differ. An unknown is one change, whatever was there, since it may also bring what was not. */
export function changesBetween(old: Value, proposed: Value): Change[] {
  const found = changedLeaves(old, proposed).map((change): Change => {
    const path = isUnknown(unwrap(change.after)) ? unknownAbove(proposed, change.path) : undefined;
    return path && path.length < change.path.length ? { path, before: valueAt(old, path), after: UNKNOWN } : change;
  });
  return [...new Map(found.map((change) => [JSON.stringify(change.path), change])).values()];
}
