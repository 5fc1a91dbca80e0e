import type { Command } from "commander";
import { note, print } from "../../process/terminal.js";
import { examples } from "../examples.js";

async function run(plan: string): Promise<void> {
  const { movesIn } = await import("../../commands/moves/moves.js");
  const { code, notes } = await movesIn(plan);
  // The file that this is appended to may not end with a line break.
  if (code) print(`\n${code}`);
  for (const line of notes) note(line);
}

export function register(program: Command): void {
  program
    .command("moves")
    .summary("print the `moved` blocks or aliases that keep renamed objects")
    .description(
      "Pairs what a plan removes with what it creates. Only the blocks, or Pulumi's aliases, go to standard output. " +
        "What could not be paired goes to standard error, with the reason.",
    )
    .argument("<plan>", "the output of `show -json` or `pulumi preview --json`, a saved plan, or - for standard input")
    .addHelpText("after", examples("spandrel moves tfplan >> moved.tf", "pulumi preview --json | spandrel moves -"))
    .action(run);
}
