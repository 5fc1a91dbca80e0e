// What every run asks of its rules before it starts. `rules check` asks this, and more.
import { UserError } from "../../errors/user-error.js";
import { isDefaultPack, isFromPackage } from "../locate.js";
import { located } from "../read-rule.js";
import { isAboutOneProvider, isObjectRule, type Rule } from "../rule.js";
import type { RuleSet } from "../rule-set.js";
import { addressDiagnostics } from "./addresses.js";
import { comparisonDiagnostics, pathDiagnostics } from "./fit.js";
import { inPlaceDiagnostics } from "./in-place.js";
import { type Context, contextOf, isOwn, type Known, type RuleDiagnostic } from "./known.js";
import { typeDiagnostics } from "./types.js";

function schemaDiagnostics(rule: Rule, { schemas, names, engines }: Context): RuleDiagnostic[] {
  const [paths, comparisons] = [pathDiagnostics(rule, schemas), comparisonDiagnostics(rule, schemas)];
  if (isAboutOneProvider(rule)) {
    // With `change`, a missing path stops the plan of each resource that the rule is about. A delete has no plan.
    const severity = isObjectRule(rule) ? "error" : undefined;
    return [
      ...paths.map((each) => ({ ...each, severity }) as const),
      ...comparisons.map((each) => ({ ...each, severity: "error" }) as const),
    ];
  }
  // A rule that spans providers may be meant for one that is not known here. Only Terraform shows them all at once.
  const isAllHere = engines.has("terraform") && rule.resources.every(({ value }) => names.matching(value).length > 0);
  const warning = isFromPackage(rule.file) ? undefined : "warning";
  return [
    ...paths.map((each) => ({ ...each, severity: each.isNearMiss || isAllHere ? warning : undefined }) as const),
    ...comparisons.map((each) => ({ ...each, severity: isAllHere && isOwn(rule) ? "error" : warning }) as const),
  ];
}

export const diagnosticsOf = (rule: Rule, context: Context, rules: readonly Rule[]): RuleDiagnostic[] => [
  ...typeDiagnostics(rule, context, rules),
  ...addressDiagnostics(rule, context),
  ...schemaDiagnostics(rule, context),
  ...context.diagnostics(rule).map((each) => ({ severity: "error", ...each }) as const),
  ...(isFromPackage(rule.file) ? [] : inPlaceDiagnostics(rule)),
];

/** What a run makes of these rules. Each message starts with the file and line. */
export function runDiagnostics(
  rules: readonly Rule[],
  sources: readonly Known[],
): Record<"error" | "warning", string[]> {
  const context = contextOf(sources);
  const found = { error: new Set<string>(), warning: new Set<string>() };
  for (const rule of rules.filter(({ file }) => !isDefaultPack(file)))
    for (const { line, text, severity } of diagnosticsOf(rule, context, rules))
      if (severity) found[severity].add(located(rule.file, line, text));
  return { error: [...found.error], warning: [...found.warning] };
}

/** Throws if a rule would not do what it says. Otherwise it gives all that the run must warn of, the rule set's too. */
export function lintForRun({ rules, warnings }: RuleSet, ...sources: readonly Known[]): string[] {
  const { error, warning } = runDiagnostics(rules, sources);
  if (error.length > 0) throw new UserError(error.join("\n"));
  return [...warnings, ...warning];
}
