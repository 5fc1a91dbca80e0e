// Getting a plugin's mapping. That of aws takes seconds to make, so it is cached by the plugin's executable.
import { createHash } from "node:crypto";
import { statSync } from "node:fs";
import { mkdir, readFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import writeFileAtomic from "write-file-atomic";
import * as z from "zod/mini";
import { describeFailure, UserError } from "../../errors/user-error.js";
import { ParameterizeRequestSchema } from "../../gen/pulumi_pb.js";
import { GetMappingSchema, MappingSchema } from "../../gen/wrap_pb.js";
import { readPulumiFile } from "../../layout/pulumi-file.js";
import { type Copy, chooseCopy, findCopies, programIn } from "../../project/wrap/search.js";
import { cacheDir } from "../../registry/cache-dir.js";
import { decode, encode } from "../../rpc/codec.js";
import { inspectPlugin } from "../published/inspect.js";
import { isUnimplemented, type PublishedPlugin } from "../published/plugin.js";
import { Mapping, type MappingRows, readMapping } from "./mapping.js";

/** The plugin that serves a provider. */
export interface PluginSpec {
  readonly name: string;
  readonly version?: string | undefined;
  /** Its `pluginDownloadURL`, which may hold a password. */
  readonly server?: string | undefined;
  readonly isFromGit?: boolean | undefined;
  /** The package that a parameterized plugin makes. */
  readonly parameters?: { readonly name: string; readonly version: string; readonly value: Uint8Array } | undefined;
}

const text = z.catch(z.optional(z.string()), undefined);
const providerInputs = z.object({
  version: text,
  pluginDownloadURL: text,
  __internal: z.catch(
    z.optional(z.object({ name: text, version: text, parameterization: text, pluginDownloadURL: text })),
    undefined,
  ),
});

/** From a provider resource's type and inputs, as pkg/resource/deploy/providers/registry.go stores them. */
export function pluginOfProvider(type: string, inputs: unknown): PluginSpec {
  const name = type.replace(/^pulumi:providers:/, "");
  const { version, pluginDownloadURL, __internal: base } = providerInputs.safeParse(inputs).data ?? {};
  const server = base?.pluginDownloadURL ?? pluginDownloadURL;
  const origin = server ? { server, isFromGit: server.startsWith("git://") } : {};
  if (base?.parameterization === undefined) return { name, version, ...origin };
  const parameters = { name, version: version ?? "", value: Buffer.from(base.parameterization, "base64") };
  return { name: base.name ?? name, version: base.version, parameters, ...origin };
}

/** Undefined for a plugin that may change without a sign: one without a version, or run from its source. */
function cachePath(name: string, copy: Copy | undefined, parameters: Uint8Array | undefined): string | undefined {
  const program = copy?.version && programIn(copy.folder, `pulumi-resource-${name}`);
  if (!program) return undefined;
  const { size, mtimeMs, ctimeMs } = statSync(program);
  const hash = createHash("sha256").update(JSON.stringify([program, size, mtimeMs, ctimeMs]));
  return join(cacheDir(), "mappings-1", hash.update(parameters ?? "").digest("hex"));
}

const cachedRows = z.array(z.tuple([z.string(), z.string(), z.string()]));

async function cached(path: string | undefined, fetch: () => Promise<MappingRows>): Promise<Mapping> {
  if (path === undefined) return new Mapping(await fetch());
  const found = await readFile(path, "utf8")
    .then((json) => cachedRows.parse(JSON.parse(json)))
    .catch(() => undefined);
  if (found) return new Mapping(found);
  const rows = await fetch();
  // A cache that is full or read-only costs time, and nothing else.
  await mkdir(dirname(path), { recursive: true })
    .then(() => writeFileAtomic(path, JSON.stringify(rows), { fsync: false }))
    .catch(() => {});
  return new Mapping(rows);
}

async function fetchRows(plugin: PublishedPlugin): Promise<MappingRows> {
  const { name } = plugin.copies;
  const response = await plugin.call("GetMapping", encode(GetMappingSchema, { key: "terraform" })).catch((error) => {
    if (isUnimplemented(error)) return Buffer.alloc(0);
    throw new UserError(`the plugin ${name} did not give its mapping to Terraform's names: ${describeFailure(error)}`);
  });
  return readMapping(decode(MappingSchema, response).data, name);
}

/** The mapping of a plugin that is running, after any `Parameterize` request. A native plugin's is empty. */
export const mappingOf = (plugin: PublishedPlugin, parameters: Uint8Array | undefined): Promise<Mapping> =>
  cached(cachePath(plugin.copies.name, plugin.copy, parameters), () => fetchRows(plugin));

/** The mapping of the plugin that the engine would run for this project. It is started only if the cache lacks it. */
export async function loadMapping(projectDir: string, { name, version, parameters }: PluginSpec): Promise<Mapping> {
  const pulumi = readPulumiFile(projectDir);
  if (!pulumi) throw new UserError(`there is no Pulumi.yaml in ${projectDir}.`);
  const copies = findCopies(projectDir, pulumi, name);
  const request = parameters && encode(ParameterizeRequestSchema, { parameters: { case: "value", value: parameters } });
  return cached(cachePath(name, chooseCopy(copies, version), request), () =>
    inspectPlugin(copies, version, async (plugin) => {
      if (request) await plugin.call("Parameterize", request);
      return fetchRows(plugin);
    }),
  );
}
