import type { Command } from "commander";
import { UserError } from "../../errors/user-error.js";
import { examples } from "../examples.js";
import { warn } from "../terminal.js";

function withPattern(pattern: string, earlier: readonly string[] = []): string[] {
  if (pattern.trim() === "" || pattern === "--" || pattern.includes("\n"))
    throw new UserError("`--allow` takes one address pattern, such as `aws_db_instance.main`.");
  return [...earlier, pattern];
}

export function register(program: Command): void {
  program
    .command("exec")
    .description("run tofu, terraform or pulumi, or a wrapper of them, with the rules in force")
    .usage("[--allow <address>]... -- <command> [args...]")
    .argument("<command>", "tofu, terraform, pulumi, or a program that runs one of them")
    .argument("[args...]", "the command's own")
    .option(
      "--allow <address>",
      "lift every deny and forbid for these resources in this run; may be repeated",
      withPattern,
    )
    .passThroughOptions()
    .addHelpText(
      "after",
      examples(
        "spandrel exec -- tofu apply",
        "spandrel exec -- terraform -chdir=prod plan -out=plan",
        "spandrel exec --allow aws_db_instance.main -- tofu destroy",
      ),
    )
    .action(async (command: string, args: string[], { allow = [] }: { allow?: string[] }) => {
      const { exec } = await import("../../terraform/exec/exec.js");
      process.exitCode = await exec({ allowed: allow, command: [command, ...args] }, warn);
    });
}
