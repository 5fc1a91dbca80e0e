import { oneLine } from "../text/neutral.js";
import { count } from "../text/numbers.js";
import { type Change, concernsUser, isBreaking } from "../upgrade/change.js";

export interface Comparison {
  readonly from: string;
  readonly to: string;
  readonly changes: readonly Change[];
  /** The file whose types alone are compared, if there is one. */
  readonly state?: string | undefined;
}

/** Says that a comparison is not of the whole provider. Empty if it is. */
export const scopeOf = ({ state }: Pick<Comparison, "state">): string =>
  state === undefined ? "" : `Only the provider's configuration and the types in ${oneLine(state)} are compared.`;

/** A line of a report for people: one change, standing for all its repetitions. */
export interface Entry extends Change {
  /** Every place where it occurs, its own first. */
  readonly places: readonly string[];
  /** Whether the places are paths in one type, or one path in many types. */
  readonly across: "paths" | "types";
}

export interface Section {
  readonly title: string;
  readonly breaking: boolean;
  readonly entries: readonly Entry[];
}

/** Up to this many alike changes are more likely neighbours than one repeated structure, and are listed apart. */
const MOST_APART = { paths: 3, types: 20 };

/** A place as `shapes:` and the lock write it. */
export function placeOf({ kind, type, path }: Pick<Change, "kind" | "type" | "path">): string {
  return [kind === "resource" ? "" : kind, type, path].filter(Boolean).join(".");
}

function groupBy<T>(items: readonly T[], keyOf: (item: T) => string): [T, ...T[]][] {
  const groups = new Map<string, [T, ...T[]]>();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return [...groups.values()];
}

const effectKey = ({ kind, change, breaks, summary, use }: Change): string =>
  `${use} ${kind} ${change} ${breaks.terraform} ${breaks.pulumi} ${summary}`;

function isRecursive({ path }: Change): boolean {
  const steps = path.split(".");
  return new Set(steps).size < steps.length;
}

function foldPaths(changes: readonly Change[]): Entry[] {
  const keyOf = (change: Change): string =>
    `${change.type} ${change.path.slice(change.path.lastIndexOf(".") + 1)} ${effectKey(change)}`;
  return groupBy(changes, keyOf).flatMap((group): Entry[] => {
    if (group.length <= MOST_APART.paths && !group.some(isRecursive)) {
      return group.map((change) => ({ ...change, places: [placeOf(change)], across: "paths" }));
    }
    group.sort((a, b) => a.path.length - b.path.length);
    return [{ ...group[0], places: group.map(placeOf), across: "paths" }];
  });
}

/** aws 6 gave nearly every type a `region`. What breaks is always listed by type, for readers to find theirs. */
function foldTypes(entries: readonly Entry[]): Entry[] {
  const foldable = (entry: Entry): boolean => !isBreaking(entry) && entry.path !== "" && entry.places.length === 1;
  const keyOf = (entry: Entry): string => `${entry.path} ${effectKey(entry)}`;
  const groups = groupBy(entries.filter(foldable), keyOf).filter((group) => group.length > MOST_APART.types);
  const folded = new Set(groups.flat());
  return [
    ...groups.map((group): Entry => ({ ...group[0], places: group.map(placeOf), across: "types" })),
    ...entries.filter((entry) => !folded.has(entry)),
  ];
}

export const entriesOf = (changes: readonly Change[]): Entry[] => foldTypes(foldPaths(changes));

/** The changes by whom they break, the worst first. No section is empty. */
export function sectionsOf(changes: readonly Change[]): Section[] {
  const entries = entriesOf(changes);
  const section = (title: string, breaking: boolean, test: (entry: Entry) => boolean): Section => ({
    title,
    breaking,
    entries: entries.filter(test),
  });
  const breaks =
    (terraform: boolean, pulumi: boolean) =>
    (entry: Entry): boolean =>
      concernsUser(entry) && entry.breaks.terraform === terraform && entry.breaks.pulumi === pulumi;
  const isDeprecatedInUse = ({ change, use }: Entry): boolean => change === "deprecated" && use === "used";
  return [
    section("Breaks Terraform and Pulumi", true, breaks(true, true)),
    section("Breaks Pulumi only", true, breaks(false, true)),
    section("Breaks Terraform only", true, breaks(true, false)),
    section("Deprecated, and in the state", false, isDeprecatedInUse),
    section(
      "Breaks only if you set it in the provider, which a state does not record",
      false,
      (entry) => isBreaking(entry) && entry.use === "unrecorded",
    ),
    section("Breaks only what the state does not set", false, (entry) => isBreaking(entry) && entry.use === "unused"),
    section("Breaks nothing", false, (entry) => !isBreaking(entry) && !isDeprecatedInUse(entry)),
  ].filter(({ entries }) => entries.length > 0);
}

/** Such as `in 1,204 places`, or nothing for a change that occurs once. */
export function repetition({ places, across }: Entry): string {
  return places.length === 1 ? "" : `in ${count(places.length, across === "paths" ? "place" : "type")}`;
}

export interface Totals {
  readonly all: number;
  readonly terraform: number;
  readonly pulumi: number;
}

/** A repeated change counts once. */
export function totalsOf(sections: readonly Section[]): Totals {
  const entries = sections.flatMap((section) => section.entries);
  const breaking = (tool: "terraform" | "pulumi"): number =>
    entries.filter((entry) => concernsUser(entry) && entry.breaks[tool]).length;
  return { all: entries.length, terraform: breaking("terraform"), pulumi: breaking("pulumi") };
}

export function headline(sections: readonly Section[]): string {
  const { all, terraform, pulumi } = totalsOf(sections);
  if (all === 0) return "No changes.";
  return `${count(all, "change")}: ${terraform} breaking for Terraform, ${pulumi} for Pulumi.`;
}
