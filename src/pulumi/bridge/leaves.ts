// A diff has only paths. For the values the engine looks into the old outputs or the old inputs, and into the new
// inputs (TranslateDetailedDiff in pkg/engine/detailedDiff.go), so it knows nothing of what the provider fills in.
import { toPropertyPath } from "../../projection/paths.js";
import {
  COMPUTED,
  isArray,
  type PropertyMap,
  type PropertyValue,
  propertyAt,
  reveal,
} from "../../projection/property-value.js";
import type { ObjectShape } from "../../projection/shape.js";
import { fieldsAlong } from "../../schema/walk.js";
import { type Change, changedLeaves } from "../../values/changes.js";
import { equal, identical, keyOf } from "../../values/equality.js";
import { factsOf, orderLike } from "../../values/pairing.js";
import { overlap, type Path } from "../../values/path.js";
import { childAt, isEmpty, isSet, isWhollyKnown, isZero, unwrap, type Value, valueAt } from "../../values/value.js";
import type { Leaf } from "../protocol/difference.js";
import { type Entry, positioned } from "./positions.js";

/** Properties that the engine holds, and the same in Terraform's values, with each set in the same order. */
export interface Held {
  readonly properties: PropertyMap;
  readonly value: Value;
}

export interface Sides {
  readonly shape: ObjectShape;
  readonly outputs: Held;
  readonly oldInputs: Held;
  readonly inputs: Held;
  readonly planned: Value;
}

export interface Display {
  readonly leaves: Leaf[];
  /** What is planned, and the engine will not show. */
  readonly undisplayed: Change[];
}

const kindOf = ({ before, after }: Change): Leaf["kind"] =>
  before === null ? "add" : after === null ? "delete" : "update";

const prefixesOf = (path: Path): Path[] => path.map((_, index) => path.slice(0, index + 1));

const stepsTo = ({ shape, inputs, oldInputs }: Sides, path: Path): Path =>
  toPropertyPath(shape, path, [inputs.properties, oldInputs.properties]);

function found(sides: Sides, { properties }: Held, path: Path): PropertyValue {
  const step = (value: PropertyValue, key: string | number): PropertyValue =>
    reveal(value) === COMPUTED ? value : propertyAt(value, key);
  return reveal(stepsTo(sides, path).reduce(step, properties));
}

/** A singular name stands for one member. SDKv2 can plan or store more than `MaxItems` allows. */
function sharesItsName(sides: Sides, old: Value, path: Path): boolean {
  return path.some((step, depth) => {
    if (typeof step !== "number") return false;
    const at = path.slice(0, depth);
    const sets = [old, sides.planned].map((state) => valueAt(state, at)).filter(isSet);
    const hasOthers = step > 0 || sets.some(({ items }) => items.length > 1);
    return hasOthers && stepsTo(sides, [...at, step]).length === stepsTo(sides, at).length;
  });
}

/**
 * The values of one attribute that the program gives and the plan does not take. Within a set, SDKv2 may leave one out,
 * and the framework may put a default in its place. A text that differs has only been normalised.
 */
function droppedInputs({ shape, inputs, planned }: Sides, attribute: Path): Path[] {
  const isDropped = ({ path, after }: Change): boolean => {
    const [given, value] = [unwrap(after), unwrap(valueAt(planned, path))];
    if (value === null) return !isZero(given) && !fieldsAlong(shape.block, path).some(({ writeOnly }) => writeOnly);
    return typeof given !== "string" && !isEmpty(given) && [given, value].every(isWhollyKnown) && !equal(given, value);
  };
  const given = changedLeaves(null, valueAt(inputs.value, attribute), attribute);
  return given.filter(isDropped).map(({ path }) => path);
}

/** Whether the engine, with its old values from `base`, shows this entry as it is. `old` is in the order of `base`. */
function showsTruly(sides: Sides, base: Held, old: Value, entry: Entry, dropped: readonly Path[]): boolean {
  const { inputs, planned } = sides;
  const { path, before, after } = entry;
  // Where one side has nothing, the engine shows all that the other has there as added or removed.
  const agrees = (held: Held, state: Value, at: Path): boolean =>
    found(sides, held, at) !== null || isEmpty(valueAt(state, at));
  const above = prefixesOf(path).slice(0, -1);
  // A member that is written twice, or that the provider has dropped, moves those after it.
  const isShifted = (held: Held, state: Value): boolean =>
    above.some((at) => {
      const [given, set] = [found(sides, held, at), valueAt(state, at)];
      return isArray(given) && isSet(set) && given.length > set.items.length;
    });
  if (!above.every((at) => agrees(base, old, at) && agrees(inputs, planned, at))) return false;
  if (after !== null && (!agrees(inputs, planned, path) || isShifted(inputs, planned))) return false;
  const shownWhole = above.find((at) => found(sides, base, at) === null) ?? path;
  if (after !== null && dropped.some((at) => overlap(at, shownWhole))) return false;
  if (before === null) return true;
  if (isShifted(base, base.value) || isShifted(base, old)) return false;
  // Where the provider overrules an input that has not changed, both sides would show the same.
  if (after !== null && identical(before, valueAt(inputs.value, path))) return false;
  const facts = factsOf(before);
  const [shown, isShown] = [factsOf(valueAt(base.value, path)), agrees(base, old, path)];
  return isShown && [...shown].every((fact) => facts.has(fact));
}

