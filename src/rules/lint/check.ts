import { distance } from "fastest-levenshtein";
import { didYouMean, nearMiss } from "../../errors/suggest.js";
import { matchesGlob } from "../../schema/glob.js";
import type { ProviderSchema } from "../../schema/model.js";
import { type Finding, findingAt } from "../load.js";
import { isFromPackage } from "../locate.js";
import { isAboutOneProvider, type Named, type Rule } from "../rule.js";
import { type Fault, pathFaults } from "./fit.js";
import { shadowFaults } from "./shadows.js";

/** What one source knows of the resources that a project can have. */
export interface Known {
  readonly schemas?: readonly ProviderSchema[];
  /** Resource types that have no Terraform schema, such as Pulumi tokens. */
  readonly types?: readonly string[];
  /** What is wrong with a rule as far as those `types` go. */
  faults?(rule: Rule): Fault[];
}

export interface Checked {
  readonly findings: Finding[];
  /** Included rules that match no resource type here, and so could not be checked. */
  readonly idle: Rule[];
}

const providerOf = (type: string): string => type.split(/[_:]/)[0] ?? "";

/** A shared file may be written for other providers, and one from a package for other versions too. */
function isMeantForHere(rule: Rule, type: string, names: readonly string[]): boolean {
  if (!rule.included) return true;
  if (isFromPackage(rule.file)) return false;
  return names.some((name) => providerOf(name) === providerOf(type)) || distance(type, nearMiss(type, names) ?? "") < 2;
}

function typeFault(
  { value, line }: Named<string>,
  names: readonly string[],
  schemas: readonly ProviderSchema[],
): Fault {
  const isData = schemas.some(({ dataSources }) => dataSources.names.includes(value));
  const providers = [...new Set(names.map(providerOf))];
  const hint =
    (isData ? " It is a data source, which is never replaced." : "") ||
    didYouMean(value, names) ||
    providers.map((provider) => didYouMean(`${provider}_${value}`, names)).find(Boolean) ||
    (names.length === 0 ? " No provider was found for this folder." : "");
  return { line, text: `the rule names \`${value}\`, which is no resource type of this project's providers.${hint}` };
}

/** The project's own types that are all but one of these. At run time they would match nothing, in silence. */
export function misspeltTypes(rules: readonly Rule[], names: readonly string[]): Finding[] {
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
export function strayPaths(rules: readonly Rule[], schemas: readonly ProviderSchema[]): (Finding & Fault)[] {
  const isHere = ({ value }: Named<string>): boolean =>
    schemas.some(({ resources }) => resources.names.some((name) => matchesGlob(value, name)));
  return rules
    .filter((rule) => !isAboutOneProvider(rule) && !isFromPackage(rule.file))
    .flatMap((rule) =>
      pathFaults(rule, schemas)
        .filter((fault) => isNearMiss(fault) || rule.resources.every(isHere))
        .map((fault) => ({ ...fault, ...findingAt(rule.file, fault.line, fault.text) })),
    );
}

export const isNearMiss = ({ text }: Fault): boolean => text.includes(" Did you mean ");

export function checkRules(rules: readonly Rule[], sources: readonly Known[]): Checked {
  const schemas = sources.flatMap((source) => source.schemas ?? []);
  const names = [
    ...schemas.flatMap(({ resources }) => resources.names),
    ...sources.flatMap(({ types }) => types ?? []),
  ];
  const unmatched = ({ resources }: Rule): Named<string>[] =>
    resources.filter(({ value }) => !names.some((name) => matchesGlob(value, name)));

  const findings = rules.flatMap((rule, index) =>
    [
      ...unmatched(rule)
        .filter(({ value }) => isMeantForHere(rule, value, names))
        .map((type) => typeFault(type, names, schemas)),
      ...pathFaults(rule, schemas),
      ...sources.flatMap((source) => source.faults?.(rule) ?? []),
      // Coming first is how a project overrules a package.
      ...(isFromPackage(rule.file) ? [] : shadowFaults(rules.slice(0, index), rule, names)),
    ].map(({ line, text }) => findingAt(rule.file, line, text)),
  );
  return { findings, idle: rules.filter((rule) => rule.included && unmatched(rule).length === rule.resources.length) };
}
