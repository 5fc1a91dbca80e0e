// The engine displays a path by looking it up on both sides, so in a set one position must do for the old member and
// the new one (addDiff in pkg/engine/detailedDiff.go). This file finds the positions at which that shows the truth.
import { entersSet, isArgument } from "../../lifecycle/edits.js";
import type { Block } from "../../schema/model.js";
import { type Change, changedLeaves } from "../../values/changes.js";
import { pairMembers } from "../../values/pairing.js";
import { distinct, type Path } from "../../values/path.js";
import { isSet, isUnknown, isZero, type SetValue, type Value, valueAt } from "../../values/value.js";

/** Two states, each with its sets in the order in which the engine will find them. */
export interface Ordered {
  readonly block: Block;
  readonly old: Value;
  readonly planned: Value;
  /** What the program gives of `planned`. */
  readonly config: Value;
}

/** A leaf, or a whole member of a set that comes or goes. */
export interface Entry extends Change {
  /** The edits behind a member. The engine shows the member in their place, and matches `replaceOnChanges` to them. */
  readonly leaves?: readonly Change[];
  /** A member that goes where another comes. The engine would show only that one. */
  readonly isCrowdedOut?: boolean;
}

/** Gives the same edits, with the positions in sets that these two orders call for. */
export function positioned({ block, old, planned, config }: Ordered, edits: readonly Change[]): Entry[] {
  const isNoise = ({ path, before, after }: Change): boolean =>
    (isZero(before) && isZero(after)) || (isUnknown(after) && valueAt(config, path) === null);
  const kindOf = (change: Change): string =>
    JSON.stringify([isNoise(change), change.path.map((step) => (typeof step === "number" ? 0 : step))]);
  // A field that nobody edited must not be named, or `replaceOnChanges` might match it.
  const edited = new Set(edits.map(kindOf));
  const isEdit = (change: Change): boolean => edited.has(kindOf(change));
  const changesAt = (path: Path): Change[] => changedLeaves(valueAt(old, path), valueAt(planned, path), path);

  function ofMembers(path: Path, before: SetValue, after: SetValue): Entry[] {
    const editsBetween = (from: Value, to: Value, index: number): Change[] =>
      changedLeaves(from, to, [...path, index]).filter(isEdit);
    const pairs = pairMembers(after.items, before.items);
    const going = new Map(before.items.map((member, index) => [index, editsBetween(member, null, index)]));
    const coming = new Map<number, Change[]>();
    for (const [index, member] of after.items.entries()) {
      const from = pairs.get(index) ?? -1;
      const changes = editsBetween(before.items[from] ?? null, member, index);
      if (changes.length > 0 || from < 0) coming.set(index, changes);
      if (changes.length === 0) going.delete(from);
      else if (from >= 0) going.set(from, editsBetween(before.items[from] ?? null, member, from));
    }
    return [...new Set([...coming.keys(), ...going.keys()])].flatMap((index): Entry[] => {
      const at = [...path, index];
      const gone = { path: at, before: valueAt(old, at), after: null, leaves: going.get(index) ?? [] };
      const come = { path: at, before: null, after: valueAt(planned, at), leaves: coming.get(index) ?? [] };
      if (!going.has(index) || !coming.has(index)) return [going.has(index) ? gone : come];
      const changes = changesAt(at);
      const fits = changes.every((change) => isEdit(change) || isNoise(change) || !isArgument(block, change));
      if (fits || pairs.get(index) === index) return ofChanges(changes.filter(isEdit), at.length);
      return [come, { ...gone, isCrowdedOut: true }];
    });
  }

  /** Positions before `depth` are settled. */
  function ofChanges(changes: readonly Change[], depth: number): Entry[] {
    const setOn = ({ path }: Change): Path[] => {
      const prefixes = path.map((_, length) => path.slice(0, length)).slice(depth);
      return prefixes.filter((prefix) => isSet(valueAt(old, prefix)) || isSet(valueAt(planned, prefix))).slice(0, 1);
    };
    const inSets = distinct(changes.flatMap(setOn)).flatMap((path) => {
      const [before, after] = [valueAt(old, path), valueAt(planned, path)];
      return isSet(before) && isSet(after) ? ofMembers(path, before, after) : changesAt(path).filter(isEdit);
    });
    return [...changes.filter((change) => setOn(change).length === 0), ...inSets];
  }

  const entries = edits.some(({ path }) => entersSet(path, old, planned)) ? ofChanges(edits, 0) : [];
  return entries.length > 0 ? entries : [...edits];
}
