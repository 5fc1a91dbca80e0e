import { accessSync, closeSync, constants, openSync, readSync, statSync } from "node:fs";
import { basename, delimiter, resolve } from "node:path";

export const ENGINES = ["tofu", "terraform"] as const;
export type Engine = (typeof ENGINES)[number];

/** The commands that plan no change to a resource. Any other, even one newer than Spandrel, gets the rules. */
const WITHOUT_PLANS = new Set(
  (
    "console env fmt force-unlock get graph import init login logout metadata modules output providers " +
    "refresh show state taint untaint validate version workspace"
  ).split(" "),
);

/** Undefined for a wrapper. A version may follow the name, as in `terraform_1.9`. */
export const engineOf = (command: string): Engine | undefined =>
  ENGINES.find((engine) => new RegExp(`^${engine}([-_]?v?[\\d.]+)?$`).test(basename(command)));

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/** The file that a command names. */
export function locate(command: string, { PATH = "" }: NodeJS.ProcessEnv): string | undefined {
  return (command.includes("/") ? ["."] : PATH.split(delimiter)).map((dir) => resolve(dir, command)).find(isProgram);
}

export const isOnPath = (name: string, env: NodeJS.ProcessEnv): boolean => locate(name, env) !== undefined;

export function isScript(path: string): boolean {
  const start = Buffer.alloc(2);
  try {
    const file = openSync(path, "r");
    readSync(file, start);
    closeSync(file);
  } catch {
    // A program may be run without being readable, and a script may not.
  }
  return start.toString() === "#!";
}

export const subcommandOf = (args: readonly string[]): string | undefined => args.find((arg) => !arg.startsWith("-"));

export function mayPlan(args: readonly string[]): boolean {
  const subcommand = subcommandOf(args);
  return subcommand !== undefined && !WITHOUT_PLANS.has(subcommand);
}

export type Purpose = "change" | "destroy";

export function purposeOf(args: readonly string[]): Purpose {
  const subcommand = subcommandOf(args);
  if (subcommand !== "plan" && subcommand !== "apply") return subcommand === "destroy" ? "destroy" : "change";
  const option = args.findLast((arg) => /^--?destroy(=|$)/.test(arg)) ?? "";
  return /^--?destroy(=true)?$/.test(option) ? "destroy" : "change";
}

/** The engine's own options, which come before its subcommand. */
export const globalOptions = (args: readonly string[]): string[] =>
  args.slice(0, Math.max(0, args.indexOf(subcommandOf(args) ?? "")));

/** The folder that the last `-chdir` among these options names. */
export const chdirIn = (options: readonly string[]): string =>
  options.findLast((option) => option.startsWith("-chdir="))?.slice("-chdir=".length) ?? ".";

const wordsIn = (text = ""): string[] =>
  (text.match(/(?:[^\s"']|"[^"]*"|'[^']*')+/g) ?? []).map((word) => word.replaceAll(/"([^"]*)"|'([^']*)'/g, "$1$2"));

/** Where `plan` is told to save its plan. */
export function planOutput(args: readonly string[], env: NodeJS.ProcessEnv): string | undefined {
  if (subcommandOf(args) !== "plan") return undefined;
  const all = [...wordsIn(env.TF_CLI_ARGS_plan), ...wordsIn(env.TF_CLI_ARGS), ...args];
  const at = all.findLastIndex((arg) => /^--?out(=|$)/.test(arg));
  if (at < 0) return undefined;
  return /=(.*)/s.exec(all[at] ?? "")?.[1] ?? all[at + 1];
}

/** The argument of `apply` that may name a saved plan. */
export function planInput(args: readonly string[]): string | undefined {
  const last = args.slice(globalOptions(args).length + 1).at(-1);
  return subcommandOf(args) === "apply" && !last?.startsWith("-") ? last : undefined;
}

/** The same, where the environment gives it. */
export const planInputsIn = (args: readonly string[], env: NodeJS.ProcessEnv): string[] =>
  subcommandOf(args) === "apply"
    ? [env.TF_CLI_ARGS_apply, env.TF_CLI_ARGS].flatMap((text) => wordsIn(text)).filter((word) => !word.startsWith("-"))
    : [];
