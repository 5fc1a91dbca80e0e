// What `rules check` learns from a project's wrapped plugins.

import { readPulumiFile } from "../../layout/pulumi-file.js";
import { wrappedNames } from "../../project/wrap/entries.js";
import { type Copies, chooseCopy, findCopies } from "../../project/wrap/search.js";
import type { Known } from "../../rules/lint/known.js";
import type { Rule } from "../../rules/rule.js";
import { matchesGlob } from "../../schema/glob.js";
import { loadMapping } from "../mapping/fetch.js";
import type { Mapping } from "../mapping/mapping.js";
import { needsMapping } from "../mapping/translate.js";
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

export async function knownToWrappers(dir: string, rules: readonly Rule[]): Promise<Known> {
  const pulumi = readPulumiFile(dir);
  if (!pulumi) return {};
  const [types, schemas, mappings]: [string[][], PackageSchema[], Mapping[]] = [[], [], []];
  for (const name of wrappedNames(pulumi)) {
    const packages = packagesServed(pulumi, name);
    // A parameterized plugin has no types until a stack gives it its parameters.
    const mapping = needsMapping(rules) && name !== "terraform-provider" ? await loadMapping(dir, { name }) : undefined;
    if (mapping) mappings.push(mapping);
    const isOpen = packages.length > 1 && !mapping?.types.size;
    const schema =
      rules.some((rule) => isAbout(rule, [name])) && (await bestSchema(findCopies(dir, pulumi, name), rules));
    if (schema) schemas.push(schema);
    // Without a schema, a name is taken at its word.
    const patterns = rules.flatMap(({ resources }) => resources.map(({ value }) => value));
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
