// Of all that differs between two states, the changes that a user would call theirs. Under Pulumi these are
// what `replaceOnChanges` is matched against, so a change that nobody made could cost a resource.
import { type Block, isConfigurable } from "../schema/model.js";
import { fieldsAlong } from "../schema/walk.js";
import { type Change, changedLeaves } from "../values/changes.js";
import { equal } from "../values/equality.js";
import { orderLike } from "../values/pairing.js";
import type { Path } from "../values/path.js";
import { isSet, isUnknown, isZero, type Value, valueAt } from "../values/value.js";
import type { Step } from "./plan.js";

/** A stored object, and the configuration that was last applied to it. */
export interface Before {
  readonly state: Value;
  readonly config: Value;
}

export const isArgument = (block: Block, { path }: Change): boolean => fieldsAlong(block, path).every(isConfigurable);

const isBetweenZeros = ({ before, after }: Change): boolean => isZero(before) && isZero(after);

/** Positions in a set are those of the configurations, old and new. */
const leavesBetween = (before: Before, after: Value, config: Value): Change[] =>
  changedLeaves(orderLike(before.state, before.config), orderLike(after, config));

/** The changes of a plan, without what the provider will merely compute afresh, unless that is all there is. */
export function plannedEdits(block: Block, before: Before, { planned, config, legacy }: Step): Change[] {
  const all = leavesBetween(before, planned.state, config);
  const isRecomputed = (change: Change): boolean => isUnknown(change.after) && valueAt(config, change.path) === null;
  const edits = all.filter(
    (change) => isArgument(block, change) && !isRecomputed(change) && !(legacy && isBetweenZeros(change)),
  );
  if (edits.length > 0) return edits;
  const known = all.filter((change) => !isRecomputed(change));
  return known.length > 0 ? known : all;
}

/** Whether a path leads into a set, where a position means something only within one value. */
export function entersSet(path: Path, ...values: readonly Value[]): boolean {
  return path.some((_, length) => values.some((value) => isSet(valueAt(value, path.slice(0, length)))));
}

/**
 * The changes of an update that could not be planned, going by the plan of a `creation` in its place. Nothing
 * says which differences the provider would have overlooked, such as the case of a name, so one counts only
 * where the configuration has changed, or in a field that has `drifted`.
 */
export function unplannedEdits(
  block: Block,
  before: Before,
  config: Value,
  creation: Step,
  drifted: readonly string[],
): Change[] {
  const planned = orderLike(creation.planned.state, config);
  const state = orderLike(before.state, config);
  const isLeftToProvider = ({ path, after }: Change): boolean => {
    const own = valueAt(config, path);
    return (
      own === null &&
      (isUnknown(after) ||
        fieldsAlong(block, path).some((field, index, all) => field.computed && index === all.length - 1))
    );
  };
  const isReal = (change: Change): boolean =>
    isArgument(block, change) && !isLeftToProvider(change) && !(creation.legacy && isBetweenZeros(change));

  const edited = changedLeaves(before.config, config)
    .map((change) =>
      entersSet(change.path, before.config, config)
        ? change
        : { ...change, before: valueAt(state, change.path), after: valueAt(planned, change.path) },
    )
    .map((change) => (isUnknown(change.after) ? { ...change, after: valueAt(config, change.path) } : change))
    .filter(
      (change) =>
        !equal(change.before, change.after) && !fieldsAlong(block, change.path).some((field) => field.writeOnly),
    );
  const drift =
    drifted.length === 0 ? [] : changedLeaves(state, planned).filter(({ path }) => drifted.includes(String(path[0])));
  return [...edited, ...drift].filter(isReal);
}

/** What a refresh found changed among the arguments. Providers turn null into empty on a first read. */
export function driftBetween(block: Block, before: Value, after: Value): Change[] {
  return changedLeaves(before, after).filter((change) => isArgument(block, change) && !isBetweenZeros(change));
}
