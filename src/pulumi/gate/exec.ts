// `spandrel exec -- pulumi ...`: decides whether a run needs the gate.

import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { movesCommand } from "../../check/moves/command.js";
import type { AllowCommand } from "../../check/ways-forward.js";
import { messageOf, UserError } from "../../errors/user-error.js";
import { realPath } from "../../files/tree.js";
import { checkPlan } from "../../gate/check-plan.js";
import { passGate } from "../../gate/gate.js";
import { readJournal } from "../../gate/journal.js";
import { asUserRuns, type Listener, type Typed } from "../../gate/request.js";
import { endingOf, type Finished, type RunResult } from "../../gate/result.js";
import { noteLeftStanding, refuseFurtherDestroy } from "../../gate/teardown.js";
import { readPulumiFile, settingsOf } from "../../layout/pulumi-file.js";
import { optionsAsEnv, optionsNeedGate, type RunOptions } from "../../policy/options.js";
import { HeldOutput } from "../../process/held-output.js";
import { type Command, runAttached, wasSignalled } from "../../process/run.js";
import { makeRunFolder } from "../../registry/run-folder.js";
import { findRuleSet } from "../../rules/find.js";
import { needsGate } from "../../rules/load.js";
import { isAboutType, type Rule } from "../../rules/rule.js";
import type { RuleSet } from "../../rules/rule-set.js";
import { withSecretsMasked } from "../../text/secret-names.js";
import { shellLine } from "../../text/shell.js";
import { previewOf } from "../preview/events.js";
import { orRefusal, Plugins, pulumiProjectDir } from "../preview/plugins.js";
import { isObject, packageOf, type State } from "../preview/preview.js";
import { mayMeanPackage } from "../preview/published.js";
import {
  type CommandLine,
  type Flag,
  flagValue,
  isSet,
  parseCommandLine,
  toArgs,
  withoutOptions,
} from "./command-line.js";
import { isOnlyPreview, previewingEngine } from "./engine.js";
import { CallersLog } from "./event-log.js";
import { Fronts, withoutFronts } from "./fronts.js";
import { withNewerFlags } from "./newer-flags.js";
import { journalOtherDeletes } from "./other-deletes.js";
import { fullPathOf, logPath, openStep, type Run, readPreview, runPulumi } from "./run.js";
import { SESSION_VARIABLE, storedFile } from "./session.js";
import { storedResources } from "./stack.js";

/** Whether a rule may be about a resource that no plugin of Spandrel's sees, and that only the gate can guard. */
function hasUnwatched(dir: string, rules: readonly Rule[], stored: readonly State[]): boolean {
  const plugins = new Plugins(dir, previewOf({ steps: [], diagnostics: [] }, stored));
  const acting = rules.filter(({ action }) => action !== "allow");
  const types = new Set(
    stored.flatMap((state) => (isObject(state) && !plugins.isBehindSpandrel(state) ? state.type : [])),
  );
  return [...types].some((type) =>
    acting.some((rule) => isAboutType(rule, type) || mayMeanPackage(rule, packageOf(type))),
  );
}

/** The plugins hold the rules by themselves. What they did is read from the run's events. */
async function runUngated(run: Run, stored: readonly State[]): Promise<Finished | number> {
  const session = openStep(run, { kind: "ungated" }, stored);
  const { status, events } = await runPulumi(run, { ...run, name: "run", isFollowed: true });
  const previewed = events && !wasSignalled() ? await orRefusal(readPreview(run, events, stored)) : undefined;
  const checked = previewed && !(previewed instanceof UserError) ? checkPlan(previewed, run) : undefined;
  if (events && checked) journalOtherDeletes(session, events, checked.planned);
  for (const warning of checked?.report.warnings ?? []) run.listener.warn(warning);
  const ending = endingOf(isOnlyPreview(run) ? "plan" : "apply", status);
  return { result: { ending, checked, events: readJournal(run.scratch) }, wording: { program: "pulumi" } };
}

/** A plain `pulumi up --plan` would carry out a saved plan that has not passed. */
function removeBarredPlan({ flags, cwd }: Run, { ending }: RunResult): void {
  const saved = flagValue(flags, "save-plan");
  if (saved && ["denied", "error", "interrupted"].includes(ending.kind)) rmSync(resolve(cwd, saved), { force: true });
}

function previewedLines(run: Run): string[] {
  const path = logPath(run, "preview");
  return run.callersLog && existsSync(path) ? readFileSync(path, "utf8").split("\n").slice(0, -1) : [];
}

const FROM_A_PROGRAM = "A program ran this through the Automation API. Set the variable for that program.";

