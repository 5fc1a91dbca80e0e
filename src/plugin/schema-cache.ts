import { readFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { binaryHash } from "../registry/binary-hash.js";
import { cacheDir } from "../registry/cache-dir.js";
import type { ProviderDump } from "../schema/dump.js";
import type { ProviderSchema } from "../schema/model.js";
import { readSchema } from "../schema/read-schema.js";
import { assertExecutable } from "./executable.js";
import { keepInCache, packDump, unpackDump } from "./schema-file.js";
import type { SchemaResponses } from "./schema-responses.js";

/** Part of the path, so that releases with different layouts can share a cache. */
const LAYOUT = "v1";

const cachePath = (sha256: string): string => join(cacheDir(), "schemas", LAYOUT, sha256);

/** The schema of the binary that had this hash, if the cache holds it undamaged. */
export async function schemaByHash(sha256: string): Promise<ProviderSchema | undefined> {
  if (!/^[0-9a-f]{64}$/.test(sha256)) return undefined;
  const cached = await readFile(cachePath(sha256)).then(unpackDump, () => undefined);
  return cached && readSchema(cached);
}

/** The schema of a binary, from the cache if that holds it undamaged, else from `fetch`. */
export async function cachedSchema(binary: string, fetch: () => Promise<ProviderDump>): Promise<ProviderSchema> {
  const sha256 = await binaryHash(binary);
  const cached = await schemaByHash(sha256);
  if (cached) return cached;

  const dump = await fetch();
  await keepInCache(cachePath(sha256), packDump(dump));
  return readSchema(dump);
}

/** The schema of a binary. Only if the cache does not have it is `ask` called, or else the binary started. */
export async function loadSchema(
  path: string,
  ask?: (binary: string) => Promise<SchemaResponses>,
): Promise<ProviderSchema> {
  const binary = resolve(path);
  assertExecutable(binary);
  return cachedSchema(binary, async () => {
    const { dumpOf, responsesOfBinary } = await import("./fetch-schema.js");
    return dumpOf(await (ask ?? responsesOfBinary)(binary));
  });
}
