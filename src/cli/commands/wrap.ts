import type { Command } from "commander";
import { note, print, styled } from "../../process/terminal.js";
import { examples } from "../examples.js";

export function register(program: Command): void {
  program
    .command("wrap")
    .summary("put Spandrel in front of a published Pulumi plugin")
    .description(
      "Puts Spandrel in front of a plugin that the stack already uses, so that replaceOnChanges works where the " +
        "plugin's diff fails, and rules apply. It adds an entry to Pulumi.yaml; the program and the state stay as they are.",
    )
    .argument("<name>", "the plugin's name, as `pulumi plugin ls` shows it")
    .argument("[versions...]", "for a parameterized plugin: the versions that the stack uses")
    .addHelpText("after", examples("spandrel wrap azure", "spandrel wrap terraform-provider 0.10.0"))
    .action(async (name: string, versions: string[]) => {
      const { holdProject } = await import("../../project/files/hold.js");
      const { planWrap } = await import("../../project/wrap/wrap.js");
      const { describeCopies } = await import("../../commands/doctor/wrap.js");
      const { applyChanges } = await import("../../project/files/changes.js");
      const { showProgress } = await import("../progress.js");
      const project = await holdProject(process.cwd(), showProgress());
      const { changes, copies } = planWrap(project, name, versions);
      applyChanges(project.dir, changes);
      print(styled("green", "Wrapped"), ` ${name} (${describeCopies(copies)})`);
      note(`Commit ${project.pulumiName}. In a fresh clone, run \`spandrel install\` before Pulumi.`);
    });
}
