import type { Command } from "commander";
import { note } from "../../process/terminal.js";
import { examples } from "../examples.js";

export function register(program: Command): void {
  program
    .command("remove")
    .summary("take a provider out of the project")
    .description(
      "Takes a provider out of spandrel.yaml, spandrel.lock and Pulumi.yaml, and deletes its SDK and plugin. " +
        "Destroy its resources first: Pulumi needs the plugin for that.",
    )
    .argument("<name>", "the provider's name in spandrel.yaml")
    .addHelpText("after", examples("spandrel remove random"))
    .action(async (name: string) => {
      const { holdProviders } = await import("../../project/files/hold.js");
      const { planRemove } = await import("../../project/install/remove.js");
      const { carryOut } = await import("../carry-out.js");
      const { showProgress } = await import("../progress.js");
      const project = await holdProviders(process.cwd(), showProgress());
      carryOut(project, await planRemove(project, name));
      note("Take its SDK out of your program's dependencies too. No stack and no resource was touched.");
    });
}
