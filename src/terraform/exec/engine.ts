// A command of `tofu` or `terraform` that may plan.

import { UserError } from "../../errors/user-error.js";
import { realPath } from "../../files/tree.js";
import { entriesIn, readJournal } from "../../gate/journal.js";
import type { Finished } from "../../gate/result.js";
import { refuseFurtherDestroy } from "../../gate/teardown.js";
import { CONFIG_FILE } from "../../layout/names.js";
import { optionsNeedGate } from "../../policy/options.js";
import { type Command, runAttached } from "../../process/run.js";
import { findRuleSet } from "../../rules/find.js";
import { needsGate } from "../../rules/load.js";
import { isObjectRule, type Rule } from "../../rules/rule.js";
import { isCopy, terragruntCopy } from "../../rules/terragrunt.js";
import { readUserConfig } from "./cli-config.js";
import {
  type CommandLine,
  type Operation,
  optionValue,
  parseOperation,
  purposeOf,
  refreshAsApply,
} from "./command-line.js";
import { refuseRemoteRuns, ruledBy, ruledProviders } from "./coverage.js";
import { aloneMode, type EngineRun, proxiedEnv } from "./engine-run.js";
import { guardOf, guardOptions } from "./guard.js";
import { refuseLostRules } from "./guard-rules.js";
import { withShims } from "./nested.js";
import type { Stage } from "./prepare.js";
import type { EngineName } from "./programs.js";

const PLANNING_COMMANDS = ["plan", "apply", "destroy", "refresh", "test", "query"];

/** The copy has no rule file from above its unit, so it is no proof of what holds. */
const unitNotFound = (dir: string): UserError =>
  new UserError(
    `Terragrunt copied a unit to ${dir}, and Spandrel cannot find that unit, whose rules may hold. Nothing was run.\n` +
      "  Run Terragrunt in the unit's folder or in one above it.",
  );

const isDestroy = (operation: Operation | undefined): boolean =>
  operation !== undefined && purposeOf(operation) === "destroy";

const holdsInTests = (rule: Rule): boolean =>
  !isObjectRule(rule) && rule.addresses.length === 0 && !["deny", "forbid", "warn"].includes(rule.action);

/** A test makes and destroys objects of its own, and one that could not destroy them would leave them behind. */
function forTests(run: EngineRun): EngineRun {
  const rules = run.ruleSet.rules.filter(holdsInTests);
  if (rules.length < run.ruleSet.rules.length)
    run.stage.listener.warn(
      "tests make and destroy their own objects, so they run without `deny`, `forbid`, `warn` and the rules on deletes or addresses.",
    );
  return { ...run, ruleSet: { ...run.ruleSet, rules }, providers: ruledBy(rules, run.providers) };
}

/** The engine runs once, as it was asked to. Where the proxy had nothing to say, no more code is loaded. */
async function runUngated(run: EngineRun, operation: Operation, command: Command): Promise<Finished | number> {
  const env = await proxiedEnv(run, aloneMode(run, operation), purposeOf(operation));
  const status = await runAttached(withShims(run.stage, { ...command, env }));
  if (entriesIn(readJournal(run.stage.folder)).length === 0) return status;
  return (await import("./ungated.js")).finishUngated(run, operation, status);
}

async function runOperation(run: EngineRun, operation: Operation, command: Command): Promise<Finished | number> {
  if (operation.subcommand === "plan") {
    const isSaved = optionValue(operation, "out") !== undefined && run.providers.length > 0;
    if (run.isGated || isSaved) return (await import("./made-plan.js")).planOnly(run, operation);
  } else if (optionValue(operation, "")) return (await import("./saved-plan.js")).applySaved(run, operation);
  else if (run.isGated) return (await import("./made-plan.js")).planAndApply(run, operation);
  return runUngated(run, operation, command);
}

export async function runEngine(
  stage: Stage,
  engine: EngineName,
  command: Command,
  line: CommandLine,
): Promise<Finished | number> {
  const { env } = stage;
  const { warn } = stage.listener;
  const dir = realPath(line.chdir);
  refuseFurtherDestroy(stage.typed, dir, () => isDestroy(parseOperation(line, env)));
  const ruleSet = await findRuleSet(line.chdir, { engine: "terraform", startDir: stage.startDir });
  if (stage.typed.isShim && isCopy(dir) && !terragruntCopy(dir, stage.startDir)) throw unitNotFound(dir);
  const isKnown = PLANNING_COMMANDS.includes(line.subcommand ?? "");
  const guard = isKnown && ruleSet.files.length > 0 ? guardOf({ dir, engine, env }, line.subcommand) : undefined;
  if (guard && line.subcommand !== "test") refuseLostRules(dir, guard, ruleSet.files);
  const guardWords = guardOptions(guard).flatMap(({ words }) => words);
  const withGuard = { ...command, args: command.args.toSpliced(line.globals.length + 1, 0, ...guardWords) };
  const isRefresh = line.subcommand === "refresh";
  const isRecorded = stage.options.record !== undefined && isKnown;
  if (isRefresh && !needsGate(ruleSet) && !isRecorded) return runAttached(withShims(stage, withGuard));
  if (ruleSet.files.length === 0) {
    const none = `there is no ${CONFIG_FILE} in ${dir} or above it, so no rules apply.`;
    for (const warning of stage.typed.isShim ? [] : [...ruleSet.warnings, none]) warn(warning);
    if (!isRecorded) return runAttached(withShims(stage, command));
  }
  // The proxy holds its rules whatever the command. The gate cannot come between the steps of one that it does not know.
  if (needsGate(ruleSet) && !isKnown)
    throw new UserError(
      `Spandrel does not know \`${engine} ${line.subcommand}\`, which may apply changes that the rules need to check first. ` +
        "Nothing was run.\n  If it changes no resource, run it without Spandrel.",
    );
  const operation = isRefresh ? refreshAsApply(line, env) : parseOperation(line, env);

  const user = readUserConfig(engine, env);
  const folder = { dir, engine, env, overrides: user.overrides };
  const providers = await ruledProviders(folder, ruleSet, warn);
  const isGated = needsGate(ruleSet) || optionsNeedGate(stage.options);
  if (isGated) refuseRemoteRuns(folder);
  else if (providers.length === 0 && ruleSet.rules.length > 0)
    warn(`no rule in ${ruleSet.files[0]} matches a resource type of this folder's providers.`);
  const run = { ...folder, stage, program: command.program, user, ruleSet, providers, isGated, guard };

  if (!operation) {
    if (line.subcommand === "test") (await import("./test-imports.js")).refuseGuardedImports(run, line);
    const other = line.subcommand === "test" ? forTests(run) : run;
    return runAttached(withShims(stage, { ...withGuard, env: await proxiedEnv(other, { kind: "alone" }, "change") }));
  }
  return runOperation(run, operation, withGuard);
}
