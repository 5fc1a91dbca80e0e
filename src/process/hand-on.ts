// A version manager may hand its command on to the next `tofu` on PATH, which is a shim of Spandrel's. That is no new
// run, but the very one that Spandrel has started, so it goes on to the program that it would have reached.
import { createHash } from "node:crypto";
import { existsSync, realpathSync } from "node:fs";
import { basename, resolve } from "node:path";
import { UserError } from "../errors/user-error.js";
import { isScript, isShim, locateAll, programsNamed, SHIMMED } from "./locate.js";

export interface Command {
  readonly program: string;
  readonly args: readonly string[];
  readonly env: NodeJS.ProcessEnv;
}

/** Holds a `Step`. */
export const STEP_VARIABLE = "SPANDREL_EXEC_STEP";

/** A command that Spandrel has started, as a nested `exec` knows it again. */
interface Step {
  /** The `marksOf` its first two arguments, which hold the subcommand, and of its last, under the gate a private file. */
  readonly marks: readonly string[];
  /** The programs that have been given the command so far. */
  readonly tried: readonly string[];
}

const CHANGES_FOLDER = /^(--?chdir\b|--cwd\b|-C)/;

/** With the folder, since a provisioner may well run the same words elsewhere. An argument may be a secret. */
function marksOf({ args, env }: Command, cwd: string): string[] {
  const steering = args.filter(
    (word, at) => CHANGES_FOLDER.test(word) || /^(--?chdir|--cwd|-C)$/.test(args[at - 1] ?? ""),
  );
  const place = [existsSync(cwd) ? realpathSync(cwd) : resolve(cwd), env.PULUMI_OPTION_CWD, ...steering].join();
  return (args.length > 0 ? args : [""]).map((word) => createHash("sha256").update(`${place}=${word}`).digest("hex"));
}

/** A script, or a link to another program, as mise makes it. */
const mayHandOn = (path: string): boolean => isScript(path) || !basename(realpathSync(path)).startsWith(basename(path));

/** Undefined for a new run. */
function stepOf(command: Command, cwd: string): Step | undefined {
  const text = command.env[STEP_VARIABLE];
  if (!text) return undefined;
  const [step, given]: [Step, string[]] = [JSON.parse(text), marksOf(command, cwd)];
  return step.marks.every((mark) => given.includes(mark)) ? step : undefined;
}

export const isHandedOn = (command: Command): boolean => stepOf(command, ".") !== undefined;

/** What to spawn for a command. An engine is started by its full path, so that Spandrel never runs into its own shims. */
export function pastShims(command: Command, cwd = "."): Command {
  const { program, args, env } = command;
  if (!SHIMMED.some((name) => name === basename(program))) return command;
  const step = stepOf(command, cwd);
  const next = locateAll(program, env).find((path) => !step?.tried.includes(path));
  if (next === undefined && step)
    throw new UserError(`${step.tried.at(-1)} runs \`${program}\`, and PATH has no other.`);
  if (next === undefined && programsNamed(program, env).some(isShim))
    throw Object.assign(new Error(`PATH has no \`${basename(program)}\` but Spandrel's shim`), { code: "ENOENT" });
  if (next === undefined) return command;
  const all = marksOf(command, cwd);
  const own: Step = {
    marks: step?.marks ?? [...all.slice(0, 2), ...all.slice(-1)],
    tried: [...(step?.tried ?? []), next],
  };
  return { program: next, args, env: { ...env, [STEP_VARIABLE]: mayHandOn(next) ? JSON.stringify(own) : undefined } };
}
