// The files inside a saved plan (internal/plans/planfile).
import { open } from "node:fs/promises";
import { buffer } from "node:stream/consumers";
import { promisify } from "node:util";
import { BinaryReader } from "@bufbuild/protobuf/wire";
import yauzl from "yauzl";
import yazl from "yazl";
import { messageOf, UserError } from "../../errors/user-error.js";
import { formatLimit } from "../../text/numbers.js";
import { LOCK_FILE } from "../exec/installed.js";

const MOST_BYTES = 2 * 1024 ** 3;

export type Archive = ReadonlyMap<string, Buffer>;

async function isArchive(path: string): Promise<boolean> {
  const file = await open(path);
  const { buffer: start } = await file.read(Buffer.alloc(2)).finally(() => file.close());
  return start.toString() === "PK";
}

/** Undefined for anything else than a readable plan, such as one that OpenTofu has encrypted. */
export async function readArchive(path: string, name = path): Promise<Archive | undefined> {
  if (!(await isArchive(path))) return undefined;
  const entries = new Map<string, Buffer>();
  try {
    const zip = await promisify<string, yauzl.Options, yauzl.ZipFile>(yauzl.open)(path, { lazyEntries: true });
    const streamOf = promisify<yauzl.Entry, NodeJS.ReadableStream>(zip.openReadStream.bind(zip));
    let size = 0;
    const take = async (entry: yauzl.Entry): Promise<void> => {
      size += entry.uncompressedSize;
      if (size > MOST_BYTES) throw new Error(`it unpacks to more than ${formatLimit(MOST_BYTES)}`);
      entries.set(entry.fileName, await buffer(await streamOf(entry)));
      zip.readEntry();
    };
    await new Promise((resolve, reject) => {
      zip.on("entry", (entry: yauzl.Entry) => take(entry).catch(reject));
      zip.on("end", resolve).on("error", reject).readEntry();
    }).finally(() => zip.close());
  } catch (error) {
    throw new UserError(`cannot read the saved plan ${name}: ${messageOf(error)}.`);
  }
  return entries.has(LOCK_FILE) ? entries : undefined;
}

export function packArchive(archive: Archive): Promise<Buffer> {
  const zip = new yazl.ZipFile();
  for (const [name, content] of archive) zip.addBuffer(content, name);
  zip.end();
  return buffer(zip.outputStream);
}

/** A reader that stands at the value of a message's field. */
function readerAt(message: Uint8Array | undefined, wanted: number): BinaryReader | undefined {
  const reader = new BinaryReader(message ?? new Uint8Array());
  while (reader.pos < reader.len) {
    const [number, wireType] = reader.tag();
    if (number === wanted) return reader;
    reader.skip(wireType);
  }
  return undefined;
}

const fieldOf = (message: Uint8Array | undefined, wanted: number): Uint8Array | undefined =>
  readerAt(message, wanted)?.bytes();

/** `Plan.errored` in planfile.proto, of a plan that the engine has read. Terraform 1.4 and 1.5 leave it out of the JSON. */
export const hasErrored = (archive: Archive): boolean => readerAt(archive.get("tfplan"), 20)?.bool() ?? false;

/** `Plan.backend.workspace` in planfile.proto, which `show -json` leaves out. Undefined if the engine must refuse the plan. */
export function workspaceIn(archive: Archive): string | undefined {
  try {
    return new TextDecoder().decode(fieldOf(fieldOf(archive.get("tfplan"), 13), 3)) || undefined;
  } catch {
    return undefined;
  }
}