/** How to name a path that the engine would show wrongly, so that `replaceOnChanges` can still match it. */
function disguise(sides: Sides, base: Held, path: Path): Pick<Leaf, "display" | "againstInputs"> {
  const has = (held: Held, at: Path): boolean => found(sides, held, at) !== null;
  const isEven = (at: Path): boolean => has(sides.oldInputs, at) === has(sides.inputs, at);
  const above = prefixesOf(path).slice(0, -1);
  if (has(sides.inputs, path) || !above.every(isEven)) return { display: "omitted", againstInputs: true };
  if (isEven(path)) return { display: "blank", againstInputs: true };
  // A nested input that gives way to a default shows as removed. The engine matches only a top-level one unseen.
  const isShown = stepsTo(sides, path).length > 1 && has(base, path);
  return { display: isShown ? undefined : "omitted", againstInputs: base !== sides.outputs };
}

const isDocument = (value: Value): boolean => typeof value === "string" && /^\s*[[{]/.test(value);

/** The planned values that are not the inputs which stand for them. Providers only reformat a JSON document. */
function filledIn({ inputs }: Sides, { path, before, after, leaves }: Entry): Change[] {
  if (after === null) return [];
  return (leaves ? changedLeaves(null, after, path) : [{ path, before, after }]).filter((change) => {
    const [given, value] = [unwrap(valueAt(inputs.value, change.path)), unwrap(change.after)];
    const isEdit = !leaves || leaves.some((leaf) => overlap(leaf.path, change.path));
    return isEdit && isWhollyKnown(value) && !isZero(value) && !isDocument(value) && !equal(given, value);
  });
}

type Placed = Omit<Leaf, "replaces">;

/** The edits of one attribute against one old side. The paths are still Terraform's. */
function against(
  sides: Sides,
  base: Held,
  edits: readonly Change[],
  dropped: readonly Path[],
): { placed: Placed[]; undisplayed: Change[] } {
  const { shape, inputs, outputs, planned } = sides;
  const againstInputs = base !== outputs;
  const old = againstInputs ? orderLike(outputs.value, base.value) : outputs.value;
  const [placed, undisplayed]: [Placed[], Change[]] = [[], []];
  for (const entry of positioned({ block: shape.block, old, planned, config: inputs.value }, edits)) {
    const { path, leaves = [] } = entry;
    const inner = leaves.filter((leaf) => leaf.path.length > path.length);
    const hasNoPlace = entry.isCrowdedOut || sharesItsName(sides, old, path);
    if (!hasNoPlace && showsTruly(sides, base, old, entry, dropped)) {
      // With nothing on the other side, the engine makes a whole member of its leaves by itself.
      const isImplied = inner.length > 0 && found(sides, entry.after === null ? inputs : base, path) === null;
      for (const change of isImplied ? inner : [entry, ...inner])
        placed.push({ path: change.path, kind: kindOf(change), againstInputs });
      undisplayed.push(...filledIn(sides, entry));
      continue;
    }
    const changes = changedLeaves(entry.before, entry.after, path).filter(
      ({ before, after }) => !isZero(before ?? after),
    );
    undisplayed.push(...(entry.leaves ? changes : [entry]));
    for (const change of inner.length > 0 ? inner : [entry]) {
      const how = hasNoPlace ? { display: "omitted" as const, againstInputs } : disguise(sides, base, change.path);
      placed.push({ path: change.path, kind: kindOf(change), ...how });
    }
  }
  return { placed, undisplayed };
}

/** Puts edits into the program's names, and marks those that lie on one of the `forced` paths. */
export function toLeaves(given: Sides, edits: readonly Change[], forced: readonly Path[] = []): Display {
  const { outputs, oldInputs, inputs } = given;
  const sides = { ...given, planned: orderLike(given.planned, inputs.value) };
  const byName = new Map<string | number, Change[]>();
  for (const edit of edits) if (!byName.get(edit.path[0] ?? "")?.push(edit)) byName.set(edit.path[0] ?? "", [edit]);

  const parts = [...byName].map(([name, own]) => {
    const dropped = droppedInputs(sides, [name]);
    const fromOutputs = against(sides, outputs, own, dropped);
    // Outputs list a set in another order than the program does, and the old inputs know nothing of drift.
    const hasSet = own.some(({ path }) => prefixesOf(path).some((at) => isSet(valueAt(sides.planned, at))));
    if (!hasSet || identical(childAt(inputs.value, name), childAt(oldInputs.value, name))) return fromOutputs;
    const fromInputs = against(sides, oldInputs, own, dropped);
    return fromInputs.undisplayed.length <= fromOutputs.undisplayed.length ? fromInputs : fromOutputs;
  });
  const placed = parts.flatMap((part) => part.placed);

  // The cause may be a computed or a write-only value, which is no edit.
  for (const path of forced) {
    if (path.length === 0 || placed.some((leaf) => overlap(path, leaf.path))) continue;
    const how = found(sides, inputs, path) === null ? disguise(sides, outputs, path) : { againstInputs: false };
    placed.push({ path, kind: "update", ...how });
  }

  // What only repeats a change that is shown, as `tags_all` does `tags`, need not be told again.
  const undisplayed = parts.flatMap((part) => part.undisplayed);
  const hidden = new Set(undisplayed.map(({ path }) => path[0]));
  const keyFor = ({ path, before, after }: Change): string => [path.slice(1), keyOf(before), keyOf(after)].join();
  const shown = new Set(edits.filter(({ path }) => path.length > 1 && !hidden.has(path[0])).map(keyFor));
  const isCopy = (change: Change): boolean => /_all$/.test(String(change.path[0])) && shown.has(keyFor(change));
  return {
    leaves: placed.map((leaf) => ({
      ...leaf,
      path: stepsTo(sides, leaf.path),
      replaces: forced.some((cause) => overlap(cause, leaf.path)),
    })),
    undisplayed: undisplayed.filter((change) => !isCopy(change)),
  };
}
