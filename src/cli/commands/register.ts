import type { Command } from "commander";
import { note, print, styled } from "../../process/terminal.js";
import { examples } from "../examples.js";

export function register(program: Command): void {
  program
    .command("register")
    .summary("let `pulumi package add` and `pulumi install` use Spandrel")
    .description(
      "Puts Spandrel in Pulumi's plugin cache on this machine, as the parameterized provider `spandrel`. " +
        "Projects that use `spandrel add` do not need this.",
    )
    .addHelpText("after", examples("spandrel register && pulumi package add spandrel hashicorp/random 3.9.0"))
    .action(async () => {
      const { pulumiHome, registration } = await import("../../project/install/base-plugin.js");
      const { applyChanges } = await import("../../project/files/changes.js");
      applyChanges(pulumiHome(), registration());
      print(styled("green", "Registered"), ` the plugin spandrel in ${pulumiHome()}`);
      note("\nNext, in a project, with Pulumi 3.133 or later:");
      note("  ", styled("bold", "pulumi package add spandrel SOURCE [VERSION]"));
    });
}
