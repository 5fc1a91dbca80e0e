import { distance } from "fastest-levenshtein";
import { didYouMean, nearMiss } from "../../errors/suggest.js";
import { matchesGlob } from "../../schema/glob.js";
import type { ProviderSchema } from "../../schema/model.js";
import { findingAt } from "../load.js";
import { isFromPackage } from "../locate.js";
import { located } from "../read-rule.js";
import { isAboutOneProvider, type Named, type Rule } from "../rule.js";
import { type PathDiagnostic, pathDiagnostics } from "./fit.js";
import { contextOf, isOwn, type Known } from "./known.js";
import { diagnosticsOf } from "./run.js";
import { Shadows } from "./shadows.js";

export type { Known };

export interface Checked {
  /** Each message starts with the file and line. */
  readonly findings: { readonly message: string }[];
  /** Included and inherited rules that match no resource type here, and so could not be checked. */
  readonly idle: Rule[];
}

/** The project's own types that are all but one of these. At run time they would match nothing, in silence. */
export function misspeltTypes(rules: readonly Rule[], names: readonly string[]): { message: string }[] {
  return rules.flatMap(({ file, resources }) =>
    resources
      .filter(({ value }) => !isFromPackage(file) && !/[*:]/.test(value) && !names.includes(value))
      .filter(({ value }) => distance(value, nearMiss(value, names) ?? "") <= 2)
      .map(({ value, line }) => findingAt(file, line, `the rule names \`${value}\`.${didYouMean(value, names)}`)),
  );
}

/**
 * The paths that none of these providers has, in rules that span providers. They cannot stop a plan, since they may be
 * meant for a provider elsewhere. Of a rule that plainly is, only near misses count.
 */
export function strayPaths(
  rules: readonly Rule[],
  schemas: readonly ProviderSchema[],
): ({ message: string } & PathDiagnostic)[] {
  const isHere = ({ value }: Named<string>): boolean =>
    schemas.some(({ resources }) => resources.names.some((name) => matchesGlob(value, name)));
  return rules
    .filter((rule) => !isAboutOneProvider(rule) && !isFromPackage(rule.file))
    .flatMap((rule) =>
      pathDiagnostics(rule, schemas)
        .filter((fault) => isNearMiss(fault) || rule.resources.every(isHere))
        .map((fault) => ({ ...fault, ...findingAt(rule.file, fault.line, fault.text) })),
    );
}

export const isNearMiss = (diagnostic: PathDiagnostic): boolean => diagnostic.isNearMiss;

/** All that a run would refuse or warn of, and what only a look at every provider and every rule can tell. */
export function checkRules(rules: readonly Rule[], sources: readonly Known[]): Checked {
  const context = contextOf(sources);
  const shadows = new Shadows(context.names);
  const messages = rules.flatMap((rule) => {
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
