// Which rule files hold in a folder: its own, and then each one above it that is `inherited` or `final`.
import { existsSync, realpathSync } from "node:fs";
import { dirname, relative, resolve } from "node:path";
import { nearMiss } from "../errors/suggest.js";
import { UserError } from "../errors/user-error.js";
import { foldersUpFrom, realPath, shellDir } from "../files/tree.js";
import { moduleDirs } from "../hcl/modules.js";
import { workspaceOf } from "../layout/workspace.js";
import { readText, shownPath } from "../yaml/text.js";
import type { RuleFile } from "./file-format.js";
import {
  addRuleFile,
  finalFilesFrom,
  finishLoading,
  hasPolicy,
  type Loading,
  openRuleFile,
  startLoading,
} from "./load.js";
import { isWellNamed, misnamed, ruleFilesIn } from "./misnamed.js";
import { type RuleFiles, ruleFilesFor } from "./originals.js";
import type { RuleSet } from "./rule-set.js";
import { isCopy, type TerragruntCopy, terragruntCopy } from "./terragrunt.js";

/** Where a folder's own file is. */
export type Search =
  /** In the project's folder. The file of a workspace that gives the project its providers holds too. */
  | { readonly engine: "pulumi" }
  /** The nearest from the root module up, or else from `startDir` up, where `spandrel exec` was run. */
  | { readonly engine: "terraform"; readonly startDir?: string };

/** The files that were found for a folder, misnamed ones too. */
interface Found {
  /** The folder that the user works in, where Terragrunt has made a copy of it. */
  readonly home?: string;
  /** The path that Terragrunt took to `home`. */
  readonly unitPath?: string | undefined;
  /** They are all in one folder. */
  readonly own: readonly string[];
  /** `own` is from further up, and so may serve other folders as well. */
  readonly isShared?: boolean;
  /** Nearest first. */
  readonly above: readonly string[];
  /** A folder above whose file holds without `inherited`. */
  readonly workspace?: string | undefined;
  /** Files that somebody may take to hold here, each with why it does not. */
  readonly ignored?: readonly (readonly [path: string, why: string])[];
}

const UNIT_NOT_FOUND =
  "the path that Terragrunt took to this unit cannot be found from here, so an inherited rule file above it may be " +
  "missed. Run this in the unit's folder, or in one above it.";

const filesUpFrom = (dir: string): string[] => foldersUpFrom(dir).flatMap(ruleFilesIn);
const textOf = (path: string | undefined): string | undefined => path && readText(path)?.text;

function forPulumi(dir: string): Found {
  const own = ruleFilesIn(dir);
  const above = filesUpFrom(dir).slice(own.length);
  return { own, above, workspace: above.length > 0 ? workspaceOf(dir) : undefined };
}

/** The files that came with the module which Terragrunt has copied. An original stands in for its copy. */
function sourcedFiles(dir: string, { unit, folders }: TerragruntCopy, written: RuleFiles): string[] {
  const above = written.upFrom(unit);
  // With `source = "../..//modules/db"` the copy takes in the folders above the unit too.
  const originalOf = (copy: string): string | undefined => above.find((path) => textOf(path) === textOf(copy));
  return folders
    .filter((folder) => folder !== dir || written.in(unit).length === 0)
    .flatMap(written.in)
    .map((path) => (folders[0] === dir && dirname(path) !== dir && originalOf(path)) || path)
    .filter((path) => !(above.includes(path) && mayBeInherited(path)));
}

function forTerraform(dir: string, startDir: string | undefined): Found {
  const copy = terragruntCopy(dir, startDir);
  const home = copy?.unit ?? dir;
  const written = ruleFilesFor(startDir);
  const isShared = written.in(home).length === 0;
  const sourced = copy ? sourcedFiles(dir, copy, written) : [];
  const fromStart = startDir === undefined ? [] : written.upFrom(realPath(startDir));
  const near = [...new Set([...(isShared ? sourced : []), ...written.upFrom(home)])];
  const files = near.length > 0 ? near : fromStart;
  const own = files.filter((path) => dirname(path) === dirname(files[0] ?? ""));

  const children = [...moduleDirs(dir, resolve(dir, process.env.TF_DATA_DIR || ".terraform"))].filter(([key]) => key);
  const each = (paths: string[], why: string): [string, string][] => paths.map((path) => [path, why]);
  const ignored = [
    ...each(sourced, "Terragrunt puts the unit's own file in its place. Name it under `include` there."),
    ...each(fromStart, `${shownPath(home)} is not below its folder.`),
    ...children.flatMap(([key, folder]) =>
      each(ruleFilesIn(folder), `the file of a child module (${key}) is not read. Name it under \`include\`.`),
    ),
  ];
  // These would hold if there were no nearer file, and no nearer file hides a `final` one.
  const finals = [...sourced, ...fromStart].filter(mayBeFinal);
  const above = [...new Set([...files, ...finals])].slice(own.length);
  return { home, unitPath: copy?.path, own, isShared, above, ignored };
}

