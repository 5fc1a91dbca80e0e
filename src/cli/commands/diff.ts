import { type Command, Option } from "commander";
import { EXIT } from "../../process/exit-status.js";
import { print } from "../../process/terminal.js";
import { examples } from "../examples.js";

const RENDERERS = {
  text: async () => (await import("../../report/text.js")).renderText,
  json: async () => (await import("../../report/json.js")).renderJson,
  markdown: async () => (await import("../../report/markdown.js")).renderMarkdown,
  html: async () => (await import("../../report/html.js")).renderHtml,
};

interface Options {
  readonly format: keyof typeof RENDERERS;
  readonly check?: true;
  readonly provider?: string;
  readonly state?: string;
}

export function register(program: Command): void {
  program
    .command("diff")
    .summary("compare two versions of a provider")
    .description("Lists what changed between two providers, and whether it breaks Terraform users and Pulumi users.")
    .argument("<old>", "SOURCE@VERSION, a provider binary, or a `providers schema -json` file")
    .argument("<new>", "the same, for the version to compare it with")
    .addOption(new Option("--format <format>", "how to write it").choices(Object.keys(RENDERERS)).default("text"))
    .option("--check", "exit with 1 if a change breaks Terraform or Pulumi users")
    .option("--provider <source>", "which provider to take from a schema file that holds several")
    .option("--state <file>", "a stack export or a Terraform state: show only its types, and check only what it sets")
    .addHelpText(
      "after",
      examples(
        "spandrel diff hashicorp/tls@4.0.4 hashicorp/tls@4.0.5",
        "spandrel diff hashicorp/aws@5.100.0 hashicorp/aws@6.46.0 --state state.json --format html > aws.html",
        "spandrel diff released.json ./terraform-provider-widgets --check",
      ),
    )
    .action(async (from: string, to: string, options: Options) => {
      const { loadSides } = await import("../../upgrade/sides.js");
      const { listChanges } = await import("../../upgrade/changes.js");
      const { concernsUser, isBreaking } = await import("../../upgrade/change.js");
      const { showProgress } = await import("../progress.js");
      const render = await RENDERERS[options.format]();
      const [before, after] = await loadSides([from, to], options.provider, showProgress());
      const all = listChanges(before.schema, after.schema);
      const changes =
        options.state === undefined
          ? all
          : await (await import("../../upgrade/usage.js")).changesInUse(all, options.state, before.schema);
      print(render({ from: before.label, to: after.label, changes, state: options.state }));
      if (options.check && changes.filter(concernsUser).some(isBreaking)) process.exitCode = EXIT.failed;
    });
}
