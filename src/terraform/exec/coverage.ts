// Which providers of a folder the rules concern, and whether they can be put in force there.

import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { UserError } from "../../errors/user-error.js";
import { loadSchema } from "../../plugin/schema-cache.js";
import { loadResponses } from "../../plugin/schema-responses.js";
import { pathDiagnostics } from "../../rules/lint/fit.js";
import { lintForRun } from "../../rules/lint/run.js";
import { needsGate } from "../../rules/load.js";
import { isDefaultPack } from "../../rules/locate.js";
import { isAboutOneProvider, type Rule } from "../../rules/rule.js";
import type { RuleSet } from "../../rules/rule-set.js";
import { matchesGlob } from "../../schema/glob.js";
import type { ProviderSchema } from "../../schema/model.js";
import { addressOf, dataDir, type Folder, type Installed, installedProviders } from "./installed.js";
import { refuseStaleLock } from "./required-versions.js";
import type { Proxied } from "./session.js";

export interface Covered extends Proxied {
  /** Its resource types, if they are known. A provider's name says nothing sure about them. */
  readonly types: readonly string[] | undefined;
}

/** The engine complains of JSON that it cannot read, and goes no further. */
function objectIn(text: string): Record<string, { type?: unknown } | null> {
  try {
    return Object(JSON.parse(text));
  } catch {
    return {};
  }
}

export function refuseRemoteRuns(folder: Folder): void {
  const path = join(dataDir(folder), "terraform.tfstate");
  const type = existsSync(path) ? objectIn(readFileSync(path, "utf8")).backend?.type : undefined;
  if ((type === "remote" || type === "cloud") && !folder.env.TF_FORCE_LOCAL_BACKEND)
    throw new UserError(
      `the \`${type}\` backend may plan and apply on another machine, where there are no rules.\n` +
        "  Set TF_FORCE_LOCAL_BACKEND=1 to run here and keep only the state there.",
    );
}

function refuseReattached({ env, engine }: Folder, unruled: readonly Installed[]): void {
  for (const source of Object.keys(objectIn(env.TF_REATTACH_PROVIDERS ?? "")))
    if (!unruled.some((provider) => addressOf(provider.source, engine) === addressOf(source, engine)))
      throw new UserError(
        `TF_REATTACH_PROVIDERS connects ${engine} straight to ${source}, so no rule could be applied to it. Unset it.`,
      );
}

/** A user's override holds for all their folders, so a broken build of one provider must not stop the others. */
async function schemaOf({ overrides }: Folder, { source, binary }: Installed): Promise<ProviderSchema | undefined> {
  try {
    // The gate needs the responses themselves later, and one start of the provider is enough for both.
    return await loadSchema(binary, overrides.has(source) ? undefined : loadResponses);
  } catch (error) {
    if (error instanceof UserError && overrides.has(source)) return undefined;
    throw error;
  }
}

/** A default pack's rules for every type are about a provider's own protection, which is its own backstop. */
const needsBackstop = ({ file, resources }: Rule): boolean => !(isDefaultPack(file) && resources[0]?.value === "*");

/** Those that have a type which one of these rules matches, or may. */
export function ruledBy(rules: readonly Rule[], providers: readonly Covered[]): Covered[] {
  const held = rules.filter(needsBackstop);
  const patterns = [
    ...new Set(held.flatMap(({ resources }) => (resources.length > 0 ? resources.map(({ value }) => value) : "*"))),
  ];
  const [names, globs] = [new Set(patterns), patterns.filter((pattern) => pattern.includes("*"))];
  const isRuled = (type: string): boolean => names.has(type) || globs.some((glob) => matchesGlob(glob, type));
  return providers.filter(({ types }) => types?.some(isRuled) ?? held.length > 0);
}

/** The providers that the rules concern. It throws if a rule is faulty, or could not be put in force. */
export async function ruledProviders(
  folder: Folder,
  ruleSet: RuleSet,
  warn: (message: string) => void,
): Promise<Covered[]> {
  const installed = ruleSet.rules.length === 0 ? [] : await installedProviders(folder);
  const schemas = await Promise.all(installed.map((provider) => schemaOf(folder, provider)));
  const providers = installed.map((provider, index): Covered => {
    const schema = schemas[index];
    const mayHaveFaultyRules =
      !schema || ruleSet.rules.some((rule) => isAboutOneProvider(rule) && pathDiagnostics(rule, [schema]).length > 0);
    return { ...provider, types: schema?.resources.names, mayHaveFaultyRules };
  });
  const warnings = lintForRun(ruleSet, { engine: "terraform", schemas: schemas.flatMap((schema) => schema ?? []) });
  const ruled = ruledBy(ruleSet.rules, providers);
  if (ruleSet.rules.length > 0)
    refuseReattached(
      folder,
      providers.filter((provider) => !ruled.includes(provider)),
    );
  if (ruled.length > 0 || needsGate(ruleSet)) refuseRemoteRuns(folder);
  refuseStaleLock(folder, ruled);
  for (const message of warnings) warn(message);
  return ruled;
}
