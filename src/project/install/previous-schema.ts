import { resolve } from "node:path";
import { UserError } from "../../errors/user-error.js";
import { loadSchema, schemaByHash } from "../../plugin/schema-cache.js";
import { binaryHash } from "../../registry/binary-hash.js";
import { obtain } from "../../registry/obtain.js";
import type { Report } from "../../registry/progress.js";
import { parseSource } from "../../registry/source.js";
import type { ProviderSchema } from "../../schema/model.js";
import { BINARY_HASH, type LockEntry } from "../files/lock.js";
import type { Project } from "../files/project.js";
import { readReceipt } from "../files/receipt.js";

/** The locked binary: the one that is installed if it is still there, or else fetched again. */
export async function previousBinary(
  project: Project,
  name: string,
  entry: LockEntry,
  report: Report,
): Promise<string> {
  const local = entry.hashes.find((hash) => hash.startsWith(BINARY_HASH))?.slice(BINARY_HASH.length);
  if (local === undefined) return (await obtain({ source: parseSource(entry.source), locked: entry }, report)).binary;
  for (const path of [readReceipt(project.dir, name)?.binary, project.config.providers.get(name)?.path]) {
    const binary = path && resolve(project.dir, path);
    if (binary && (await binaryHash(binary).catch(() => undefined)) === local) return binary;
  }
  throw new UserError("the binary that was locked is gone, or has been rebuilt.");
}

/** The schema of the locked version. The cache may have it after the version has left a mirror, or been rebuilt. */
export async function previousSchema(
  project: Project,
  name: string,
  entry: LockEntry,
  report: Report,
): Promise<ProviderSchema> {
  const receipt = readReceipt(project.dir, name);
  const sha256 = receipt?.hashes?.some((hash) => entry.hashes.includes(hash))
    ? receipt.sha256
    : entry.hashes.find((hash) => hash.startsWith(BINARY_HASH))?.slice(BINARY_HASH.length);
  const cached = sha256 === undefined ? undefined : await schemaByHash(sha256);
  return cached ?? loadSchema(await previousBinary(project, name, entry, report));
}
