// Writes a session's folder, and gives the environment that puts it in force.
import { mkdirSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join, resolve } from "node:path";
import { UserError } from "../../errors/user-error.js";
import { bundled, shellQuoted } from "../../project/install/launcher.js";
import { configText, type UserConfig } from "./cli-config.js";
import { ENGINES, isOnPath } from "./command-line.js";
import { impliedMethods } from "./implied-mirrors.js";
import { typeOf } from "./installed.js";
import { runAside } from "./run.js";
import { configFile, type Proxying, SESSION_VARIABLE, type Session, sessionFile, shimFolder } from "./session.js";

/** A run in the making. `env` is the user's own. */
export interface Stage {
  readonly folder: string;
  readonly startDir: string;
  readonly env: NodeJS.ProcessEnv;
}

function writeScript(path: string, nodeArgs: readonly string[]): void {
  mkdirSync(dirname(path), { recursive: true });
  const command = [process.execPath, ...nodeArgs].map(shellQuoted).join(" ");
  writeFileSync(path, `#!/bin/sh\nexec ${command} "$@"\n`, { mode: 0o700 });
}

export function writeSession({ folder, startDir, env }: Stage, proxying: Proxying | undefined): NodeJS.ProcessEnv {
  const userConfigFile = env.TF_CLI_CONFIG_FILE && resolve(env.TF_CLI_CONFIG_FILE);
  const session: Session = { version: 1, startDir, userConfigFile, proxying };
  writeFileSync(sessionFile(folder), JSON.stringify(session), { mode: 0o600 });
  return { ...env, [SESSION_VARIABLE]: folder };
}

/** Has the engine start Spandrel in the place of each of these providers. */
export function overriding(stage: Stage, user: UserConfig, proxying: Proxying): NodeJS.ProcessEnv {
  const { folder, env } = stage;
  const overrides = proxying.providers.map(({ source }, index): [string, string] => {
    const dir = join(folder, `rules-${index + 1}`);
    writeScript(join(dir, `terraform-provider-${typeOf(source)}`), [bundled("terraform-plugin.js"), folder, source]);
    return [source, dir];
  });
  writeFileSync(configFile(folder), configText(user, new Map(overrides), impliedMethods(env)), { mode: 0o600 });
  return { ...writeSession(stage, proxying), TF_CLI_CONFIG_FILE: configFile(folder) };
}

/** An engine that cannot parse its configuration says so and carries on, without the overrides. */
export async function refuseUnreadConfig(program: string, user: UserConfig, env: NodeJS.ProcessEnv): Promise<void> {
  if (!user.others && !user.methods) return;
  const { stdout, stderr } = await runAside({ program, args: ["version"], env });
  if (/Error (parsing|reading)/.test(stdout + stderr))
    throw new UserError(
      `${program} cannot read the CLI configuration in ${user.files.join(" and ")}, so the rules would not be in force.\n` +
        `  Run \`${program} version\` to see the fault.`,
    );
}

/** A PATH on which each engine is `spandrel exec` again, which then sees the folder and options of that one call. */
export function shimmedPath({ folder, env }: Stage): string {
  for (const engine of ENGINES.filter((name) => isOnPath(name, env)))
    writeScript(join(shimFolder(folder), engine), [bundled("cli.js"), "exec", "--", engine]);
  return [shimFolder(folder), ...(env.PATH === undefined ? [] : [env.PATH])].join(delimiter);
}
