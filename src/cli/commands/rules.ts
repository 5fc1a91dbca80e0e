import type { Command } from "commander";
import { EXIT } from "../../process/exit-status.js";
import { note, print, styled } from "../../process/terminal.js";
import { examples } from "../examples.js";
import { registerTest } from "./rules-test.js";

const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? "" : "s"}`;

async function check(): Promise<void> {
  const { checkFolder } = await import("../../commands/doctor/check-rules.js");
  const { loadPackage } = await import("../../project/install/load-package.js");
  const { showProgress } = await import("../progress.js");
  const { isDefaultPack } = await import("../../rules/locate.js");
  const report = showProgress();
  const said = { problem: new Set<string>(), note: new Set<string>() };
  let checked = 0;
  const events = checkFolder(process.cwd(), async (project, name) => (await loadPackage(project, name, report)).schema);
  for await (const event of events) {
    if (event.kind === "checked") {
      checked += event.rules.length - event.idle.length;
      for (const file of new Set(event.idle.map((rule) => rule.file).filter((each) => !isDefaultPack(each)))) {
        const count = event.idle.filter((rule) => rule.file === file).length;
        note(`Not checked: ${counted(count, "rule")} of ${file}, for resource types that no installed provider has.`);
      }
    } else if (!said[event.kind].has(event.message)) {
      said[event.kind].add(event.message);
      (event.kind === "problem" ? print : note)(event.message);
    }
  }
  if (said.problem.size === 0) return print(styled("green", "ok"), ` ${counted(checked, "rule")} checked`);
  note(`Found ${counted(said.problem.size, "problem")}.`);
  process.exitCode = EXIT.failed;
}

export function register(program: Command): void {
  const rules = program
    .command("rules")
    .description("work with the rules in spandrel.yaml")
    .addHelpText("after", examples("spandrel rules check", "spandrel rules test"));
  rules
    .command("check")
    .summary("check every rule against the providers' schemas")
    .description(
      "Finds unknown resource types and paths, faulty conditions, and rules that an earlier one shadows. " +
        "At a repository's root it checks every root module, Terragrunt unit and Pulumi project below.",
    )
    .addHelpText("after", examples("spandrel rules check"))
    .action(check);
  registerTest(rules);
}
