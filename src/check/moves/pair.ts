// Pairs each removed object with the create that describes it. A wrong pair would move the wrong object, so one counts
// only if neither side has another that is as good. Each pair may settle others, so this goes in rounds.
import type { Address } from "../../policy/address.js";
import { groupBy } from "../group.js";
import type { Plan, PlannedResource } from "../plan.js";
import { type Difference, differenceOf, hasNameTag, isName } from "./likeness.js";
import { kinshipsIn } from "./modules.js";
import { References } from "./references.js";
import { type Created, poolsOf, type Removed, sidesOf } from "./sides.js";

/** A chain of references that is longer stays unpaired from there on. */
const MOST_ROUNDS = 100;

export interface Move {
  readonly resource: PlannedResource;
  readonly to: Address;
  /** Neither a name nor a reference ties the two together. They are only alike. */
  readonly isOnlyAlike: boolean;
}

/** Why a removed object has no pair, though the plan creates something of its type. */
export type Doubt =
  | { readonly kind: "twins"; readonly among: readonly Address[] }
  | { readonly kind: "waits"; readonly on: Address }
  | { readonly kind: "differs"; readonly from: Address; readonly attributes: readonly string[] }
  | { readonly kind: "other-module"; readonly from: Address };

export interface Pairing {
  readonly moves: readonly Move[];
  readonly doubts: ReadonlyMap<PlannedResource, Doubt>;
}

interface Candidate {
  readonly old: Removed;
  readonly created: Created;
  /** 3 if nothing differs, 2 if the object only has more, 1 if it is the same object edited, and 0 if it is another. */
  readonly fit: number;
  /** What the references on both sides add up to. */
  readonly weight: number;
  readonly isTied: boolean;
  readonly isCrowded: boolean;
  readonly differing: readonly string[];
  readonly waitsOn: Address | undefined;
}

function candidateOf(old: Removed, created: Created, difference: Difference, references: References) {
  const edited = [...difference.edited];
  const waiting: { attribute: string; on: Address }[] = [];
  let [weight, isPart] = [references.supportOf(old, created), false];
  for (const [attribute, origin] of created.origins) {
    const evidence = references.evidenceOf(old, attribute, origin);
    if (evidence.kind === "differs") edited.push(attribute);
    else if (evidence.kind === "waits") waiting.push({ attribute, on: evidence.on });
    else weight += evidence.weight;
    // A bucket has one policy, whose ID is the bucket's.
    const { id } = old.resource;
    isPart ||=
      evidence.kind === "agrees" && evidence.weight === 2 && old.facts.get(attribute)?.[0] === `=${JSON.stringify(id)}`;
  }
  const differing = [...new Set([...edited, ...difference.unset])];
  const isNamed = (difference.isNamesake || isPart) && !differing.some(isName);
  const isEdit = isNamed && (isPart || edited.length * 2 <= created.facts.size + created.origins.size);
  const hasMore = edited.length === 0 && !differing.some(isName) && created.facts.size + weight > 0;
  return {
    old,
    created,
    fit: differing.length === 0 ? 3 : hasMore ? 2 : isEdit ? 1 : 0,
    weight,
    isTied: isNamed || weight > 0,
    differing,
    // A function with the same name is the same function, whatever becomes of its role.
    waitsOn: waiting.find(({ attribute }) => !isNamed || isName(attribute))?.on,
  };
}

/** The candidates that rank higher than any other with the same side. */
function bestFor(side: "old" | "created", candidates: readonly Candidate[], rank: (each: Candidate) => number) {
  const best = new Map<Removed | Created, { rank: number; candidate?: Candidate }>();
  for (const candidate of candidates) {
    const [own, other] = [rank(candidate), best.get(candidate[side])?.rank ?? -1];
    if (own >= other) best.set(candidate[side], own > other ? { rank: own, candidate } : { rank: own });
  }
  return new Set([...best.values()].map(({ candidate }) => candidate));
}

function mutuallyBest(candidates: readonly Candidate[], rank: (each: Candidate) => number): Candidate[] {
  const [forOld, forCreated] = [bestFor("old", candidates, rank), bestFor("created", candidates, rank)];
  return candidates.filter((each) => forOld.has(each) && forCreated.has(each));
}

/** How much of their addresses the two have in common. */
const shared = ({ old, created: { tails } }: Candidate): number =>
  tails.filter((tail) => old.tails.includes(tail)).length;

const modulesOf = ({ old, created }: Pick<Candidate, "old" | "created">): string => `${old.module} ${created.module}`;

function doubtOf(own: readonly Candidate[], isStranger: (candidate: Candidate) => boolean): Doubt | undefined {
  const fitting = own.filter(({ fit }) => fit > 0).toSorted((a, b) => shared(b) - shared(a));
  const possible = fitting.filter((each) => !isStranger(each));
  const on = possible.find(({ waitsOn }) => waitsOn !== undefined)?.waitsOn;
  if (on !== undefined) return { kind: "waits", on };
  if (possible.length > 0) return { kind: "twins", among: possible.map(({ created }) => created.address) };
  if (fitting[0]) return { kind: "other-module", from: fitting[0].created.address };
  const [nearest] = own.toSorted((a, b) => a.differing.length - b.differing.length || shared(b) - shared(a));
  return nearest && { kind: "differs", from: nearest.created.address, attributes: nearest.differing };
}