async function runGated(run: Run, stored: readonly State[] | UserError, typed: Typed): Promise<Finished> {
  const goal = isOnlyPreview(run) ? "plan" : "apply";
  const { skipsDenied } = run.options;
  const isJson = isSet(run.flags, "json") || flagValue(run.flags, "output") === "json";
  const held = skipsDenied && isJson ? new HeldOutput(join(run.scratch, "output")) : undefined;
  const result = await passGate(previewingEngine(run, stored, held), { ...run, goal });
  await held?.release();
  if (run.operation === "destroy") noteLeftStanding(typed, run.dir, result);
  removeBarredPlan(run, result);
  const { ending } = result;
  const lines = ending.kind === "applied" ? [] : previewedLines(run);
  if (ending.kind !== "denied")
    await run.callersLog?.end(ending.kind === "error" ? messageOf(ending.error) : undefined, lines);
  const headline = goal === "plan" ? "the rules deny this preview." : "the rules deny this run. Nothing was changed.";
  const emit = (text: string): void => void run.callersLog?.end(`${headline}\n${text}`, lines);
  const steering = run.flags.filter(({ name }) => ["stack", "cwd", "config-file"].includes(name));
  const allowCommand = (): AllowCommand => ({
    ...asUserRuns({ typed, options: run.options }, withSecretsMasked(typed.command)),
    ...(typed.isShim && flagValue(run.flags, "exec-kind") && { caution: FROM_A_PROGRAM }),
    moves: [`${shellLine(["pulumi", "preview", "--json", ...toArgs(steering)])} | ${movesCommand("-", "pulumi")}`],
    skip: skipsDenied ? undefined : flagValue(run.flags, "plan") ? "new-plan" : "flag",
  });
  return { result, wording: { program: "pulumi", denial: { headline, allowCommand, emit } } };
}

/**
 * The Automation API gives an inline program a project in a temporary folder, with the caller's own as its `main`. The
 * rules are then those of the caller's folder, or else of the one where `exec` was run.
 */
async function findRules(dir: string, flags: readonly Flag[], startDir: string): Promise<[string, RuleSet]> {
  const own = await findRuleSet(dir, { engine: "pulumi" });
  if (own.files.length > 0 || flagValue(flags, "exec-kind") !== "auto.inline") return [dir, own];
  const file = readPulumiFile(dir);
  for (const other of new Set([resolve(dir, (file && settingsOf(file).main) ?? startDir), startDir])) {
    const ruleSet = await findRuleSet(other, { engine: "pulumi" });
    if (ruleSet.files.length > 0) return [other, ruleSet];
  }
  return [dir, own];
}

/** Who has asked for the run. */
export interface Caller {
  readonly typed: Typed;
  /** The flags and the variables together. */
  readonly options: RunOptions;
  /** Where the outermost `spandrel exec` was run. */
  readonly startDir: string;
  readonly listener: Listener;
}

async function runLine(
  command: Command,
  first: CommandLine,
  { typed, options, startDir, listener }: Caller,
  callersLog: CallersLog | undefined,
): Promise<Finished | number> {
  const { warn } = listener;
  const given = flagValue(first.flags, "cwd") ?? "";
  const cwd = realPath(given);
  // `pulumi destroy --stack` runs without a project.
  const dir = pulumiProjectDir(cwd) ?? cwd;
  refuseFurtherDestroy(typed, dir, () => first.kind === "destroy");
  const asGiven = resolve(given, relative(cwd, dir));
  const [rulesDir, ruleSet] = await findRules(realPath(asGiven) === dir ? asGiven : dir, first.flags, startDir);
  const isGated = needsGate(ruleSet) || optionsNeedGate(options);
  const { line, updateOnly } = await withNewerFlags(command, first);
  if (line.kind === "harmless" || (line.kind === "refresh" && !isGated)) return runAttached(command);
  if (line.kind === "uncheckable" && isGated)
    throw new UserError(`the rules need a preview to check, and this command was not run: ${line.reason}.`);
  if (typed.isShim && ruleSet.files.length === 0 && !isGated) return runAttached(command);
  if (line.kind === "uncheckable" || (ruleSet.rules.length === 0 && !isGated)) {
    for (const warning of ruleSet.warnings) warn(warning);
    if (line.kind === "uncheckable" && ruleSet.rules.length > 0)
      warn(`only Spandrel's own plugins on this machine hold the rules in this run: ${line.reason}.`);
    else if (ruleSet.files.length === 0) warn(`no rules hold in ${dir}, so Pulumi runs as it is.`);
    return runAttached(command);
  }

  const scratch = makeRunFolder("spandrel-gate-");
  // Pulumi has `--event-log` only with the first of these.
  const env = { ...withoutOptions(command.env), PULUMI_DEBUG_COMMANDS: "true", [SESSION_VARIABLE]: scratch };
  const run: Run = {
    command: { ...command, env },
    operation: line.kind,
    flags: line.flags,
    updateOnly,
    callersLog,
    cwd,
    dir,
    rulesDir: realPath(rulesDir),
    ruleSet,
    options,
    scratch,
    fronts: new Fronts(scratch, dir, fullPathOf(command)),
    listener,
  };
  try {
    const stored = await storedResources(run.command, run.flags);
    if (!isGated && !(stored instanceof UserError) && !hasUnwatched(dir, ruleSet.rules, stored))
      return await runUngated(run, stored);
    if (!(stored instanceof UserError)) writeFileSync(storedFile(scratch), JSON.stringify(stored), { mode: 0o600 });
    return await runGated(run, stored, typed);
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

/** Runs any command of Pulumi's with the rules in force. */
export async function execPulumi(given: Command, caller: Caller): Promise<Finished | number> {
  const env = { ...withoutFronts(given.env), ...optionsAsEnv(caller.options), [SESSION_VARIABLE]: undefined };
  const line = parseCommandLine(given.args, env);
  if (line.kind === "harmless") {
    caller.listener.passedOn();
    return runAttached({ ...given, env });
  }
  const callersLog = CallersLog.in(line.flags, realPath(flagValue(line.flags, "cwd") ?? ""));
  return runLine({ ...given, env }, line, caller, callersLog).catch(async (error: unknown) => {
    await callersLog?.end(messageOf(error));
    throw error;
  });
}
