// Which differences between `before` and `after` are changes, as the proxy would count them (planning/real-changes.ts).
// The proxy has the schema and the proposed state. A plan's JSON has neither, so where it leaves doubt, it is a change.
import { jsonAt } from "../../check/json-input.js";
import { type Change, changesBetween } from "../../values/changes.js";
import { keyOf } from "../../values/equality.js";
import { pairMembers } from "../../values/pairing.js";
import { type Path, type Step, startsWith } from "../../values/path.js";
import { mapChildren } from "../../values/transform.js";
import {
  childAt,
  isObject,
  isUnknown,
  isWhollyKnown,
  isZero,
  itemsOf,
  objectOf,
  type Value,
} from "../../values/value.js";
import { isExpression, type ResourceConfig } from "./configuration.js";

export interface Difference {
  readonly before: Value;
  readonly after: Value;
  readonly forcing: readonly Path[];
  /** `after` is then the plan of a create, in which every computed value is unknown. */
  readonly isReplacement: boolean;
  readonly config: ResourceConfig | undefined;
}

export interface Edits {
  /** `after`, with the old value wherever the difference is no change. */
  readonly target: Value;
  readonly edits: readonly Change[];
  readonly computed: readonly Path[];
}

const isBlocks = (value: Value): boolean => itemsOf(value).some(isObject);

const isOnlyUnset = (before: Value, after: Value): boolean =>
  (before === null || after === null) && isZero(before) && isZero(after);

/**
 * JSON writes a set as it does a list. A set has one order, and `replace_paths` has no positions inside it. Short of
 * such a sign of a list, blocks are paired by likeness, or one added member would count as an edit of all after it.
 */
function mayBeSet(before: Value, after: Value, path: Path, forcing: readonly Path[]): boolean {
  const [old, now] = [itemsOf(before), itemsOf(after)];
  if (!isBlocks(before) || !isBlocks(after) || old.length + now.length <= 2) return false;
  if (forcing.some((forced) => startsWith(forced, path) && forced.length > path.length)) return false;
  const sorted = (items: readonly Value[]): string => items.map(keyOf).sort().join();
  return sorted(old) !== sorted(now);
}

/** Calls `visit` on each child of `after` with its counterpart in `before`. */
function mapPaired(before: Value, after: Value, isSet: boolean, visit: (old: Value, now: Value, step: Step) => Value) {
  const pairs = isSet ? pairMembers(itemsOf(after), itemsOf(before)) : undefined;
  return mapChildren(after, (child, step) =>
    visit(childAt(before, pairs ? (pairs.get(Number(step)) ?? -1) : step), child, step),
  );
}

/** The expressions that may give the value at a path. Undefined where the configuration does not tell. */
function expressionsAt({ config, after }: Difference, path: Path): unknown[] | undefined {
  if (!config) return undefined;
  let [nodes, value]: [unknown[], Value] = [[config.expressions], after];
  for (const [depth, step] of path.entries()) {
    if (depth > 0 && nodes.some(isExpression)) return nodes.filter(isExpression);
    value = childAt(value, step);
    // A `dynamic` block shifts positions and a set has none, so any block of the type may be the one.
    if (typeof step === "number") continue;
    nodes = nodes.flatMap((node) => jsonAt(node, step) ?? []);
    if (itemsOf(value).length > nodes.length && isBlocks(value) && !nodes.some(isExpression)) return undefined;
    if (nodes.length === 0) return [];
  }
  return nodes;
}

/** A value that the provider computes is an effect of the change. One that the configuration gives is a change. */
function isConfiguredUnknown(difference: Difference, before: Value, path: Path): boolean {
  const { config, forcing, isReplacement } = difference;
  const expressions = expressionsAt(difference, path);
  const isForced = forcing.some((forced) => startsWith(forced, path));
  if (!config || !expressions) return isForced || !isReplacement || forcing.some((forced) => startsWith(path, forced));
  // A `dynamic` block whose `for_each` is unknown leaves no expression.
  if (expressions.length === 0) return !isReplacement && isBlocks(before);
  // `zone = var.zone` leaves the attribute to the provider when the variable is null.
  if (isReplacement && !isForced) return expressions.some(config.mayBeUnknown);
  return expressions.some((expression) => jsonAt(expression, "constant_value") === undefined);
}

function settle(difference: Difference, before: Value, after: Value, path: Path): Value {
  if (isUnknown(after)) return isConfiguredUnknown(difference, before, path) ? after : before;
  if (after === before || isWhollyKnown(after)) return after;
  const isSet = mayBeSet(before, after, path, difference.forcing);
  return mapPaired(before, after, isSet, (old, now, step) => settle(difference, old, now, [...path, step]));
}

/** Both values, with each pair of lists that may be sets made into sets. */
function asSets(before: Value, after: Value, path: Path, forcing: readonly Path[]): [Value, Value] {
  if (before === null || after === null || typeof after !== "object") return [before, after];
  if (mayBeSet(before, after, path, forcing))
    return [
      { kind: "set", items: itemsOf(before) },
      { kind: "set", items: itemsOf(after) },
    ];
  const olds = new Map<Step, Value>();
  const now = mapChildren(after, (child, step) => {
    const pair = asSets(childAt(before, step), child, [...path, step], forcing);
    olds.set(step, pair[0]);
    return pair[1];
  });
  return [mapChildren(before, (child, step) => olds.get(step) ?? child), now];
}

export function findEdits(difference: Difference): Edits {
  const { before, after, forcing, isReplacement } = difference;
  const target = settle(difference, before, after, []);
  // Most attributes are one and the same value on both sides, which spares comparing them.
  const differing = (side: Value, other: Value): Value =>
    objectOf([...(isObject(side) ? side.entries : [])].filter(([name, value]) => value !== childAt(other, name)));
  const all = changesBetween(...asSets(differing(before, target), differing(target, before), [], forcing));
  // SDKv2 (normalizeNullValues in helper/schema/grpc_provider.go) cannot tell null from empty, false or 0. Another
  // provider can, which shows when it replaces for that, or plans an update for nothing else. It may name only the map
  // or the object that holds the value, where SDKv2 names a block by its list.
  const isForced = (path: Path): boolean =>
    forcing.some(
      (forced) =>
        startsWith(forced, path) ||
        (startsWith(path, forced) && path.slice(forced.length).every((step) => typeof step === "string")),
    );
  const real = all.filter((change) => !isOnlyUnset(change.before, change.after) || isForced(change.path));
  const edits = real.length === 0 && !isReplacement ? all : real;
  const isComputed = ({ path, after: value }: Change): boolean =>
    value !== null &&
    childAt(target, path[0] ?? "") !== null &&
    expressionsAt(difference, path.slice(0, 1))?.length === 0;
  return { target, edits, computed: edits.filter(isComputed).map(({ path }) => path) };
}
