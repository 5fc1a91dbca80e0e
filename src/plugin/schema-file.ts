// The schema cache's file: a SHA-256 of the rest, a line of JSON with the small parts of a dump and an
// index, then each resource and data source deflated on its own, so that a run inflates only those it uses.
import { createHash } from "node:crypto";
import { mkdir } from "node:fs/promises";
import { dirname } from "node:path";
import { deflateRawSync, inflateRawSync } from "node:zlib";
import writeFileAtomic from "write-file-atomic";
import { codeOf } from "../errors/user-error.js";
import type { ProviderDump, TypeDump } from "../schema/dump.js";

const CHECKSUM_BYTES = 32;

type Index = [name: string, start: number, end: number][];

interface Header {
  readonly rest: ProviderDump;
  readonly resources: Index;
  readonly dataSources: Index;
}

const checksum = (bytes: Buffer): Buffer => createHash("sha256").update(bytes).digest();

export const withChecksum = (content: Buffer): Buffer => Buffer.concat([checksum(content), content]);

/** What `withChecksum` was given. Undefined if the file is damaged. */
export function checkedContent(file: Buffer): Buffer | undefined {
  const content = file.subarray(CHECKSUM_BYTES);
  return content.length > 0 && checksum(content).equals(file.subarray(0, CHECKSUM_BYTES)) ? content : undefined;
}

/** A cache that is full or read-only costs time, and nothing else. */
export async function keepInCache(path: string, file: Buffer): Promise<void> {
  await mkdir(dirname(path), { recursive: true })
    .then(() => writeFileAtomic(path, file, { fsync: false }))
    .catch((error) => {
      if (codeOf(error) === undefined) throw error;
    });
}

export function packDump({ resource_schemas, data_source_schemas, ...rest }: ProviderDump): Buffer {
  const bodies: Buffer[] = [];
  let size = 0;
  const index = (types: Record<string, TypeDump> = {}): Index =>
    Object.entries(types).map(([name, dump]) => {
      const body = deflateRawSync(JSON.stringify(dump), { level: 1 });
      bodies.push(body);
      size += body.length;
      return [name, size - body.length, size];
    });
  const header: Header = { rest, resources: index(resource_schemas), dataSources: index(data_source_schemas) };
  return withChecksum(Buffer.concat([Buffer.from(`${JSON.stringify(header)}\n`), ...bodies]));
}

/** Undefined if the file is damaged. */
export function unpackDump(file: Buffer): ProviderDump | undefined {
  const content = checkedContent(file);
  if (!content) return undefined;
  const newline = content.indexOf("\n");
  const { rest, resources, dataSources }: Header = JSON.parse(content.toString("utf8", 0, newline));
  const bodies = content.subarray(newline + 1);
  const lazily = (index: Index): Record<string, TypeDump> => {
    const types: Record<string, TypeDump> = Object.create(null);
    for (const [name, start, end] of index) {
      const get = (): TypeDump => JSON.parse(inflateRawSync(bodies.subarray(start, end)).toString());
      Object.defineProperty(types, name, { get, enumerable: true });
    }
    return types;
  };
  return { ...rest, resource_schemas: lazily(resources), data_source_schemas: lazily(dataSources) };
}
