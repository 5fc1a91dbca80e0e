import { codeOf, messageOf, UserError } from "../errors/user-error.js";
import { binaryHash } from "./binary-hash.js";
import { addToCache, findCached, type Package } from "./cache.js";
import { keepsPromise, sortedHashes } from "./hashes.js";
import type { Origin } from "./origin.js";
import { withOrigins } from "./origins.js";
import { findBinary, folderHash } from "./package-folder.js";
import { currentPlatform } from "./platform.js";
import type { Progress, Report } from "./progress.js";
import { type Resolved, resolveBuilds } from "./resolve.js";
import { formatSource, type Source } from "./source.js";
import { checkConstraint, isVersion } from "./versions.js";

export interface ObtainRequest {
  readonly source: Source;
  /** Without one, the newest stable version. */
  readonly constraint?: string | undefined;
  /** Overrules `constraint`. The package must match one of the hashes, which come back as they are, sorted. */
  readonly locked?: { readonly version: string; readonly hashes: readonly string[] } | undefined;
}

export interface Obtained {
  readonly version: string;
  /** Sorted `h1:` and `zh:` hashes, for every platform that the source lists. */
  readonly hashes: readonly string[];
  readonly binary: string;
}

class LockMismatch extends UserError {}

const overlap = (a: readonly string[], b: readonly string[]): boolean => a.some((hash) => b.includes(hash));

function checkLock({ locked }: ObtainRequest, described: string, hashes: readonly string[]): void {
  if (locked === undefined || overlap(hashes, locked.hashes)) return;
  const onlyZips =
    !hashes.some((hash) => hash.startsWith("zh:")) && locked.hashes.some((hash) => hash.startsWith("zh:"));
  throw new LockMismatch(
    `${described} does not match any checksum in the lock, and is refused.\n` +
      `  Its hashes: ${hashes.join(", ")}\n` +
      `  It has changed since it was locked, or the lock has no hash for ${currentPlatform()}` +
      `${onlyZips ? " that an unpacked mirror can check (zh: hashes need the zip)" : ""}.\n` +
      "  If you trust this package, add its h1: hash to the provider's hashes in spandrel.lock.",
  );
}

/** The resolved build as a verified folder: where it lies, from the cache, or newly fetched. */
async function packageOf(
  request: ObtainRequest,
  { origin, version, build }: Resolved,
  report: Report,
): Promise<Package> {
  const { location } = build;
  const slot = { source: request.source, version };
  const place = location.kind === "download" ? `from ${origin.name}` : `at ${location.path}`;
  const described = `${formatSource(request.source)} ${version} ${place}`;
  const approve = (hashes: readonly string[]): void => checkLock(request, described, hashes);
  if (location.kind === "folder") {
    const hashes = [await folderHash(location.path)];
    approve(hashes);
    return { folder: location.path, hashes };
  }
  const promised = location.kind === "zip" ? [`zh:${await binaryHash(location.path)}`] : build.promised;
  // With a lock, the cache has been searched already.
  const reusable = request.locked === undefined && promised.length > 0;
  const cached = reusable ? await findCached(slot, (hashes) => keepsPromise(hashes, promised), report) : undefined;
  return cached ?? addToCache(slot, location, { described, promised, approve });
}

async function fromOrigins(request: ObtainRequest, origins: readonly Origin[], report: Report): Promise<Obtained> {
  const { source, locked } = request;
  const constraint = locked?.version ?? request.constraint ?? "";
  let mismatch: LockMismatch | undefined;
  for await (const resolved of resolveBuilds(origins, source, constraint, currentPlatform())) {
    try {
      const { folder, hashes } = await packageOf(request, resolved, report);
      const binary = await findBinary(folder, source.type, folder);
      const all = locked?.hashes ?? [...hashes, ...(await resolved.build.otherHashes())];
      return { version: resolved.version, hashes: sortedHashes(all), binary };
    } catch (error) {
      // The two public registries build the same version differently, and a mirror may hold both.
      if (!(error instanceof LockMismatch)) throw error;
      mismatch ??= error;
    }
  }
  throw mismatch;
}

async function fromCache({ source, locked }: ObtainRequest, report: Report): Promise<Obtained | undefined> {
  if (locked === undefined) return undefined;
  const { version } = locked;
  const cached = await findCached({ source, version }, (hashes) => overlap(hashes, locked.hashes), report);
  if (cached === undefined) return undefined;
  const binary = await findBinary(cached.folder, source.type, cached.folder);
  return { version, hashes: sortedHashes(locked.hashes), binary };
}

/** Finds a provider, verifies it, and returns the binary for this machine. */
export async function obtain(request: ObtainRequest, report: (event: Progress) => void): Promise<Obtained> {
  const { source, locked } = request;
  if (locked === undefined) checkConstraint(request.constraint ?? "");
  else if (!isVersion(locked.version)) {
    throw new UserError(
      `the lock gives ${formatSource(source)} the version \`${locked.version}\`, which is not one exact version.`,
    );
  }
  try {
    const cached = await fromCache(request, report);
    return cached ?? (await withOrigins(source, report, (origins) => fromOrigins(request, origins, report)));
  } catch (error) {
    if (codeOf(error) === undefined) throw error;
    throw new UserError(`cannot get ${formatSource(source)}: ${messageOf(error)}`);
  }
}
