import { type Dirent, existsSync, readdirSync, realpathSync } from "node:fs";
import { dirname, join, relative, resolve, sep } from "node:path";
import { UserError } from "../errors/user-error.js";

export const MOST_FOLDERS = 100_000;

export const realPath = (path: string): string => (existsSync(path) ? realpathSync.native(path) : resolve(path));

/** The working folder by the path that the shell took to it, which may lead through links. */
export function shellDir(): string {
  const { PWD } = process.env;
  return PWD && realPath(PWD) === process.cwd() ? resolve(PWD) : process.cwd();
}

export function foldersUpFrom(folder: string): string[] {
  return dirname(folder) === folder ? [folder] : [folder, ...foldersUpFrom(dirname(folder))];
}

function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}

interface Walk {
  readonly throughLinks?: boolean;
  readonly alsoInto?: readonly string[];
  /** With 1, only the folders directly below are entered. */
  readonly depth?: number;
}

/**
 * Each folder from this one down, with the names in it. Packages are not entered, nor hidden folders but those of
 * `alsoInto`. Nor are links, unless asked for, and then each only once.
 */
export function foldersDownFrom(
  top: string,
  { throughLinks = false, alsoInto = [], depth }: Walk = {},
): Map<string, string[]> {
  const found = new Map<string, string[]>([[top, []]]);
  const links = new Set<string>();
  const isNew = (link: string): boolean => !links.has(link) && Boolean(links.add(link));
  for (const [folder, names] of found) {
    const isLast = depth !== undefined && relative(top, folder).split(sep).filter(Boolean).length >= depth;
    for (const entry of entriesOf(folder)) {
      names.push(entry.name);
      if (isLast || (/^(\.|node_modules$)/.test(entry.name) && !alsoInto.includes(entry.name))) continue;
      if (entry.isDirectory() || (throughLinks && entry.isSymbolicLink() && isNew(join(realPath(folder), entry.name))))
        found.set(join(folder, entry.name), []);
    }
    if (found.size > MOST_FOLDERS)
      throw new UserError(`there are more than ${MOST_FOLDERS} folders below ${top}. Run this further down.`);
  }
  return found;
}
