import { existsSync, readFileSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { messageOf, UserError } from "../../errors/user-error.js";
import { moduleFileNames } from "../../hcl/modules.js";
import { settingsOf } from "../../hcl/syntax.js";
import { isHash } from "../../registry/hashes.js";
import { LIMITS } from "../../registry/limits.js";
import { findBinary, folderHash, namesIn } from "../../registry/package-folder.js";
import { currentPlatform } from "../../registry/platform.js";
import { formatLimit } from "../../text/numbers.js";
import { type EngineName, isOnPath } from "./programs.js";

export const LOCK_FILE = ".terraform.lock.hcl";

/** A root module, and what decides which binaries an engine runs for it. */
export interface Folder {
  readonly dir: string;
  readonly engine: EngineName;
  readonly env: NodeJS.ProcessEnv;
  /** The user's own `dev_overrides`. */
  readonly overrides: ReadonlyMap<string, string>;
}

export interface Installed {
  /** As the lock, or else the user's override, spells it. */
  readonly source: string;
  readonly binary: string;
}

interface Locked {
  version: string;
  readonly hashes: string[];
}

export const isModule = (dir: string): boolean => existsSync(join(dir, LOCK_FILE)) || moduleFileNames(dir).length > 0;

export const dataDir = ({ dir, env }: Pick<Folder, "dir" | "env">): string =>
  resolve(dir, env.TF_DATA_DIR || ".terraform");

/** As `WorkspaceOverridden` in internal/command/meta.go finds it. */
export function workspaceOf(folder: Pick<Folder, "dir" | "env">): string {
  const path = join(dataDir(folder), "environment");
  return folder.env.TF_WORKSPACE || (existsSync(path) && readFileSync(path, "utf8").trim()) || "default";
}

export const typeOf = (source: string): string => source.split("/").at(-1)?.toLowerCase() ?? "";

/** A source with the parts that the engine assumes. */
export function addressOf(source: string, engine: EngineName): string {
  const assumed = [engine === "tofu" ? "registry.opentofu.org" : "registry.terraform.io", "hashicorp"];
  const parts = source.toLowerCase().split("/");
  return [...assumed.slice(0, Math.max(0, 3 - parts.length)), ...parts].join("/");
}

export function readLock(dir: string): Map<string, Locked> {
  const path = join(dir, LOCK_FILE);
  const locks = new Map<string, Locked>();
  if (!existsSync(path)) return locks;
  try {
    if (statSync(path).size > LIMITS.configBytes) throw new Error(`it is over ${formatLimit(LIMITS.configBytes)}`);
    for (const setting of settingsOf(readFileSync(path, "utf8"))) {
      const [block, source, attribute] = setting.path;
      if (block !== "provider" || source === undefined) continue;
      const locked = locks.get(source) ?? { version: "", hashes: [] };
      locks.set(source, locked);
      if (attribute === "version") locked.version = setting.value ?? "";
      if (attribute === "hashes" && setting.value) locked.hashes.push(setting.value);
    }
  } catch (error) {
    throw new UserError(`cannot read ${path}: ${messageOf(error)}.`);
  }
  return locks;
}

/** The engine does not check a provider that is overridden against the lock, so that is done here. */
async function lockedBinary(folder: Folder, source: string, { version, hashes }: Locked): Promise<string> {
  const advice = `Run \`${folder.engine} init\` in ${folder.dir}.`;
  const versionDir = join(dataDir(folder), "providers", source, version);
  // An emulated engine installs for another processor than Node's.
  const platforms = (await namesIn(versionDir)).filter((name) => /^[a-z]+_[a-z\d]+$/.test(name));
  const dir = join(versionDir, (platforms.length === 1 && platforms[0]) || currentPlatform());
  if ((await namesIn(dir)).length === 0)
    throw new UserError(`${LOCK_FILE} names ${source} ${version}, which is not installed. ${advice}`);
  if (hashes.some(isHash) && !hashes.includes(await folderHash(dir)))
    throw new UserError(`the installed ${source} ${version} matches none of the checksums in ${LOCK_FILE}. ${advice}`);
  return findBinary(dir, typeOf(source), dir);
}

/** Every binary that the engine could start in this folder. */
export async function installedProviders(folder: Folder): Promise<Installed[]> {
  const found: Installed[] = [];
  const locks = readLock(folder.dir);
  for (const [source, path] of folder.overrides) {
    locks.delete(addressOf(source, folder.engine));
    // An override holds for all of a user's folders. If it leads nowhere, the engine cannot use it either.
    const dir = resolve(folder.dir, path);
    if ((await namesIn(dir)).some((name) => name.startsWith(`terraform-provider-${typeOf(source)}`)))
      found.push({ source, binary: await findBinary(dir, typeOf(source), dir) });
  }
  for (const [source, locked] of locks) found.push({ source, binary: await lockedBinary(folder, source, locked) });
  return found;
}

/** For when no command line says which engine a folder is for. */
export function likelyEngine(dir: string, env: NodeJS.ProcessEnv): EngineName {
  const isTofus = [...readLock(dir).keys()].some((source) => source.startsWith("registry.opentofu.org/"));
  return isTofus || !isOnPath("terraform", env) ? "tofu" : "terraform";
}
