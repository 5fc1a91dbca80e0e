import type { CitedRule } from "../lifecycle/reason.js";
import { matchesGlob } from "../schema/glob.js";
import type { Path, Pattern } from "../values/path.js";
import type { Value } from "../values/value.js";

/** Whether a condition holds. */
export type Truth =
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

export const VARIABLES = ["old", "new", "workspace", "created", "existing"] as const;
export type Variable = (typeof VARIABLES)[number];

/** What a rule with `create` sees of the rest of the plan. */
export interface Others {
  /** The known values that an attribute has among the objects of one type that the plan creates. */
  created(type: string, attribute: string): readonly Value[];
  /** The objects of one type as they are before the plan, whatever becomes of them. */
  existing(type: string): readonly Value[];
}

export interface Condition {
  readonly text: string;
  readonly line: number;
  /** The paths below `old` and `new` that it names. A wildcard stands for an element that it computes or loops over. */
  readonly reads: readonly Pattern[];
  /** The variables that it names. Not every kind of rule has them all. */
  readonly variables: readonly Variable[];
  readonly comparisons: readonly Comparison[];
  evaluate(old: Value, proposed: Value, workspace?: string, others?: Others): Truth;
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
  /** With none, and without `create`, it is an object rule, which is about every delete. */
  readonly changes: readonly Named<Pattern>[];
  readonly condition: Condition | undefined;
  /** The conditions of the includes that led to the rule, if any has one. They see only the workspace. */
  readonly includedIf?: readonly Condition[] | undefined;
  /** Of an `allow`: the last day on which it holds, as `2027-01-15`. */
  readonly until?: string | undefined;
  /** What a value that arrives only at apply does to the plan. */
  readonly unknown: "wait" | "deny";
  /** 0 for a folder's own rules and their includes, and one more for each file above it that they are inherited from. */
  readonly depth: number;
  /** It came through `include`, so it may be written for providers that this project does not use. */
  readonly included: boolean;
}

export const isObjectRule = ({ changes, isCreate }: Rule): boolean => changes.length === 0 && !isCreate;

export const dependsOnWorkspace = ({ condition, includedIf }: Rule): boolean =>
  includedIf !== undefined ||
  (condition?.text.includes("workspace") === true && condition.variables.includes("workspace"));

/** Whether the includes that led to a rule, or to a `max-deletes`, hold in this workspace. */
export function isIncluded({ includedIf = [] }: Pick<Rule, "includedIf">, workspace: string | undefined): Truth {
  const truths = includedIf.map((condition) => condition.evaluate(null, null, workspace));
  return truths.find(({ kind }) => kind === "false") ?? truths.find(({ kind }) => kind !== "true") ?? { kind: "true" };
}

export const isAboutType = ({ resources }: Rule, type: string): boolean =>
  resources.length === 0 || resources.some(({ value }) => matchesGlob(value, type));

export const rulesFor = (rules: readonly Rule[], type: string): Rule[] =>
  rules.filter((rule) => isAboutType(rule, type));

/** A path in a rule that spans providers may be meant for another one than this. */
export function isAboutOneProvider({ resources }: Rule): boolean {
  const prefixes = new Set(resources.map(({ value }) => value.split("_")[0] ?? ""));
  return prefixes.size === 1 && ![...prefixes].some((prefix) => prefix.includes("*"));
}
