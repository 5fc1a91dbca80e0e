import { Command, CommanderError } from "commander";
import manifest from "../../package.json" with { type: "json" };
import { describeFailure } from "../errors/user-error.js";
import { EXIT } from "../process/exit-status.js";
import { prepareForHangUp } from "../process/hang-up.js";
import { printError, watchOutput } from "../process/terminal.js";
import { neutral } from "../text/neutral.js";
import { COMMANDS } from "./command-list.js";
import { examples } from "./examples.js";

async function buildProgram(): Promise<Command> {
  const program = new Command("spandrel")
    .description(manifest.description)
    .version(manifest.version)
    .enablePositionalOptions()
    .exitOverride()
    .configureOutput({ outputError: (text, write) => write(neutral(text)) })
    .addHelpText("after", examples("spandrel add hashicorp/random", "spandrel install", "spandrel help add"));
  for (const { register } of await Promise.all(COMMANDS)) register(program);
  return program;
}

/** Commander's own `help` follows only one name, and says nothing of one that it does not know. */
function withHelpAsOption(program: Command, args: readonly string[]): readonly string[] {
  const [first, name, ...rest] = args;
  if (first !== "help" || name === undefined || name === "help") return args;
  const command = program.commands.find((each) => each.name() === name);
  if (command === undefined) return [name];
  // What follows `exec` is a command to run.
  return command.commands.length > 0 ? [name, ...rest, "--help"] : [name, "--help"];
}

function fail(error: unknown): void {
  printError(describeFailure(error));
  process.exitCode = EXIT.error;
}

/** Runs one command line. A command whose check fails, or that has a status to pass on, sets `process.exitCode`. */
export async function main(args: readonly string[]): Promise<void> {
  prepareForHangUp();
  watchOutput(fail);
  // Past a limit on file size, the write is to fail. The libraries that clean up on exit would die of the signal.
  if (process.platform !== "win32") process.on("SIGXFSZ", () => {});
  // Node's own status for a crash is 1, which here means that a check failed.
  process.on("uncaughtException", (error) => {
    fail(error);
    process.exit();
  });
  try {
    const program = await buildProgram();
    await program.parseAsync(withHelpAsOption(program, args), { from: "user" });
  } catch (error) {
    if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? EXIT.success : EXIT.error;
    else fail(error);
  }
}
