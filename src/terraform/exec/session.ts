// What one `spandrel exec` tells the processes below it. It lives in a private folder that ends with the run.

import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { UserError } from "../../errors/user-error.js";
import type { Decisions } from "../../gate/decisions.js";
import type { TlsIdentity } from "../../plugin/certificate.js";
import type { RunOptions } from "../../policy/options.js";
import type { Places } from "../plan/places.js";
import type { Purpose } from "./command-line.js";
import type { Installed } from "./installed.js";
import type { EngineName } from "./programs.js";
import type { StoredRule } from "./stored-rules.js";

export const SESSION_VARIABLE = "SPANDREL_EXEC_SESSION";

/** A shim sets it for the `exec` that it starts, which passes it on to nothing. */
export const SHIM_VARIABLE = "SPANDREL_SHIM";

export const GUARD_NAME = "spandrel_exec";
export const GUARD_VARIABLE = `TF_VAR_${GUARD_NAME}`;

/** Options for an engine that a wrapper starts by its full path, by the variable that carries them. */
export type AddedOptions = Readonly<Record<string, string>>;

const STOP = "-spandrel-has-no-rules-in-force-here--the-wrapper-must-find-tofu-or-terraform-on-PATH";

/** An engine that gets an option it does not know prints it, and goes no further. */
export const NO_PLANS: AddedOptions = Object.fromEntries(
  ["plan", "apply", "destroy", "test"].map((command) => [`TF_CLI_ARGS_${command}`, STOP]),
);

/** Where the gate is needed, a `refresh` must pass it too, since it stores moves. */
export const NO_UNGATED_RUNS: AddedOptions = { ...NO_PLANS, TF_CLI_ARGS_refresh: STOP };

/** Terraform's `init` would drop overridden providers from the lock. Two dashes tell this from the user's own. */
export const NO_LOCK_CHANGES: AddedOptions = { TF_CLI_ARGS_init: "--lockfile=readonly" };

export function withOptions(env: NodeJS.ProcessEnv, options: AddedOptions): NodeJS.ProcessEnv {
  const added = Object.entries(options).map(([name, option]) => [name, `${env[name] ?? ""} ${option}`]);
  return { ...env, ...Object.fromEntries(added) };
}

/** How much the proxy knows beyond what the engine tells a provider. */
export type Mode =
  /** The engine plans for the gate, which has the last word on denials. With `places`, a plan depends on addresses. */
  | { readonly kind: "planning"; readonly places?: Places; readonly options: RunOptions }
  /** It applies a plan that has been checked. */
  | { readonly kind: "checked"; readonly decisions: Decisions }
  /** Nobody sees a whole plan. For the summary, addresses can be had from this file, or else from this program. */
  | { readonly kind: "alone"; readonly program?: string | undefined; readonly stateFile?: string | undefined };

export interface Proxied extends Installed {
  /** False if no rule names a path that the provider's types lack. */
  readonly mayHaveFaultyRules: boolean;
}

export interface Proxying {
  readonly engine: EngineName;
  readonly purpose: Purpose;
  readonly mode: Mode;
  readonly providers: readonly Proxied[];
  readonly rules: readonly StoredRule[];
  readonly userOverrides: readonly (readonly [string, string])[];
  /** The `fingerprintOf` each variable that carries a token of the user's CLI configuration. */
  readonly tokenVariables: readonly string[];
  readonly identity: TlsIdentity;
  /** Where `providers` and `rules` are sure to hold. A wrapper may change anything before it starts the engine. */
  readonly checkedFor: { readonly dir: string; readonly dataDir: string | undefined } | undefined;
}

/** Node reads every certificate that NODE_EXTRA_CA_CERTS names as it starts. The proxy needs none, so it waits here. */
export const CERTIFICATES_VARIABLE = "SPANDREL_EXTRA_CA_CERTS";

export const TYPED_VARIABLE = "SPANDREL_EXEC_COMMAND";

export interface Session {
  readonly version: 2;
  /** Where the outermost `spandrel exec` was run. */
  readonly startDir: string;
  /** The user's TF_CLI_CONFIG_FILE. */
  readonly userConfigFile: string | undefined;
  readonly proxying: Proxying | undefined;
}

export const sessionFile = (folder: string): string => join(folder, "session.json");
export const configFile = (folder: string): string => join(folder, "cli.tfrc");
export const shimFolder = (folder: string): string => join(folder, "bin");

export const fingerprintOf = (variable: readonly [name: string, value: string | undefined]): string =>
  createHash("sha256").update(variable.join("=")).digest("hex");

export function readSession(folder: string): Session {
  const session: Session = JSON.parse(readFileSync(sessionFile(folder), "utf8"));
  if (session.version !== 2) throw new UserError("another version of Spandrel started this run.");
  return session;
}

/** The environment without what a session put there. What a wrapper has changed since then stays. */
export function withoutSession(env: NodeJS.ProcessEnv, folder: string, session: Session): NodeJS.ProcessEnv {
  const tokens = session.proxying?.tokenVariables ?? [];
  const isAdded = ([name, value]: [string, string | undefined]): boolean =>
    [SESSION_VARIABLE, GUARD_VARIABLE, TYPED_VARIABLE].includes(name) ||
    (name.startsWith("TF_TOKEN_") && tokens.includes(fingerprintOf([name, value])));
  const own = Object.fromEntries(Object.entries(env).filter((variable) => !isAdded(variable)));
  const options = Object.entries({ ...NO_UNGATED_RUNS, ...NO_LOCK_CHANGES }).map(([name, option]) => [
    name,
    env[name]?.replace(` ${option}`, "") || undefined,
  ]);
  return {
    ...own,
    ...Object.fromEntries(options),
    TF_CLI_CONFIG_FILE: env.TF_CLI_CONFIG_FILE === configFile(folder) ? session.userConfigFile : env.TF_CLI_CONFIG_FILE,
    PATH: env.PATH?.split(delimiter)
      .filter((entry) => entry !== shimFolder(folder))
      .join(delimiter),
  };
}
