// `spandrel shim`: writes the programs that stand first on PATH in the place of the engines.
import { lstatSync, mkdirSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, isAbsolute, join, resolve } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { messageOf, UserError } from "../../errors/user-error.js";
import { isShim, SHIMMED } from "../../process/locate.js";
import { shellLine } from "../../text/shell.js";
import { shimScript } from "./script.js";

/** It is not in the cache, since to clear that would switch the rules off without a word. */
function defaultFolder(): string {
  const { XDG_DATA_HOME } = process.env;
  const data = XDG_DATA_HOME && isAbsolute(XDG_DATA_HOME) ? XDG_DATA_HOME : join(homedir(), ".local", "share");
  return join(data, "spandrel", "shims");
}

export const pathLine = (folder: string): string => `export PATH=${shellLine([folder])}:"$PATH"`;

/** It gives the folder's full path. */
export function writeShims(given: string | undefined): string {
  if (process.platform === "win32") throw new UserError("there are no shims for Windows. Use them under WSL.");
  if (given?.trim() === "") throw new UserError("the folder's name is empty.");
  const folder = resolve(given ?? defaultFolder());
  if (folder.includes(delimiter)) throw new UserError(`${folder} cannot be on PATH, since it has a \`${delimiter}\`.`);
  try {
    mkdirSync(folder, { recursive: true });
    const taken = SHIMMED.map((name) => join(folder, name)).find(
      (path) => lstatSync(path, { throwIfNoEntry: false }) && !isShim(path),
    );
    if (taken)
      throw new UserError(`${taken} is no shim, so nothing was written. Give the shims a folder of their own.`);
    // A shell reads a script as it goes, so one that is running must not be written over.
    for (const name of SHIMMED) writeFileAtomic.sync(join(folder, name), shimScript(name), { mode: 0o755 });
  } catch (error) {
    throw error instanceof UserError ? error : new UserError(`cannot write the shims: ${messageOf(error)}.`);
  }
  return folder;
}
