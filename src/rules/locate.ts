import { existsSync, realpathSync, statSync } from "node:fs";
import { isAbsolute, join, resolve } from "node:path";
import { shippedPacks } from "../distribution/packs.js";
import { didYouMean } from "../errors/suggest.js";
import { UserError } from "../errors/user-error.js";
import { foldersUpFrom } from "../files/tree.js";
import type { TextFile } from "../yaml/text.js";

const SHIPPED = "spandrel/packs/";

/** A pack of the Spandrel that is running. It has no path, so it can include only other packs. */
export function shippedPack(name: string): TextFile {
  const packs = shippedPacks();
  const file = name.slice(SHIPPED.length);
  const text = packs.get(file);
  if (text !== undefined) return { name, text, encoding: "utf-8", bom: false };
  const names = [...packs.keys()];
  const hint = didYouMean(file.endsWith(".yaml") ? file : `${file}.yaml`, names) || ` It has ${names.join(", ")}.`;
  throw new UserError(`Spandrel has no pack \`${file}\`.${hint}`);
}

export const isShipped = (name: string): boolean => name.startsWith(SHIPPED);

/** Whether a rule file, as messages name it, is one that the project's authors cannot edit. */
export const isFromPackage = (file: string): boolean => isShipped(file) || file.split(/[/\\]/).includes("node_modules");

/** The real path of the file that an `include` entry in `folder` names. A folder stands for its `rules.yaml`. */
export function locateInclude(name: string, folder: string): string {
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
