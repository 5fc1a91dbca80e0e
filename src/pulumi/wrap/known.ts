// What `rules check` learns from a project's wrapped plugins.

import { readPulumiFile } from "../../project/files/pulumi-file.js";
import { wrappedNames } from "../../project/wrap/entries.js";
import { type Copies, chooseCopy, findCopies } from "../../project/wrap/search.js";
import type { Known } from "../../rules/lint/check.js";
import type { Rule } from "../../rules/rule.js";
import { matchesGlob } from "../../schema/glob.js";
import { inspectPlugin } from "../published/inspect.js";
import { fetchSchema, type PackageSchema, propertyFaults } from "./package-schema.js";
import { actionFaults, isAbout, mayMatch, packagesServed } from "./token-rules.js";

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
    if (hasTypes && rules.every((rule) => propertyFaults(rule, schema).length === 0)) return schema;
    newest ??= schema;
  }
  return newest;
}

export async function knownToWrappers(dir: string, rules: readonly Rule[]): Promise<Known> {
  const pulumi = readPulumiFile(dir);
  if (!pulumi) return {};
  const [types, schemas, served]: [string[][], PackageSchema[], string[]] = [[], [], []];
  for (const name of wrappedNames(pulumi)) {
    const packages = packagesServed(pulumi, name);
    served.push(...packages);
    const schema =
      rules.some((rule) => isAbout(rule, [name])) && (await bestSchema(findCopies(dir, pulumi, name), rules));
    if (schema) schemas.push(schema);
    // Without a schema, a name is taken at its word.
    const patterns = rules.flatMap(({ resources }) => resources.map(({ value }) => value));
    const trusted = patterns.filter((value) => mayMatch(value, packages) && !(schema && mayMatch(value, [name])));
    types.push(schema ? Object.keys(schema.resources) : [], trusted);
  }
  const joined: PackageSchema = {
    resources: Object.assign({}, ...schemas.map((schema) => schema.resources)),
    types: Object.assign({}, ...schemas.map((schema) => schema.types)),
  };
  const isOnlyTokens = ({ resources }: Rule): boolean => resources.every(({ value }) => value.includes(":"));
  return {
    types: types.flat(),
    faults: (rule) => [
      ...(isAbout(rule, served) ? actionFaults(rule) : []),
      ...(isOnlyTokens(rule) ? propertyFaults(rule, joined) : []),
    ],
  };
}
