import { createHash } from "node:crypto";
import { UserError } from "../errors/user-error.js";
import type { Report } from "./progress.js";

/** Terraform's `h1:` hash, from each file's path (with `/`) and hex SHA-256. */
export function h1Of(files: ReadonlyMap<string, string>): string {
  const paths = [...files.keys()].sort((a, b) => Buffer.compare(Buffer.from(a), Buffer.from(b)));
  const listing = paths.map((path) => `${files.get(path)}  ${path}\n`).join("");
  return `h1:${createHash("sha256").update(listing).digest("base64")}`;
}

/** Whether this is a well-formed hash in a scheme that Spandrel can check. */
export function isHash(text: string): boolean {
  return /^(?:zh:[0-9a-f]{64}|h1:[A-Za-z0-9+/]{43}=)$/.test(text);
}

export function sortedHashes(hashes: readonly string[]): string[] {
  return [...new Set(hashes)].sort();
}

/** Whether the package's hashes agree with the promised ones, in every scheme that both have. */
export function keepsPromise(actual: readonly string[], promised: readonly string[]): boolean {
  return ["zh:", "h1:"].every((scheme) => {
    const ours = actual.filter((hash) => hash.startsWith(scheme));
    const theirs = promised.filter((hash) => hash.startsWith(scheme));
    return ours.length === 0 || theirs.length === 0 || ours.some((hash) => theirs.includes(hash));
  });
}

/** Hashes other platforms' packages in turn. A bad one does not stop this machine, but the user hears of it. */
export async function hashesOfPlatforms<Package extends { readonly platform: string }>(
  packages: readonly Package[],
  hashesOf: (item: Package) => Promise<readonly string[]>,
  report: Report,
): Promise<string[]> {
  const hashes: string[] = [];
  for (const item of packages) {
    try {
      hashes.push(...(await hashesOf(item)));
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      report({ kind: "warning", message: `the lock will have no hash for ${item.platform}: ${error.message}` });
    }
  }
  return hashes;
}
