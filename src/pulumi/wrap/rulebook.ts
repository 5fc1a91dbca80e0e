// The project's rules in a running wrapper: read, and refused if one of them would not do what it says.
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { didYouMean } from "../../errors/suggest.js";
import { UserError } from "../../errors/user-error.js";
import { readConfig } from "../../project/files/config.js";
import { CONFIG_FILE } from "../../project/files/layout.js";
import { wrappedNames } from "../../project/wrap/entries.js";
import { cacheDir } from "../../registry/cache-dir.js";
import type { Fault } from "../../rules/lint/fit.js";
import { findingAt, loadRules } from "../../rules/load.js";
import { type Rule, rulesFor } from "../../rules/rule.js";
import { matchesGlob } from "../../schema/glob.js";
import { formatPath } from "../../values/path.js";
import type { TextFile } from "../../yaml/text.js";
import type { PublishedPlugin } from "../published/plugin.js";
import { fetchSchema, propertyFaults } from "./package-schema.js";
import { actionFaults, isAbout, mayMatch, packagesServed, strayFaults } from "./token-rules.js";

function refuseFaults(rules: readonly Rule[], faultsOf: (rule: Rule) => Fault[]): void {
  const findings = rules.flatMap((rule) => faultsOf(rule).map(({ line, text }) => findingAt(rule.file, line, text)));
  if (findings.length > 0) throw new UserError(findings.map(({ message }) => message).join("\n"));
}

export async function readRulebook(dir: string, pulumi: TextFile, name: string): Promise<readonly Rule[]> {
  const rules = await loadRules(join(dir, CONFIG_FILE));
  if (rules.length === 0) return rules;
  const all = wrappedNames(pulumi).flatMap((wrapped) => packagesServed(pulumi, wrapped));
  const hasBridged = readConfig(dir).providers.size > 0;
  refuseFaults(rules, (rule) => {
    // Terraform's types are for the bridged providers to check.
    const resources = rule.resources.filter(({ value }) => !rule.included && (!hasBridged || value.includes(":")));
    const isOwn = isAbout(rule, packagesServed(pulumi, name));
    return [...strayFaults({ ...rule, resources }, all), ...(isOwn ? actionFaults(rule) : [])];
  });
  return rules;
}

/** A warning for each included file that can guard nothing here, such as a pack on Terraform's types. */
export function idleWarnings(dir: string, pulumi: TextFile, rules: readonly Rule[]): string[] {
  if (rules.length === 0 || readConfig(dir).providers.size > 0) return [];
  const all = wrappedNames(pulumi).flatMap((wrapped) => packagesServed(pulumi, wrapped));
  const used = new Set(rules.filter((rule) => isAbout(rule, all)).map(({ file }) => file));
  return [...new Set(rules.map(({ file }) => file))]
    .filter((file) => !used.has(file))
    .map((file) => `No rule of ${file} applies: rules for a wrapped plugin name its Pulumi tokens.`);
}

/** A file that says that these rules fit this installed plugin. A schema can take seconds to fetch. */
function verdictFile({ copy, copies }: PublishedPlugin, pkg: string, rules: readonly Rule[]): string | undefined {
  if (copy?.version === undefined || pkg !== copies.name) return undefined;
  const names = rules.map(({ resources, changes, condition }) => [
    resources.map(({ value }) => value),
    changes.map(({ value }) => formatPath(value)),
    condition?.text,
  ]);
  const key = JSON.stringify([copy.folder, statSync(copy.folder).mtimeMs, names]);
  return join(cacheDir(), "wrapped-rules-1", createHash("sha256").update(key).digest("hex"));
}

async function checkNames(wrapped: PublishedPlugin, pkg: string, all: readonly Rule[]): Promise<void> {
  // A rule on every type may name what only another provider has.
  const rules = all.filter(({ resources }) => resources.every(({ value }) => value.startsWith(`${pkg}:`)));
  const verdict = rules.length > 0 ? verdictFile(wrapped, pkg, rules) : undefined;
  if (rules.length === 0 || (verdict && existsSync(verdict))) return;
  const schema = await fetchSchema(wrapped);
  if (!schema) return;
  const tokens = Object.keys(schema.resources);
  refuseFaults(rules, (rule) => [
    ...rule.resources
      .filter(({ value }) => mayMatch(value, [pkg]) && !tokens.some((token) => matchesGlob(value, token)))
      .map(({ value, line }) => ({ line, value, hint: didYouMean(value, tokens) }))
      // Another version in the same stack may have a type that is like none of these.
      .filter(({ hint }) => !rule.included && (hint !== "" || wrapped.copies.list.length === 1))
      .map(({ line, value, hint }) => ({
        line,
        text: `the rule names \`${value}\`, which ${pkg} does not have.${hint}`,
      })),
    ...propertyFaults(rule, schema),
  ]);
  if (verdict === undefined) return;
  try {
    mkdirSync(dirname(verdict), { recursive: true });
    writeFileSync(verdict, "");
  } catch {
    // The next run checks again.
  }
}

/** Checks the rules against the schema of a token's package, once. An old version that only deletes is never asked. */
export function ruleChecker(wrapped: PublishedPlugin, rules: readonly Rule[]): (token: string) => Promise<void> {
  const checks = new Map<string, Promise<void>>();
  return async (token) => {
    refuseFaults(rulesFor(rules, token), actionFaults);
    const [pkg = ""] = token.split(":");
    if (!checks.has(pkg)) checks.set(pkg, checkNames(wrapped, pkg, rules));
    return checks.get(pkg);
  };
}
