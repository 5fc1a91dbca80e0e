import type { Command } from "commander";
import type { AddRequest } from "../../project/install/add.js";
import { examples } from "../examples.js";

export function register(program: Command): void {
  program
    .command("add")
    .summary("add a Terraform provider to a Pulumi project")
    .description("Records a provider in spandrel.yaml and spandrel.lock, then does what `install` does.")
    .argument("<source>", "NAMESPACE/TYPE or HOST/NAMESPACE/TYPE")
    .argument("[version]", "a version or a Terraform constraint (default: the newest stable version)")
    .option("--name <name>", "the name of the Pulumi package (default: TYPE)")
    .option("--path <binary>", "use this provider binary instead of fetching one")
    .option(
      "--only <glob>",
      "put only these Terraform types in the SDK; may be repeated",
      (glob: string, earlier: string[] = []) => [...earlier, glob],
    )
    .addHelpText(
      "after",
      examples(
        "spandrel add hashicorp/random",
        'spandrel add hashicorp/tls "~> 4.0"',
        'spandrel add hashicorp/aws 6.46.0 --only "aws_s3_*" --only aws_iam_role',
        "spandrel add acme/widgets --path ./bin/terraform-provider-widgets",
      ),
    )
    .action(async (source: string, version: string | undefined, options: Omit<AddRequest, "source" | "version">) => {
      const { holdProviders } = await import("../../project/files/hold.js");
      const { planAdd } = await import("../../project/install/add.js");
      const { showProgress } = await import("../progress.js");
      const { carryOut } = await import("../carry-out.js");
      const project = await holdProviders(process.cwd(), showProgress());
      carryOut(project, await planAdd(project, { ...options, source, version }, showProgress()));
    });
}
