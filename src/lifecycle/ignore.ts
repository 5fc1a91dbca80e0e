import { type Block, isConfigurable, type Nested } from "../schema/model.js";
import { buildObject, holdsOne, mapFields } from "../schema/walk.js";
import { setOf } from "../values/equality.js";
import { factsOf, pairMembers } from "../values/pairing.js";
import { ANY, type Pattern, type Step } from "../values/path.js";
import { mapChildren } from "../values/transform.js";
import {
  childAt,
  childrenOf,
  isObject,
  isSet,
  isUnknown,
  itemsOf,
  objectOf,
  unwrap,
  type Value,
} from "../values/value.js";

/** What the schema says of the value at hand: the fields of an object, a collection of such objects, or nothing. */
type Place = { readonly block: Block } | { readonly members: Nested } | undefined;

const placeOf = (nested: Nested | undefined): Place =>
  nested && (holdsOne(nested) ? { block: nested.block } : { members: nested });

const inside = (place: Place): Place => (place && "members" in place ? { block: place.members.block } : undefined);

/** The rest of each pattern that passes through `step`. */
const below = (patterns: readonly Pattern[], step: Step): Pattern[] =>
  patterns.filter(([head]) => head === ANY || head === step).map((pattern) => pattern.slice(1));

/** The value with all that the patterns name taken out, so that set members compare by the rest. */
function without(value: Value, patterns: readonly Pattern[]): Value {
  if (patterns.length === 0) return value;
  if (patterns.some((pattern) => pattern.length === 0)) return null;
  return mapChildren(value, (child, step) => without(child, below(patterns, step)));
}

/** Which members of a set get back what is ignored: those that are otherwise the same, or each with a counterpart. */
type Members = "same" | "alike";

function restoreMembers(
  place: Place,
  prior: Value,
  members: readonly Value[],
  patterns: readonly Pattern[],
  which: Members,
): Value {
  const olds = itemsOf(prior);
  const rest = members.map((member, index) => without(member, below(patterns, index)));
  const pairs = pairMembers(rest, olds);
  const isAny = which === "alike" || (place !== undefined && "members" in place && place.members.maxItems === 1);
  return setOf(
    members.map((member, index) => {
      const old = olds[pairs.get(index) ?? -1] ?? null;
      // Providers normalise case, as aws does a rule's protocol.
      const facts = new Set([...factsOf(old)].map((fact) => fact.toLowerCase()));
      // A member that differs in more than what is ignored is a new one, with no earlier value to keep.
      const same = isAny || [...factsOf(rest[index] ?? null)].every((fact) => facts.has(fact.toLowerCase()));
      return old !== null && same ? restore(inside(place), old, member, below(patterns, index), which) : member;
    }),
  );
}

const coversAll = (pattern: Pattern): boolean => pattern.length === 0 || (pattern.length === 1 && pattern[0] === ANY);

function restore(place: Place, prior: Value, value: Value, patterns: readonly Pattern[], which: Members): Value {
  if (patterns.length === 0) return value;
  if (patterns.some(coversAll)) return prior;
  if (isUnknown(value)) return value;
  if (isSet(value)) return restoreMembers(place, prior, value.items, patterns, which);

  if (place && "block" in place) {
    if (prior === null || value === null) return value;
    return buildObject(place.block, ({ name, nested }) =>
      restore(placeOf(nested), childAt(prior, name), childAt(value, name), below(patterns, name), which),
    );
  }
  return restoreChildren(inside(place), prior, value, patterns, which);
}

/** In a map, an ignored key is there exactly when it was there before. A list keeps its length. */
function restoreChildren(
  place: Place,
  prior: Value,
  value: Value,
  patterns: readonly Pattern[],
  which: Members,
): Value {
  const olds = new Map(childrenOf(prior));
  const restored = mapChildren(unwrap(value), (child, step) =>
    olds.has(step) ? restore(place, olds.get(step) ?? null, child, below(patterns, step), which) : child,
  );
  if (!isObject(restored) && !(restored === null && isObject(unwrap(prior)))) return restored;

  const isIgnored = (key: Step): boolean => below(patterns, key).some((pattern) => pattern.length === 0);
  const entries = [
    ...[...childrenOf(restored)].filter(([key]) => !isIgnored(key)),
    ...[...olds].filter(([key]) => isIgnored(key)),
  ].map(([key, child]) => [String(key), child] as const);
  return entries.length === 0 && value === null ? null : objectOf(entries);
}

/** A plan with the prior value at each ignored path. */
export function ignoreInPlan(block: Block, prior: Value, value: Value, patterns: readonly Pattern[]): Value {
  return restore({ block }, prior, value, patterns, "same");
}

/** The same, but a set member that has changed in other ways too takes those values from the most alike old one. */
export function ignoreInEditedMembers(block: Block, prior: Value, value: Value, patterns: readonly Pattern[]): Value {
  return restore({ block }, prior, value, patterns, "alike");
}

/** As in Terraform, a dynamic value keeps its type. */
const nullLike = (value: Value): Value =>
  typeof value === "object" && value?.kind === "dynamic" ? { ...value, value: null } : null;

/** A configuration with the prior value at each ignored path. Ignoring everything leaves out what only a provider may set. */
export function ignoreChanges(block: Block, prior: Value, config: Value, patterns: readonly Pattern[]): Value {
  const restored = ignoreInPlan(block, prior, config, patterns);
  if (!patterns.some(coversAll)) return restored;
  return mapFields(block, restored, (field, value) => (isConfigurable(field) ? value : nullLike(value)));
}
