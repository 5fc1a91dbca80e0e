import { existsSync, realpathSync, statSync } from "node:fs";
import { isAbsolute, join, resolve } from "node:path";
import { lineIn, readPack, shippedPacks } from "../distribution/packs.js";
import { didYouMean } from "../errors/suggest.js";
import { UserError } from "../errors/user-error.js";
import { foldersUpFrom } from "../files/tree.js";
import { checkYaml, type Yaml } from "../yaml/read.js";
import { emptyFile } from "../yaml/text.js";
import { INCLUDED_FILE, type RuleFile } from "./file-format.js";

const SHIPPED = "spandrel/packs/";

/** A pack of the Spandrel that is running. It has no path, so it can include only other packs. */
export function shippedPack(name: string): Yaml<RuleFile> {
  const [packs, file] = [shippedPacks(), name.slice(SHIPPED.length)];
  if (packs.includes(file)) {
    const pack = readPack(file);
    if (typeof pack === "string") return checkYaml({ ...emptyFile(name), name, text: pack }, INCLUDED_FILE);
    // The tests have held its text against the format.
    return {
      data: pack.data as RuleFile,
      file: { ...emptyFile(name), name },
      lineOf: (path) => lineIn(pack.lines, path),
    };
  }
  const names = packs.filter((each) => !each.includes("/"));
  const hint = didYouMean(file.endsWith(".yaml") ? file : `${file}.yaml`, names) || ` It has ${names.join(", ")}.`;
  throw new UserError(`Spandrel has no pack \`${file}\`.${hint}`);
}

export const isShipped = (name: string): boolean => name.startsWith(SHIPPED);

/**
 * The two data packs, with their parts. They are on in every run, whichever providers and versions it has, and the tests
 * hold them against the schemas. So a type or an attribute that one provider lacks is no fault of theirs.
 */
export const isDefaultPack = (file: string): boolean => /^spandrel\/packs\/never-(delete|lose)-data[./]/.test(file);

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
