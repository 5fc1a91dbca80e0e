import { existsSync, readdirSync, realpathSync, statSync } from "node:fs";
import { dirname, isAbsolute, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { didYouMean } from "../errors/suggest.js";
import { UserError } from "../errors/user-error.js";

const SHIPPED = "spandrel/packs/";

export function foldersUpFrom(folder: string): string[] {
  return dirname(folder) === folder ? [folder] : [folder, ...foldersUpFrom(dirname(folder))];
}

/** The packs of the Spandrel that is running, wherever it is installed. */
function shippedPack(name: string): string {
  const above = foldersUpFrom(dirname(fileURLToPath(import.meta.url)));
  const folder = above.map((each) => join(each, "packs")).find((each) => existsSync(each));
  const packs = folder ? readdirSync(folder) : [];
  if (folder && packs.includes(name)) return join(folder, name);
  const hint = didYouMean(name.endsWith(".yaml") ? name : `${name}.yaml`, packs) || ` It has ${packs.join(", ")}.`;
  throw new UserError(`Spandrel has no pack \`${name}\`.${hint}`);
}

export const isShipped = (name: string): boolean => name.startsWith(SHIPPED);

/** Whether a rule file, as messages name it, is one that the project's authors cannot edit. */
export const isFromPackage = (file: string): boolean => isShipped(file) || file.split(/[/\\]/).includes("node_modules");

/** The real path of the file that an `include` entry in `folder` names. A folder stands for its `rules.yaml`. */
export function locateInclude(name: string, folder: string): string {
  if (isShipped(name)) return shippedPack(name.slice(SHIPPED.length));
  const isPath = isAbsolute(name) || /^\.\.?([/\\]|$)/.test(name);
  const inPackages = isPath ? [] : foldersUpFrom(folder).map((each) => join(each, "node_modules", name));
  const found = [resolve(folder, name), ...inPackages].find((path) => existsSync(path));
  if (found === undefined) {
    const advice = isPath ? "" : " It is in no installed npm package either: install the package, or correct the path.";
    throw new UserError(`cannot include \`${name}\`: there is no ${resolve(folder, name)}.${advice}`);
  }
  const file = statSync(found).isDirectory() ? join(found, "rules.yaml") : found;
  if (existsSync(file)) return realpathSync(file);
  throw new UserError(`cannot include \`${name}\`: it is a folder without a rules.yaml. Name a file in it.`);
}
