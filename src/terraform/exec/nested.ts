// A wrapper, a provisioner or a provider may start an engine. On the PATH that they get, that is `spandrel exec` again,
// which then sees the folder and the options of that one call.
import { existsSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { selfCommand } from "../../distribution/self-command.js";
import { UserError } from "../../errors/user-error.js";
import { realPath } from "../../files/tree.js";
import { locate } from "../../process/locate.js";
import type { Command } from "../../process/run.js";
import { type Stage, writeScript, writeSession } from "./prepare.js";
import { ENGINES, engineOf, isOnPath, isScript } from "./programs.js";
import { fingerprintOf, SESSION_VARIABLE, STEP_VARIABLE, shimFolder } from "./session.js";

export function shimmedPath({ folder, env }: Stage): string {
  for (const engine of [...ENGINES, "pulumi"].filter((name) => isOnPath(name, env)))
    writeScript(join(shimFolder(folder), engine), [...selfCommand("cli"), "exec", "--", engine]);
  return [shimFolder(folder), ...(env.PATH === undefined ? [] : [env.PATH])].join(delimiter);
}

const cameThroughFile = (folder: string): string => join(folder, "came-through");

/** A nested `exec` tells the session in this folder that it was reached. */
export const noteCameThrough = (folder: string): void => writeFileSync(cameThroughFile(folder), "");

export const hasComeThrough = (folder: string): boolean => existsSync(cameThroughFile(folder));

/** The command that `exec` has started, as a nested `exec` knows it again. */
interface Step {
  /** The `markOf` its first two arguments, which hold the subcommand, and of its last, under the gate a private file. */
  readonly marks: readonly string[];
  /** The programs that have been given the command so far. */
  readonly tried: readonly string[];
}

/** With the folder, since a provisioner may well run the same words elsewhere. An argument may be a secret. */
function markOf(args: readonly string[]): (word: string) => string {
  const place = [realPath("."), ...args.filter((word) => /^--?chdir\b/.test(word))].join();
  return (word) => fingerprintOf([place, word]);
}

/** A script, or a link to another program, as mise makes it. */
const mayHandOn = (path: string): boolean => isScript(path) || engineOf(realPath(path)) === undefined;

/** A command of the engine's, such that whatever it starts finds Spandrel in each engine's place. */
export function withShims(stage: Stage, command: Command): Command {
  const program = locate(command.program, command.env);
  if (program === undefined) return command;
  const { args } = command;
  const step: Step = { marks: [...args.slice(0, 2), ...args.slice(-1)].map(markOf(args)), tried: [program] };
  const env = command.env[SESSION_VARIABLE] ? command.env : writeSession({ ...stage, env: command.env }, undefined);
  return { program, args, env: { ...env, PATH: shimmedPath(stage), [STEP_VARIABLE]: JSON.stringify(step) } };
}

/**
 * A version manager may hand its command on to the next `tofu` on PATH, which is Spandrel's. That is no new run, but the
 * very one that `exec` has started, so it goes on to the program that it would have reached. Undefined for a new run.
 */
export function handedOn({ program, args, env }: Command): Command | undefined {
  const [folder, text] = [env[SESSION_VARIABLE], env[STEP_VARIABLE]];
  if (!folder || !text) return undefined;
  const { marks, tried }: Step = JSON.parse(text);
  const given = args.map(markOf(args));
  if (!mayHandOn(tried.at(-1) ?? "") || !marks.every((mark) => given.includes(mark))) return undefined;
  const next = (env.PATH ?? "")
    .split(delimiter)
    .filter((entry) => entry !== shimFolder(folder))
    .map((PATH) => locate(program, { PATH }))
    .find((path) => path !== undefined && !tried.includes(path));
  if (next === undefined) throw new UserError(`${tried.at(-1)} runs \`${program}\`, and PATH has no other.`);
  const step: Step = { marks, tried: [...tried, next] };
  return { program: next, args, env: { ...env, [STEP_VARIABLE]: JSON.stringify(step) } };
}
