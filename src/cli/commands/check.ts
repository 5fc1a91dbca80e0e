import { type Command, InvalidArgumentError, Option } from "commander";
import type { Format } from "../../commands/check/run.js";
import { mergeOptions, optionsAsFlags, optionsIn } from "../../policy/options.js";
import { print, warn } from "../../process/terminal.js";
import { examples } from "../examples.js";
import { type AllowFlags, optionsOf, withAllowFlags } from "../run-options.js";

const FORMATS: readonly Format[] = ["text", "json", "markdown"];

interface Options extends AllowFlags {
  readonly format: Format;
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

async function run(plans: string[], options: Options): Promise<void> {
  const { format, rules = [], workspace, appliedThroughExec = false } = options;
  const before = [
    ...["spandrel", "check", ...plans.map((plan) => (/^-./.test(plan) ? `./${plan}` : plan))],
    ...rules.flatMap((path) => ["--rules", path]),
    ...(workspace === undefined ? [] : ["--workspace", workspace]),
    ...(appliedThroughExec ? ["--applied-through-exec"] : []),
    ...optionsAsFlags(optionsOf(options)),
  ];
  const request = {
    rules,
    options: mergeOptions(optionsOf(options), optionsIn(process.env)),
    workspace,
    isAppliedThroughExec: appliedThroughExec,
  };
  const { runCheck } = await import("../../commands/check/run.js");
  const { output, warnings, status } = await runCheck(plans, request, format, { before, after: [] });
  for (const warning of warnings) warn(warning);
  print(output);
  process.exitCode = status;
}

export function register(program: Command): void {
  withAllowFlags(program.command("check"))
    .summary("hold a plan or a preview against the rules")
    .description(
      "Lists every delete in a plan, its cause, and what the rules say. Exits with 1 if anything is denied. " +
        "Several plans give one report, and each is held against the rules of its own stack.",
    )
    .argument(
      "<plans...>",
      "the output of `show -json` or `pulumi preview --json`, a saved plan, a folder of plans, or - for standard input",
    )
    .addOption(new Option("--format <format>", "how to write it").choices(FORMATS).default("text"))
    .option("--rules <file>", "use this file, and no other but a final one; each one given can deny", collect)
    .option("--workspace <name>", "what conditions see as `workspace`", nonEmpty)
    .option("--applied-through-exec", "the plan is made and applied through `spandrel exec`, so `forget` holds")
    .addHelpText(
      "after",
      examples(
        "tofu show -json tfplan | spandrel check -",
        "spandrel check plan.json --rules policy.yaml --workspace prod --format markdown",
        "spandrel check stacks/*/tfplan.json",
        "pulumi preview --json --show-replacement-steps --show-sames | spandrel check -",
      ),
    )
    .action(run);
}
