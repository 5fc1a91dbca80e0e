// A workspace is a folder without a Pulumi.yaml whose spandrel.yaml, lock and SDKs serve the Pulumi projects below it.
import { existsSync } from "node:fs";
import { dirname, join, relative, resolve, sep } from "node:path";
import { foldersDownFrom, foldersUpFrom } from "../files/tree.js";
import { readText } from "../yaml/text.js";
import { CONFIG_FILE, LOCK_FILE, PULUMI_FILES } from "./names.js";
import { readPulumiFile, runtimeOf } from "./pulumi-file.js";

const holdsAny = (dir: string, names: readonly string[]): boolean => names.some((name) => existsSync(join(dir, name)));

export const isPulumiProject = (dir: string): boolean => holdsAny(dir, PULUMI_FILES);

/** The runtimes that can share a workspace's one Node.js SDK, or need none. */
const SHARING = ["nodejs", "bun", "yaml", undefined];

/** It goes by the text, since a file that does not load may list them too. */
const hasProviders = (dir: string): boolean =>
  holdsAny(dir, [LOCK_FILE]) || /^[{ \t]*["']?providers["']?:/m.test(readText(join(dir, CONFIG_FILE))?.text ?? "");

function mayBeServed(dir: string): boolean {
  const pulumi = readPulumiFile(dir);
  return pulumi !== undefined && !hasProviders(dir) && SHARING.includes(runtimeOf(pulumi));
}

const isWorkspace = (dir: string): boolean => !isPulumiProject(dir) && hasProviders(dir);

/** The workspace that gives a Pulumi project its providers, if it lists none itself. */
export function workspaceOf(projectDir: string): string | undefined {
  const root = foldersUpFrom(dirname(projectDir)).find(isWorkspace);
  return root !== undefined && mayBeServed(projectDir) ? root : undefined;
}

/** Whether `spandrel add` may start a workspace here. */
export const mayBeWorkspace = (dir: string): boolean =>
  holdsAny(dir, [CONFIG_FILE, "pnpm-workspace.yaml"]) ||
  /"workspaces"\s*:/.test(readText(join(dir, "package.json"))?.text ?? "");

/** The folders of the Pulumi projects that a workspace serves, relative to it and with forward slashes. */
export function membersOf(root: string): string[] {
  return [...foldersDownFrom(root)]
    .filter(([dir, names]) => PULUMI_FILES.some((name) => names.includes(name)) && mayBeServed(dir))
    .filter(([dir]) => (workspaceOf(dir) ?? root).length <= root.length)
    .map(([dir]) => relative(root, dir).replaceAll(sep, "/"))
    .sort();
}

/** For a plugin, whose launcher knows only the folder that installed it. The engine starts it in the program's. */
export const pulumiProjectOf = (installedIn: string, cwd: string): string =>
  isPulumiProject(installedIn) ? installedIn : (foldersUpFrom(resolve(cwd)).find(isPulumiProject) ?? installedIn);
