import type { CitedRule } from "../lifecycle/reason.js";
import { matchesGlob } from "../schema/glob.js";
import type { Path, Pattern } from "../values/path.js";
import type { Value } from "../values/value.js";

export type Outcome =
  | { readonly kind: "true" | "false" }
  | { readonly kind: "undecided"; readonly waitingFor: readonly Path[] }
  /** `reason` quotes the condition, and never a value. */
  | { readonly kind: "failed"; readonly reason: string };

export interface Condition {
  readonly text: string;
  readonly line: number;
  /** The paths below `old` and `new` that it names. A wildcard stands for an element that it computes or loops over. */
  readonly reads: readonly Pattern[];
  evaluate(old: Value, proposed: Value): Outcome;
}

/** Something that a rule names, with the line that names it. */
export interface Named<T> {
  readonly value: T;
  readonly line: number;
}

export interface Rule extends CitedRule {
  /** Type names, in which `*` is a wildcard. */
  readonly resources: readonly Named<string>[];
  readonly changes: readonly Named<Pattern>[];
  readonly condition: Condition | undefined;
  /** It came through `include`, so it may be written for providers that this project does not use. */
  readonly included: boolean;
}

export const rulesFor = (rules: readonly Rule[], type: string): Rule[] =>
  rules.filter(({ resources }) => resources.some(({ value }) => matchesGlob(value, type)));

/** A path in a rule that spans providers may be meant for another one than this. */
export function isAboutOneProvider({ resources }: Rule): boolean {
  const prefixes = new Set(resources.map(({ value }) => value.split("_")[0] ?? ""));
  return prefixes.size === 1 && ![...prefixes].some((prefix) => prefix.includes("*"));
}
