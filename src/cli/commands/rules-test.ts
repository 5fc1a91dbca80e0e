import { dirname } from "node:path";
import type { Command } from "commander";
import { UserError } from "../../errors/user-error.js";
import { CONFIG_FILE } from "../../layout/names.js";
import { EXIT } from "../../process/exit-status.js";
import { print, styled, warn } from "../../process/terminal.js";
import { examples } from "../examples.js";

const TEST_FILE = "spandrel.test.yaml";

async function test(files: readonly string[]): Promise<void> {
  const { explain } = await import("../../policy/explain.js");
  const { readExamples } = await import("../../commands/rules-test/read.js");
  const { runExample } = await import("../../commands/rules-test/run.js");
  const { findRuleSet } = await import("../../rules/find.js");
  const { formatPath } = await import("../../values/path.js");
  const { shownPath } = await import("../../yaml/text.js");
  const counts = { passed: 0, failed: 0 };
  for (const file of files.length > 0 ? files : [TEST_FILE]) {
    const tests = readExamples(file);
    if (!tests)
      throw new UserError(`there is no file \`${file}\`. \`spandrel help rules test\` shows how to write one.`);
    const ruleSet = await findRuleSet(dirname(file), { engine: "terraform", startDir: process.cwd() });
    const [nearest] = ruleSet.files;
    if (!nearest) throw new UserError(`there is no ${CONFIG_FILE} beside ${file} or above it, so no rules to test.`);
    for (const warning of ruleSet.warnings) warn(warning);

    print(styled("bold", `${file}, against ${shownPath(nearest)}`));
    for (const example of tests) {
      const { passed, actions, reasons } = runExample(ruleSet.rules, example);
      counts[passed ? "passed" : "failed"]++;
      print(passed ? styled("green", "ok  ") : styled("red", "FAIL"), ` ${example.name}`);
      if (passed) continue;
      print(`     ${example.place}: expected ${example.expected}, but got ${actions.join(" and ")}.`);
      for (const reason of reasons) print(`     ${explain(reason, formatPath)}`);
    }
  }
  print(`${counts.passed} passed, ${counts.failed} failed`);
  if (counts.failed > 0) process.exitCode = EXIT.failed;
}

const FORMAT = `
The file:
  tests:
    - name: production cannot be deleted
      resource: aws_db_instance
      address: aws_db_instance.main
      workspace: prod
      old: { identifier: orders }   # with \`new\` it is a change, and \`forces\` lists what would replace
      expect: deny                  # any action, or none`;

/** Adds `test` to the command `rules`. */
export function registerTest(rules: Command): void {
  rules
    .command("test")
    .summary("run examples against the rules, with no provider")
    .description(`Runs each file's examples against the nearest ${CONFIG_FILE}. The status is 1 if one fails.`)
    .argument("[files...]", `files of examples (default: ${TEST_FILE})`)
    .addHelpText("after", FORMAT)
    .addHelpText("after", examples("spandrel rules test", "spandrel rules test stacks/*/spandrel.test.yaml"))
    .action(test);
}
