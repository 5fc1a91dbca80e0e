// The folders of a repository in which an engine runs.
import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { foldersDownFrom } from "../../files/tree.js";
import { moduleDirs, moduleFileNames } from "../../hcl/modules.js";
import { isPulumiProject } from "../../layout/workspace.js";
import { isUnit, sourceOf, TERRAGRUNT_CACHE } from "../../rules/terragrunt.js";
import { LOCK_FILE } from "../../terraform/exec/installed.js";

/** A Pulumi project or a root module. */
export interface Stack {
  /** Where the engine runs. For a Terragrunt unit, that may be a copy of its module. */
  readonly dir: string;
  readonly engine: "pulumi" | "terraform";
  /** `init` has been run there. */
  readonly isInitialised: boolean;
}

const dataDir = (dir: string): string => resolve(dir, process.env.TF_DATA_DIR || ".terraform");

/** A unit has one copy for each source that it has had. */
const copiesOf = (unit: string): string[] =>
  [...foldersDownFrom(join(unit, TERRAGRUNT_CACHE)).keys()].filter((dir) => isUnit(dir) && existsSync(dataDir(dir)));

export function stacksIn(dir: string): Stack[] {
  const isInitialised = existsSync(join(dir, LOCK_FILE)) || existsSync(join(dir, ".terraform"));
  if (isPulumiProject(dir)) return [{ dir, engine: "pulumi", isInitialised }];
  const copies = isUnit(dir) ? copiesOf(dir) : [];
  if (copies.length > 0) return copies.map((copy) => ({ dir: copy, engine: "terraform", isInitialised: true }));
  return isInitialised || isUnit(dir) || moduleFileNames(dir).length > 0
    ? [{ dir, engine: "terraform", isInitialised }]
    : [];
}

/** Those among some folders, but for the modules that others call and the terragrunt.hcl that others include. */
export function stacksAmong(folders: readonly string[]): Stack[] {
  const stacks = folders.flatMap(stacksIn);
  const called = new Set([
    ...stacks.flatMap(({ dir }) => [...moduleDirs(dir, dataDir(dir)).values()].filter((each) => each !== dir)),
    ...folders.filter(isUnit).map(sourceOf),
  ]);
  const isParent = (dir: string): boolean =>
    isUnit(dir) && stacks.some((other) => other.dir.startsWith(join(dir, "/")));
  return stacks.filter(
    ({ dir, engine, isInitialised }) => engine === "pulumi" || isInitialised || !(called.has(dir) || isParent(dir)),
  );
}
