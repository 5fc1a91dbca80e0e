// Whether a module that goes and one that comes are the same. What has no name of its own, such as a key, looks alike in
// every instance of a module, so only its neighbours can tell: the module for `logs` goes, and one for `media` comes.
import { isKey, moduleOf, stepsOf } from "../../text/address.js";
import { groupBy } from "../group.js";
import type { Plan } from "../plan.js";
import { differenceOf, factsByAttribute, ownName } from "./likeness.js";
import type { Created, Removed } from "./sides.js";

/** `doubtful`: a block differs, and nothing says whether that is an edit or another object. `alike`: nothing tells. */
export type Kinship = "same" | "alike" | "doubtful" | "strangers";

/** `module.a[0].module.b.` gives `module.a[0].` and `module.b.`. */
function callsIn(module: string): string[] {
  const steps = stepsOf(module);
  const calls: string[] = [];
  for (let at = 0; at < steps.length; ) {
    const end = at + (isKey(steps[at + 2]) ? 3 : 2);
    calls.push(`${steps.slice(at, end).join("").replace(/^\./, "")}.`);
    at = end;
  }
  return calls;
}

/** The module that a side lies in, and each one around that. */
const modulesAround = ({ module }: Removed | Created): string[] =>
  callsIn(module).map((_, index, calls) => calls.slice(0, index + 1).join(""));

/** `module.a.module.keys.` and `module.b.module.keys.` are as akin as `module.a.` and `module.b.` are. */
function withoutCommonEnd(old: string, now: string): [string, string] {
  const [from, to] = [callsIn(old), callsIn(now)];
  while (from.length > 1 && to.length > 1 && from.at(-1) === to.at(-1)) for (const calls of [from, to]) calls.pop();
  return [from.join(""), to.join("")];
}

/**
 * Gives the attributes in which a stored object differs from each copy of its block in other modules, as the DNS names of
 * one cluster's certificate do. They serve as its name.
 */
function tellingIn({ resources }: Plan): (old: Removed) => string[] {
  const copies = groupBy(resources, ({ change: { address } }) => [address.slice(moduleOf(address).length)]);
  const counts = new Map<string, Map<string, unknown[]>>();
  return ({ tails: [block = ""], facts }) => {
    const all = copies.get(block) ?? [];
    if (all.length < 2) return [];
    const counted =
      counts.get(block) ??
      groupBy(all, ({ change }) => Array.from(factsByAttribute(change.old), (entry) => JSON.stringify(entry)));
    counts.set(block, counted);
    return [...facts].filter((entry) => counted.get(JSON.stringify(entry))?.length === 1).map(([name]) => name);
  };
}

export function kinshipsIn(
  plan: Plan,
  removed: readonly Removed[],
  created: readonly Created[],
): (old: Removed, now: Created) => Kinship {
  const before = new Map(removed.map((old) => [old.address, old]));
  const after = groupBy(created, modulesAround);
  const tellingOf = tellingIn(plan);

  function kinshipOf(from: string, to: string): Kinship {
    let [isNamed, isSame, isOther, isEdited] = [false, false, false, false];
    for (const now of after.get(to) ?? []) {
      const old = before.get(from + now.address.slice(to.length));
      if (!old) continue;
      const [oldName, newName] = [ownName(old), ownName(now)];
      if (oldName !== undefined && newName !== undefined && oldName !== newName) return "strangers";
      const { edited, isNamesake } = differenceOf(old, now, true);
      const telling = tellingOf(old).filter((name) => now.facts.has(name));
      isNamed ||= isNamesake;
      isSame ||= telling.some((name) => !edited.includes(name));
      isOther ||= telling.some((name) => edited.includes(name));
      isEdited ||= edited.length > 0;
    }
    if (isNamed) return "alike";
    if (isOther) return isSame ? "doubtful" : "strangers";
    return isSame ? "same" : isEdited ? "doubtful" : "alike";
  }

  const known = new Map<string, Kinship>();
  return ({ module: old }, { module: now }) => {
    if (old === now || old === "" || now === "") return "alike";
    const key = `${old} ${now}`;
    const kinship = known.get(key) ?? kinshipOf(...withoutCommonEnd(old, now));
    known.set(key, kinship);
    return kinship;
  };
}
