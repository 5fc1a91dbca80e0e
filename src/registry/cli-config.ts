// What the engines' CLI configuration says about registries.
import { readFile, stat } from "node:fs/promises";
import { homedir } from "node:os";
import { join } from "node:path";
import { codeOf, messageOf } from "../errors/user-error.js";
import { type CliConfig, parseCliConfig, parseHosts } from "../hcl/syntax.js";
import { formatLimit } from "../text/numbers.js";
import { LIMITS } from "./limits.js";
import { namesIn } from "./package-folder.js";
import type { Report } from "./progress.js";

export interface ConfigFile extends CliConfig {
  readonly path: string;
  /** The `services` of each `host` block, by the host as it is spelt. */
  readonly hosts: ReadonlyMap<string, ReadonlyMap<string, string>>;
}

const WINDOWS = process.platform === "win32";
const home = (): string => (WINDOWS && process.env.APPDATA) || homedir();
export const terraformFolder = (): string => join(home(), WINDOWS ? "terraform.d" : ".terraform.d");
export const xdgFolder = (base: string | undefined): string[] => (base ? [join(base, "opentofu")] : []);

/** Terraform's and OpenTofu's files, the one that counts most first. */
async function configFiles(): Promise<string[]> {
  const { TOFU_CLI_CONFIG_FILE, TF_CLI_CONFIG_FILE, TERRAFORM_CONFIG, XDG_CONFIG_HOME } = process.env;
  const chosen = TOFU_CLI_CONFIG_FILE || TF_CLI_CONFIG_FILE || TERRAFORM_CONFIG;
  if (chosen) return [chosen];
  const files: string[] = [];
  for (const folder of [terraformFolder(), ...xdgFolder(XDG_CONFIG_HOME)]) {
    const names = (await namesIn(folder).catch(() => [])).filter((name) => /\.tfrc(\.json)?$/.test(name));
    for (const name of names.sort().reverse()) files.push(join(folder, name));
  }
  const main = WINDOWS ? ["tofu.rc", "terraform.rc"] : [".tofurc", ".terraformrc"];
  const xdgMain = xdgFolder(XDG_CONFIG_HOME).map((folder) => join(folder, "tofurc"));
  return [...files, ...main.map((name) => join(home(), name)), ...xdgMain];
}

/** A bad file must not stand between the user and a public provider, so it is only reported. */
async function readConfig(path: string, report: Report): Promise<ConfigFile | undefined> {
  try {
    if ((await stat(path)).size > LIMITS.configBytes) {
      throw new Error(`it is larger than ${formatLimit(LIMITS.configBytes)}`);
    }
    const text = await readFile(path, "utf8");
    if (text.includes("\0")) throw new Error("it is not UTF-8, which the engines need too");
    return { path, ...parseCliConfig(text), hosts: parseHosts(text) };
  } catch (error) {
    if (codeOf(error) !== "ENOENT") {
      report({
        kind: "warning",
        message: `no credentials or \`host\` blocks are taken from ${path}: ${messageOf(error)}.`,
      });
    }
    return undefined;
  }
}

/** The files that can be read, the one that counts most first. */
export async function readCliConfig(report: Report): Promise<ConfigFile[]> {
  const files = await Promise.all((await configFiles()).map((path) => readConfig(path, report)));
  return files.flatMap((file) => file ?? []);
}
