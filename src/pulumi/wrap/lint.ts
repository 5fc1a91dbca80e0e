// What is wrong with a rule as far as wrapped plugins go. A rule names their resources by token or by Terraform type.
import { didYouMean } from "../../errors/suggest.js";
import { packagesOf, wrappersOf } from "../../project/wrap/entries.js";
import type { RuleDiagnostic } from "../../rules/lint/known.js";
import { isAboutType, type Rule } from "../../rules/rule.js";
import { matchesGlob } from "../../schema/glob.js";
import type { TextFile } from "../../yaml/text.js";
import type { Mapping } from "../mapping/mapping.js";
import { uncarriedPath } from "../mapping/translate.js";

/** The packages whose resources a wrapped plugin serves. `*` stands for those that a parameterized one may make. */
export function packagesServed(pulumi: TextFile, name: string): string[] {
  const made = packagesOf(pulumi).flatMap((entry) => (entry.source === name ? entry.name : []));
  const isOpen =
    name === "terraform-provider" || wrappersOf(pulumi).some((entry) => entry.name === name && entry.version);
  return [...new Set([name, ...made, ...(isOpen ? ["*"] : [])])];
}

/** Whether a rule's `resource` could match a token of these packages. Terraform's types have `_` and no `:`. */
export function mayMatch(pattern: string, packages: readonly string[]): boolean {
  const [head = ""] = pattern.split(":");
  if (pattern.includes(":") && packages.some((name) => name === "*" || matchesGlob(head, name))) return true;
  if (!head.includes("*") || head.includes("_")) return false;
  return packages.some((name) => name.startsWith(head.slice(0, head.indexOf("*"))));
}

export const isAbout = ({ resources }: Rule, packages: readonly string[]): boolean =>
  resources.length === 0 || resources.some(({ value }) => mayMatch(value, packages));

/** The names in a rule that no wrapped plugin has. Left alone, they would guard nothing and say nothing. */
export function strayNames(
  { resources }: Rule,
  packages: readonly string[],
  types: readonly string[],
): RuleDiagnostic[] {
  return resources
    .filter(({ value }) => !mayMatch(value, packages) && !types.some((type) => matchesGlob(value, type)))
    .map(({ value, line }) => {
      const hint = value.includes(":") ? didYouMean(value.split(":")[0] ?? "", packages) : didYouMean(value, types);
      const advice =
        hint ||
        " Write a Pulumi token, such as `azure:mssql/server:Server`, or the Terraform type of a bridged plugin. " +
          "For a plugin that is not wrapped, run `spandrel exec -- pulumi ...`.";
      return { line, text: `the rule names \`${value}\`, which is no resource type of a wrapped plugin.${advice}` };
    });
}

/** The first path of a rule in Terraform's names that the mapping cannot carry. */
export function mappingDiagnostics(rule: Rule, mapping: Mapping): RuleDiagnostic[] {
  const [token = ""] =
    [...mapping.types].find(([each, type]) => isAboutType(rule, type) && !isAboutType(rule, each)) ?? [];
  const resource = mapping.resource(token);
  const text = resource && uncarriedPath(rule, resource, mapping);
  return text ? [{ line: rule.line, text }] : [];
}
