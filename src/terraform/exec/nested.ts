// A wrapper, a provisioner or a provider may start an engine. On the PATH that they get, that is `spandrel exec` again,
// which then sees the folder and the options of that one call.
import { existsSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { selfCommand } from "../../distribution/self-command.js";
import { SHIM_MARK, SHIMMED } from "../../process/locate.js";
import type { Command } from "../../process/run.js";
import { type Stage, writeScript, writeSession } from "./prepare.js";
import { isOnPath } from "./programs.js";
import { SESSION_VARIABLE, SHIM_VARIABLE, shimFolder } from "./session.js";

export function shimmedPath({ folder, env, typed }: Stage): string {
  const preamble = `${SHIM_MARK}\n${typed.isShim ? `export ${SHIM_VARIABLE}=1\n` : ""}`;
  for (const engine of SHIMMED.filter((name) => isOnPath(name, env)))
    writeScript(join(shimFolder(folder), engine), [...selfCommand("cli"), "exec", "--", engine], preamble);
  return [shimFolder(folder), ...(env.PATH === undefined ? [] : [env.PATH])].join(delimiter);
}

const cameThroughFile = (folder: string): string => join(folder, "came-through");

/** A nested `exec` tells the session in this folder that it was reached. */
export const noteCameThrough = (folder: string): void => writeFileSync(cameThroughFile(folder), "");

export const hasComeThrough = (folder: string): boolean => existsSync(cameThroughFile(folder));

/** A command of the engine's, such that whatever it starts finds Spandrel in each engine's place. */
export function withShims(stage: Stage, command: Command): Command {
  const env = command.env[SESSION_VARIABLE] ? command.env : writeSession({ ...stage, env: command.env }, undefined);
  return { ...command, env: { ...env, PATH: shimmedPath(stage) } };
}
