// Which program a command names, and whether that is an engine.
import { accessSync, closeSync, constants, openSync, readSync, statSync } from "node:fs";
import { basename, delimiter, resolve } from "node:path";

export const ENGINES = ["tofu", "terraform"] as const;
export type EngineName = (typeof ENGINES)[number];

/** Undefined for a wrapper. A version may follow the name, as in `terraform_1.9`. */
export const engineOf = (command: string): EngineName | undefined =>
  ENGINES.find((engine) => new RegExp(`^${engine}([-_]?v?[\\d.]+)?$`).test(basename(command)));

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/** The file that a command names. */
export function locate(command: string, { PATH = "" }: NodeJS.ProcessEnv): string | undefined {
  return (command.includes("/") ? ["."] : PATH.split(delimiter)).map((dir) => resolve(dir, command)).find(isProgram);
}

export const isOnPath = (name: string, env: NodeJS.ProcessEnv): boolean => locate(name, env) !== undefined;

export function isScript(path: string): boolean {
  const start = Buffer.alloc(2);
  try {
    const file = openSync(path, "r");
    readSync(file, start);
    closeSync(file);
  } catch {
    // A program may be run without being readable, and a script may not.
  }
  return start.toString() === "#!";
}
