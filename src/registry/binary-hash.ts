import { createHash, randomUUID } from "node:crypto";
import { type BigIntStats, createReadStream } from "node:fs";
import { mkdir, readFile, rename, rm, stat, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { messageOf, UserError } from "../errors/user-error.js";
import { cacheDir } from "./cache-dir.js";

/** Below this size, hashing costs no more than reading a memo. */
const SMALL_FILE = 1n << 20n;

/** File clocks tick this slowly at worst: a younger file could change again and keep its time. */
export const CLOCK_TICK_MS = 2000;

const sha256 = (text: string): string => createHash("sha256").update(text).digest("hex");

// No ctime, which a new hard link changes. The birth time tells a reused inode from its former file.
const fingerprintOf = (file: BigIntStats): string =>
  sha256([file.dev, file.ino, file.size, file.mtimeNs, file.birthtimeNs].join(" "));

// The second half is a check on the first, so that damage cannot pass for another hash.
const memoText = (fingerprint: string, hash: string): string => `${hash} ${sha256(fingerprint + hash)}\n`;
const memoPath = (fingerprint: string): string => join(cacheDir(), "hashes", fingerprint);

async function recall(fingerprint: string): Promise<string | undefined> {
  try {
    const text = await readFile(memoPath(fingerprint), "utf8");
    const hash = text.slice(0, 64);
    return text === memoText(fingerprint, hash) ? hash : undefined;
  } catch {
    return undefined;
  }
}

async function remember(fingerprint: string, hash: string): Promise<void> {
  const path = memoPath(fingerprint);
  const draft = `${path}.${randomUUID()}`;
  try {
    await mkdir(dirname(path), { recursive: true });
    await writeFile(draft, memoText(fingerprint, hash));
    await rename(draft, path);
  } finally {
    await rm(draft, { force: true });
  }
}

/** The hex SHA-256 of a stream's bytes. */
export async function streamHash(chunks: AsyncIterable<Uint8Array>): Promise<string> {
  const hash = createHash("sha256");
  for await (const chunk of chunks) hash.update(chunk);
  return hash.digest("hex");
}

/** The hex SHA-256 of a file. A large file is read once, and then only when it has changed. */
export async function binaryHash(path: string): Promise<string> {
  try {
    const file = await stat(path, { bigint: true });
    if (!file.isFile()) throw new Error("it is not a regular file");
    const fingerprint = fingerprintOf(file);
    const memorable = file.size >= SMALL_FILE && Math.abs(Date.now() - Number(file.mtimeMs)) > CLOCK_TICK_MS;
    const known = memorable ? await recall(fingerprint) : undefined;
    if (known !== undefined) return known;

    const hash = await streamHash(createReadStream(path, { highWaterMark: 1 << 20 }));
    if (memorable && fingerprintOf(await stat(path, { bigint: true })) === fingerprint) {
      // A cache that cannot be written only costs time.
      await remember(fingerprint, hash).catch(() => {});
    }
    return hash;
  } catch (error) {
    throw new UserError(`cannot read ${path}: ${messageOf(error)}`, { cause: error });
  }
}
