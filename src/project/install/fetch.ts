import { basename, resolve } from "node:path";
import { assertExecutable } from "../../plugin/executable.js";
import { binaryHash } from "../../registry/binary-hash.js";
import { type Obtained, obtain } from "../../registry/obtain.js";
import type { Report } from "../../registry/progress.js";
import { parseSource } from "../../registry/source.js";
import { isVersion } from "../../registry/versions.js";
import type { ProviderSpec } from "../files/config.js";
import { BINARY_HASH, disagreement, type LockEntry } from "../files/lock.js";
import type { Project } from "../files/project.js";
import { rebuiltBinary } from "./installed.js";

/** The version in a name such as `terraform-provider-tls_v4.3.0_x5.exe`. */
export function versionInName(path: string): string | undefined {
  const version = /_v?(\d+\.\d+\.\d+[^_]*)/.exec(basename(path).replace(/\.exe$/i, ""))?.[1];
  return version !== undefined && isVersion(version) ? version : undefined;
}

async function localBinary(dir: string, path: string, version: string | undefined): Promise<Obtained> {
  const binary = resolve(dir, path);
  assertExecutable(binary);
  const hashes = [BINARY_HASH + (await binaryHash(binary))];
  return { version: version ?? versionInName(path) ?? "0.0.0", hashes, binary };
}

async function fetchEntry(dir: string, spec: ProviderSpec, locked: LockEntry, report: Report): Promise<Obtained> {
  if (spec.path === undefined) return obtain({ source: parseSource(spec.source), locked }, report);
  const local = await localBinary(dir, spec.path, locked.version);
  if (!local.hashes.some((hash) => locked.hashes.includes(hash))) throw rebuiltBinary(spec, locked);
  return { ...local, hashes: locked.hashes };
}

/** The newest version that the entry allows, or the binary at its path as that is now. */
export async function fetchNewest({ dir, lock }: Project, spec: ProviderSpec, report: Report): Promise<Obtained> {
  if (spec.path !== undefined) return localBinary(dir, spec.path, spec.version);
  const entry = lock.providers.get(spec.name);
  const locked = disagreement(spec, entry) === undefined ? entry : undefined;
  if (locked !== undefined && locked.version === spec.version) return fetchEntry(dir, spec, locked, report);
  const newest = await obtain({ source: parseSource(spec.source), constraint: spec.version }, report);
  // Asking again for a version that is locked must not let other bytes in under its number.
  return newest.version === locked?.version ? fetchEntry(dir, spec, locked, report) : newest;
}

/** What the lock holds, as long as that matches the entry; otherwise the newest that does. */
export async function fetchLocked(project: Project, spec: ProviderSpec, report: Report): Promise<Obtained> {
  const entry = project.lock.providers.get(spec.name);
  if (entry === undefined || disagreement(spec, entry) !== undefined) return fetchNewest(project, spec, report);
  return fetchEntry(project.dir, spec, entry, report);
}
