// A provider's two responses about its schema, byte for byte. They are kept so that an engine which needs nothing else
// can be answered without the provider. A dump will not do for that: it has only the fields that Spandrel knows.
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { binaryHash } from "../registry/binary-hash.js";
import { cacheDir } from "../registry/cache-dir.js";
import type { Protocol } from "./handshake.js";
import { checkedContent, keepInCache, withChecksum } from "./schema-file.js";

export interface SchemaResponses {
  readonly protocol: Protocol;
  readonly schema: Buffer;
  /** Undefined if the provider does not have that call. */
  readonly identities: Buffer | undefined;
}

interface Header {
  readonly protocol: Protocol;
  readonly schemaBytes: number;
  readonly hasIdentities: boolean;
}

/** Part of the path, so that releases with different layouts can share a cache. */
const LAYOUT = "responses-1";

/** A SHA-256 of the rest, a line of JSON, and the two responses. */
function pack({ protocol, schema, identities }: SchemaResponses): Buffer {
  const header: Header = { protocol, schemaBytes: schema.length, hasIdentities: identities !== undefined };
  const content = Buffer.concat([Buffer.from(`${JSON.stringify(header)}\n`), schema, identities ?? Buffer.alloc(0)]);
  return withChecksum(content);
}

/** Undefined if the file is damaged. */
function unpack(file: Buffer): SchemaResponses | undefined {
  const content = checkedContent(file);
  if (!content) return undefined;
  const start = content.indexOf("\n") + 1;
  const { protocol, schemaBytes, hasIdentities }: Header = JSON.parse(content.toString("utf8", 0, start));
  const end = start + schemaBytes;
  return {
    protocol,
    schema: content.subarray(start, end),
    identities: hasIdentities ? content.subarray(end) : undefined,
  };
}

/** The binary is started only if the cache does not have its responses. */
export async function loadResponses(binary: string): Promise<SchemaResponses> {
  const path = join(cacheDir(), "schemas", LAYOUT, await binaryHash(binary));
  const cached = await readFile(path).then(unpack, () => undefined);
  if (cached) return cached;
  const responses = await (await import("./fetch-schema.js")).responsesOfBinary(binary);
  await keepInCache(path, pack(responses));
  return responses;
}
