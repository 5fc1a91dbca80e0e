// A replacement that only an unknown value forces may be needless: the value often comes out the same. This finds what
// made it unknown, and words the rule that waits for it.

import { type Address, exactPattern } from "../policy/address.js";
import { firstNames } from "../text/list.js";
import { isUrn, nameOrAddress } from "../text/urn.js";
import { overlap, type Path } from "../values/path.js";
import { isWhollyKnown, valueAt } from "../values/value.js";
import { groupBy } from "./group.js";
import { namesOf } from "./links.js";
import { type DeferredRead, UNTOLD } from "./origins.js";
import { isTouched, type Plan, type PlannedResource } from "./plan.js";

const MOST_NAMED = 3;
/** How many resources are followed from one replacement. */
const MOST_FOLLOWED = 50;

export interface UnknownRoots {
  /** The top-level attributes that force the replacement. */
  readonly attributes: readonly string[];
  readonly reads: readonly DeferredRead[];
  readonly resources: readonly { readonly address: Address; readonly is: "created" | "replaced" | "updated" }[];
}

/** Empty unless all that forces the replacement is unknown. SDKv2 adds `id` to every replacement. */
function unknownForcing({ cause, change }: PlannedResource): string[] {
  const { address, changed, forcing, new: planned, masked = [] } = change;
  // Pulumi gives no cause in the `replace` step of what it deletes ahead of a resource that it depends on.
  const isDependent = cause === "unknown" && planned !== null && forcing.length === 0 && isUrn(address);
  const paths = (cause === "change" ? forcing : isDependent ? changed : []).filter(([name]) => name !== "id");
  const isUnknown = (path: Path): boolean =>
    !isWhollyKnown(valueAt(planned, path)) && !masked.some((each) => overlap(path, each));
  return paths.every(isUnknown) ? [...new Set(paths.map(([name]) => String(name)))] : [];
}

/** The function gives undefined for a delete that has another cause. */
export function unknownRootsIn(plan: Plan): (resource: PlannedResource) => UnknownRoots | undefined {
  let changing: Map<string, PlannedResource[]> | undefined;
  return (start) => {
    const attributes = unknownForcing(start);
    if (attributes.length === 0) return undefined;
    changing ??= groupBy(
      plan.resources.filter((each) => isTouched(each) && each.change.new !== null),
      (each) => new Set([each.change.address, ...namesOf(each)]),
    );
    const reads = new Map<Address, DeferredRead>();
    const resources: UnknownRoots["resources"][number][] = [];
    const queue = new Set([start.change.address]);
    for (const address of queue) {
      const resource = changing.get(address)?.find(({ change }) => change.address === address);
      const unknown = resource && queue.size <= MOST_FOLLOWED ? unknownForcing(resource) : [];
      if (!resource || unknown.length === 0) {
        if (address !== start.change.address)
          resources.push({ address, is: !resource ? "created" : resource.cause ? "replaced" : "updated" });
        continue;
      }
      for (const origin of unknown.map((name) => plan.originsOf?.(address).get(name) ?? UNTOLD)) {
        // Behind a local value, the dependencies in the state are all there is to go by.
        const isHidden = origin.reads.length + origin.sources.length === 0;
        const found = isHidden ? (plan.readsAmong?.(resource.dependsOn) ?? []) : origin.reads;
        for (const read of found) reads.set(read.address, read);
        const sources = isHidden
          ? resource.dependsOn.flatMap((name) => changing?.get(name)?.map(({ change }) => change.address) ?? [])
          : origin.sources.flatMap(({ meant, instances }) => meant ?? [...instances].slice(0, MOST_NAMED + 1));
        for (const source of found.length > 0 ? [] : sources) queue.add(source);
      }
    }
    return { attributes, reads: [...reads.values()], resources };
  };
}

function readInWords({ address, heldBy, waitsFor }: DeferredRead): string {
  const awaited = firstNames(
    waitsFor.map((name) => `\`${name}\``),
    MOST_NAMED,
  );
  const holder = heldBy === undefined ? "it" : `the \`depends_on\` of \`${heldBy}\``;
  return `\`${address}\`, which is read only during the apply${awaited && `, as ${holder} waits for ${awaited}`}`;
}

export function rootsInWords({ reads, resources }: UnknownRoots): string[] {
  const roots = [...reads.map(readInWords), ...resources.map(({ address, is }) => `\`${address}\`, which is ${is}`)];
  const from = roots.slice(0, MOST_NAMED).join("; and from ");
  return from ? [`The unknown value comes from ${from}.`] : [];
}

/** Pulumi's names may be anything, and YAML would not read `2024` or `null` as text. */
const quoted = (text: string): string =>
  /^(?!(true|false|null)$)[a-z_][\w.-]*$/i.test(text) ? text : `'${text.replaceAll("'", "''")}'`;

/** Its condition needs the unknown value, so the plan shows an update. If the value differs after all, the other rules hold. */
export function waitingRules({ change: { address, type } }: PlannedResource, { attributes }: UnknownRoots): string[] {
  const pattern = exactPattern(nameOrAddress(address));
  return attributes.flatMap((name) => [
    `- address: ${quoted(pattern)}`,
    `  resource: ${quoted(type)}`,
    `  change: ${quoted(name)}`,
    `  if: ${/^[A-Za-z_]\w*$/.test(name) ? `new.${name} == old.${name}` : quoted(`new[${JSON.stringify(name)}] == old[${JSON.stringify(name)}]`)}`,
    "  then: keep",
  ]);
}
