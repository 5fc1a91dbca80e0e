// The removed objects and the creates of a plan, and which of them are worth comparing.

import type { Address } from "../../policy/address.js";
import { blockOf, keyIn, moduleOf } from "../../text/address.js";
import { isUrn, parseUrn } from "../../text/urn.js";
import { childrenOf, isWhollyKnown, objectOf, UNKNOWN } from "../../values/value.js";
import { groupBy } from "../group.js";
import type { Origins } from "../origins.js";
import type { Plan, PlannedResource } from "../plan.js";
import { type Described, factsByAttribute } from "./likeness.js";

interface Side extends Described {
  readonly address: Address;
  readonly type: string;
  /** The module instance that it lies in. A preview has none. */
  readonly module: string;
  /** The ends of its address, longest first. A move to another module or parent keeps all, and a rename the key. */
  readonly tails: readonly string[];
}

export interface Removed extends Side {
  readonly resource: PlannedResource;
}

export interface Created extends Side {
  readonly origins: Origins;
}

function placeOf(address: Address): Pick<Side, "address" | "module" | "tails"> {
  if (isUrn(address)) return { address, module: "", tails: [parseUrn(address).name] };
  const [module, key] = [moduleOf(address), keyIn(address)];
  const tails = [address.slice(module.length), blockOf(address).slice(module.length), key];
  return { address, module, tails: [...new Set(tails.flatMap((tail) => tail ?? []))] };
}

export const isRemoved = ({ cause, deposed, change }: PlannedResource): boolean =>
  (cause === "removed" || cause === "unknown") && deposed === undefined && change.new === null;

/** Only the types that are both removed and created. */
export function sidesOf(plan: Plan): { removed: Removed[]; created: Created[] } {
  const createdTypes = new Set(plan.creates.map(({ type }) => type));
  const removed = plan.resources
    .filter((resource) => isRemoved(resource) && createdTypes.has(resource.change.type))
    .map((resource): Removed => {
      const { address, type, old: value } = resource.change;
      return { ...placeOf(address), type, value, facts: factsByAttribute(value), resource };
    });
  const removedTypes = new Set(removed.map(({ type }) => type));
  const created = plan.creates
    .filter(({ type }) => removedTypes.has(type))
    .map(({ address, type, new: given }): Created => {
      const origins: Origins = plan.originsOf?.(address) ?? new Map();
      const value = objectOf(
        Array.from(childrenOf(given), ([name, child]) => {
          const isMadeUp = origins.has(String(name)) && isWhollyKnown(child);
          return [String(name), isMadeUp ? UNKNOWN : child];
        }),
      );
      return { ...placeOf(address), type, value, facts: factsByAttribute(value), origins };
    });
  return { removed, created };
}

/** How many objects that share a fact are compared with one create, which keeps the search linear. */
export const MOST_COMPARED = 64;

const factKeys = ({ facts }: Side): string[] => [...facts].flatMap(([name, own]) => own.map((fact) => name + fact));

export interface Pool {
  readonly members: readonly Removed[];
  /** More objects may fit than are listed, so to be the only member that fits proves nothing. */
  readonly isCrowded: boolean;
}

/**
 * Gives the removed objects that a create may describe. `marks` are what else an object may be looked up by, and each
 * look-up names those that it wants.
 */
export function poolsOf(
  removed: readonly Removed[],
  marksOf: (old: Removed) => readonly string[],
): (created: Created, marks: readonly string[]) => Pool {
  const typed = (type: string, keys: readonly string[]): string[] => keys.map((key) => `${type} ${key}`);
  const byFact = groupBy(removed, (old) => typed(old.type, ["", ...factKeys(old)]));
  let byMark: Map<string, Removed[]> | undefined;
  return (created, marks) => {
    const groups = typed(created.type, ["", ...factKeys(created)]).flatMap((key) => {
      const group = byFact.get(key);
      return group ? [group] : [];
    });
    const rarest = groups.reduce((a, b) => (b.length < a.length ? b : a));
    // An object that was edited shares its name, which need not be the rarest fact.
    const unique = groups.filter(({ length }) => length === 1).flat();
    const isCrowded = rarest.length > MOST_COMPARED;
    byMark ??= groupBy(removed, (old) => typed(old.type, [...new Set([...old.tails, ...marksOf(old)])]));
    const marked = typed(created.type, [...created.tails, ...marks])
      .map((key) => byMark?.get(key) ?? [])
      .filter(({ length }) => length <= (isCrowded ? MOST_COMPARED : 1));
    return { members: [...new Set([...(isCrowded ? [] : rarest), ...unique, ...marked.flat()])], isCrowded };
  };
}
