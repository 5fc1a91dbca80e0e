import type { Command } from "commander";
import { examples } from "../examples.js";
import { warn } from "../terminal.js";

export function register(program: Command): void {
  program
    .command("exec")
    .description("run tofu or terraform, or a wrapper of them, with the rules in force")
    .usage("-- <command> [args...]")
    .argument("<command>", "tofu, terraform, or a program that runs one of them")
    .argument("[args...]", "passed on as they are")
    .passThroughOptions()
    .addHelpText(
      "after",
      examples("spandrel exec -- tofu apply", "spandrel exec -- terraform -chdir=prod plan -out=plan"),
    )
    .action(async (command: string, args: string[]) => {
      const { exec } = await import("../../terraform/exec/exec.js");
      process.exitCode = await exec(command, args, warn);
    });
}
