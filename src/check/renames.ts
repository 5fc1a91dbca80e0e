// Pairs a removed object with the create that looks like it. A wrong hint would move the wrong object, so a pair
// counts only if each side has no other match as good.
import { type Address, coversAddress } from "../policy/address.js";
import { isAboutType, type Rule } from "../rules/rule.js";
import { parseUrn } from "../text/urn.js";
import { factsOf } from "../values/pairing.js";
import { groupBy } from "./group.js";
import type { Plan, PlannedCreate, PlannedResource } from "./plan.js";
import type { Rename } from "./report.js";

/** How many objects with one fact in common are compared with a create, which keeps the search linear. */
const MOST_CANDIDATES = 16;

/** SDKv2 stores these for what is not set. */
const ZERO_FACT = /=(false|0|"")$/;
/** The attributes by which a service knows an object, and those that say where it is. */
const OWN_NAME = /^\/(name|bucket|filename|(\w+_)?identifier|\w+Identifier)=/;
const ANY_NAME = /^\/(\w*name|bucket|\w*identifier|\w+_id|key|location|region)=/i;

interface Side<Item> {
  readonly item: Item;
  readonly type: string;
  readonly facts: ReadonlySet<string>;
  /** The ends of its address, longest first. A move to another module or parent keeps both, and a rename the key. */
  readonly tails: readonly string[];
}

function tailsOf(address: Address): string[] {
  if (address.startsWith("urn:")) return [parseUrn(address).name];
  const [whole = "", key] = /[\w-]+(\[(?:\d+|"(?:[^"\\]|\\.)*")\])?$/.exec(address) ?? [];
  return key === undefined ? [whole] : [whole, key];
}

function sideOf<Item>(item: Item, { address, type, new: value }: PlannedCreate): Side<Item> {
  const facts = new Set([...factsOf(value)].filter((fact) => !ZERO_FACT.test(fact)));
  return { item, type, facts, tails: tailsOf(address) };
}

/** 0 unless the object has all that the create is known to have, or its name and most of the rest. */
function likeness(old: Side<unknown>, created: Side<unknown>): number {
  const facts = [...created.facts];
  const missing = facts.filter((fact) => !old.facts.has(fact));
  const isEdited =
    missing.length * 2 <= facts.length &&
    facts.some((fact) => OWN_NAME.test(fact)) &&
    !missing.some((fact) => ANY_NAME.test(fact));
  if (missing.length > 0 && !isEdited) return 0;
  return (missing.length === 0 ? 10 : 1) + created.tails.filter((tail) => old.tails.includes(tail)).length;
}

interface Pair {
  readonly old: Side<PlannedResource>;
  readonly created: Side<PlannedCreate>;
  readonly score: number;
}

/** The pairs that score higher than any other with the same side. */
function bestFor(side: "old" | "created", pairs: readonly Pair[]): Set<Pair | undefined> {
  const best = new Map<Pair[typeof side], { score: number; pair?: Pair }>();
  for (const pair of pairs) {
    const score = best.get(pair[side])?.score ?? 0;
    if (pair.score >= score) best.set(pair[side], pair.score > score ? { score: pair.score, pair } : { score });
  }
  return new Set([...best.values()].map(({ pair }) => pair));
}

function rulesLeft(rules: readonly Rule[], { change }: PlannedResource, to: Address): Rule[] {
  const covers = ({ addresses }: Rule, at: Address): boolean => addresses.some(({ value }) => coversAddress(value, at));
  const types = [change.type, change.terraform?.type ?? change.type];
  return rules.filter(
    (rule) => covers(rule, change.address) && !covers(rule, to) && types.some((type) => isAboutType(rule, type)),
  );
}

export function findRenames({ resources, creates }: Plan, rules: readonly Rule[]): Map<PlannedResource, Rename> {
  const createdTypes = new Set(creates.map(({ type }) => type));
  const removed = resources
    .filter(({ cause, deposed }) => (cause === "removed" || cause === "unknown") && deposed === undefined)
    .filter(({ change }) => change.new === null && createdTypes.has(change.type))
    .map((resource) => sideOf(resource, { ...resource.change, new: resource.change.old }));
  const removedTypes = new Set(removed.map(({ type }) => type));
  const keysOf = (type: string, parts: Iterable<string>): string[] => Array.from(parts, (part) => `${type} ${part}`);
  const index = groupBy(removed, ({ type, facts, tails }) => keysOf(type, ["", ...facts, ...tails]));

  const pairs = creates
    .filter(({ type }) => removedTypes.has(type))
    .flatMap((create) => {
      const created = sideOf(create, create);
      const groupsOf = (parts: Iterable<string>): Side<PlannedResource>[][] =>
        keysOf(create.type, parts).map((key) => index.get(key) ?? []);
      const rarest = groupsOf(["", ...created.facts])
        .filter((group) => group.length > 0)
        .reduce((a, b) => (b.length < a.length ? b : a));
      const candidates = [rarest, ...groupsOf(created.tails)].flatMap((group) => group.slice(0, MOST_CANDIDATES));
      return [...new Set(candidates)].map((old) => ({ old, created, score: likeness(old, created) }));
    })
    .filter(({ score }) => score > 0);

  const [forOld, forCreated] = [bestFor("old", pairs), bestFor("created", pairs)];
  return new Map(
    pairs
      .filter((pair) => forOld.has(pair) && forCreated.has(pair))
      .map(({ old: { item }, created: { item: create } }) => [
        item,
        { to: create.address, outOf: rulesLeft(rules, item, create.address) },
      ]),
  );
}
