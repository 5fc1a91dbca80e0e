// `spandrel exec -- pulumi ...`: decides whether a run needs the gate.

import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, relative, resolve } from "node:path";
import { UserError } from "../../errors/user-error.js";
import { realPath } from "../../files/tree.js";
import { checkPlan } from "../../gate/check-plan.js";
import { passGate } from "../../gate/gate.js";
import type { Listener, Typed } from "../../gate/request.js";
import { endingOf, type Finished, type RunResult } from "../../gate/result.js";
import { ALLOW_VARIABLE, allowedIn } from "../../policy/model.js";
import { type Command, runAttached, wasSignalled } from "../../process/run.js";
import { findRuleSet } from "../../rules/find.js";
import { needsGate } from "../../rules/load.js";
import { isAboutType, type Rule } from "../../rules/rule.js";
import { previewOf, readEvents } from "../preview/events.js";
import { orRefusal, Plugins, pulumiProjectDir } from "../preview/plugins.js";
import { isObject, packageOf, type State } from "../preview/preview.js";
import { mayMeanPackage } from "../preview/published.js";
import { flagValue, parseCommandLine, withoutOptions } from "./command-line.js";
import { isOnlyPreview, previewingEngine } from "./engine.js";
import { eventLogOf, type Run, readPreview, runPulumi } from "./run.js";
import { storedResources } from "./stack.js";
import { GATED_VARIABLE } from "./variable.js";

/** Whether a rule may be about a resource that no plugin of Spandrel's sees, and that only the gate can guard. */
function hasUnwatched(dir: string, rules: readonly Rule[], stored: readonly State[]): boolean {
  const plugins = new Plugins(dir, previewOf({ steps: [], diagnostics: [] }, stored));
  const guards = rules.filter(({ action }) => action !== "replace" && action !== "allow");
  const types = new Set(
    stored.flatMap((state) => (isObject(state) && !plugins.isBehindSpandrel(state) ? state.type : [])),
  );
  return [...types].some((type) =>
    guards.some((rule) => isAboutType(rule, type) || mayMeanPackage(rule, packageOf(type))),
  );
}

/** The plugins hold the rules by themselves. What they did is read from the run's events. */
async function runUngated(run: Run, stored: readonly State[]): Promise<Finished | number> {
  const log = eventLogOf(run, run.flags, "run");
  const status = await runPulumi(run, run.operation, log.flags);
  if (!log.path || wasSignalled()) return status;
  const previewed = await orRefusal(readPreview(run, await readEvents(log.path), stored));
  if (previewed instanceof UserError) return status;
  const checked = checkPlan(previewed, run);
  for (const warning of checked.report.warnings) run.listener.warn(warning);
  const ending = endingOf(isOnlyPreview(run) ? "plan" : "apply", status);
  return { result: { ending, checked, events: [] }, wording: { program: "pulumi" } };
}

/** A plain `pulumi up --plan` would carry out a saved plan that has not passed. */
function removeBarredPlan({ flags, cwd }: Run, { ending }: RunResult): void {
  const saved = flagValue(flags, "save-plan");
  if (saved && ["denied", "error", "interrupted"].includes(ending.kind)) rmSync(resolve(cwd, saved), { force: true });
}

async function runGated(ungated: Run, stored: readonly State[] | UserError, typed: Typed): Promise<Finished> {
  const run = { ...ungated, command: { ...ungated.command, env: { ...ungated.command.env, [GATED_VARIABLE]: "1" } } };
  const goal = isOnlyPreview(run) ? "plan" : "apply";
  const result = await passGate(previewingEngine(run, stored), { ...run, goal });
  removeBarredPlan(run, result);
  const headline = goal === "plan" ? "the rules deny this preview." : "the rules deny this run. Nothing was changed.";
  const allowCommand = () => ({
    before: ["spandrel", "exec", ...typed.allowed.flatMap((pattern) => ["--allow", pattern])],
    after: ["--", ...typed.command],
  });
  return { result, wording: { program: "pulumi", denial: { headline, allowCommand } } };
}

/** Runs any command of Pulumi's with the rules in force. */
export async function execPulumi(command: Command, typed: Typed, listener: Listener): Promise<Finished | number> {
  const { warn } = listener;
  const allowed = [...new Set([...typed.allowed, ...allowedIn(command.env)])];
  const env = { ...command.env, [ALLOW_VARIABLE]: allowed.join("\n") || undefined, [GATED_VARIABLE]: undefined };
  const line = parseCommandLine(command.args, env);
  if (line.kind === "harmless") return runAttached({ ...command, env });

  const given = flagValue(line.flags, "cwd") ?? "";
  const cwd = realPath(given);
  // `pulumi destroy --stack` runs without a project.
  const dir = pulumiProjectDir(cwd) ?? cwd;
  const asGiven = resolve(given, relative(cwd, dir));
  const ruleSet = await findRuleSet(realPath(asGiven) === dir ? asGiven : dir, { engine: "pulumi" });
  const isGated = needsGate(ruleSet) || allowed.length > 0;
  if (line.kind === "refresh" && !isGated) return runAttached({ ...command, env });
  if (line.kind === "uncheckable" && isGated)
    throw new UserError(`the rules need a preview to check, and this command was not run: ${line.reason}.`);
  if (line.kind === "uncheckable" || (ruleSet.rules.length === 0 && !isGated)) {
    for (const warning of ruleSet.warnings) warn(warning);
    if (line.kind === "uncheckable" && ruleSet.rules.length > 0)
      warn(`only Spandrel's own plugins on this machine hold the rules in this run: ${line.reason}.`);
    else if (ruleSet.files.length === 0) warn(`no rules hold in ${dir}, so Pulumi runs as it is.`);
    return runAttached({ ...command, env });
  }

  const scratch = mkdtempSync(join(tmpdir(), "spandrel-gate-"));
  const run: Run = {
    // Pulumi has `--event-log` only with this.
    command: { ...command, env: { ...withoutOptions(env), PULUMI_DEBUG_COMMANDS: "true" } },
    operation: line.kind,
    flags: line.flags,
    cwd,
    dir,
    ruleSet,
    allowed,
    scratch,
    listener,
  };
  try {
    const stored = await storedResources(run.command, run.flags);
    if (!isGated && !(stored instanceof UserError) && !hasUnwatched(dir, ruleSet.rules, stored))
      return await runUngated(run, stored);
    return await runGated(run, stored, typed);
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}
