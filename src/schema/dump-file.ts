import { createReadStream } from "node:fs";
import { messageOf, UserError } from "../errors/user-error.js";
import type { ProviderDump } from "./dump.js";
import type { ProviderSchema } from "./model.js";
import { readSchema } from "./read-schema.js";

/** A string cannot be much longer. aws, the largest provider, takes about a twentieth of this. */
export const MAX_DUMP_BYTES = 500 * 1024 * 1024;

const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** PowerShell's `>` writes UTF-16. The decoder drops the byte order mark. */
const decode = (bytes: Buffer): string => new TextDecoder(bytes[0] === 0xff ? "utf-16le" : "utf-8").decode(bytes);

/** Reads a file or a pipe, whose size is not known beforehand. */
export async function readLargeText(path: string, refusal: (cause: string) => Error): Promise<string> {
  const chunks: Buffer[] = [];
  for await (const chunk of createReadStream(path, { end: MAX_DUMP_BYTES, highWaterMark: 2 ** 20 })) chunks.push(chunk);
  const bytes = Buffer.concat(chunks);
  if (bytes.length > MAX_DUMP_BYTES) throw refusal(`it is larger than ${MAX_DUMP_BYTES / 2 ** 20} MiB`);
  return decode(bytes);
}

/** The providers in a file that `providers schema -json` wrote, by their full source. Each is read when called for. */
export async function readDumpFile(path: string): Promise<Map<string, () => ProviderSchema>> {
  const refusal = (cause: string): UserError =>
    new UserError(`${path} is not a provider schema: ${cause}.\n  Write one with \`tofu providers schema -json\`.`);
  const text = await readLargeText(path, refusal);
  let json: unknown;
  try {
    json = JSON.parse(text);
  } catch {
    // The parser's own message quotes the file, which may be a state file given by mistake.
    throw refusal(text.trim() === "" ? "it is empty" : "it is not JSON, or is cut short");
  }
  if (!isRecord(json) || !isRecord(json.provider_schemas)) throw refusal("it has no `provider_schemas`");
  const entries = Object.entries(json.provider_schemas);
  if (entries.length === 0) throw refusal("it lists no provider");

  const read = (source: string, dump: unknown): ProviderSchema => {
    const catalogs = isRecord(dump) ? [dump.resource_schemas, dump.data_source_schemas] : [null];
    if (!catalogs.every((catalog) => catalog === undefined || isRecord(catalog))) {
      throw refusal(`its entry for ${source} is malformed`);
    }
    try {
      return readSchema(dump as ProviderDump);
    } catch (error) {
      throw refusal(`its entry for ${source} cannot be read (${messageOf(error)})`);
    }
  };
  return new Map(entries.map(([source, dump]) => [source, () => read(source, dump)]));
}
