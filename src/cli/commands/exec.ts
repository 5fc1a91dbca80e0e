import { resolve } from "node:path";
import { type Command, InvalidArgumentError } from "commander";
import { describeFailure } from "../../errors/user-error.js";
import { EXIT } from "../../process/exit-status.js";
import { printError } from "../../process/terminal.js";
import { isFalse } from "../../terraform/exec/command-line.js";
import { examples } from "../examples.js";
import { type AllowFlags, optionsOf, withAllowFlags } from "../run-options.js";

/** With this option, the status 2 is that of a good plan with changes, and a pipeline would go on after an error. */
function hasDetailedExitCode(args: readonly string[], env: NodeJS.ProcessEnv): boolean {
  // The line is not parsed, since it may be a wrapper's, or the very cause of the error.
  const line = [env.TF_CLI_ARGS_plan, env.TF_CLI_ARGS, ...args].join(" ");
  const last = [...line.matchAll(/-detailed-exitcode(?:=(\w*))?/g)].at(-1);
  return last !== undefined && !isFalse(last[1] ?? "");
}

/** An empty value is what an unset variable in a pipeline gives. */
function recordPath(path: string): string {
  if (path.trim() === "" || path === "--") throw new InvalidArgumentError("It takes the name of a file.");
  return resolve(path);
}

export function register(program: Command): void {
  withAllowFlags(program.command("exec"))
    .description("run tofu, terraform or pulumi, or a wrapper of them, with the rules in force")
    .usage("[options] -- <command> [args...]")
    .argument("<command>", "tofu, terraform, pulumi, or a program that runs one of them")
    .argument("[args...]", "the command's own")
    .option("--skip-denied", "leave out what is denied, and what cannot go ahead without it, and do the rest")
    .option("--record <file>", "append one line of JSON that says who ran what, and what was deleted", recordPath)
    .passThroughOptions()
    .addHelpText(
      "after",
      examples(
        "spandrel exec -- tofu apply",
        "spandrel exec -- terraform -chdir=prod plan -out=plan",
        "spandrel exec --skip-denied -- tofu destroy",
        "spandrel exec --allow aws_db_instance.main -- tofu destroy",
      ),
    )
    .action(async (command: string, args: string[], flags: AllowFlags & { skipDenied?: true; record?: string }) => {
      const { exec } = await import("../../commands/exec/exec.js");
      const options = { ...optionsOf(flags), skipsDenied: flags.skipDenied, record: flags.record };
      const errorStatus = hasDetailedExitCode(args, process.env) ? EXIT.failed : EXIT.error;
      process.exitCode = await exec({ options, command: [command, ...args] }, errorStatus).catch((error: unknown) => {
        printError(describeFailure(error));
        return errorStatus;
      });
    });
}
