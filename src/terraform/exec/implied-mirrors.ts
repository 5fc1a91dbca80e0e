import { readdirSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { quoted } from "./cli-config.js";

function foldersIn(folder: string): string[] {
  try {
    return readdirSync(folder).filter((name) => /^[\w-][\w.:-]*$/.test(name));
  } catch {
    return [];
  }
}

const providersIn = (mirror: string): string[] =>
  foldersIn(mirror)
    .filter((host) => host.includes("."))
    .flatMap((host) => foldersIn(join(mirror, host)).map((namespace) => `${host}/${namespace}`))
    .flatMap((owner) => foldersIn(join(mirror, owner)).map((type) => `${owner}/${type}`));

/** In HCL, how the engines install when no `provider_installation` block says otherwise. Adding one ends that. */
export function impliedMethods(env: NodeJS.ProcessEnv): string {
  const home = env.HOME || homedir();
  const data = env.XDG_DATA_HOME || join(home, ".local/share");
  const system =
    process.platform === "darwin"
      ? [home, "/"].map((root) => join(root, "Library/Application Support/io.terraform"))
      : [data, ...(env.XDG_DATA_DIRS || "/usr/local/share:/usr/share").split(":")].map((dir) => join(dir, "terraform"));
  const mirrors = ["terraform.d", join(home, ".terraform.d"), join(data, "opentofu"), ...system]
    .map((folder) => resolve(folder, "plugins"))
    .filter((mirror) => providersIn(mirror).length > 0);
  return [
    ...mirrors.map((mirror) => `filesystem_mirror { path = ${quoted(mirror)} }`),
    `direct { exclude = [${mirrors.flatMap(providersIn).map(quoted).join(", ")}] }`,
  ].join("\n");
}
