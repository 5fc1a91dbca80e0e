import type { CitedRule } from "../lifecycle/reason.js";
import { matchesGlob } from "../schema/glob.js";
import type { Path, Pattern } from "../values/path.js";
import type { Value } from "../values/value.js";

export type Outcome =
  | { readonly kind: "true" | "false" }
  | { readonly kind: "undecided"; readonly waitingFor: readonly Path[] }
  /** It needs a value that will never be given: a part of `old` that a plan masks, or the workspace. */
  | { readonly kind: "unavailable" }
  /** `reason` quotes the condition, and never a value. */
  | { readonly kind: "failed"; readonly reason: string };

/** A path below `old` or `new` that a condition compares with a literal, by `==`, `<` and their like, or by `in`. */
export interface Comparison {
  readonly path: Pattern;
  readonly literal: "number" | "string" | "bool";
  /** The comparison as it is written. */
  readonly text: string;
}

export interface Condition {
  readonly text: string;
  readonly line: number;
  /** The paths below `old` and `new` that it names. A wildcard stands for an element that it computes or loops over. */
  readonly reads: readonly Pattern[];
  /** It names `new`, which a rule without `change` does not have. */
  readonly readsNew: boolean;
  readonly comparisons: readonly Comparison[];
  evaluate(old: Value, proposed: Value, workspace?: string): Outcome;
}

/** Something that a rule names, with the line that names it. */
export interface Named<T> {
  readonly value: T;
  readonly line: number;
}

export interface Rule extends CitedRule {
  /** Type names, in which `*` is a wildcard. None stands for every type. */
  readonly resources: readonly Named<string>[];
  /** Address patterns. None stands for every address. */
  readonly addresses: readonly Named<string>[];
  /** None makes it an object rule, which is about every delete. */
  readonly changes: readonly Named<Pattern>[];
  readonly condition: Condition | undefined;
  /** What a value that arrives only at apply does to the plan. */
  readonly unknown: "wait" | "deny";
  /** 0 for a folder's own rules and their includes, and one more for each file above it that they are inherited from. */
  readonly depth: number;
  /** It came through `include`, so it may be written for providers that this project does not use. */
  readonly included: boolean;
}

export const isObjectRule = ({ changes }: Rule): boolean => changes.length === 0;

export const isAboutType = ({ resources }: Rule, type: string): boolean =>
  resources.length === 0 || resources.some(({ value }) => matchesGlob(value, type));

export const rulesFor = (rules: readonly Rule[], type: string): Rule[] =>
  rules.filter((rule) => isAboutType(rule, type));

/** A path in a rule that spans providers may be meant for another one than this. */
export function isAboutOneProvider({ resources }: Rule): boolean {
  const prefixes = new Set(resources.map(({ value }) => value.split("_")[0] ?? ""));
  return prefixes.size === 1 && ![...prefixes].some((prefix) => prefix.includes("*"));
}
