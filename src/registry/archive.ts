import { createHash } from "node:crypto";
import { createWriteStream } from "node:fs";
import { mkdir, stat, utimes } from "node:fs/promises";
import { dirname, join, posix } from "node:path";
import { pipeline } from "node:stream/promises";
import zlib from "node:zlib";
// @ts-expect-error Its declarations for ES modules lack the default export that the module has.
import portableCrc32 from "buffer-crc32";
import type { Entry, ZipFile } from "yauzl";
import { messageOf, UserError } from "../errors/user-error.js";
import { formatLimit } from "../text/numbers.js";
import { binaryHash, CLOCK_TICK_MS, streamHash } from "./binary-hash.js";
import { h1Of, sortedHashes } from "./hashes.js";
import { LIMITS } from "./limits.js";

/** Node has its own, far quicker, from 20.15 on. */
const crc32: typeof zlib.crc32 = zlib.crc32 ?? portableCrc32.unsigned;

/** Takes one file of an archive and returns its hex SHA-256. */
type Consumer = (file: { path: string; executable: boolean }, bytes: AsyncIterable<Buffer>) => Promise<string>;

const UNIX = { typeMask: 0o170000, file: 0o100000, folder: 0o040000, executable: 0o111 };

const modeOf = (entry: Entry): number => entry.externalFileAttributes >>> 16;
const isFolder = (entry: Entry): boolean => entry.fileName.endsWith("/");
const shown = (entry: Entry): string => JSON.stringify(entry.fileName.slice(0, 200));

/** Checks the whole table of contents before a byte is unpacked. yauzl itself refuses `..` and absolute paths. */
async function safeEntries(zip: ZipFile): Promise<Entry[]> {
  if (zip.entryCount > LIMITS.packageEntries) throw new Error(`it has more than ${LIMITS.packageEntries} entries`);
  const entries = new Map<string, Entry>();
  let bytes = 0;
  for await (const entry of zip.eachEntry()) {
    const path = posix.normalize(entry.fileName);
    if (![0, UNIX.file, UNIX.folder].includes(modeOf(entry) & UNIX.typeMask)) {
      throw new Error(`${shown(entry)} is a link or a device, not a file`);
    }
    // On Windows a colon names a drive or a hidden stream.
    if (/[:\p{Cc}]/u.test(path)) throw new Error(`${shown(entry)} is not a safe file name`);
    if (path.split("/").length > LIMITS.packageDepth) throw new Error(`it is more than ${LIMITS.packageDepth} deep`);
    if (entries.has(path)) throw new Error(`it holds ${shown(entry)} twice`);
    bytes += entry.uncompressedSize;
    if (bytes > LIMITS.unpackedBytes) throw new Error(`it unpacks to more than ${formatLimit(LIMITS.unpackedBytes)}`);
    entries.set(path, entry);
  }
  return [...entries.values()];
}

/** yauzl stops an entry that outgrows its stated size, but leaves the checksum to its caller. */
async function* bytesOf(zip: ZipFile, entry: Entry): AsyncGenerator<Buffer> {
  let crc = 0;
  for await (const chunk of await zip.openReadStreamPromise(entry)) {
    crc = crc32(chunk, crc);
    yield chunk;
  }
  if (crc !== entry.crc32) throw new Error(`${shown(entry)} is damaged`);
}

async function readArchive(path: string, described: string, consume: Consumer): Promise<string[]> {
  const { default: yauzl } = await import("yauzl");
  let zip: ZipFile | undefined;
  try {
    if ((await stat(path)).size > LIMITS.archiveBytes) {
      throw new Error(`it is larger than ${formatLimit(LIMITS.archiveBytes)}`);
    }
    zip = await yauzl.openPromise(path, { autoClose: false });
    const unpacked = new Map<string, string>();
    const asListed = new Map<string, string>();
    for (const entry of await safeEntries(zip)) {
      if (isFolder(entry)) {
        asListed.set(entry.fileName, createHash("sha256").digest("hex"));
        continue;
      }
      const file = { path: posix.normalize(entry.fileName), executable: (modeOf(entry) & UNIX.executable) !== 0 };
      const hash = await consume(file, bytesOf(zip, entry));
      unpacked.set(file.path, hash);
      asListed.set(entry.fileName, hash);
    }
    // Terraform counts folder entries when it hashes a zip, but not once it is unpacked: both values are in use.
    return [h1Of(unpacked), h1Of(asListed)];
  } catch (error) {
    // A failed system call is the disk's fault, not the archive's.
    if (error instanceof Error && "syscall" in error) throw error;
    throw new UserError(`${described} is refused as an archive: ${messageOf(error).replace(/\p{Cc}|\.$/gu, "")}.`);
  } finally {
    zip?.close();
  }
}

/** The `zh:` and `h1:` hashes of a zip, without unpacking it. `described` names it in an error. */
export async function archiveHashes(path: string, described: string): Promise<string[]> {
  const zh = `zh:${await binaryHash(path)}`;
  return sortedHashes([zh, ...(await readArchive(path, described, (_file, bytes) => streamHash(bytes)))]);
}

/** Unpacks a zip into a new folder, and returns its `h1:` hashes. */
export async function unpackArchive(path: string, described: string, folder: string): Promise<string[]> {
  await mkdir(folder, { recursive: true });
  return readArchive(path, described, async (file, bytes) => {
    const target = join(folder, file.path);
    // Zips made on Windows carry no modes.
    const mode = file.executable || file.path.startsWith("terraform-provider-") ? 0o755 : 0o644;
    await mkdir(dirname(target), { recursive: true });
    await pipeline(bytes, createWriteStream(target, { flags: "wx", mode, flush: true }));
    // With an older time any later write shows, so the hash can be remembered at once.
    const earlier = new Date(Date.now() - 2 * CLOCK_TICK_MS);
    await utimes(target, earlier, earlier);
    return binaryHash(target);
  });
}
