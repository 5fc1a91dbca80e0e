import { type Command, InvalidArgumentError, Option } from "commander";
import { movesCommand } from "../../check/moves/command.js";
import type { AllowCommand } from "../../check/text.js";
import type { CheckResult } from "../../commands/check/check-file.js";
import { mergeOptions, optionsAsFlags, optionsIn } from "../../policy/options.js";
import { EXIT } from "../../process/exit-status.js";
import { print, warn } from "../../process/terminal.js";
import { examples } from "../examples.js";
import { type AllowFlags, optionsOf, withAllowFlags } from "../run-options.js";

const RENDERERS = {
  text: async ({ report, engine }, again) => (await import("../../check/text.js")).renderText(report, again, engine),
  json: async ({ report, engine }) =>
    JSON.stringify((await import("../../check/json.js")).reportToJson(report, engine), null, 2),
  markdown: async ({ report, engine }, again) =>
    (await import("../../check/markdown.js")).renderMarkdown(report, again, engine),
} satisfies Record<string, (result: CheckResult, again: AllowCommand) => Promise<string>>;

interface Options extends AllowFlags {
  readonly format: keyof typeof RENDERERS;
  readonly rules?: string[];
  readonly workspace?: string;
  readonly appliedThroughExec?: true;
}

/** An empty value is what an unset variable in a pipeline gives. */
function nonEmpty(value: string): string {
  if (value.trim() === "") throw new InvalidArgumentError("It is empty.");
  return value;
}

const collect = (value: string, earlier: string[] = []): string[] => [...earlier, nonEmpty(value)];

async function run(plan: string, options: Options): Promise<void> {
  const { format, rules = [], workspace, appliedThroughExec = false } = options;
  const { classifyBytes, readPlanBytes } = await import("../../check/plan-file.js");
  const { checkFile } = await import("../../commands/check/check-file.js");
  const name = plan === "-" ? "standard input" : plan;
  const result = await checkFile({
    file: classifyBytes(await readPlanBytes(plan, name), name),
    name,
    path: plan === "-" ? undefined : plan,
    rules,
    options: mergeOptions(optionsOf(options), optionsIn(process.env)),
    workspace,
    isAppliedThroughExec: appliedThroughExec,
  });
  const before = [
    ...["spandrel", "check", /^-./.test(plan) ? `./${plan}` : plan],
    ...rules.flatMap((path) => ["--rules", path]),
    ...(workspace === undefined ? [] : ["--workspace", workspace]),
    ...(appliedThroughExec ? ["--applied-through-exec"] : []),
    ...optionsAsFlags(optionsOf(options)),
  ];
  for (const warning of result.report.warnings) warn(warning);
  const moves = plan === "-" ? undefined : [movesCommand(plan, result.report.engine)];
  print(await RENDERERS[format](result, { before, after: [], moves, skip: "new-plan" }));
  if (result.report.denials.length > 0) process.exitCode = EXIT.failed;
}

export function register(program: Command): void {
  withAllowFlags(program.command("check"))
    .summary("hold a plan or a preview against the rules")
    .description("Lists every delete in a plan, its cause, and what the rules say. Exits with 1 if anything is denied.")
    .argument("<plan>", "the output of `show -json` or `pulumi preview --json`, a saved plan, or - for standard input")
    .addOption(new Option("--format <format>", "how to write it").choices(Object.keys(RENDERERS)).default("text"))
    .option("--rules <file>", "use this file, and no other but a final one; each one given can deny", collect)
    .option("--workspace <name>", "what conditions see as `workspace`", nonEmpty)
    .option("--applied-through-exec", "the plan is made and applied through `spandrel exec`, so `forget` holds")
    .addHelpText(
      "after",
      examples(
        "tofu show -json tfplan | spandrel check -",
        "spandrel check plan.json --rules policy.yaml --workspace prod --format markdown",
        "pulumi preview --json --show-replacement-steps --show-sames | spandrel check -",
      ),
    )
    .action(run);
}
