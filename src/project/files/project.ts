import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { UserError } from "../../errors/user-error.js";
import { foldersUpFrom } from "../../files/tree.js";
import { CONFIG_FILE, PULUMI_FILES } from "../../layout/names.js";
import { runtimeOf } from "../../layout/pulumi-file.js";
import { isPulumiProject, mayBeWorkspace, membersOf, workspaceOf } from "../../layout/workspace.js";
import { emptyFile, readText, type TextFile } from "../../yaml/text.js";
import { type Config, readConfig } from "./config.js";
import { type Lock, readLock } from "./lock.js";

/** A Pulumi project that a workspace serves. */
export interface Member {
  /** Relative to the workspace, with forward slashes. */
  readonly folder: string;
  readonly pulumi: TextFile;
  readonly pulumiName: string;
}

/** The files of a Pulumi project, or of a workspace, as they were read. */
export interface Project {
  readonly dir: string;
  readonly config: Config;
  readonly lock: Lock;
  /** Empty in a workspace. */
  readonly pulumi: TextFile;
  /** `Pulumi.yaml` or `Pulumi.yml`. */
  readonly pulumiName: string;
  readonly runtime: string | undefined;
  /** None unless it is a workspace. */
  readonly members: readonly Member[];
}

/** The nearest folder, from this one up, with a Pulumi project file or a `spandrel.yaml`. */
export const findProjectDir = (start: string): string | undefined =>
  foldersUpFrom(resolve(start)).find((dir) => isPulumiProject(dir) || existsSync(join(dir, CONFIG_FILE)));

function pulumiFileIn(dir: string): Omit<Member, "folder"> {
  const pulumiName = PULUMI_FILES.find((name) => existsSync(join(dir, name))) ?? "Pulumi.yaml";
  return { pulumi: readText(join(dir, pulumiName)) ?? emptyFile(join(dir, pulumiName)), pulumiName };
}

function read(dir: string, folders: readonly string[]): Project {
  const file = pulumiFileIn(dir);
  const members = folders.map((folder) => ({ folder, ...pulumiFileIn(join(dir, folder)) }));
  const runtimes = (members.length > 0 ? members : [file]).map(({ pulumi }) => runtimeOf(pulumi));
  const runtime = runtimes.find((each) => each !== "yaml") ?? runtimes[0];
  return { dir, config: readConfig(dir), lock: readLock(dir), ...file, runtime, members };
}

/** The Pulumi project around a folder, for what belongs to it even in a workspace: its wrappers and its `packages`. */
export function openPulumiProject(start: string): Project {
  const found = findProjectDir(start);
  if (found !== undefined && isPulumiProject(found)) return read(found, []);
  throw new UserError(
    `there is no Pulumi.yaml in ${found ?? `${resolve(start)} or above it`}.\n` +
      "  Run this in a Pulumi project, or start one with `pulumi new`. Terraform and OpenTofu need only `spandrel exec`.",
  );
}

/** The Pulumi project around a folder, or the workspace that has its providers. */
export function openProject(start: string): Project {
  const found = findProjectDir(start);
  const isInProject = found !== undefined && isPulumiProject(found);
  const root = isInProject ? workspaceOf(found) : [resolve(start), found ?? []].flat().find(mayBeWorkspace);
  const members = root === undefined ? [] : membersOf(root);
  return root !== undefined && members.length > 0 ? read(root, members) : openPulumiProject(start);
}
