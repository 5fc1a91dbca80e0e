import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { UserError } from "../../errors/user-error.js";
import { sdkFolder } from "../../layout/names.js";
import type { Change } from "../files/changes.js";
import { oldSdkVersion } from "../install/take-over.js";

/** Lists what Spandrel wrote in an SDK's folder. Nothing else there is ever deleted, but for build output. */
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

/** What the tools of the five languages leave at the top of an SDK's folder. Python also leaves `__pycache__` below. */
const BUILD_OUTPUT = /^(node_modules|bin|obj|build|dist|target|\.gradle|.*\.egg-info|__pycache__)$/;

/** What is in an SDK's folder beside the `written` files: folders of build output, and other files. */
function extrasIn(root: string, written: ReadonlySet<string>, folder = ""): { built: string[]; own: string[] } {
  const found = readdirSync(join(root, folder), { withFileTypes: true }).map((entry) => {
    const path = folder + entry.name;
    if (!entry.isDirectory()) return { built: [], own: written.has(path) ? [] : [path] };
    const isBuilt = folder === "" ? BUILD_OUTPUT.test(entry.name) : entry.name === "__pycache__";
    return isBuilt ? { built: [path], own: [] } : extrasIn(root, written, `${path}/`);
  });
  return { built: found.flatMap(({ built }) => built), own: found.flatMap(({ own }) => own) };
}

/** Refuses a folder that holds somebody else's work. */
export function checkSdkFolder(dir: string, name: string): void {
  const folder = join(dir, sdkFolder(name));
  if (!existsSync(folder) || writtenFiles(dir, name) !== undefined) return;
  if (statSync(folder).isDirectory() && extrasIn(folder, new Set()).own.length === 0) return;
  if (oldSdkVersion(dir, name) !== undefined) return;
  throw new UserError(
    `${sdkFolder(name)} exists, and Spandrel did not write it. Move it away, or give the provider another name.`,
  );
}

/** Makes an SDK's folder hold these files instead of those written before. With none, its build output goes too. */
export function sdkChanges(dir: string, name: string, files: ReadonlyMap<string, string>): Change[] {
  const at = (file: string): string => `${sdkFolder(name)}/${file}`;
  const written = writtenFiles(dir, name);
  // Deletes come first, because a file system that ignores case takes a renamed file for its old self.
  const deletes = (written ?? [])
    .filter((file) => !files.has(file))
    .map((file): Change => ({ kind: "delete", path: at(file) }));
  const manifest: Change = {
    kind: "write",
    path: at(MANIFEST),
    content: `${[HEADER, ...[...files.keys()].sort()].join("\n")}\n`,
  };
  // An SDK of Pulumi's any-provider bridge goes whole, as it does whenever Pulumi generates it anew.
  const isOld = written === undefined && oldSdkVersion(dir, name) !== undefined;
  const old = isOld ? extrasIn(join(dir, sdkFolder(name)), new Set(files.keys())) : { built: [], own: [] };
  const ofOld = [
    ...old.own.map((file): Change => ({ kind: "delete", path: at(file) })),
    ...old.built.map((path): Change => ({ kind: "discard", path: at(path) })),
  ];
  if (files.size === 0) {
    if (written === undefined) return ofOld;
    const { built, own } = extrasIn(join(dir, sdkFolder(name)), new Set([...written, MANIFEST]));
    // Beside files of the user's, an empty list says that the folder may be used again.
    const list: Change = own.length > 0 ? manifest : { kind: "delete", path: at(MANIFEST) };
    return [...deletes, list, ...built.map((path): Change => ({ kind: "discard", path: at(path) }))];
  }
  checkSdkFolder(dir, name);
  return [
    ...deletes,
    ...ofOld,
    manifest,
    ...[...files].map(([file, content]): Change => ({ kind: "write", path: at(file), content })),
  ];
}