/** Whether a file, which may not load, has a line that starts with `final:` and does not end with `false`. */
const mayBeFinal = (path: string): boolean =>
  /(^|[{,])\s*["']?final["']?\s*:(?!\s*false\b)/m.test(textOf(path)?.replaceAll(/#.*/g, "") ?? "");

/** Whether a file that cannot be loaded has `final`, or a key like `inherited`. */
function mayBeInherited(path: string): boolean {
  const keys = textOf(path)?.match(/\b[\w-]{6,12}(?=["']?\s*:)/g) ?? [];
  return !existsSync(path) || mayBeFinal(path) || keys.some((key) => nearMiss(key, ["inherited"]));
}

/** A key without a value counts, so that the loader comes to refuse it. */
const isInherited = (data: RuleFile): boolean =>
  (["inherited", "final"] as const).some((key) => data[key] ?? key in data);

/** Adds a file above the folder's own, or else says why it is worth naming. */
async function addFromAbove(loading: Loading, path: string, { workspace }: Found): Promise<string | undefined> {
  let yaml: ReturnType<typeof openRuleFile>;
  try {
    if (!isWellNamed(path)) throw misnamed(path);
    yaml = openRuleFile(path);
  } catch (error) {
    if (!(error instanceof UserError) || dirname(path) === workspace || mayBeInherited(path)) throw error;
    return `it is not inherited, and could not be: ${error.message}`;
  }
  if (isInherited(yaml.data) || dirname(path) === workspace)
    await addRuleFile(loading, path, yaml, loading.files.length + 1);
  else if (hasPolicy(yaml.data)) {
    const [nearest] = loading.files;
    const why = nearest === undefined ? "it is outside the project" : `${shownPath(nearest)} hides it`;
    return `${why}. Add \`inherited: true\` to it, and its rules hold in every folder below.`;
  }
  return undefined;
}

/** The files above the other paths to `dir`: those that were given, and those from where the user stands. */
function aboveLinks(given: readonly string[], dir: string, search: Search): string[] {
  const starts = [shellDir(), ...(search.engine === "terraform" && search.startDir ? [search.startDir] : [])];
  const fromStarts = starts.flatMap((start) =>
    [...given, dir].map((to) => resolve(start, relative(realPath(start), to))),
  );
  const own = filesUpFrom(dir).map(realPath);
  return [...new Set([...given, ...fromStarts])]
    .filter((path) => path !== dir && realPath(path) === dir)
    .flatMap(filesUpFrom)
    .filter((path) => !own.includes(realPath(path)));
}

/** As `findRuleSet`, but with the errors of single rules listed and not thrown. */
export async function loadFolder(given: string, search: Search): Promise<Loading> {
  const dir = realPath(given);
  const found = search.engine === "pulumi" ? forPulumi(dir) : forTerraform(dir, search.startDir);
  const loading = startLoading();
  if (search.engine === "terraform" && search.startDir && !found.unitPath && isCopy(dir))
    loading.warnings.push(UNIT_NOT_FOUND);
  const isRead = (path: string): boolean => existsSync(path) && loading.read.has(realpathSync(path));

  const own = found.own.find(isWellNamed);
  if (own !== undefined) {
    const yaml = openRuleFile(own);
    await addRuleFile(loading, own, yaml, found.isShared && isInherited(yaml.data) ? 1 : 0);
  }
  const stray = found.own.find((path) => !isRead(path));
  if (stray !== undefined) throw misnamed(stray);

  const unused = new Map<string, string | undefined>(found.ignored);
  const { home = dir, unitPath = home } = found;
  for (const path of aboveLinks([resolve(given), unitPath], home, search).filter((each) => !isRead(each))) {
    const why = `a symbolic link leads out of its folder, to ${home}. Name it under \`include\` there.`;
    if (mayBeInherited(path) && isInherited(openRuleFile(path).data))
      throw new UserError(`${path} is inherited, but would not hold here: ${why}`);
    unused.set(path, why);
  }
  for (const path of found.above) unused.set(path, await addFromAbove(loading, path, found));
  // A nearer file hides one that is not inherited, but not a final file which that one includes.
  for (const path of found.above
    .filter((each) => isWellNamed(each) && !isRead(each))
    .flatMap((each) => finalFilesFrom(each)))
    if (!isRead(path)) await addRuleFile(loading, path, openRuleFile(path), loading.files.length + 1);
  for (const [path, why] of unused)
    if (why !== undefined && !isRead(path)) loading.warnings.push(`${shownPath(path)} does not apply here: ${why}`);
  return loading;
}

/** All that holds in a Pulumi project or a root module. It throws if a file or a rule cannot be read. */
export const findRuleSet = async (dir: string, search: Search): Promise<RuleSet> =>
  finishLoading(await loadFolder(dir, search));

/** The paths of the `final` files that hold in a folder, included ones too. A fault in any other file does no harm. */
export function finalFilesIn(given: string, search: Search): string[] {
  const dir = realPath(given);
  const { own, above } = search.engine === "pulumi" ? forPulumi(dir) : forTerraform(dir, search.startDir);
  return [...own, ...above]
    .filter(isWellNamed)
    .flatMap((path) => (mayBeFinal(path) && openRuleFile(path).data.final ? path : finalFilesFrom(path)));
}
