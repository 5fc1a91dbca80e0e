import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Command } from "commander";
import { UserError } from "../../errors/user-error.js";
import { CONFIG_FILE } from "../../project/files/layout.js";
import type { Known } from "../../rules/lint/check.js";
import { examples } from "../examples.js";
import { EXIT } from "../exit-status.js";
import { note, print, styled } from "../terminal.js";

const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? "" : "s"}`;

async function check(): Promise<void> {
  const { findProjectDir } = await import("../../project/files/project.js");
  const { loadFolder } = await import("../../rules/find.js");
  const { checkRules } = await import("../../rules/lint/check.js");
  const { showProgress } = await import("../progress.js");
  const { SOURCES } = await import("./rules-sources.js");
  const dir = findProjectDir(process.cwd()) ?? process.cwd();
  const path = join(dir, CONFIG_FILE);
  const { rules, errors: unread } = await loadFolder(dir, { engine: "pulumi" });
  if (!existsSync(path)) throw new UserError(`there is no ${CONFIG_FILE} in ${dir}, so there are no rules to check.`);
  // Shown first, since fetching a provider may fail.
  for (const message of unread) print(message);

  const known: Known[] = [];
  const report = showProgress();
  if (rules.length > 0) for (const source of SOURCES) known.push(await source({ dir, rules, report }));
  const { findings, idle } = checkRules(rules, known);
  for (const { message } of findings) print(message);

  for (const file of new Set(idle.map((rule) => rule.file))) {
    const count = idle.filter((rule) => rule.file === file).length;
    note(`Not checked: ${counted(count, "rule")} of ${file}, for resource types that this project's providers lack.`);
  }
  const problems = unread.length + findings.length;
  if (problems === 0) return print(styled("green", "ok"), ` ${counted(rules.length - idle.length, "rule")} checked`);
  note(`Found ${counted(problems, "problem")}.`);
  process.exitCode = EXIT.finding;
}

export function register(program: Command): void {
  program
    .command("rules")
    .description("work with the replacement rules in spandrel.yaml")
    .addHelpText("after", examples("spandrel rules check"))
    .command("check")
    .summary("check every rule against the providers' schemas")
    .description("Finds unknown resource types and paths, faulty conditions, and rules that an earlier one shadows.")
    .addHelpText("after", examples("spandrel rules check"))
    .action(check);
}
