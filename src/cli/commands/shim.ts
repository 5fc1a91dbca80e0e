import type { Command } from "commander";
import { note, print } from "../../process/terminal.js";
import { examples } from "../examples.js";

export function register(program: Command): void {
  program
    .command("shim")
    .summary("put the rules in force for every tofu, terraform and pulumi on this machine")
    .description(
      "Writes tofu, terraform and pulumi into a folder, and prints the line that puts it first on PATH. " +
        "Each is `spandrel exec` of the next program of that name.",
    )
    .argument("[dir]", "the folder (default: ~/.local/share/spandrel/shims)")
    .addHelpText("after", examples("spandrel shim", "spandrel shim >> ~/.bashrc", "spandrel shim /opt/spandrel/shims"))
    .action(async (dir: string | undefined) => {
      const { pathLine, writeShims } = await import("../../commands/shim/shim.js");
      const folder = writeShims(dir);
      if (process.stdout.isTTY) note("Add this at the end of your shell's profile, after any version manager:");
      print(pathLine(folder));
    });
}