export function pairMoves(plan: Plan): Pairing {
  const { removed, created } = sidesOf(plan);
  if (created.length === 0) return { moves: [], doubts: new Map() };
  const references = new References(plan, created);
  const referring = groupBy(created, ({ type }) => [type]);
  const attributes = new Map(
    [...referring].map(([type, all]) => [type, new Set(all.flatMap(({ origins }) => [...origins.keys()]))]),
  );
  const poolOf = poolsOf(removed, ({ type, resource, address }) => [
    address,
    ...[...(attributes.get(type) ?? [])].flatMap((name) =>
      references.linksOf(resource, name).map(({ change }) => `> ${change.address}`),
    ),
  ]);
  const kinshipOf = kinshipsIn(plan, removed, created);
  const moves = new Map<Removed | Created, Move>();
  /** The old module that a pair has tied to each new one. */
  const [kin, formerModules] = [new Set<string>(), new Map<string, string>()];
  const isKin = (each: Candidate): boolean => kin.has(modulesOf(each)) || kinshipOf(each.old, each.created) === "same";
  const isStranger = (each: Candidate): boolean =>
    !each.isTied && !kin.has(modulesOf(each)) && kinshipOf(each.old, each.created) === "strangers";

  function candidatesFor(now: Created): Candidate[] {
    const former = formerModules.get(now.module);
    const marks = [
      ...references.parentsOf(now).map((address) => `> ${address}`),
      ...(former ? [former + now.tails[0]] : []),
    ];
    const { members, isCrowded } = poolOf(now, marks);
    return members
      .filter((old) => !moves.has(old))
      .map((old) => ({
        ...candidateOf(old, now, differenceOf(old, now, plan.engine === "terraform"), references),
        isCrowded,
      }));
  }

  const byEvidence = ({ fit, weight }: Candidate): number => (fit * 1000 + weight) * 100;
  const byModule = (each: Candidate): number => byEvidence(each) + (isKin(each) ? 10 + shared(each) : 0);
  const byAddress = (each: Candidate): number => byModule(each) + shared(each);
  /** Addresses are what a refactor changes, so they break a tie only once values and references have no more to say. */
  function surest(candidates: readonly Candidate[]): Candidate[] {
    for (const rank of [byEvidence, byModule, byAddress]) {
      const found = mutuallyBest(candidates, rank)
        .filter((each) => each.waitsOn === undefined && !isStranger(each))
        .filter((each) => !each.isCrowded || each.isTied || rank(each) > byEvidence(each));
      if (found.length > 0) return found;
    }
    return [];
  }

  /** Two keys are alike, and the certificate for `shop` waits for one of them. It tells which that is. True if that is news. */
  function expectLikely(candidates: readonly Candidate[], rank: (each: Candidate) => number): boolean {
    const likely = mutuallyBest(candidates, rank).filter(
      (each) => each.waitsOn && !each.isCrowded && !isStranger(each),
    );
    return likely.filter(({ old, created }) => references.expect(old.resource, created.address)).length > 0;
  }

  /** A key and its certificate tie each other, which says nothing of whose they are. */
  const isOnlyAlike = (each: Candidate): boolean =>
    !hasNameTag(each.created) && ((!each.isTied && !isKin(each)) || kinshipOf(each.old, each.created) === "doubtful");

  let candidates: Candidate[] = [];
  references.open = new Set([...removed, ...created].map(({ address }) => address));
  for (let round = 0; round < MOST_ROUNDS; round++) {
    candidates = created.filter((now) => !moves.has(now)).flatMap(candidatesFor);
    const fitting = candidates.filter(({ fit }) => fit > 0);
    if (expectLikely(fitting, byEvidence)) continue;
    const found = surest(fitting);
    if (found.length === 0 && expectLikely(fitting, byModule)) continue;
    for (const each of found) {
      const move = {
        resource: each.old.resource,
        to: each.created.address,
        isOnlyAlike: isOnlyAlike(each),
      };
      moves.set(each.old, move).set(each.created, move);
      references.settle(move.resource, move.to);
    }
    for (const each of found.filter(({ isTied }) => isTied)) {
      kin.add(modulesOf(each));
      formerModules.set(each.created.module, each.old.module);
    }
    // While pairs are found, any other side may get a candidate from them. After that, only those that have one can.
    const hopeful = found.length > 0 ? [...removed, ...created] : fitting.flatMap(({ old, created }) => [old, created]);
    const wasOpen = references.open.size;
    references.open = new Set(hopeful.filter((side) => !moves.has(side)).map(({ address }) => address));
    if (found.length === 0 && references.open.size >= wasOpen) break;
  }

  const byOld = groupBy(candidates, ({ old }) => [old.address]);
  const doubts = removed.flatMap((old) => {
    const doubt = moves.has(old) ? undefined : doubtOf(byOld.get(old.address) ?? [], isStranger);
    return doubt ? [[old.resource, doubt] as const] : [];
  });
  return { moves: removed.flatMap((old) => moves.get(old) ?? []), doubts: new Map(doubts) };
}
