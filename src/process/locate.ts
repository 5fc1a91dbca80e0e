import { accessSync, closeSync, constants, openSync, readSync, statSync } from "node:fs";
import { basename, delimiter, resolve } from "node:path";

/** The programs in whose place Spandrel puts a shim: a script that runs `spandrel exec`. */
export const SHIMMED = ["tofu", "terraform", "pulumi"] as const;
export type Shimmed = (typeof SHIMMED)[number];

/** The second line of every shim. Shims of all versions know each other by it, so it must not change. */
export const SHIM_MARK = "# A shim of Spandrel's.";

/** It is false for every file on a file system that is mounted `noexec`. */
export function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

function startOf(path: string): string {
  const start = Buffer.alloc(128);
  try {
    const file = openSync(path, "r");
    readSync(file, start);
    closeSync(file);
  } catch {
    // A program may be run without being readable, and a script may not.
  }
  return start.toString();
}

export const isScript = (path: string): boolean => startOf(path).startsWith("#!");

export const isShim = (path: string): boolean => startOf(path).split("\n")[1] === SHIM_MARK;

/** Each file that a command may name, shims too, in the order in which a shell tries them. */
export const programsNamed = (command: string, { PATH = "" }: NodeJS.ProcessEnv): string[] =>
  (command.includes("/") ? ["."] : PATH.split(delimiter)).map((dir) => resolve(dir, command)).filter(isProgram);

/** The same without shims. One that is named by its path stands for the programs of its name on PATH. */
export function locateAll(command: string, env: NodeJS.ProcessEnv): string[] {
  const name = command.includes("/") && isShim(command) ? basename(command) : command;
  return programsNamed(name, env).filter((path) => !isShim(path));
}

/** The file that a command names, behind any shim. */
export const locate = (command: string, env: NodeJS.ProcessEnv): string | undefined => locateAll(command, env)[0];
