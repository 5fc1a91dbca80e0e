// Terragrunt runs the engine in a copy of the module, at DOWNLOAD_DIR/HASH_OF_UNIT/HASH_OF_SOURCE[/SUBFOLDER], and
// copies the unit's files over it (`NewSource` in tf/source.go). The rule files are read where they were written.
import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { join, relative, resolve, sep } from "node:path";
import { foldersDownFrom, foldersUpFrom, realPath } from "../files/tree.js";
import { fileAt, settingsIn } from "../hcl/modules.js";
import { checkoutOf, STACK_FOLDER, workTrees } from "./originals.js";

export const TERRAGRUNT_CACHE = ".terragrunt-cache";
const TERRAGRUNT_FILES = ["terragrunt.hcl", "terragrunt.hcl.json"];

export const isUnit = (dir: string): boolean => TERRAGRUNT_FILES.some((name) => existsSync(join(dir, name)));

export interface TerragruntCopy {
  /** The folder of terragrunt.hcl. */
  readonly unit: string;
  /** The path that Terragrunt took to it, if that can be told. */
  readonly path: string | undefined;
  /** From the module up, the folders that were copied. They are the originals where `sourceOf` can tell. */
  readonly folders: readonly string[];
}

/** The folder of a unit's module, if that is a local one and `source` is plain text. */
export function sourceOf(unit: string): string | undefined {
  const files = TERRAGRUNT_FILES.map((name) => join(unit, name)).filter((path) => existsSync(path));
  try {
    const source = settingsIn(files.map(fileAt)).find(({ path }) => path.join() === "terraform,source")?.value;
    return source !== undefined && existsSync(resolve(unit, source)) ? resolve(unit, source) : undefined;
  } catch {
    // Terragrunt has read the file, and the copy can stand in for the source.
    return undefined;
  }
}

const hashOf = (unit: string): string => createHash("sha1").update(unit).digest("base64url");

export const isCopy = (dir: string): boolean => existsSync(join(dir, ".terragrunt-module-manifest"));

/** Terragrunt hashes a unit's path as it came to it, links and all. The nearest and cheapest places are tried first. */
function pathAround(startDir: string, isUnit: (folder: string) => boolean): string | undefined {
  const starts = [...new Set([startDir, realPath(startDir)])];
  const fromEachStart = (folder: string): string[] => starts.map((start) => join(start, relative(startDir, folder)));
  const foldersBelow = (top: string, throughLinks = false): string[] => [
    ...foldersDownFrom(top, { throughLinks, alsoInto: [STACK_FOLDER] }).keys(),
  ];
  return (
    starts.flatMap(foldersUpFrom).find(isUnit) ??
    foldersBelow(startDir).flatMap(fromEachStart).find(isUnit) ??
    workTrees()
      .flatMap((top) => foldersBelow(top))
      .find(isUnit) ??
    foldersBelow(startDir, true).flatMap(fromEachStart).find(isUnit) ??
    // With `--graph` or `--queue-include-external`, Terragrunt also runs units beside the one that it was started in.
    starts
      .flatMap((start) => checkoutOf(start) ?? [])
      .flatMap((top) => foldersBelow(top))
      .find(isUnit)
  );
}

/**
 * Undefined unless `dir` is such a copy. With a link or a download folder of the user's, the unit is sought around
 * `startDir`.
 */
export function terragruntCopy(dir: string, startDir: string | undefined): TerragruntCopy | undefined {
  const steps = dir.split(sep);
  const isCopiedFrom = (folder: string): boolean => steps.includes(hashOf(folder));
  const cacheStep = steps.indexOf(TERRAGRUNT_CACHE);
  const path =
    foldersUpFrom(dir).find(isCopiedFrom) ?? (startDir && isCopy(dir) ? pathAround(startDir, isCopiedFrom) : undefined);
  if (path === undefined && cacheStep < 0) return undefined;
  const unit = path === undefined ? steps.slice(0, cacheStep).join(sep) : realPath(path);
  const depth = steps.slice((path === undefined ? cacheStep + 1 : steps.indexOf(hashOf(path))) + 1).length;
  return { unit, path, folders: foldersUpFrom(sourceOf(unit) ?? dir).slice(0, Math.max(1, depth)) };
}
