import type { Block, Field, Nested } from "../schema/model.js";
import { buildObject, holdsOne, mapMembers } from "../schema/walk.js";
import { identical, keyOf } from "../values/equality.js";
import { itemsInOrder } from "../values/terraform-order.js";
import { mapChildren } from "../values/transform.js";
import { childAt, childrenOf, isObject, isSet, isUnknown, listOf, unwrap, type Value } from "../values/value.js";

/** Whether a value holds something that only a configuration can have put there. */
function holdsConfigured(nested: Nested, value: Value): boolean {
  const members = holdsOne(nested) ? [value] : [...childrenOf(value)].map(([, member]) => member);
  return members.some((member) =>
    [...nested.block.fields.values()].some((field) => {
      const own = childAt(member, field.name);
      return own !== null && (!field.computed || (field.nested !== undefined && holdsConfigured(field.nested, own)));
    }),
  );
}

/** Whether `prior` differs from `config` only in computed attributes that `config` leaves null. */
function couldComeFrom(block: Block, prior: Value, config: Value): boolean {
  if (identical(prior, config)) return true;
  // A null has nothing inside it to disagree with.
  if (prior === null) return true;
  if (!isObject(config)) return false;
  return [...block.fields.values()].every(({ name, nested, computed, type }) => {
    const [old, wanted] = [childAt(prior, name), childAt(config, name)];
    if (identical(old, wanted)) return true;
    if (type.kind === "set") return false;
    if (!nested) return computed && unwrap(wanted) === null;
    if (holdsOne(nested)) return couldComeFrom(nested.block, old, wanted);
    return [...childrenOf(old)].every(([step, member]) => couldComeFrom(nested.block, member, childAt(wanted, step)));
  });
}

/** A part of a set member that any prior member which it could come from shares with it. */
function fixedPart(block: Block, member: Value): string {
  const fixed = [...block.fields.values()].filter(
    ({ nested, computed, type }) => type.kind === "set" || !(nested || computed),
  );
  return keyOf(listOf(fixed.map(({ name }) => childAt(member, name))));
}

/** Where several members could match, the first does, so the order must be Terraform's. */
function proposeSet(block: Block, prior: Value, config: Value): Value {
  const membersOf = (set: Value): readonly Value[] =>
    isSet(set) ? itemsInOrder(set, { kind: "set", element: block.type }) : [];
  const unused = new Map<string, Value[]>();
  for (const member of membersOf(prior)) {
    const key = fixedPart(block, member);
    unused
      .set(key, unused.get(key) ?? [])
      .get(key)
      ?.push(member);
  }
  const continued = new Map<Value, Value>();
  for (const member of membersOf(config)) {
    const candidates = unused.get(fixedPart(block, member)) ?? [];
    const index = candidates.findIndex((candidate) => couldComeFrom(block, candidate, member));
    if (index >= 0) continued.set(member, candidates.splice(index, 1)[0] ?? null);
  }
  return mapChildren(config, (member) => proposeObject(block, continued.get(member) ?? null, member));
}

function proposeField({ computed, optional, nested }: Field, prior: Value, config: Value): Value {
  if (computed && unwrap(config) === null) return optional && nested && holdsConfigured(nested, prior) ? null : prior;
  if (!nested || config === null || isUnknown(config)) return config;
  if (nested.nesting === "set") return proposeSet(nested.block, prior, config);
  return mapMembers(nested, config, (member, step) =>
    proposeObject(nested.block, step === undefined ? prior : childAt(prior, step), member),
  );
}

function proposeObject(block: Block, prior: Value, config: Value): Value {
  if (prior === null || !isObject(config)) return config;
  return buildObject(block, (field) => proposeField(field, childAt(prior, field.name), childAt(config, field.name)));
}

/** The configuration, with the prior value of each computed attribute that it leaves to the provider. */
export function proposedState(block: Block, prior: Value, config: Value): Value {
  return proposeObject(block, prior, config);
}
