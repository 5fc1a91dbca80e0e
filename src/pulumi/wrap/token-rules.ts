// Which rules a wrapper can honour. It sees Pulumi's tokens and properties, and never the state that a plugin keeps.
import { didYouMean } from "../../errors/suggest.js";
import { packagesOf, wrappersOf } from "../../project/wrap/entries.js";
import type { Fault } from "../../rules/lint/fit.js";
import type { Rule } from "../../rules/rule.js";
import { matchesGlob } from "../../schema/glob.js";
import type { TextFile } from "../../yaml/text.js";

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
  resources.some(({ value }) => mayMatch(value, packages));

/** For a rule that is about a wrapped plugin. */
export function actionFaults({ action, line }: Rule): Fault[] {
  if (action === "replace" || action === "deny") return [];
  const instead = action === "keep" ? "`ignoreChanges`" : "`retainOnDelete`";
  const text =
    `\`then: ${action}\` cannot be honoured for a wrapped plugin, since it would have to rewrite the state that the plugin keeps. ` +
    `Use \`deny\` or Pulumi's ${instead}, or narrow \`resource\` if the rule is meant for another provider.`;
  return [{ line, text }];
}

/** The names in a rule that no wrapped plugin can have. Left alone, they would guard nothing and say nothing. */
export function strayFaults({ resources }: Rule, packages: readonly string[]): Fault[] {
  return resources
    .filter(({ value }) => !mayMatch(value, packages))
    .map(({ value, line }) => {
      const hint = didYouMean(value.split(":")[0] ?? "", value.includes(":") ? packages : []);
      const advice = hint || " Write a Pulumi token, such as `azure:mssql/server:Server`.";
      return { line, text: `the rule names \`${value}\`, which is no resource type of a wrapped plugin.${advice}` };
    });
}
