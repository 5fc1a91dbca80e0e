import { codeOf, messageOf, UserError } from "../errors/user-error.js";
import { originsOf } from "./origins.js";
import { findBinary, folderHash } from "./package-folder.js";
import { currentPlatform } from "./platform.js";
import type { Progress } from "./progress.js";
import { resolveBuilds } from "./resolve.js";
import { formatSource, type Source } from "./source.js";
import { checkConstraint } from "./versions.js";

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

/** Finds a provider, verifies it, and returns the binary for this machine. */
export async function obtain(request: ObtainRequest, _report: (event: Progress) => void): Promise<Obtained> {
  const { source, locked } = request;
  const constraint = locked?.version ?? request.constraint ?? "";
  checkConstraint(constraint);
  try {
    for await (const { version, build } of resolveBuilds(originsOf(source), source, constraint, currentPlatform())) {
      const folder = build.location.path;
      const binary = await findBinary(folder, source.type, folder);
      const hash = await folderHash(folder);
      if (locked !== undefined && !locked.hashes.includes(hash)) continue;
      const hashes = locked?.hashes ?? [hash, ...(await build.otherHashes())];
      return { version, hashes: [...new Set(hashes)].sort(), binary };
    }
  } catch (error) {
    if (codeOf(error) === undefined) throw error;
    throw new UserError(`cannot get ${formatSource(source)}: ${messageOf(error)}`);
  }
  throw new UserError(`${formatSource(source)} ${constraint} does not match any hash in the lock.`);
}
