// Terragrunt also copies whole units: into a generated stack, and into a Git work tree for `--filter '[main...HEAD]'`.
// The rule files of such a folder are read where the team keeps them.
import { existsSync, readdirSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join, relative, resolve } from "node:path";
import { foldersDownFrom, foldersUpFrom, realPath } from "../files/tree.js";
import { fileAt, settingsIn } from "../hcl/modules.js";
import type { Setting } from "../hcl/syntax.js";
import { CONFIG_FILE } from "../layout/names.js";
import { readText } from "../yaml/text.js";
import { ruleFilesIn } from "./misnamed.js";

export const STACK_FOLDER = ".terragrunt-stack";
const STACK_FILE = "terragrunt.stack.hcl";

/** `createGitWorktrees` in internal/worktrees/worktrees.go makes them in the temporary folder. */
const isWorkTree = (folder: string): boolean => basename(folder).startsWith("terragrunt-worktree-");

export const workTreeOf = (folder: string): string | undefined => foldersUpFrom(folder).find(isWorkTree);

/** Those of every run of Terragrunt that is under way. */
export const workTrees = (): string[] =>
  readdirSync(tmpdir())
    .filter(isWorkTree)
    .map((name) => join(realPath(tmpdir()), name));

export const checkoutOf = (folder: string): string | undefined =>
  foldersUpFrom(folder).find((each) => existsSync(join(each, ".git")));

/** The `.git` folder that all work trees of a repository share. A linked one has a file there: `gitdir: X/worktrees/NAME`. */
function repositoryOf(checkout: string): string {
  const git = join(checkout, ".git");
  const linked = existsSync(join(git, "HEAD")) ? undefined : readText(git)?.text.match(/^gitdir: (.*)/)?.[1];
  return realPath(resolve(checkout, linked ?? git)).replace(/[/\\]worktrees[/\\][^/\\]+$/, "");
}

/** The checkout that a work tree of Terragrunt's was made from: the one where the user stands, or else the main one. */
function usersCheckout(workTree: string, startDir: string | undefined): string | undefined {
  const repository = repositoryOf(workTree);
  return [startDir && checkoutOf(realPath(startDir)), dirname(repository)].find(
    (each) => each && !isWorkTree(each) && repositoryOf(each) === repository,
  );
}

const isGenerated = (folder: string): boolean => existsSync(join(folder, ".terragrunt-stack-manifest"));

function stackSettings(stack: string): Setting[] {
  try {
    return settingsIn([fileAt(join(stack, STACK_FILE))]);
  } catch {
    // Terragrunt has read the file, and the original can be sought without it.
    return [];
  }
}

/** By the `unit` or `stack` block that made it, where `source` and `path` are plain text. */
function declaredSource(folder: string): string | undefined {
  const stack = foldersUpFrom(dirname(folder)).find((each) => existsSync(join(each, STACK_FILE)));
  if (stack === undefined) return undefined;
  const settings = stackSettings(stack);
  const leadsHere = (path: string): boolean =>
    [STACK_FOLDER, "."].some((base) => resolve(stack, base, path) === folder);
  const block = settings.find(({ path, value }) => path[2] === "path" && value !== undefined && leadsHere(value));
  const source = settings.find(({ path }) => path.join() === `${block?.path.slice(0, 2)},source`)?.value;
  if (source === undefined) return undefined;
  return [stack, originalOf(stack) ?? stack].map((from) => resolve(from, source)).find((path) => existsSync(path));
}

/** For a `source` such as `"${get_repo_root()}/units/db"`: the one folder of the repository that has the same files. */
function twinOf(folder: string): string | undefined {
  const textsIn = (each: string): string =>
    JSON.stringify([CONFIG_FILE, "terragrunt.hcl", STACK_FILE].map((name) => readText(join(each, name))?.text));
  const [top, texts] = [checkoutOf(folder), textsIn(folder)];
  // A copy does as well as its original unless it includes a file, so only then is the repository searched.
  if (top === undefined || !readText(join(folder, CONFIG_FILE))?.text.includes("include")) return undefined;
  const twins = [...foldersDownFrom(top)].filter(
    ([each, names]) => names.includes(CONFIG_FILE) && !isGenerated(each) && textsIn(each) === texts,
  );
  return twins.length === 1 ? twins[0]?.[0] : undefined;
}

const originalOf = (folder: string): string | undefined =>
  isGenerated(folder) ? (declaredSource(folder) ?? twinOf(folder)) : undefined;

/** Reads the rule files of a folder, and of all above it, nearest first. */
export interface RuleFiles {
  readonly in: (folder: string) => string[];
  readonly upFrom: (folder: string) => string[];
}

/**
 * A work tree holds another commit. There each file of the user's checkout takes the place of its older self, and one
 * that is gone, as that of a removed unit is, still holds.
 */
export function ruleFilesFor(startDir: string | undefined): RuleFiles {
  function inCheckout(folder: string): string | undefined {
    const workTree = workTreeOf(folder);
    const checkout = workTree && usersCheckout(workTree, startDir);
    return checkout && join(checkout, relative(workTree, folder));
  }
  function filesIn(folder: string): string[] {
    const original = originalOf(folder) ?? folder;
    const places = new Set([isGenerated(original) ? original : (inCheckout(original) ?? original), original, folder]);
    return [...places].map(ruleFilesIn).find(({ length }) => length > 0) ?? [];
  }
  function foldersFrom(folder: string): string[] {
    const above = dirname((isWorkTree(folder) && inCheckout(folder)) || folder);
    return above === folder ? [folder] : [folder, ...foldersFrom(above)];
  }
  return { in: filesIn, upFrom: (folder) => foldersFrom(folder).flatMap(filesIn) };
}
