import { join } from "node:path";
import { UserError } from "../errors/user-error.js";
import { capture } from "../process/capture.js";
import { type ConfigFile, terraformFolder, xdgFolder } from "./cli-config.js";
import { LIMITS } from "./limits.js";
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
  helper: NonNullable<ConfigFile["helper"]>,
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
  const limits = { timeoutMs: HELPER_TIMEOUT_MS, mostBytes: LIMITS.configBytes };
  const { ok, stdout } = await capture({ program: path, args, env: process.env, ...limits });
  // Its arguments and its output may both hold secrets.
  const failure = (fault: string): UserError =>
    new UserError(`the credentials helper ${path} ${fault}. To see why, run it with \`get ${host}\`.`);
  if (!ok) throw failure("failed");
  try {
    const { token } = JSON.parse(stdout);
    return typeof token === "string" && token !== "" ? { token, from: program } : undefined;
  } catch {
    throw failure("did not answer with JSON");
  }
}

/** A host's token, from where Terraform would take it: the environment, a `credentials` block, then a helper. */
export async function credentialFor(
  host: string,
  files: readonly ConfigFile[],
  report: Report,
): Promise<Credential | undefined> {
  const given = fromEnvironment(host);
  if (given !== undefined) return given;
  for (const { path, tokens } of files) {
    for (const [spelt, token] of tokens) if (normalHost(spelt) === host) return { token, from: path };
  }
  const helper = files.find((file) => file.helper)?.helper;
  return helper && fromHelper(helper, host, report);
}
