// Which program a command names, and whether that is an engine.

import { closeSync, openSync, readSync } from "node:fs";
import { basename } from "node:path";
import { locate } from "../../process/locate.js";

export const ENGINES = ["tofu", "terraform"] as const;
export type EngineName = (typeof ENGINES)[number];

/** Undefined for a wrapper. A version may follow the name, as in `terraform_1.9`. */
export const engineOf = (command: string): EngineName | undefined =>
  ENGINES.find((engine) => new RegExp(`^${engine}([-_]?v?[\\d.]+)?$`).test(basename(command)));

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
