// What one `spandrel exec` tells the processes below it. It lives in a private folder that ends with the run.
import { readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { UserError } from "../../errors/user-error.js";
import type { TlsIdentity } from "../../plugin/certificate.js";
import type { Engine, Purpose } from "./command-line.js";
import type { Installed } from "./installed.js";

export const SESSION_VARIABLE = "SPANDREL_EXEC_SESSION";

/** The value of `var.spandrel_exec`, for the guard in docs/terraform.md. */
export const GUARD_VARIABLE = "TF_VAR_spandrel_exec";

/** Options for an engine that a wrapper starts by its full path, by the variable that carries them. */
export type AddedOptions = Readonly<Record<string, string>>;

const STOP = "-spandrel-has-no-rules-in-force-here--the-wrapper-must-find-tofu-or-terraform-on-PATH";

/** An engine that gets an option it does not know prints it, and goes no further. */
export const NO_PLANS: AddedOptions = Object.fromEntries(
  ["plan", "apply", "destroy", "test"].map((command) => [`TF_CLI_ARGS_${command}`, STOP]),
);

/** Terraform's `init` would drop overridden providers from the lock. Two dashes tell this from the user's own. */
export const NO_LOCK_CHANGES: AddedOptions = { TF_CLI_ARGS_init: "--lockfile=readonly" };

export function withOptions(env: NodeJS.ProcessEnv, options: AddedOptions): NodeJS.ProcessEnv {
  const added = Object.entries(options).map(([name, option]) => [name, `${env[name] ?? ""} ${option}`]);
  return { ...env, ...Object.fromEntries(added) };
}

export interface Proxying {
  readonly engine: Engine;
  readonly purpose: Purpose;
  readonly providers: readonly Installed[];
  readonly rulesFile: string;
  readonly userOverrides: readonly (readonly [string, string])[];
  readonly identity: TlsIdentity;
  /** Where `providers` and `rulesFile` are sure to hold. A wrapper may change anything before it starts the engine. */
  readonly checkedFor: { readonly dir: string; readonly dataDir: string | undefined } | undefined;
}

export interface Session {
  readonly version: 1;
  /** Where the outermost `spandrel exec` was run. */
  readonly startDir: string;
  /** The user's TF_CLI_CONFIG_FILE. */
  readonly userConfigFile: string | undefined;
  readonly proxying: Proxying | undefined;
}

export const sessionFile = (folder: string): string => join(folder, "session.json");
export const configFile = (folder: string): string => join(folder, "cli.tfrc");
export const shimFolder = (folder: string): string => join(folder, "bin");
/** It exists once a rule has had a say in a plan. */
export const ruledFile = (folder: string): string => join(folder, "ruled");

export function readSession(folder: string): Session {
  const session: Session = JSON.parse(readFileSync(sessionFile(folder), "utf8"));
  if (session.version !== 1) throw new UserError("another version of Spandrel started this run.");
  return session;
}

/** The environment without what a session put there. What a wrapper has changed since then stays. */
export function withoutSession(env: NodeJS.ProcessEnv, folder: string, session: Session): NodeJS.ProcessEnv {
  const own = { ...env, [SESSION_VARIABLE]: undefined, [GUARD_VARIABLE]: undefined };
  const options = Object.entries({ ...NO_PLANS, ...NO_LOCK_CHANGES }).map(([name, option]) => [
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
