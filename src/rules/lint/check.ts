// All that `rules check` asks of the rules.
import { isDefaultPack, isFromPackage } from "../locate.js";
import { located } from "../read-rule.js";
import type { Rule } from "../rule.js";
import { contextOf, isOwn, type Known } from "./known.js";
import { diagnosticsOf } from "./run.js";
import { Shadows } from "./shadows.js";

export interface Checked {
  /** Each message starts with the file and line. */
  readonly findings: { readonly message: string }[];
  /** Included and inherited rules that match no resource type here, and so could not be checked. */
  readonly idle: Rule[];
}

/** All that a run would refuse or warn of, and what only a look at every provider and every rule can tell. */
export function checkRules(rules: readonly Rule[], sources: readonly Known[]): Checked {
  const context = contextOf(sources);
  const shadows = new Shadows(context.names);
  const messages = rules.flatMap((rule) => {
    if (isDefaultPack(rule.file)) return [];
    // Coming first is how a project overrules a package.
    const found = [...diagnosticsOf(rule, context, rules), ...(isFromPackage(rule.file) ? [] : shadows.of(rule))];
    shadows.add(rule);
    return found.map(({ line, text }) => located(rule.file, line, text));
  });
  const isIdle = ({ resources }: Rule): boolean =>
    resources.length > 0 && resources.every(({ value }) => context.names.matching(value).length === 0);
  return {
    findings: [...new Set(messages)].map((message) => ({ message })),
    idle: rules.filter((rule) => !isOwn(rule) && isIdle(rule)),
  };
}
