import type { PlanResponse } from "../lifecycle/provider.js";
import type { Block } from "../schema/model.js";
import { fieldsAlong } from "../schema/walk.js";
import { type Change, changesBetween } from "../values/changes.js";
import { orderLike, pairMembers } from "../values/pairing.js";
import type { Step } from "../values/path.js";
import { mapChildren } from "../values/transform.js";
import {
  childAt,
  isEmpty,
  isSet,
  isUnknown,
  isWhollyKnown,
  isZero,
  itemsOf,
  unwrap,
  type Value,
} from "../values/value.js";

// A proposed state can differ from the prior where the provider sees no change: it lacks defaults, and knows
// nothing of spellings that mean the same. Rules must act on the provider's view wherever that can be had.

/** A planned state without the unknowns that the provider added: they are effects of a change, not changes. */
export function settled(planned: Value, proposed: Value, prior: Value): Value {
  const fill = (value: Value, model: Value, old: Value): Value => {
    // An edited member of a set is proposed without the computed values that it had.
    if (isUnknown(unwrap(value))) return model ?? old;
    if (isWhollyKnown(value)) return value;
    const pairs = isSet(value) ? pairMembers(value.items, itemsOf(old)) : undefined;
    const oldAt = (step: Step): Value => childAt(old, pairs ? (pairs.get(Number(step)) ?? -1) : step);
    return mapChildren(value, (child, step) => fill(child, childAt(model, step), oldAt(step)));
  };
  return fill(orderLike(planned, proposed), proposed, prior);
}

const withoutBlanks = (planned: Value, proposed: Value): Value =>
  proposed === null && isEmpty(planned)
    ? null
    : mapChildren(planned, (child, step) => withoutBlanks(child, childAt(proposed, step)));

/** The proposed state with the defaults of a plan. The `""` or `[]` that SDKv2 has for what is unset is no default. */
export const withDefaults = (planned: Value, proposed: Value, prior: Value): Value =>
  withoutBlanks(settled(planned, proposed, prior), proposed);

/** SDKv2 (normalizeNullValues in helper/schema/grpc_provider.go) cannot tell null from empty, false or 0. */
export function realChanges(prior: Value, target: Value, { legacy }: Pick<PlanResponse, "legacy">): Change[] {
  const changes = changesBetween(prior, target);
  return legacy ? changes.filter(({ before, after }) => !(isZero(before) && isZero(after))) : changes;
}

const lettersOf = (text: string): string => (text.toLowerCase().match(/[\p{L}\p{N}]/gu) ?? []).sort().join("");

/** Whether a provider on terraform-plugin-framework, which stores what is configured, is sure to see this change too. */
export function isEvident(block: Block, { path, before, after }: Change): boolean {
  if (after === null) return !fieldsAlong(block, path).some(({ computed }) => computed);
  const [old, now] = [unwrap(before), unwrap(after)];
  // Case, spacing and the order of JSON keys are what providers choose to overlook.
  return typeof old !== "string" || typeof now !== "string" || lettersOf(old) !== lettersOf(now);
}
