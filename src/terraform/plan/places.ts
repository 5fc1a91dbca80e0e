// How the proxy finds the address of an object that it is asked to plan. That is a guess until the plan confirms it.
import type { Place } from "../../policy/model.js";
import { childAt, objectOf, type Value } from "../../values/value.js";
import { objectKey } from "./object-key.js";
import type { StoredObject } from "./state.js";

/** By each of `marksOf`, which are digests: it holds no value of the state. */
export type Places = Readonly<Record<string, Place>>;

/** A refresh may change any value, but seldom these. Not every type has an `id`. */
const LASTING = ["arn", "id", "self_link", "name"];

/** What an object may be known by, the surest first. */
function marksOf(type: string, state: Value): string[] {
  const lasting = LASTING.map((name) => [name, childAt(state, name)] as const).filter(([, value]) => value);
  const parts = [lasting, ...lasting.map((entry) => [entry])].filter(({ length }) => length > 0);
  return [objectKey(type, state), ...parts.map((entries) => objectKey(`part of ${type}`, objectOf(entries)))];
}

export function placesIn(stored: readonly StoredObject[]): Places {
  const current = stored.filter(({ isDeposed }) => !isDeposed);
  return Object.fromEntries(
    current.flatMap(({ address, type, old }) => marksOf(type, old).map((mark) => [mark, { address }])),
  );
}

/** Undefined for an object that the state does not have, such as one that is being imported. */
export const placeOf = (places: Places, type: string, prior: Value): Place | undefined =>
  marksOf(type, prior)
    .map((mark) => places[mark])
    .find(Boolean);

/** It stands for an object whose address is not known, and only a wildcard covers it. */
export const nowhere = (type: string): Place => ({ address: `${type}.?` });
