// What the references of a create say of a removed object. In `bucket = each.value.id` the value is unknown, but the old
// one names a bucket, and that bucket either becomes the one that is referred to or does not.
import type { Address } from "../../policy/address.js";
import { keyIn } from "../../text/address.js";
import { groupBy } from "../group.js";
import { dependsOn, linksAmong } from "../links.js";
import type { Origin, Source } from "../origins.js";
import { isTouched, type Plan, type PlannedResource } from "../plan.js";
import { type Created, isRemoved, MOST_COMPARED, type Removed } from "./sides.js";

export type Evidence =
  /** The old value is what the reference would give. The weight is 2 for one sure object, 1 for one of several, and 0 if nothing tells. */
  | { readonly kind: "agrees"; readonly weight: number }
  /** It depends on what becomes of this resource, which may yet be paired. */
  | { readonly kind: "waits"; readonly on: Address }
  | { readonly kind: "differs" };

const indexIn = (address: Address): string | undefined => /\[\d+\]$/.exec(address)?.[0];

const onlyOf = ({ instances, meant }: Source): Address | undefined =>
  meant ?? (instances.size === 1 ? [...instances][0] : undefined);

/** The pairs so far, and what follows from them. */
export class References {
  readonly linksOf: ReturnType<typeof linksAmong>;
  /** The stored object that each address will hold: the one that stays there, or the one that is paired with it. */
  private readonly storedAt = new Map<Address, PlannedResource>();
  private readonly homes = new Map<PlannedResource, Address>();
  /** The object that fits a create best, though their pair still waits for another. */
  private readonly expectedAt = new Map<Address, PlannedResource>();
  /** The attributes that refer to each create alone. */
  private readonly users: Map<Address, { address: Address; attribute: string; to: Address[] }[]>;
  /** The addresses, old and new, that are not paired and still may be. */
  open: ReadonlySet<Address> = new Set();

  constructor(plan: Plan, created: readonly Created[]) {
    const current = plan.resources.filter(({ deposed }) => deposed === undefined);
    this.linksOf = linksAmong(current);
    for (const resource of current) if (!isRemoved(resource)) this.settle(resource, resource.change.address);
    const changed = current
      .filter((resource) => isTouched(resource) && !isRemoved(resource))
      .map(({ change: { address } }) => ({ address, origins: plan.originsOf?.(address) ?? [] }));
    const uses = [...created, ...changed].flatMap(({ address, origins }) =>
      [...origins].map(([attribute, { sources }]) => ({
        address,
        attribute,
        to: sources.flatMap((each) => onlyOf(each) ?? []),
      })),
    );
    this.users = groupBy(uses, ({ to }) => to);
  }

  settle(resource: PlannedResource, address: Address): void {
    this.storedAt.set(address, resource);
    this.homes.set(resource, address);
  }

  /** Tells whether that is news. */
  expect(resource: PlannedResource, address: Address): boolean {
    return !this.expectedAt.has(address) && Boolean(this.expectedAt.set(address, resource));
  }

  /** The old addresses of the objects that a create surely refers to. */
  parentsOf({ origins }: Created): Address[] {
    const sources = [...origins.values()].flatMap(({ sources }) => sources);
    return sources.flatMap((source) => this.storedAt.get(onlyOf(source) ?? "")?.change.address ?? []);
  }

  evidenceOf(old: Removed, attribute: string, { sources, isOpen }: Origin): Evidence {
    const links = this.linksOf(old.resource, attribute);
    for (const link of links) {
      const home = this.homes.get(link) ?? "";
      // `peer[count.index + 1]` reads like `peer[count.index]`. That the old indexes differ gives it away.
      const [own, other] = [indexIn(old.address), indexIn(link.change.address)];
      const isOffset = own !== undefined && other !== undefined && own !== other && keyIn(home) === other;
      if (!isOffset && sources.some((source) => onlyOf(source) === home)) return { kind: "agrees", weight: 2 };
      if (sources.some(({ instances, meant }) => instances.has(home) && (isOffset || meant === undefined)))
        return { kind: "agrees", weight: 1 };
    }

    const parents = links.filter((link) => dependsOn(old.resource, link));
    const homeless = parents.filter((parent) => !this.homes.has(parent)).map(({ change }) => change.address);
    const awaited = homeless.find((address) => this.open.has(address));
    if (awaited !== undefined) return { kind: "waits", on: awaited };
    if (homeless.length > 0) return { kind: "differs" };
    if (sources.length === 0 || (isOpen && parents.length > 0)) return { kind: "agrees", weight: 0 };

    // The old value names none of the sources. It may still be made from one, as `"logs-${random_id.a.hex}"` is.
    const meant = sources.flatMap(
      (source) => onlyOf(source) ?? (source.instances.size > MOST_COMPARED ? [] : [...source.instances]),
    );
    const stored = meant.flatMap((address) => this.storedAt.get(address) ?? []);
    const namesSibling = parents.some(({ change }) => stored.some((each) => each.change.type === change.type));
    if (!namesSibling && stored.some((each) => dependsOn(old.resource, each))) return { kind: "agrees", weight: 1 };
    const unpaired = meant.find((address) => this.open.has(address));
    if (unpaired !== undefined && parents.length === 0) return { kind: "waits", on: unpaired };
    return isOpen && stored.length > 0 && !namesSibling ? { kind: "agrees", weight: 0 } : { kind: "differs" };
  }

  /** Twins are told apart by those who use them: what refers to the create now named the old object before. */
  supportOf(old: Removed, created: Created): number {
    const weights = (this.users.get(created.address) ?? []).slice(0, MOST_COMPARED).map(({ address, attribute }) => {
      const user = this.storedAt.get(address) ?? this.expectedAt.get(address);
      if (!user || !dependsOn(user, old.resource)) return 0;
      return this.linksOf(user, attribute).includes(old.resource) ? 2 : 1;
    });
    return Math.max(0, ...weights);
  }
}
