// An engine refuses a lock that no longer meets the module's constraints, but not for a provider that is overridden.
import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { UserError } from "../../errors/user-error.js";
import { satisfies } from "../../registry/versions.js";
import { addressOf, type Folder, type Installed, moduleFiles, readLock } from "./installed.js";

/** A larger file is generated, and is left to the engine. */
const MOST_BYTES = 16 * 1024 * 1024;
const STRING_OR_COMMENT = /("(?:[^"\\\n]|\\.)*")|(?:#|\/\/).*|\/\*[\s\S]*?\*\//g;
const REQUIRED_PROVIDERS = /(?:^[ \t]*required_providers|"required_providers"\s*:)\s*\{((?:[^{}]|\{[^{}]*\})*)\}/gm;

const argument = (name: string, entry: string): string | undefined =>
  new RegExp(`\\b${name}"?\\s*[=:]\\s*"([^"$\\\\]*)"`).exec(entry)?.[1];

/** The entries of `required_providers` that have a literal source and version, in either syntax. */
function requirementsIn(path: string): { source: string; constraint: string }[] {
  const file = statSync(path, { throwIfNoEntry: false });
  if (!file?.isFile() || file.size > MOST_BYTES) return [];
  return [...readFileSync(path, "utf8").replace(STRING_OR_COMMENT, "$1").matchAll(REQUIRED_PROVIDERS)]
    .flatMap(([, block]) => block?.match(/\{[^{}]*\}/g) ?? [])
    .flatMap((entry) => {
      const [source, constraint] = [argument("source", entry), argument("version", entry)];
      return source && constraint ? [{ source, constraint }] : [];
    });
}

/** The engine reports a constraint that makes no sense. */
function isBroken(constraint: string, version: string): boolean {
  try {
    return !satisfies(version, constraint);
  } catch {
    return false;
  }
}

export function refuseStaleLock({ dir, engine, overrides }: Folder, proxied: readonly Installed[]): void {
  const files = moduleFiles(dir);
  // Such files replace what others say, which only the engine can work out.
  if (files.some((name) => /(^|_)override\.|\.tofu/.test(name))) return;
  const locks = readLock(dir);
  for (const name of files) {
    for (const { source, constraint } of requirementsIn(join(dir, name))) {
      const address = addressOf(source, engine);
      const version = locks.get(address)?.version;
      const isOurs = proxied.some((provider) => provider.source === address) && !overrides.has(address);
      if (version && isOurs && isBroken(constraint, version))
        throw new UserError(
          `${name} requires ${address} ${constraint}, but the lock has ${version}. Run \`${engine} init -upgrade\`.`,
        );
    }
  }
}
