import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { UserError } from "../../errors/user-error.js";
import type { Change } from "../files/changes.js";
import { sdkFolder } from "../files/layout.js";

/** Lists what Spandrel wrote in an SDK's folder. Nothing else there is ever deleted. */
const MANIFEST = ".spandrel-files";
const HEADER = "# Spandrel wrote these files, and `spandrel install` overwrites them.";

const staysInside = (path: string): boolean => path.split(/[/\\]/).every((step) => step !== "" && step !== "..");

/** Undefined where the folder is missing or is not Spandrel's. */
export function writtenFiles(dir: string, name: string): string[] | undefined {
  const path = join(dir, sdkFolder(name), MANIFEST);
  if (!existsSync(path)) return undefined;
  return readFileSync(path, "utf8")
    .split(/\r?\n/)
    .filter((line) => !line.startsWith("#") && staysInside(line));
}

/** Refuses a folder that holds somebody else's work. */
export function checkSdkFolder(dir: string, name: string): void {
  const folder = join(dir, sdkFolder(name));
  if (!existsSync(folder) || writtenFiles(dir, name) !== undefined) return;
  if (statSync(folder).isDirectory() && readdirSync(folder).length === 0) return;
  throw new UserError(
    `${sdkFolder(name)} exists, and Spandrel did not write it. Move it away, or give the provider another name.`,
  );
}

/** Makes an SDK's folder hold these files instead of those written before. With none, the folder goes. */
export function sdkChanges(dir: string, name: string, files: ReadonlyMap<string, string>): Change[] {
  const at = (file: string): string => `${sdkFolder(name)}/${file}`;
  // Deletes come first, because a file system that ignores case takes a renamed file for its old self.
  const deletes = (writtenFiles(dir, name) ?? [])
    .filter((file) => !files.has(file))
    .map((file): Change => ({ kind: "delete", path: at(file) }));
  if (files.size === 0) {
    return existsSync(join(dir, at(MANIFEST))) ? [...deletes, { kind: "delete", path: at(MANIFEST) }] : [];
  }
  checkSdkFolder(dir, name);
  return [
    ...deletes,
    { kind: "write", path: at(MANIFEST), content: `${[HEADER, ...[...files.keys()].sort()].join("\n")}\n` },
    ...[...files].map(([file, content]): Change => ({ kind: "write", path: at(file), content })),
  ];
}
