// The entries under `packages` in Pulumi.yaml that name Spandrel. Pulumi writes their SDKs and finds their plugin.
import { resolve } from "node:path";
import { isDeepStrictEqual, parseArgs } from "node:util";
import * as z from "zod/mini";
import { messageOf, UserError } from "../../errors/user-error.js";
import { isVersion, satisfies } from "../../registry/versions.js";
import { editYaml } from "../../yaml/edit.js";
import { checkYaml } from "../../yaml/read.js";
import type { TextFile } from "../../yaml/text.js";
import type { AddRequest } from "../install/add.js";
import { BASE_PLUGIN } from "../install/base-plugin.js";
import type { ProviderSpec } from "./config.js";
import type { LockEntry } from "./lock.js";
import type { Project } from "./project.js";

const USAGE = "Use `pulumi package add spandrel SOURCE [VERSION] [-- --name N --path BINARY --only GLOB...]`.";

const fileSchema = z.looseObject({ packages: z.nullish(z.record(z.string(), z.unknown())) });
const entrySchema = z.looseObject({ source: z.literal(BASE_PLUGIN.name), parameters: z.array(z.string()) });

const packagesOf = (file: TextFile): Record<string, unknown> => checkYaml(file, fileSchema).data.packages ?? {};

/** Undefined unless the package of that name comes from Spandrel. */
export function parametersOf(file: TextFile, name: string): string[] | undefined {
  return entrySchema.safeParse(packagesOf(file)[name]).data?.parameters;
}

/** The parameters are the arguments of `spandrel add`. */
export function parseParameters(args: readonly string[]): AddRequest {
  try {
    const text = { type: "string" } as const;
    const options = { name: text, path: text, only: { ...text, multiple: true } } as const;
    const { values, positionals } = parseArgs({ args: [...args], options, allowPositionals: true });
    const [source, version, extra] = positionals;
    if (source === undefined) throw new Error("a provider's source is missing");
    if (extra !== undefined) throw new Error(`\`${extra}\` is one too many`);
    return { ...values, source, version };
  } catch (error) {
    throw new UserError(`cannot read the parameters: ${messageOf(error).split(". ")[0]}.\n  ${USAGE}`);
  }
}

/** Whether a provider, as recorded, is what the parameters ask for. What they leave out is for the project to say. */
export function answers(asked: AddRequest, spec: ProviderSpec, { version }: LockEntry): boolean {
  const wanted = asked.version?.trim().replace(/^v(?=\d)/, "");
  const source = asked.source.toLowerCase();
  return (
    (spec.source === source || spec.source.endsWith(`/${source}`)) &&
    (!wanted || (isVersion(wanted) ? wanted === version : satisfies(version, wanted))) &&
    (asked.path === undefined || (spec.path !== undefined && resolve(asked.path) === resolve(spec.path))) &&
    (asked.only === undefined || isDeepStrictEqual(new Set(asked.only), new Set(spec.only)))
  );
}

export function withPackage(file: TextFile, name: string, parameters: readonly string[]): TextFile {
  if (parametersOf(file, name)) return editYaml(file, ["packages", name, "parameters"], parameters);
  return editYaml(file, ["packages", name], { source: BASE_PLUGIN.name, version: BASE_PLUGIN.version, parameters });
}

/** Whether a command changes what the project had recorded. Parameters edited by hand are `pulumi install`'s to act on. */
export function isMoved({ config, lock }: Project, spec: ProviderSpec, entry: LockEntry): boolean {
  const before = lock.providers.get(spec.name);
  return (
    before !== undefined &&
    (before.version !== entry.version ||
      before.source !== entry.source ||
      !isDeepStrictEqual(config.providers.get(spec.name), spec))
  );
}

/** Moves the parameters along with a provider, lest the next `pulumi install` move it back. */
export function withParametersFor(file: TextFile, spec: ProviderSpec, entry: LockEntry): TextFile {
  const { name, source, path } = spec;
  const parameters = parametersOf(file, name);
  if (parameters === undefined || answers(parseParameters(parameters), spec, entry)) return file;
  const named = source.endsWith(`/${name}`) ? [] : ["--name", name];
  return withPackage(file, name, [source, entry.version, ...named, ...(path ? ["--path", path] : [])]);
}

export function withoutPackage(file: TextFile, name: string): TextFile {
  if (parametersOf(file, name) === undefined) return file;
  return editYaml(file, Object.keys(packagesOf(file)).length > 1 ? ["packages", name] : ["packages"], undefined);
}
