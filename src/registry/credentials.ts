import { execFile } from "node:child_process";
import { readFile, stat } from "node:fs/promises";
import { homedir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { codeOf, messageOf, UserError } from "../errors/user-error.js";
import { type CliConfig, parseCliConfig } from "../hcl/syntax.js";
import { formatLimit, LIMITS } from "./limits.js";
import { namesIn } from "./package-folder.js";
import { currentPlatform } from "./platform.js";
import type { Report } from "./progress.js";
import { normalHost } from "./source.js";

export interface Credential {
  readonly token: string;
  /** Where the token came from, to name in its stead. */
  readonly from: string;
}

const PREFIX = "TF_TOKEN_";
const HELPER_TIMEOUT_MS = 120_000;
const WINDOWS = process.platform === "win32";

/** The variable that holds a host's token. */
export function tokenVariable(host: string): string {
  return PREFIX + host.replaceAll("-", "__").replaceAll(".", "_");
}

function fromEnvironment(host: string): Credential | undefined {
  for (const [name, token] of Object.entries(process.env)) {
    const spelt = name.slice(PREFIX.length).replaceAll("__", "-").replaceAll("_", ".");
    if (name.startsWith(PREFIX) && token && normalHost(spelt) === host) return { token, from: name };
  }
  return undefined;
}

const home = (): string => (WINDOWS && process.env.APPDATA) || homedir();
const terraformFolder = (): string => join(home(), WINDOWS ? "terraform.d" : ".terraform.d");
const xdgFolder = (base: string | undefined): string[] => (base ? [join(base, "opentofu")] : []);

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
async function readConfig(path: string, report: Report): Promise<CliConfig | undefined> {
  try {
    if ((await stat(path)).size > LIMITS.configBytes) {
      throw new Error(`it is larger than ${formatLimit(LIMITS.configBytes)}`);
    }
    return parseCliConfig(await readFile(path, "utf8"));
  } catch (error) {
    if (codeOf(error) !== "ENOENT") {
      report({ kind: "warning", message: `no credentials are taken from ${path}: ${messageOf(error)}.` });
    }
    return undefined;
  }
}

async function findHelper(program: string): Promise<string | undefined> {
  for (const root of [terraformFolder(), ...xdgFolder(process.env.XDG_DATA_HOME)]) {
    for (const folder of [join(root, "plugins"), join(root, "plugins", currentPlatform())]) {
      const [newest] = (await namesIn(folder))
        .filter((name) => name.replace(/(_v\d.*|\.exe)$/, "") === program)
        .sort((a, b) => b.localeCompare(a, "en", { numeric: true }));
      if (newest !== undefined) return join(folder, newest);
    }
  }
  return undefined;
}

async function fromHelper(
  helper: NonNullable<CliConfig["helper"]>,
  host: string,
  report: Report,
): Promise<Credential | undefined> {
  const program = `terraform-credentials-${helper.name}`;
  const path = await findHelper(program);
  if (path === undefined) {
    const message = `the credentials helper ${program} is not in ${join(terraformFolder(), "plugins")}, and is skipped.`;
    report({ kind: "warning", message });
    return undefined;
  }
  const args = [...helper.args, "get", host];
  try {
    const running = promisify(execFile)(path, args, { timeout: HELPER_TIMEOUT_MS, maxBuffer: LIMITS.configBytes });
    running.child.stdin?.end();
    const { token } = JSON.parse((await running).stdout);
    return typeof token === "string" && token !== "" ? { token, from: program } : undefined;
  } catch (error) {
    // Its arguments and its output may both hold secrets.
    const fault = error instanceof SyntaxError ? "did not answer with JSON" : "failed";
    throw new UserError(`the credentials helper ${path} ${fault}. To see why, run it with \`get ${host}\`.`);
  }
}

/** A host's token, from where Terraform would take it: the environment, a `credentials` block, then a helper. */
export async function credentialFor(host: string, report: Report): Promise<Credential | undefined> {
  const given = fromEnvironment(host);
  if (given !== undefined) return given;
  let helper: CliConfig["helper"];
  for (const path of await configFiles()) {
    const config = await readConfig(path, report);
    for (const [spelt, token] of config?.tokens ?? []) {
      if (normalHost(spelt) === host) return { token, from: path };
    }
    helper ??= config?.helper;
  }
  return helper && fromHelper(helper, host, report);
}
