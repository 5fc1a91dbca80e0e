// The schema cache's file: a SHA-256 of the rest, a line of JSON with the small parts of a dump and an
// index, then each resource and data source deflated on its own, so that a run inflates only those it uses.
import { createHash } from "node:crypto";
import { deflateRawSync, inflateRawSync } from "node:zlib";
import type { ProviderDump, TypeDump } from "../schema/dump.js";

const CHECKSUM_BYTES = 32;

type Index = [name: string, start: number, end: number][];

interface Header {
  readonly rest: ProviderDump;
  readonly resources: Index;
  readonly dataSources: Index;
}

const checksum = (bytes: Buffer): Buffer => createHash("sha256").update(bytes).digest();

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
  const content = Buffer.concat([Buffer.from(`${JSON.stringify(header)}\n`), ...bodies]);
  return Buffer.concat([checksum(content), content]);
}

/** Undefined if the file is damaged. */
export function unpackDump(file: Buffer): ProviderDump | undefined {
  const content = file.subarray(CHECKSUM_BYTES);
  if (!checksum(content).equals(file.subarray(0, CHECKSUM_BYTES)) || content.length === 0) return undefined;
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
