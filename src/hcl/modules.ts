// The source of a root module and of the modules that it calls.
import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { messageOf, UserError } from "../errors/user-error.js";
import { formatLimit } from "../text/numbers.js";
import { moduleSettingsOf } from "./module-file.js";
import type { Setting } from "./syntax.js";

const MOST_BYTES = 64 * 1024 * 1024;

export interface ModuleFile {
  readonly name: string;
  text(): string;
}

/** The files of a module by its key, which is `a.b` for `module.a.module.b` and empty for the root. */
export type ModuleFiles = (key: string) => readonly ModuleFile[];

/** The names of a folder's configuration files. */
export const moduleFileNames = (dir: string): string[] =>
  existsSync(dir) ? readdirSync(dir).filter((name) => /^[^.].*\.(tf|tofu)(\.json)?$/.test(name)) : [];

export const fileAt = (path: string): ModuleFile => ({
  name: path,
  text() {
    if (statSync(path).size > MOST_BYTES) throw new Error(`it is over ${formatLimit(MOST_BYTES)}`);
    return readFileSync(path, "utf8");
  },
});

export const filesOfModule = (dir: string): ModuleFile[] => moduleFileNames(dir).map((name) => fileAt(join(dir, name)));

const TOFU_FILE = /\.tofu(\.json)?$/;

/** Terraform reads no `.tofu` file, and OpenTofu reads `main.tofu` in the place of `main.tf`. */
export function readBy(engine: "tofu" | "terraform", files: readonly ModuleFile[]): ModuleFile[] {
  const isTofus = ({ name }: ModuleFile): boolean => TOFU_FILE.test(name);
  if (engine === "terraform") return files.filter((file) => !isTofus(file));
  const hidden = new Set(files.filter(isTofus).map(({ name }) => name.replace(TOFU_FILE, ".tf$1")));
  return files.filter(({ name }) => !hidden.has(name));
}

/** The folder of each module by its key, as `init` noted them (internal/modsdir/manifest.go). */
export function moduleDirs(dir: string, dataDir: string): Map<string, string> {
  const path = join(dataDir, "modules", "modules.json");
  try {
    const listed: { Key: string; Dir: string }[] = existsSync(path) ? JSON.parse(fileAt(path).text()).Modules : [];
    return new Map([...(listed ?? []).map(({ Key, Dir }) => [Key, resolve(dir, Dir)] as const), ["", dir]]);
  } catch (error) {
    throw new UserError(`cannot read ${path}: ${messageOf(error)}. Run \`init\` again.`);
  }
}

export function filesOnDisk(dir: string, dataDir: string): ModuleFiles {
  const dirs = moduleDirs(dir, dataDir);
  return (key) => {
    const folder = dirs.get(key);
    return folder === undefined ? [] : filesOfModule(folder);
  };
}

/** The settings of those files whose text has a match, which spares reading the rest. */
export const settingsIn = (files: readonly ModuleFile[], wanted = /./): Setting[] =>
  files.flatMap((file) => {
    try {
      const text = file.text();
      return wanted.test(text) ? moduleSettingsOf(file.name, text) : [];
    } catch (error) {
      throw new UserError(`cannot read ${file.name}: ${messageOf(error)}.`);
    }
  });
