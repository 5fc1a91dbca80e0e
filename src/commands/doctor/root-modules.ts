// The folders in which Terraform or OpenTofu is meant to run, and whether each has the guard.
import { existsSync } from "node:fs";
import { basename, join, relative, resolve, sep } from "node:path";
import { UserError } from "../../errors/user-error.js";
import { foldersDownFrom, foldersUpFrom, realPath } from "../../files/tree.js";
import { filesOfModule, moduleFileNames, settingsIn } from "../../hcl/modules.js";
import type { Setting } from "../../hcl/syntax.js";
import { loadFolder } from "../../rules/find.js";
import { isUnit, sourceOf } from "../../rules/terragrunt.js";
import { type Guard, guardIn } from "../../terraform/exec/guard.js";
import { filesWithRules } from "../../terraform/exec/guard-rules.js";
import { GUARD_NAME } from "../../terraform/exec/session.js";
import { readText, shownPath } from "../../yaml/text.js";
import { stacksIn } from "./stacks.js";

export interface RootModule {
  readonly dir: string;
  /** A Terragrunt unit. */
  readonly isUnit: boolean;
}

function settingsOf(dir: string): Setting[] {
  try {
    return settingsIn(filesOfModule(dir), /module|backend|cloud/);
  } catch (error) {
    // The engine has more to say of a file that cannot be read.
    if (error instanceof UserError) return [];
    throw error;
  }
}

const callsOf = (dir: string): string[] =>
  settingsOf(dir).flatMap(({ path: [block, , key], value = "" }) =>
    block === "module" && key === "source" && /^\.\.?(\/|$)/.test(value) ? realPath(resolve(dir, value)) : [],
  );

const hasState = (dir: string): boolean =>
  ["terraform.tfstate", "terraform.tfstate.d"].some((name) => existsSync(join(dir, name))) ||
  settingsOf(dir).some(({ path: [block, key = ""] }) => block === "terraform" && /^(backend|cloud)$/.test(key));

/**
 * Those from this folder down. A required variable would break each caller of a module, so one that is called here is
 * none. Nor is one in a folder named `modules`, which may be called from elsewhere, unless it has a state.
 */
export function rootModulesFrom(start: string): RootModule[] {
  const top = realPath(start);
  const folders = [...foldersDownFrom(top).keys()];
  const units = folders.filter(isUnit);
  const modules = folders.filter((dir) => moduleFileNames(dir).length > 0);
  const called = new Set([...modules.flatMap(callsOf), ...units.map((unit) => realPath(sourceOf(unit) ?? unit))]);
  const isLibrary = (dir: string): boolean => relative(top, dir).split(sep).includes("modules") && !hasState(dir);
  const isParent = (dir: string): boolean => units.some((other) => other.startsWith(join(dir, sep)));
  return folders.flatMap((dir): RootModule[] => {
    if (units.includes(dir)) return isParent(dir) ? [] : [{ dir, isUnit: true }];
    return modules.includes(dir) && !called.has(dir) && !isLibrary(dir) ? [{ dir, isUnit: false }] : [];
  });
}

/** Terragrunt's files are not evaluated. It is enough that one in the unit or above it names the variable. */
function generatesGuard(unit: string): boolean {
  const names = foldersUpFrom(unit).flatMap((dir) =>
    (foldersDownFrom(dir, { depth: 0 }).get(dir) ?? []).map((name) => join(dir, name)),
  );
  return names.some((path) => /^[^.].*\.hcl$/.test(basename(path)) && readText(path)?.text.includes(GUARD_NAME));
}

export function guardOfRoot({ dir, isUnit }: RootModule): Guard | "generated" | undefined {
  if (!isUnit) return guardIn(filesOfModule(dir), "tofu");
  const folders = [dir, sourceOf(dir) ?? dir, ...stacksIn(dir).map((copy) => copy.dir)];
  return guardIn(folders.flatMap(filesOfModule), "tofu") ?? (generatesGuard(dir) ? "generated" : undefined);
}

async function hasRules(dir: string): Promise<boolean> {
  try {
    return filesWithRules((await loadFolder(dir, { engine: "terraform" })).files).length > 0;
  } catch (error) {
    // A file that does not load is meant to have some.
    if (error instanceof UserError) return true;
    throw error;
  }
}

/** A sentence for each root module from this folder down that has rules, and no guard that holds. */
export async function unguardedFrom(start: string): Promise<string[]> {
  const found: string[] = [];
  for (const root of rootModulesFrom(start)) {
    const guard = guardOfRoot(root);
    if (guard === "generated" || (guard && !guard.isString)) continue;
    if (!(await hasRules(root.dir))) continue;
    const name = root.dir === process.cwd() ? "this root module" : shownPath(root.dir);
    const fault = guard
      ? `the guard of ${name} lets a run with \`-target\` pass`
      : `${name} has rules and no guard, so a run without Spandrel ignores them`;
    found.push(`${fault}. Run \`spandrel init --guard\`.`);
  }
  return found;
}
