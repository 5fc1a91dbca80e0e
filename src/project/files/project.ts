import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { UserError } from "../../errors/user-error.js";
import { readText, type TextFile } from "../../yaml/text.js";
import { type Config, readConfig } from "./config.js";
import { CONFIG_FILE, PULUMI_FILES } from "./layout.js";
import { type Lock, readLock } from "./lock.js";
import { runtimeOf } from "./pulumi-file.js";

/** A Pulumi project's files as they were read. */
export interface Project {
  readonly dir: string;
  readonly config: Config;
  readonly lock: Lock;
  readonly pulumi: TextFile;
  /** `Pulumi.yaml` or `Pulumi.yml`. */
  readonly pulumiName: string;
  readonly runtime: string | undefined;
}

/** The nearest folder, from this one up, with a Pulumi project file or a `spandrel.yaml`. */
export function findProjectDir(start: string): string | undefined {
  const dir = resolve(start);
  if ([...PULUMI_FILES, CONFIG_FILE].some((name) => existsSync(join(dir, name)))) return dir;
  return dirname(dir) === dir ? undefined : findProjectDir(dirname(dir));
}

export function openProject(start: string): Project {
  const found = findProjectDir(start);
  const dir = found ?? resolve(start);
  for (const pulumiName of PULUMI_FILES) {
    const pulumi = readText(join(dir, pulumiName));
    if (pulumi === undefined) continue;
    return { dir, config: readConfig(dir), lock: readLock(dir), pulumi, pulumiName, runtime: runtimeOf(pulumi) };
  }
  throw new UserError(
    `there is no Pulumi.yaml in ${dir}${found === undefined ? " or above it" : ""}.\n` +
      "  Run this in a Pulumi project, or start one with `pulumi new`. Terraform and OpenTofu need only `spandrel exec`.",
  );
}
