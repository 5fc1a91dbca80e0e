import type { Command } from "commander";
import { note, print, styled } from "../../process/terminal.js";
import { examples } from "../examples.js";

export function register(program: Command): void {
  program
    .command("install")
    .summary("install the providers that spandrel.yaml lists")
    .description(
      "Fetches and verifies the providers of spandrel.yaml and spandrel.lock, writes their SDKs, " +
        "registers their plugins in Pulumi.yaml, and brings back its wrappers. It runs no package manager.",
    )
    .option("--frozen", "fail rather than change spandrel.lock")
    .addHelpText("after", examples("spandrel install", "spandrel install --frozen"))
    .action(async (options: { frozen?: true }) => {
      const { holdProviders } = await import("../../project/files/hold.js");
      const { checkConfigExists, checkFrozen, planInstall } = await import("../../project/install/install.js");
      const { wrappedNames } = await import("../../project/wrap/entries.js");
      const { showProgress } = await import("../progress.js");
      const { carryOut } = await import("../carry-out.js");
      const project = await holdProviders(process.cwd(), showProgress());
      checkConfigExists(project);
      if (options.frozen) checkFrozen(project);
      carryOut(project, await planInstall(project, project.config, [], showProgress()));
      const wrapped = [...new Set([project, ...project.members].flatMap(({ pulumi }) => wrappedNames(pulumi)))];
      for (const name of wrapped) print(styled("green", "Wrapped"), ` ${name}`);
      if (project.config.providers.size + wrapped.length === 0) note(`${project.config.file.name} lists no providers.`);
    });
}
