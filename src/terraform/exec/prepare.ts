// Writes a session's folder, and gives the environment that puts it in force.

import { spawn } from "node:child_process";
import { existsSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { selfCommand } from "../../distribution/self-command.js";
import { UserError } from "../../errors/user-error.js";
import type { Listener, Typed } from "../../gate/request.js";
import type { RunOptions } from "../../policy/options.js";
import { SHELL } from "../../process/shell.js";
import { shellLine } from "../../text/shell.js";
import { runAside } from "./aside.js";
import { configText, type UserConfig } from "./cli-config.js";
import { impliedMethods } from "./implied-mirrors.js";
import { typeOf } from "./installed.js";
import {
  CERTIFICATES_VARIABLE,
  configFile,
  fingerprintOf,
  type Proxying,
  SESSION_VARIABLE,
  type Session,
  sessionFile,
} from "./session.js";

/** A run in the making. `env` is the user's own. */
export interface Stage {
  readonly folder: string;
  readonly startDir: string;
  readonly env: NodeJS.ProcessEnv;
  readonly typed: Typed;
  /** The flags and the variables together. */
  readonly options: RunOptions;
  readonly listener: Listener;
}

/** The engine warns of every override, and prints its folder (providerDevOverrideRuntimeWarnings in meta_providers.go). */
const OVERRIDE_FOLDER = "This warning is expected: it is how Spandrel applies your rules to the installed provider";

const SET_CERTIFICATES_ASIDE = `export ${CERTIFICATES_VARIABLE}="$NODE_EXTRA_CA_CERTS"; unset NODE_EXTRA_CA_CERTS\n`;

export function writeScript(path: string, command: readonly string[], preamble = ""): void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, `#!${SHELL.join(" ")}\n${preamble}exec ${shellLine(command)} "$@"\n`, { mode: 0o700 });
}

export function writeSession({ folder, startDir, env }: Stage, proxying: Proxying | undefined): NodeJS.ProcessEnv {
  const userConfigFile = env.TF_CLI_CONFIG_FILE && resolve(env.TF_CLI_CONFIG_FILE);
  const session: Session = { version: 2, startDir, userConfigFile, proxying };
  writeFileSync(sessionFile(folder), JSON.stringify(session), { mode: 0o600 });
  return { ...env, [SESSION_VARIABLE]: folder };
}

/** Has the engine start Spandrel in the place of each of these providers. */
export async function overriding(
  stage: Stage,
  user: UserConfig,
  told: Omit<Proxying, "identity" | "userOverrides" | "tokenVariables">,
): Promise<NodeJS.ProcessEnv> {
  const { folder, env } = stage;
  const overrides = told.providers.map(({ source }, index): [string, string] => {
    const dir = join(folder, String(index + 1), OVERRIDE_FOLDER);
    const command = [...selfCommand("terraform-plugin"), folder, source];
    writeScript(join(dir, `terraform-provider-${typeOf(source)}`), command, SET_CERTIFICATES_ASIDE);
    return [source, dir];
  });
  // A wrapper or a provisioner may run `init` with this configuration.
  const methods = user.methods ?? impliedMethods(env);
  // A mirror's address may hold a password. A wrapper may outlive this process, and must then still find the overrides.
  const path = told.checkedFor && methods.includes("://") ? secretFile(stage, "cli.tfrc") : configFile(folder);
  writeFileSync(path, configText(user, new Map(overrides), methods), { mode: 0o600 });
  if (!existsSync(configFile(folder))) symlinkSync(path, configFile(folder));
  const proxying = {
    ...told,
    providers: told.providers.map(({ source, binary, mayHaveFaultyRules }) => ({ source, binary, mayHaveFaultyRules })),
    identity: await (await import("../../plugin/certificate.js")).createTlsIdentity(),
    userOverrides: [...user.overrides],
    tokenVariables: Object.entries(user.tokens).map(fingerprintOf),
  };
  return { ...writeSession(stage, proxying), ...user.tokens, TF_CLI_CONFIG_FILE: configFile(folder) };
}

/** An engine that cannot parse its configuration says so and carries on, without the overrides. */
export async function refuseUnreadConfig(program: string, user: UserConfig, env: NodeJS.ProcessEnv): Promise<void> {
  if (!user.others && !user.methods) return;
  const { stdout, stderr } = await runAside({ program, args: ["version"], env });
  if (/Error (parsing|reading)/.test(stdout + stderr))
    throw new UserError(
      `${program} cannot read the CLI configuration in ${user.files.join(" and ")}, so the rules would not be in force.\n` +
        `  Run \`${program} version\` to see why.`,
    );
}

/** A path for what holds secrets, as a plan does. A shell of its own removes it when this process ends, even by SIGKILL. */
export function secretFile({ folder }: Stage, name: string): string {
  const secrets = join(folder, "secrets");
  if (!existsSync(secrets)) {
    mkdirSync(secrets);
    const script = 'read -r _; command -p rm -rf "$0"';
    spawn("/bin/sh", ["-c", script, secrets], { detached: true, stdio: ["pipe", "ignore", "ignore"] }).unref();
  }
  return join(secrets, name);
}
