import type { Command } from "commander";
import { examples } from "../examples.js";

export interface UpgradeOptions {
  readonly dryRun?: true;
  readonly state?: string;
  readonly path?: string;
  readonly from?: string;
}

export function register(program: Command): void {
  program
    .command("upgrade")
    .summary("move a provider to another version, and keep old names working")
    .description(
      "Moves a provider to another version. It says what changed, what it keeps working and what you must edit, " +
        "and then writes everything or nothing.",
    )
    .argument("<name>", "the provider's name in spandrel.yaml")
    .argument(
      "[version]",
      "a version or a constraint (default: the newest, within the entry's constraint if it has one)",
    )
    .option("--dry-run", "write nothing")
    .option(
      "--state <file>",
      "a `pulumi stack export --show-secrets` file: say what each stored resource would undergo",
    )
    .option("--path <binary>", "use this provider binary instead of fetching one")
    .option("--from <file>", "the locked version's binary or schema file, if it can no longer be fetched")
    .addHelpText("after", examples("spandrel upgrade tls", "spandrel upgrade aws 6.46.0 --dry-run --state state.json"))
    .action(async (name: string, version: string | undefined, options: UpgradeOptions) => {
      const { runUpgrade } = await import("../run-upgrade.js");
      await runUpgrade({ ...options, name, version });
    });
}
