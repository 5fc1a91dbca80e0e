import type { Command } from "commander";
import { print, styled } from "../../process/terminal.js";
import { examples } from "../examples.js";

export function register(program: Command): void {
  program
    .command("unwrap")
    .summary("take Spandrel away from in front of a plugin")
    .description("Undoes `spandrel wrap`. No stack and no resource is touched.")
    .argument("<name>", "the plugin's name")
    .addHelpText("after", examples("spandrel unwrap azure"))
    .action(async (name: string) => {
      const { holdProject } = await import("../../project/files/hold.js");
      const { planUnwrap } = await import("../../project/wrap/wrap.js");
      const { applyChanges } = await import("../../project/files/changes.js");
      const { showProgress } = await import("../progress.js");
      const project = await holdProject(process.cwd(), showProgress());
      applyChanges(project.dir, planUnwrap(project, name));
      print(styled("yellow", "Unwrapped"), ` ${name}`);
    });
}
