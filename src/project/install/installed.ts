// Loaded at every plugin start: keep downloads and SDKs out of its imports.
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { UserError } from "../../errors/user-error.js";
import { CONFIG_FILE, LOCK_FILE } from "../../layout/names.js";
import type { KeptNames } from "../../projection/kept-names.js";
import { keptNamesOf } from "../../projection/places.js";
import { binaryHash } from "../../registry/binary-hash.js";
import { type ProviderSpec, readConfig } from "../files/config.js";
import { disagreement, type LockEntry, readLock } from "../files/lock.js";
import { fingerprint, readReceipt } from "../files/receipt.js";

export interface Installed {
  readonly name: string;
  readonly source: string;
  readonly version: string;
  readonly binary: string;
  readonly only: readonly string[];
  readonly kept: KeptNames;
  readonly typeNames: LockEntry["types"];
}

/** The one place where a provider's two entries become what the SDK and the plugin are both made from. */
export function installedAs(
  { name, source, only, shapes }: ProviderSpec,
  { version, names = {}, types }: LockEntry,
  binary: string,
): Installed {
  return { name, source, version, binary, only, kept: keptNamesOf(names, shapes), typeNames: types };
}

export function rebuiltBinary({ name, source, path }: ProviderSpec, { version }: LockEntry): UserError {
  const shown = /^[\w./:-]*$/.test(path ?? "") ? path : JSON.stringify(path);
  return new UserError(
    `the binary of ${name}, ${path}, has changed: it does not match the hash in ${LOCK_FILE}.\n` +
      `  If you rebuilt it, accept it with \`spandrel add ${source} ${version} --name ${name} --path ${shown}\`.\n` +
      "  Otherwise restore it and run `spandrel install`.",
  );
}

/** A provider as `install` left it, provided that nothing it was installed from has changed since. */
export async function loadInstalled(projectDir: string, name: string): Promise<Installed> {
  const stale = (cause: string): UserError => new UserError(`${cause}. Run \`spandrel install\` in ${projectDir}.`);
  const spec = readConfig(projectDir).providers.get(name);
  if (spec === undefined) throw stale(`${CONFIG_FILE} has no provider ${name}`);
  const entry = readLock(projectDir).providers.get(name);
  const reason = disagreement(spec, entry);
  if (reason !== undefined || entry === undefined) throw stale(`${LOCK_FILE} is out of date: ${reason}`);

  const receipt = readReceipt(projectDir, name);
  if (receipt === undefined) throw stale(`${name} is not installed on this machine`);
  if (receipt.installedFrom !== fingerprint(spec, entry)) {
    throw stale(`${name} has changed in ${CONFIG_FILE} or ${LOCK_FILE} since it was installed`);
  }
  const binary = resolve(projectDir, receipt.binary);
  if (!existsSync(binary)) throw stale(`the binary of ${name} is missing: ${binary}`);
  if ((await binaryHash(binary)) !== receipt.sha256) {
    if (spec.path !== undefined) throw rebuiltBinary(spec, entry);
    throw stale(`the binary of ${name}, ${binary}, has changed since it was checked against ${LOCK_FILE}`);
  }
  return installedAs(spec, entry, binary);
}
