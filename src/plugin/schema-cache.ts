import { mkdir, readFile } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { codeOf } from "../errors/user-error.js";
import { binaryHash } from "../registry/binary-hash.js";
import { cacheDir } from "../registry/cache-dir.js";
import type { ProviderDump } from "../schema/dump.js";
import type { ProviderSchema } from "../schema/model.js";
import { readSchema } from "../schema/read-schema.js";
import { assertExecutable } from "./executable.js";
import { packDump, unpackDump } from "./schema-file.js";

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

  const path = cachePath(sha256);
  const dump = await fetch();
  // A cache that is full or read-only costs time, and nothing else.
  await mkdir(dirname(path), { recursive: true })
    .then(() => writeFileAtomic(path, packDump(dump), { fsync: false }))
    .catch((error) => {
      if (codeOf(error) === undefined) throw error;
    });
  return readSchema(dump);
}

/** The schema of a binary. It is started only if the cache does not have it. */
export async function loadSchema(path: string): Promise<ProviderSchema> {
  const binary = resolve(path);
  assertExecutable(binary);
  return cachedSchema(binary, async () => {
    const [{ startProcess }, { connect }, { fetchSchema }] = await Promise.all([
      import("./process.js"),
      import("./connection.js"),
      import("./fetch-schema.js"),
    ]);
    const connection = connect(binary, await startProcess(binary, { cwd: process.cwd() }));
    try {
      return await fetchSchema(connection);
    } finally {
      await connection.close();
    }
  });
}
