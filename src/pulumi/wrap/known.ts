// What `rules check` learns from a project's published plugins: those that are wrapped, and those that the gate guards.

import { pluginsOf, readPulumiFile } from "../../layout/pulumi-file.js";
import { isPluginName, packagesOf, wrappedNames } from "../../project/wrap/entries.js";
import { type Copies, chooseCopy, findCopies, installedNames } from "../../project/wrap/search.js";
import { type Known, providerOf, type TypeNames } from "../../rules/lint/known.js";
import { isDefaultPack } from "../../rules/locate.js";
import type { Rule } from "../../rules/rule.js";
import { matchesGlob } from "../../schema/glob.js";
import type { TextFile } from "../../yaml/text.js";
import { loadMapping } from "../mapping/fetch.js";
import type { Mapping } from "../mapping/mapping.js";
import { needsMapping } from "../mapping/translate.js";
import { mayMeanPackage } from "../preview/published.js";
import { inspectPlugin } from "../published/inspect.js";
import { isAbout, mappingDiagnostics, mayMatch, packagesServed } from "./lint.js";
import { fetchSchema, type PackageSchema, propertyDiagnostics } from "./package-schema.js";

/** Only a stack knows its version. So this is the first installed one that the rules fit, or else the newest. */
async function bestSchema(copies: Copies, rules: readonly Rule[]): Promise<PackageSchema | undefined> {
  chooseCopy(copies, undefined);
  const own = rules.flatMap(({ resources }) => resources).filter(({ value }) => value.startsWith(`${copies.name}:`));
  let newest: PackageSchema | undefined;
  for (const copy of copies.list) {
    const schema = await inspectPlugin({ ...copies, list: [copy] }, copy.version, fetchSchema);
    if (!schema) return newest;
    const tokens = Object.keys(schema.resources);
    const hasTypes = own.every(({ value }) => tokens.some((token) => matchesGlob(value, token)));
    if (hasTypes && rules.every((rule) => propertyDiagnostics(rule, schema).length === 0)) return schema;
    newest ??= schema;
  }
  return newest;
}

/** What Spandrel bridges in the project. */
interface Bridged {
  readonly names: readonly string[];
  readonly types: TypeNames;
}

/** The plugins here that some rule names, by a token or by a Terraform type that no bridged provider has. */
function namedPlugins(dir: string, pulumi: TextFile, all: readonly Rule[], bridged: Bridged): string[] {
  const isOpen = ({ value }: { readonly value: string }): boolean => bridged.types.matching(value).length === 0;
  const rules = all
    .filter(({ file }) => !isDefaultPack(file))
    .map((rule) => ({ ...rule, resources: rule.resources.filter(isOpen) }))
    .filter(({ resources }) => resources.some(({ value }) => value !== "*"));
  const patterns = rules.flatMap(({ resources }) => resources.map(({ value }) => value));
  const isNamed = (name: string): boolean =>
    patterns.some((pattern) => pattern.startsWith(`${name}:`)) || rules.some((rule) => mayMeanPackage(rule, name));
  const names = [...installedNames(), ...pluginsOf(pulumi).map(({ name }) => name), ...patterns.map(providerOf)];
  return [...new Set(names)]
    .filter((name) => isPluginName(name) && !name.startsWith("pulumi") && !bridged.names.includes(name))
    .filter((name) => isNamed(name) && findCopies(dir, pulumi, name).list.length > 0);
}

/** The packages that have no schema outside a run: the engine's own, dynamic providers, and parameterized ones. */
function opaquePackages(pulumi: TextFile, bridged: Bridged): string[] {
  const made = packagesOf(pulumi).flatMap(({ name, source, isLocal }) => (isLocal || source === name ? [] : name));
  return ["pulumi", "pulumi-nodejs", "pulumi-python", ...made].filter((name) => !bridged.names.includes(name));
}

export async function knownToPlugins(dir: string, rules: readonly Rule[], bridged: Bridged): Promise<Known> {
  const pulumi = readPulumiFile(dir);
  if (!pulumi) return {};
  const [types, schemas, mappings]: [string[][], PackageSchema[], Mapping[]] = [[], [], []];
  const patterns = rules.flatMap(({ resources }) => resources.map(({ value }) => value));
  const opaque = opaquePackages(pulumi, bridged);
  types.push(patterns.filter((value) => opaque.some((name) => value.startsWith(`${name}:`))));
  for (const name of new Set([...wrappedNames(pulumi), ...namedPlugins(dir, pulumi, rules, bridged)])) {
    const packages = packagesServed(pulumi, name);
    // A parameterized plugin has no types until a stack gives it its parameters.
    const mapping = needsMapping(rules) && name !== "terraform-provider" ? await loadMapping(dir, { name }) : undefined;
    if (mapping) mappings.push(mapping);
    const isOpen = packages.length > 1 && !mapping?.types.size;
    const schema =
      rules.some((rule) => isAbout(rule, [name])) && (await bestSchema(findCopies(dir, pulumi, name), rules));
    if (schema) schemas.push(schema);
    // Without a schema, a name is taken at its word.
    const trusted = patterns.filter(
      (value) =>
        (mayMatch(value, packages) && !(schema && mayMatch(value, [name]))) || (isOpen && !value.includes(":")),
    );
    types.push(schema ? Object.keys(schema.resources) : [], trusted, [...(mapping?.types.values() ?? [])]);
  }
  const joined: PackageSchema = {
    resources: Object.assign({}, ...schemas.map((schema) => schema.resources)),
    types: Object.assign({}, ...schemas.map((schema) => schema.types)),
  };
  const isOnlyTokens = ({ resources }: Rule): boolean => resources.every(({ value }) => value.includes(":"));
  return {
    types: types.flat(),
    diagnostics: (rule) => [
      ...mappings.flatMap((mapping) => mappingDiagnostics(rule, mapping)),
      ...(isOnlyTokens(rule) ? propertyDiagnostics(rule, joined) : []),
    ],
  };
}
