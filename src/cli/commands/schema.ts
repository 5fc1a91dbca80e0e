import type { Command } from "commander";
import { print } from "../../process/terminal.js";
import { examples } from "../examples.js";

export function register(program: Command): void {
  program
    .command("schema")
    .description("print a provider's Pulumi package schema as JSON")
    .argument("<name>", "the provider's name in spandrel.yaml")
    .addHelpText("after", examples("spandrel schema random > schema.json"))
    .action(async (name: string) => {
      const { openProject } = await import("../../project/files/project.js");
      const { loadPackage } = await import("../../project/install/load-package.js");
      const { packageSchema } = await import("../../sdk/package-schema.js");
      const { showProgress } = await import("../progress.js");
      const pkg = await loadPackage(openProject(process.cwd()), name, showProgress());
      print(JSON.stringify(packageSchema(pkg), null, 2));
    });
}
