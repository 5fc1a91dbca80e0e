// Which rule files hold in a folder: its own, and then each one above it that says `inherited: true`.
import { lstatSync, readdirSync, realpathSync } from "node:fs";
import { join, resolve, sep } from "node:path";
import { nearMiss } from "../errors/suggest.js";
import { UserError } from "../errors/user-error.js";
import { CONFIG_FILE } from "../project/files/layout.js";
import { readText, shownPath } from "../yaml/text.js";
import { addRuleFile, finishLoading, hasPolicy, type Loading, openRuleFile, startLoading } from "./load.js";
import { foldersUpFrom } from "./locate.js";
import type { RuleSet } from "./rule-set.js";

/** Where a folder's own file is. */
export type Search =
  /** In the project's folder. */
  | { readonly engine: "pulumi" }
  /** The nearest from the root module up, or else from `startDir` up, where `spandrel exec` was run. */
  | { readonly engine: "terraform"; readonly startDir?: string };

const LIKE_CONFIG_FILE = /^\.?spandrel\.ya?ml(\.txt|\.ya?ml)?\s*$/i;

/** The rule file of a folder, and any that is meant to be it. The listing tells letter case on every file system. */
export function ruleFilesIn(dir: string): string[] {
  try {
    return readdirSync(dir).flatMap((name) => (LIKE_CONFIG_FILE.test(name) ? join(dir, name) : []));
  } catch {
    // A folder may be open to pass through and not to list.
    return lstatSync(join(dir, CONFIG_FILE), { throwIfNoEntry: false }) ? [join(dir, CONFIG_FILE)] : [];
  }
}

const isWellNamed = (path: string): boolean => path.endsWith(sep + CONFIG_FILE);

function misnamed(path: string): UserError {
  const hasTwin = ruleFilesIn(join(path, "..")).some(isWellNamed);
  const advice = hasTwin ? `Move what ${path} holds into it.` : `Rename ${path}.`;
  return new UserError(`rules are read from ${CONFIG_FILE}. ${advice}`);
}

/** For a command that reads or writes a folder's file, and would otherwise take it to be missing. */
export function refuseMisnamed(dir: string): void {
  const files = ruleFilesIn(dir);
  if (files[0] !== undefined && !files.some(isWellNamed)) throw misnamed(files[0]);
}

const TERRAGRUNT_CACHE = `${sep}.terragrunt-cache${sep}`;

/**
 * Terragrunt runs the engine in a copy of the module, and copies the unit's files over it (`DownloadTerraformSource`
 * in download_source.go). The unit's own file is read in place of its copy, so that a relative `include` holds.
 */
function foldersToSearch(dir: string): string[] {
  const [unit = dir] = dir.split(TERRAGRUNT_CACHE);
  return foldersUpFrom(unit !== dir && ruleFilesIn(unit).length > 0 ? unit : dir);
}

/** Whether a file that cannot be loaded has a key like `inherited`. */
const mayBeInherited = (path: string): boolean =>
  (readText(path)?.text.match(/\b[\w-]{6,12}(?=["']?\s*:)/g) ?? ["inherited"]).some((key) =>
    nearMiss(key, ["inherited"]),
  );

/** A file above the folder's own is inherited, or else it is named. */
async function addFromAbove(loading: Loading, path: string, depth: number): Promise<void> {
  const notApplied = (why: string): void => {
    if (!loading.read.has(realpathSync(path))) loading.warnings.push(`${shownPath(path)} does not apply here${why}`);
  };
  let yaml: ReturnType<typeof openRuleFile>;
  try {
    if (!isWellNamed(path)) throw misnamed(path);
    yaml = openRuleFile(path);
  } catch (error) {
    if (!(error instanceof UserError) || mayBeInherited(path)) throw error;
    return notApplied(`, and cannot be used: ${error.message}`);
  }
  if (yaml.data.inherited) return addRuleFile(loading, path, yaml, depth);
  if (!hasPolicy(yaml.data) || yaml.data.inherited === false) return;
  const [nearest] = loading.files;
  const hidden = nearest === undefined ? "" : `: ${shownPath(nearest)} hides it`;
  notApplied(`${hidden}. Add \`inherited: true\` to it, and its rules hold in every folder below.`);
}

/** As `findRuleSet`, but with the errors of single rules listed and not thrown. */
export async function loadFolder(dir: string, search: Search): Promise<Loading> {
  const loading = startLoading();
  const here = foldersToSearch(resolve(dir)).map(ruleFilesIn);
  const startDir = search.engine === "terraform" ? search.startDir : undefined;
  const fromStart = startDir === undefined ? [] : foldersUpFrom(resolve(startDir)).map(ruleFilesIn);
  const levels = here.flat().length > 0 ? here : fromStart;
  const own = (search.engine === "pulumi" ? levels[0] : levels.find((files) => files.length > 0)) ?? [];

  const path = own.find(isWellNamed);
  if (path !== undefined) await addRuleFile(loading, path, openRuleFile(path), 0);
  const stray = own.find((each) => each !== path && !loading.read.has(realpathSync(each)));
  if (stray !== undefined) throw misnamed(stray);

  const above = levels.flat().filter((each) => !own.includes(each));
  for (const each of above) await addFromAbove(loading, each, loading.files.length + (path === undefined ? 1 : 0));
  return loading;
}

/** All that holds in a Pulumi project or a root module. It throws if a file or a rule cannot be read. */
export const findRuleSet = async (dir: string, search: Search): Promise<RuleSet> =>
  finishLoading(await loadFolder(dir, search));
