// What `--skip-denied` leaves out of a plan: what is denied, what cannot go ahead without it, and what keeps it whole.
import type { Address } from "../../policy/address.js";
import { blockOf } from "../../text/address.js";
import { groupBy } from "../group.js";
import { handlesOf, namesOf, wordsIn } from "../links.js";
import { isTouched, type Plan, type PlannedResource } from "../plan.js";
import type { Report } from "../report.js";
import { belongsTo, isSettingOf } from "../settings.js";

export type Why =
  /** `dropped` is what the engine left out by itself, since it plans that only together with the rest. */
  | { readonly kind: "denied" | "counted" | "dropped" }
  | { readonly kind: "needed" | "setting" | "follows" | "renamed"; readonly by: Address };

/** In the order in which they were found, so each comes after the one that it is left for. */
export type LeftOut = ReadonlyMap<Address, Why>;

/** An engine carries out a move before it plans anything, so no list of targets can leave one out. */
export const canSkip = ({ denials }: Report): boolean =>
  denials.length > 0 && denials.every(({ kind }) => kind !== "move");

/** The addresses at which a plan does anything. */
export const changesIn = ({ resources, creates }: Plan): Set<Address> =>
  new Set([
    ...resources.filter(isTouched).map(({ change }) => change.address),
    ...creates.map(({ address }) => address),
  ]);

const isDeleted = ({ cause }: PlannedResource): boolean => cause !== undefined;
const isOnlyDeleted = (resource: PlannedResource): boolean => isDeleted(resource) && resource.change.new === null;

/** The two addresses of each object that looks renamed or shifted. To change one alone would lose it, or make it twice. */
function twinsIn({ deletes }: Report): Map<Address, Address[][]> {
  const pairs = deletes.flatMap(({ resource, rename, shift }) => [
    ...(rename ? [[resource.change.address, rename.to]] : []),
    ...(shift ? [[shift.from, shift.to]] : []),
  ]);
  return groupBy(pairs, (pair) => pair);
}

/** `seeds`, and all that must be left with them. */
export function withAllItNeeds(plan: Plan, report: Report, seeds: Iterable<readonly [Address, Why]>): LeftOut {
  const left = new Map(seeds);
  const leave = (address: Address, why: Why): void => void (left.has(address) || left.set(address, why));
  const storedAt = groupBy(plan.resources, ({ change }) => [change.address]);
  const byName = groupBy(plan.resources, namesOf);
  const dependents = groupBy(plan.resources.filter(isTouched), ({ dependsOn }) => dependsOn);
  const users = groupBy(changesIn(plan), (address) =>
    [...(plan.originsOf?.(address).values() ?? [])]
      .flatMap(({ sources }) => sources)
      .map(({ meant, instances: [first = ""] }) => meant ?? blockOf(first)),
  );
  const byWord = groupBy(plan.resources.filter(isDeleted), ({ change }) => wordsIn(change.old));
  /** A child may name `projects/p/datasets/orders` by its last part. */
  const mentioning = ({ change }: PlannedResource): PlannedResource[] =>
    handlesOf(change.old).flatMap((handle) =>
      [handle, handle.slice(handle.lastIndexOf("/") + 1)].flatMap((word) => byWord.get(word) ?? []),
    );
  const twins = twinsIn(report);
  const [held, followed] = [new Set<string>(), new Set<string>()];

  /** Pulumi lists only direct dependencies, so this goes on through those that do not change. */
  function holdDependencies(resource: PlannedResource): void {
    const names = [...resource.dependsOn];
    for (const name of names) {
      if (held.has(name)) continue;
      held.add(name);
      for (const each of byName.get(name) ?? []) {
        if (isDeleted(each)) leave(each.change.address, { kind: "needed", by: resource.change.address });
        else names.push(...each.dependsOn);
      }
    }
  }

  for (const [by, { kind }] of left) {
    for (const twin of twins.get(by)?.flat() ?? []) leave(twin, { kind: "renamed", by });
    for (const user of [by, blockOf(by)].flatMap((name) => users.get(name) ?? [])) leave(user, { kind: "follows", by });
    for (const resource of storedAt.get(by) ?? []) {
      holdDependencies(resource);
      const names = namesOf(resource);
      const isPart = kind === "denied" ? belongsTo : isSettingOf;
      for (const each of isDeleted(resource) ? mentioning(resource) : [])
        if (!left.has(each.change.address) && isPart(each, resource))
          leave(each.change.address, { kind: "setting", by });
      // What is written for the new state of a resource cannot go ahead with the old.
      for (const name of isOnlyDeleted(resource) ? [] : names.filter((each) => !followed.has(each))) {
        followed.add(name);
        for (const each of dependents.get(name) ?? [])
          if (!isOnlyDeleted(each)) leave(each.change.address, { kind: "follows", by });
      }
    }
  }
  return left;
}

/** What a report denies. `max-deletes` does not say which deletes are too many, so that is all that it counts. */
export const deniedIn = ({ denials }: Report): [Address, Why][] =>
  denials.flatMap((denial): [Address, Why][] =>
    denial.kind === "max-deletes"
      ? denial.counted.map(({ change }) => [change.address, { kind: "counted" }])
      : [[denial.resource.change.address, { kind: "denied" }]],
  );

export function leaveOut(plan: Plan, report: Report): LeftOut {
  const denied = deniedIn(report).filter(([, { kind }]) => kind === "denied");
  const left = withAllItNeeds(plan, report, denied);
  const tooMany = report.denials.flatMap((denial) => {
    const rest = denial.kind === "max-deletes" ? denial.counted.filter(({ change }) => !left.has(change.address)) : [];
    return denial.kind === "max-deletes" && rest.length > denial.limit.value ? rest : [];
  });
  if (tooMany.length === 0) return left;
  return withAllItNeeds(plan, report, [
    ...left,
    ...tooMany.map(({ change }) => [change.address, { kind: "counted" }] as const),
  ]);
}
