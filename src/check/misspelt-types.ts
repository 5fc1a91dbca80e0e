import { distance } from "fastest-levenshtein";
import { isFromPackage } from "../rules/locate.js";
import { isAboutType, type Rule } from "../rules/rule.js";
import type { Plan } from "./plan.js";

/** For a check that has no schemas. A plan holds only some of a provider's types, so this can be no more than a warning. */
export function misspeltTypes(rules: readonly Rule[], { resources }: Plan): string[] {
  const types = [...new Set(resources.map(({ change }) => change.type))];
  return rules
    .filter(({ file }) => !isFromPackage(file))
    .flatMap((rule) =>
      rule.resources.flatMap(({ value, line }) => {
        if (value.includes("*") || types.includes(value)) return [];
        const meant = types.find((type) => distance(type, value.toLowerCase()) <= 2 && !isAboutType(rule, type));
        return meant ? [`${rule.file}:${line}: this plan has no \`${value}\`. Did you mean \`${meant}\`?`] : [];
      }),
    );
}
