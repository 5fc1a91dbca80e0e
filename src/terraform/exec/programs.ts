// Which program a command names, and whether that is an engine.

import { basename } from "node:path";
import { locate } from "../../process/locate.js";

export const ENGINES = ["tofu", "terraform"] as const;
export type EngineName = (typeof ENGINES)[number];

/** Undefined for a wrapper. A version may follow the name, as in `terraform_1.9`. */
export const engineOf = (command: string): EngineName | undefined =>
  ENGINES.find((engine) => new RegExp(`^${engine}([-_]?v?[\\d.]+)?$`).test(basename(command)));

export const isOnPath = (name: string, env: NodeJS.ProcessEnv): boolean => locate(name, env) !== undefined;
