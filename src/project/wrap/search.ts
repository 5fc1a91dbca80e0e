// Where the engine would find a plugin if the wrapper were not there.
import { existsSync, readdirSync, realpathSync } from "node:fs";
import { homedir, userInfo } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import { didYouMean } from "../../errors/suggest.js";
import { UserError } from "../../errors/user-error.js";
import { WRAPPERS_FOLDER } from "../../layout/names.js";
import { pluginsOf } from "../../layout/pulumi-file.js";
import { isProgram, isShim } from "../../process/locate.js";
import { compareVersions, isStable, isVersion } from "../../registry/versions.js";
import type { TextFile } from "../../yaml/text.js";
import { isWrapper, packagesOf } from "./entries.js";

/** One copy of a plugin. */
export interface Copy {
  readonly folder: string;
  /** Without one, it serves whichever version is asked for. */
  readonly version: string | undefined;
}

/** The copies of a plugin in the order in which the engine tries them. */
export interface Copies {
  readonly projectDir: string;
  readonly name: string;
  readonly list: readonly Copy[];
}

const EXTENSIONS = process.platform === "win32" ? [".exe", ".cmd"] : [""];
const SHIPPED_WITH_PULUMI = /^pulumi-(language-.*|resource-pulumi-(nodejs|python))$/;

export const isSwitchedOn = (variable: string): boolean => /^(1|true)$/i.test(process.env[variable] ?? "");

export const programIn = (folder: string, program: string): string | undefined =>
  EXTENSIONS.map((extension) => join(folder, program + extension)).find((path) => existsSync(path));

function onPath(program: string): string | undefined {
  const folders = (process.env.PATH ?? "").split(delimiter).map((folder) => resolve(folder));
  return folders
    .filter((folder) => !folder.includes(join(WRAPPERS_FOLDER)))
    .map((folder) => programIn(folder, program))
    .find((path) => path !== undefined && isProgram(path) && !isShim(path));
}

/** The folder on PATH, or beside the CLI, that holds a program. */
function ambientFolder(program: string, pulumi?: string): string | undefined {
  const found = isSwitchedOn("PULUMI_IGNORE_AMBIENT_PLUGINS") ? undefined : onPath(program);
  const cli = found === undefined && SHIPPED_WITH_PULUMI.test(program) ? (pulumi ?? onPath("pulumi")) : undefined;
  const path = found ?? (cli && programIn(dirname(realpathSync(cli)), program));
  return path && dirname(path);
}

function userHome(): string {
  try {
    // The engine asks the system, and not $HOME.
    return userInfo().homedir;
  } catch {
    return homedir();
  }
}

const pluginCache = (): string => resolve(process.env.PULUMI_HOME || join(userHome(), ".pulumi"), "plugins");

/** The installed plugins of a kind, in the order of the engine's liking: stable ones first, then the newest. */
function installed(kind: string): (Copy & { name: string; version: string })[] {
  const cache = pluginCache();
  const entries = existsSync(cache) ? readdirSync(cache, { withFileTypes: true }) : [];
  return entries
    .flatMap((entry) => {
      const [, itsKind, name = "", version = ""] = /^([a-z]+)-(.+)-v(\d.*)$/.exec(entry.name) ?? [];
      const folder = join(cache, entry.name);
      const isWhole = entry.isDirectory() && !/\.tmp\d+$/.test(version) && !existsSync(`${folder}.partial`);
      return itsKind === kind && isVersion(version) && isWhole ? [{ name, version, folder }] : [];
    })
    .sort((a, b) => Number(isStable(b.version)) - Number(isStable(a.version)) || compareVersions(b.version, a.version));
}

export const installedNames = (): string[] => installed("resource").map(({ name }) => name);

/** Without `pulumi`, the project's own entries are left out. `cli` is the Pulumi that runs, if not the one on PATH. */
export function findCopies(projectDir: string, pulumi: TextFile | undefined, name: string, cli?: string): Copies {
  const ambient = ambientFolder(`pulumi-resource-${name}`, cli);
  const all: Copy[] = [
    ...(pulumi ? pluginsOf(pulumi) : [])
      .filter((entry) => entry.name === name && !isWrapper(entry) && !entry.folder.startsWith(WRAPPERS_FOLDER))
      .map(({ folder, version }) => ({ folder: resolve(projectDir, folder), version })),
    ...(pulumi ? packagesOf(pulumi) : [])
      .filter((entry) => entry.name === name && entry.isLocal)
      .map(({ source }) => ({ folder: resolve(projectDir, source), version: undefined })),
    ...(ambient === undefined ? [] : [{ folder: ambient, version: undefined }]),
    ...installed("resource").filter((plugin) => plugin.name === name),
  ];
  const last = all.findIndex(({ version }) => version === undefined);
  return { projectDir, name, list: last < 0 ? all : all.slice(0, last + 1) };
}

/** With what has been installed since. */
export function rescan(copies: Copies): Copies {
  const found = installed("resource").filter(({ name }) => name === copies.name);
  return { ...copies, list: [...copies.list.filter(({ folder }) => dirname(folder) !== pluginCache()), ...found] };
}

export function findLanguageHost(runtime: string): string | undefined {
  const program = `pulumi-language-${runtime}`;
  const folder = ambientFolder(program) ?? installed("language").find(({ name }) => name === runtime)?.folder;
  return folder && programIn(folder, program);
}

export function missing({ name, list }: Copies, version: string | undefined): UserError {
  const names = new Set(installedNames());
  const others = list.length > 0 ? ` There is only ${list.map((copy) => copy.version).join(", ")}.` : "";
  return new UserError(
    `the plugin ${name}${version ? ` ${version}` : ""} is not in ${pluginCache()}, on PATH or in the project.` +
      `${others || didYouMean(name, names)}\n` +
      `  Run \`pulumi plugin install resource ${name} ${version ?? "VERSION"}\`, ` +
      "with `--server URL` if it is not one of Pulumi's own.",
  );
}

/** The copy that the engine would run for a version, or for a provider that names none. No other stands in for it. */
export function copyFor(copies: Copies, asked: string | undefined): Copy | undefined {
  const version = asked
    ?.trim()
    .replace(/^v/, "")
    .replace(/^\d+$/, "$&.0")
    .replace(/^\d+\.\d+$/, "$&.0");
  if (version !== undefined && !isVersion(version))
    throw new UserError(`the stack asks for ${copies.name} at \`${version.slice(0, 200)}\`, which is not a version.`);
  const fits = (copy: Copy): boolean => !version || !copy.version || compareVersions(copy.version, version) === 0;
  return copies.list.find((each) => each.version === version && version) ?? copies.list.find(fits);
}

export function chooseCopy(copies: Copies, version: string | undefined): Copy {
  const copy = copyFor(copies, version);
  if (copy === undefined) throw missing(copies, version);
  return copy;
}
