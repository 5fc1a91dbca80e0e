// What `rules check` finds with schemas, as far as a plan alone shows it. A plan holds only some of a provider's types,
// and perhaps not from the version that the rule was written for, so these are warnings.
import { distance } from "fastest-levenshtein";
import { didYouMean } from "../errors/suggest.js";
import { KINDS } from "../rules/lint/fit.js";
import { isFromPackage } from "../rules/locate.js";
import { isAboutType, type Rule } from "../rules/rule.js";
import { ANY, formatPath } from "../values/path.js";
import { childrenOf, isUnknown, unwrap, type Value, valueAt } from "../values/value.js";
import type { Plan } from "./plan.js";

type AttributesByType = ReadonlyMap<string, readonly string[]>;

function ofTypes(rule: Rule, attributes: AttributesByType): string[] {
  return rule.resources.flatMap(({ value, line }) => {
    if (value.includes("*") || attributes.has(value)) return [];
    const meant = [...attributes.keys()].find(
      (type) => distance(type, value.toLowerCase()) <= 2 && !isAboutType(rule, type),
    );
    return meant ? [`${rule.file}:${line}: this plan has no \`${value}\`. Did you mean \`${meant}\`?`] : [];
  });
}

/** A missing attribute reads as null, so a condition on it never holds. */
function ofAttributes(rule: Rule, attributes: AttributesByType): string[] {
  const { resources, changes, condition } = rule;
  const known = new Set([...attributes].flatMap(([type, names]) => (isAboutType(rule, type) ? names : [])));
  const hasEveryType = resources.length > 0 && resources.every(({ value }) => attributes.has(value));
  const named = [...changes, ...(condition?.reads.map((value) => ({ value, line: condition.line })) ?? [])];
  return named.flatMap(({ value: [name], line }) => {
    if (typeof name !== "string" || known.has(name)) return [];
    const meant = didYouMean(name, known);
    const text = `${rule.file}:${line}: no resource of this plan that the rule is about has \`${name}\`.${meant}`;
    return hasEveryType || meant ? [text] : [];
  });
}

/** Undefined for a value that does not show its type. */
function kindOf(value: Value): string | undefined {
  const bare = unwrap(value);
  if (typeof bare === "object") return bare === null || isUnknown(bare) ? undefined : bare.kind;
  return typeof bare === "boolean" ? "bool" : "string";
}

/** CEL does not convert, so a number that is compared with text never matches. */
function ofComparisons(rule: Rule, resources: Plan["resources"]): string[] {
  const { comparisons = [], line = rule.line } = rule.condition ?? {};
  const olds = comparisons.length > 0 ? resources.filter(({ change }) => isAboutType(rule, change.type)) : [];
  return comparisons.flatMap(({ path, literal, text }) => {
    const steps = path.filter((step) => step !== ANY);
    const kinds = new Set(olds.flatMap(({ change }) => kindOf(valueAt(change.old, steps)) ?? []));
    const [is] = [...kinds].flatMap((kind) => KINDS[kind] ?? []);
    // A rule for several types may try each spelling.
    const fits = comparisons.some((each) => formatPath(each.path) === formatPath(path) && kinds.has(each.literal));
    if (steps.length < path.length || is === undefined || fits) return [];
    const compares = `the condition compares with ${KINDS[literal]} in \`${text}\``;
    return [`${rule.file}:${line}: ${compares}, but \`${formatPath(path)}\` is ${is} in this plan.`];
  });
}

export function misspellings(rules: readonly Rule[], { engine, resources }: Plan): string[] {
  const samples = new Map(resources.map(({ change }) => [change.type, change.old]));
  const attributes = new Map(
    [...samples].map(([type, old]) => [type, Array.from(childrenOf(old), ([name]) => String(name))]),
  );
  return (
    rules
      .filter(({ file }) => !isFromPackage(file))
      // Terraform writes every attribute, and Pulumi only those that are set.
      .flatMap((rule) => [
        ...ofTypes(rule, attributes),
        ...(engine === "terraform" ? [...ofAttributes(rule, attributes), ...ofComparisons(rule, resources)] : []),
      ])
  );
}
