// Which providers of a folder the rules concern, and whether they can be put in force there.
import { existsSync, lstatSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { didYouMean } from "../../errors/suggest.js";
import { UserError } from "../../errors/user-error.js";
import { loadSchema } from "../../plugin/schema-cache.js";
import { CONFIG_FILE } from "../../project/files/layout.js";
import { misspeltTypes, strayPaths } from "../../rules/lint/check.js";
import { findingAt } from "../../rules/load.js";
import { isFromPackage } from "../../rules/locate.js";
import { type Rule, rulesFor } from "../../rules/rule.js";
import { matchesGlob } from "../../schema/glob.js";
import type { ProviderSchema } from "../../schema/model.js";
import { addressOf, dataDir, type Folder, type Installed, installedProviders } from "./installed.js";
import { refuseStaleLock } from "./required-versions.js";

const MISNAMED = "spandrel.yml";

function nearestRulesFile(dir: string): string | undefined {
  const path = join(dir, CONFIG_FILE);
  if (lstatSync(path, { throwIfNoEntry: false })) return path;
  if (existsSync(join(dir, MISNAMED)))
    throw new UserError(`rules are read from ${CONFIG_FILE}. Rename ${join(dir, MISNAMED)}.`);
  return dirname(dir) === dir ? undefined : nearestRulesFile(dirname(dir));
}

/** The nearest file from the root module up, or else from the folder in which `spandrel exec` was run. */
export const findRulesFile = (moduleDir: string, startDir: string): string | undefined =>
  nearestRulesFile(moduleDir) ?? nearestRulesFile(startDir);

/** The engine complains of JSON that it cannot read, and goes no further. */
function objectIn(text: string): Record<string, { type?: unknown } | null> {
  try {
    return Object(JSON.parse(text));
  } catch {
    return {};
  }
}

function refuseRemoteRuns(folder: Folder): void {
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

const prefixOf = (type: string): string => type.split("_")[0] ?? "";

/** A rule for a provider that this folder lacks is left alone: one file may serve many folders. */
function refuseIdleRules(rules: readonly Rule[], types: readonly string[]): void {
  for (const { file, resources } of rules.filter((rule) => !isFromPackage(rule.file))) {
    for (const { value, line } of resources) {
      if (types.some((type) => matchesGlob(value, type))) continue;
      const refusal = (text: string): UserError =>
        new UserError(findingAt(file, line, `the rule names \`${value}\`, which ${text}`).message);
      if (prefixOf(value) === "terraform" && matchesGlob(value, "terraform_data"))
        throw refusal("is built into the engine, where no rule can reach it.");
      const siblings = types.filter((type) => prefixOf(type) === prefixOf(value));
      const hint = didYouMean(value, siblings);
      if (hint) throw refusal(`is no resource type of this folder's providers.${hint}`);
    }
  }
}

/** A user's override holds for all their folders, so a broken build of one provider must not stop the others. */
async function schemaOf({ overrides }: Folder, { source, binary }: Installed): Promise<ProviderSchema | undefined> {
  try {
    return await loadSchema(binary);
  } catch (error) {
    if (error instanceof UserError && overrides.has(source)) return undefined;
    throw error;
  }
}

/**
 * The providers that have a type which some rule matches, or whose types are not known. A provider's name says
 * nothing sure about its types.
 */
export async function ruledProviders(
  folder: Folder,
  rules: readonly Rule[],
  warn: (message: string) => void,
): Promise<Installed[]> {
  if (rules.length === 0) return [];
  const providers = await Promise.all(
    (await installedProviders(folder)).map(async (provider) => {
      const schema = await schemaOf(folder, provider);
      const isRuled = schema?.resources.names.some((type) => rulesFor(rules, type).length > 0) ?? true;
      return { provider, schema, isRuled };
    }),
  );
  const ruled = providers.filter(({ isRuled }) => isRuled).map(({ provider }) => provider);
  const unruled = providers.filter(({ isRuled }) => !isRuled).map(({ provider }) => provider);
  const schemas = providers.flatMap(({ schema }) => schema ?? []);
  const types = schemas.flatMap(({ resources }) => resources.names);
  refuseIdleRules(rules, types);
  refuseReattached(folder, unruled);
  if (ruled.length > 0) refuseRemoteRuns(folder);
  refuseStaleLock(folder, ruled);
  for (const { message } of [...misspeltTypes(rules, types), ...strayPaths(rules, schemas)]) warn(message);
  return ruled;
}
