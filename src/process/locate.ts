import { accessSync, constants, statSync } from "node:fs";
import { delimiter, resolve } from "node:path";

/** It is false for every file on a file system that is mounted `noexec`. */
export function isProgram(path: string): boolean {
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
