// An object whose address is still declared, but now describes its neighbour, as when an item leaves the middle of a
// list under `count`. No `moved` block can help there, since the engine refuses a move from what is declared.
import type { Address } from "../../policy/address.js";
import { stepsOf } from "../../text/address.js";
import { keyOf } from "../../values/equality.js";
import type { Path } from "../../values/path.js";
import { isEmpty, isWhollyKnown, listOf, type Value, valueAt } from "../../values/value.js";
import { groupBy } from "../group.js";
import type { Plan, PlannedResource } from "../plan.js";

/** The object at `from` is what the configuration now describes at `to`. */
export interface Shift {
  readonly from: Address;
  readonly to: Address;
  /** The two differ only by an index. */
  readonly isCount: boolean;
}

/** How many different sets of forcing paths are tried for one type. */
const MOST_KINDS = 8;

const withoutIndexes = (address: Address): string =>
  stepsOf(address)
    .filter((step) => !/^\[\d/.test(step))
    .join("");

function keysAt(value: Value, paths: readonly Path[]): string[] {
  const values = paths.map((path) => valueAt(value, path));
  return values.every(isEmpty) || !values.every(isWhollyKnown) ? [] : [keyOf(listOf(values))];
}

/** For each deleted object that has a part in a shift. The values that force a replacement are what tells the objects apart. */
export function findShifts({ resources, creates }: Plan): Map<PlannedResource, Shift> {
  const shifts = new Map<PlannedResource, Shift>();
  const deleted = resources.filter(({ cause, deposed }) => cause !== undefined && deposed === undefined);
  const createsByType = groupBy(creates, ({ type }) => [type]);
  for (const [type, olds] of groupBy(deleted, ({ change }) => [change.type])) {
    const replaced = olds.filter(({ change }) => change.new !== null && change.forcing.length > 0);
    const byAddress = new Map(replaced.map((resource) => [resource.change.address, resource]));
    const described = [...replaced.map(({ change }) => change), ...(createsByType.get(type) ?? [])];
    const kinds = new Map(replaced.map(({ change: { forcing } }) => [JSON.stringify(forcing), forcing]));
    for (const forcing of [...kinds.values()].slice(0, MOST_KINDS)) {
      const paths = forcing.filter(([name]) => name !== "id");
      const wanted = groupBy(described, (each) => keysAt(each.new, paths));
      for (const [key, [old, ...twins]] of groupBy(olds, ({ change }) => keysAt(change.old, paths))) {
        const [target, ...others] = wanted.get(key) ?? [];
        if (!old || !target || twins.length + others.length > 0) continue;
        const [from, to] = [old.change.address, target.address];
        const [displaced, isCount] = [byAddress.get(to), withoutIndexes(from) === withoutIndexes(to)];
        const isMove = old.change.new === null && !displaced;
        if (
          from === to ||
          isMove ||
          !(isCount || paths.some(([name]) => /name$|^bucket$|identifier$/i.test(String(name))))
        )
          continue;
        shifts.set(old, { from, to, isCount });
        if (displaced && !shifts.has(displaced)) shifts.set(displaced, { from, to, isCount });
      }
    }
  }
  return shifts;
}

export const shiftInWords = ({ from, to, isCount }: Shift): string =>
  isCount
    ? `A \`count\` has shifted: the object at \`${from}\` is what \`${to}\` now describes. \`for_each\` avoids that: ` +
      "key the instances by name, and `spandrel moves` then writes the blocks that keep them."
    : `The object at \`${from}\` is what \`${to}\` now describes. A move cannot use an address that another object ` +
      "needs, so rename in two runs, or give the new resource a name that is not in use.";
