import { mkdir, readFile, rename, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { codeOf, UserError } from "../errors/user-error.js";
import { unpackArchive } from "./archive.js";
import { binaryHash } from "./binary-hash.js";
import { cacheDir } from "./cache-dir.js";
import { isHash, keepsPromise, sortedHashes } from "./hashes.js";
import type { Archive } from "./origin.js";
import { findBinary, folderHash, namesIn } from "./package-folder.js";
import { currentPlatform } from "./platform.js";
import type { Report } from "./progress.js";
import { formatSource, type Source } from "./source.js";
import { withStaging } from "./staging.js";

// An entry is named after its zip's hash and appears by one rename. So installs need no lock, a killed one
// leaves no half entry, and two mirrors that disagree about a version never overwrite each other.

/** One version of one provider, for this machine. */
export interface Slot {
  readonly source: Source;
  readonly version: string;
}

export interface Package {
  readonly folder: string;
  readonly hashes: readonly string[];
}

/** What a package must be to enter the cache. */
export interface Demands {
  /** Names the package in an error. */
  readonly described: string;
  readonly promised: readonly string[];
  /** Throws to refuse. */
  approve(hashes: readonly string[]): void;
}

const FILES = "files";
const RECEIPT = "hashes.txt";
const PUBLISH_ATTEMPTS = 8;
const FIRST_PAUSE_MS = 100;

function slotFolder({ source, version }: Slot): string {
  const host = source.host.replace(":", "_");
  return join(cacheDir(), "providers", host, source.namespace, source.type, version, currentPlatform());
}

async function receiptOf(entry: string): Promise<string[]> {
  return (await readFile(join(entry, RECEIPT), "utf8").catch(() => "")).split("\n").filter(isHash);
}

async function isIntact(entry: string, hashes: readonly string[]): Promise<boolean> {
  return hashes.includes(await folderHash(join(entry, FILES)).catch(() => ""));
}

/** A cached package whose hashes are `wanted`, and whose files still have them. */
export async function findCached(
  slot: Slot,
  wanted: (hashes: readonly string[]) => boolean,
  report: Report,
): Promise<Package | undefined> {
  for (const name of await namesIn(slotFolder(slot)).catch(() => [])) {
    const entry = join(slotFolder(slot), name);
    const hashes = await receiptOf(entry);
    if (!hashes.some((hash) => hash.startsWith("zh:")) || !wanted(hashes)) continue;
    if (await isIntact(entry, hashes)) return { folder: join(entry, FILES), hashes };
    const message = `the cached ${formatSource(slot.source)} ${slot.version} does not match its checksum, and is not used: ${entry}`;
    report({ kind: "warning", message });
  }
  return undefined;
}

async function publish(draft: string, entry: string, hashes: readonly string[]): Promise<void> {
  for (let attempt = 1; ; attempt++) {
    let held: boolean;
    try {
      return await rename(draft, entry);
    } catch (error) {
      // Windows says this of an entry that exists, but also while a virus scanner has the new binary open.
      held = ["EPERM", "EBUSY"].includes(codeOf(error) ?? "");
      const taken = ["ENOTEMPTY", "EEXIST", "ENOTDIR"].includes(codeOf(error) ?? "");
      if (!(held || taken) || attempt === PUBLISH_ATTEMPTS) throw error;
    }
    // Another install came first, and its copy may be running already.
    if ((await receiptOf(entry)).join() === hashes.join() && (await isIntact(entry, hashes))) return;
    // If this fails, another install is mending the entry, or the next rename says what is wrong.
    await rename(entry, `${draft}-damaged-${attempt}`).catch(() => {});
    if (held) await sleep(FIRST_PAUSE_MS * 2 ** (attempt - 1));
  }
}

function checkPromise(hashes: readonly string[], { described, promised }: Demands): void {
  if (keepsPromise(hashes, promised)) return;
  throw new UserError(
    `${described} does not match its published checksum, and is refused. It was damaged or altered on the way.\n` +
      `  Expected: ${promised.join(", ")}\n  Found: ${hashes.join(", ")}`,
  );
}

/** Fetches, verifies and unpacks an archive. Nothing stays in the cache unless all of that succeeds. */
export function addToCache(slot: Slot, archive: Archive, demands: Demands): Promise<Package> {
  return withStaging(async (staging) => {
    const zip = archive.kind === "zip" ? archive.path : join(staging, "package.zip");
    if (archive.kind === "download") await archive.saveAs(zip);
    const digest = await binaryHash(zip);
    checkPromise([`zh:${digest}`], demands);

    const draft = join(staging, "entry");
    const hashes = sortedHashes([`zh:${digest}`, ...(await unpackArchive(zip, demands.described, join(draft, FILES)))]);
    checkPromise(hashes, demands);
    demands.approve(hashes);
    await findBinary(join(draft, FILES), slot.source.type, demands.described);
    await writeFile(join(draft, RECEIPT), `${hashes.join("\n")}\n`);

    // A part of the hash tells entries apart, and keeps paths within what Windows can start.
    const entry = join(slotFolder(slot), digest.slice(0, 20));
    await mkdir(slotFolder(slot), { recursive: true });
    await publish(draft, entry, hashes);
    return { folder: join(entry, FILES), hashes };
  });
}
