// The runs in which `exec` has the engine make the plan. Only that very plan is saved or applied.

import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { commandWith } from "../../check/command-with.js";
import { forgottenIn } from "../../check/report.js";
import { SET_ASIDE } from "../../check/skip/text.js";
import { UserError } from "../../errors/user-error.js";
import type { Decisions } from "../../gate/decisions.js";
import type { Checked, Engine, PlanStep } from "../../gate/engine.js";
import { passGate } from "../../gate/gate.js";
import { entriesIn, readJournal, writeEvent } from "../../gate/journal.js";
import type { Goal } from "../../gate/request.js";
import { asUserRuns } from "../../gate/request.js";
import { endingOf, type Finished, type RunResult } from "../../gate/result.js";
import { noteLeftStanding } from "../../gate/teardown.js";
import { HeldOutput } from "../../process/held-output.js";
import { runAttached, wasSignalled } from "../../process/run.js";
import { note, print } from "../../process/terminal.js";
import { forApply, refuseDestroyHooks, refuseUnproxied } from "./admit.js";
import { isApproved } from "./approval.js";
import { isSet, type Operation, option, optionsFor, optionValue, purposeOf } from "./command-line.js";
import { aloneMode, commandFor, type EngineRun, interruption, requestFor } from "./engine-run.js";
import { afterPlanEvents, relayEvents, writeEventsInto } from "./events.js";
import { narrowed } from "./narrow.js";
import { journalOtherDeletes } from "./other-deletes.js";
import { planByAddresses } from "./placing.js";
import { PLAN_FILE, type PlanFile, planCommand, readPlanFile } from "./plan-step.js";
import { secretFile } from "./prepare.js";
import { savePlan } from "./saved-plan.js";
import type { Mode } from "./session.js";
import { loadStandIns, type StandIns, withStandIns } from "./stand-ins.js";
import { withRefusals } from "./ungated.js";
import { answersIn, askForEphemerals, takesVariablesAtApply, withRereadableFiles } from "./variables.js";
import { failAsEngine, finished } from "./wording.js";
import { keepingWorkspace } from "./workspace.js";

/** With `-detailed-exitcode`, the status of a plan that has changes. */
const HAS_CHANGES = 2;

async function makePlan(
  run: EngineRun,
  operation: Operation,
  mode: Mode,
  path: string,
  held?: HeldOutput,
  onStarted?: () => void,
): Promise<PlanStep<never>> {
  writeEventsInto(run, operation, "");
  const command = await planCommand(run, operation, mode, path);
  const running = held ? held.during((stdio) => runAttached(command, stdio)) : runAttached(command);
  onStarted?.();
  const status = await running;
  const hasPassed = status === 0 || (status === HAS_CHANGES && isSet(operation, "detailed-exitcode"));
  if (hasPassed && run.isGated && !existsSync(path)) throw new UserError(`${run.program} wrote no plan to check.`);
  return { status, isFailed: !hasPassed };
}

/** The apply of the gate's own plan, whose events go on from the plan's. */
async function applyAfterPlan(
  run: EngineRun,
  operation: Operation,
  checked: Checked<PlanFile>,
  decisions: Decisions,
): Promise<number> {
  // `-json-into` truncates its file, so the second step writes to another.
  const moreEvents = secretFile(run.stage, "events");
  const options = optionsFor(operation, "apply")
    .filter(({ name }) => !/^var(-file)?$/.test(name) || takesVariablesAtApply(run, checked.planned.json))
    .map((each) => (each.name === "json-into" ? option(each.name, moreEvents) : each));
  const command = await commandFor(
    forApply(run, checked),
    { ...operation, subcommand: "apply", options: [...options, option("", checked.planned.path)] },
    { kind: "checked", decisions },
  );
  if (wasSignalled()) return 1;
  const status = isSet(operation, "json")
    ? await runAttached(command, ["inherit", "pipe", "inherit"], ({ stdout }) => relayEvents(operation, stdout))
    : await runAttached(command);
  if (existsSync(moreEvents)) {
    const lines = readFileSync(moreEvents, "utf8").split("\n").slice(0, -1);
    writeEventsInto(run, operation, lines.map((line) => afterPlanEvents(operation, line)).join(""));
  }
  return status;
}

/** `operation` is the user's `plan`, `apply` or `destroy`. The plan is written to `path`, and a smaller one beside it. */
function planningEngine(run: EngineRun, operation: Operation, path: string, held?: HeldOutput): Engine<PlanFile> {
  const isApplied = operation.subcommand !== "plan";
  const events = () => readJournal(run.stage.folder);
  const inWorkspace = keepingWorkspace(run, path);
  let hasChanges = false;
  let planning = run;
  // They are read while the engine plans. A failure waits until they are needed.
  let standIns: Promise<StandIns> | undefined;
  function readAhead(): void {
    standIns ??= loadStandIns(run);
    standIns.catch(() => {});
  }
  async function plan(mode: Mode, asked = operation, file = path): Promise<PlanStep<PlanFile>> {
    const options = [...asked.options, ...(isApplied ? [option("detailed-exitcode", "true")] : [])];
    const step = await makePlan(planning, { ...asked, options }, mode, file, held, readAhead);
    hasChanges = step.status === HAS_CHANGES;
    if (isApplied && (step.isFailed || wasSignalled()))
      return { status: step.status === 0 || hasChanges ? 1 : step.status, isFailed: true };
    if (step.isFailed) return step;
    planning = await inWorkspace();
    return { ...step, planned: await readPlanFile(planning, asked, file, entriesIn(events()), standIns) };
  }
  return {
    plan: () => planByAddresses(run, operation, plan),
    async planWithout(whole, left) {
      const smaller = await narrowed(planning, operation, whole, left);
      if ("obstacle" in smaller) return smaller;
      note(SET_ASIDE);
      writeEvent(run.stage.folder, { kind: "set-aside" });
      planning = { ...planning, env: { ...answersIn(whole.json), ...planning.env } };
      const file = secretFile(run.stage, `smaller-${PLAN_FILE}`);
      return planByAddresses(run, smaller, (mode) => plan(mode, smaller, file));
    },
    async admit(checked) {
      await held?.release();
      await refuseDestroyHooks(run, checked);
      if (isApplied) await refuseUnproxied(await inWorkspace(), operation, checked);
    },
    async confirm({ report }) {
      if (isSet(operation, "auto-approve") || !hasChanges) return true;
      for (const { change } of forgottenIn(report))
        note(`${change.address} is shown as destroyed, but a rule forgets it: it only leaves the state.`);
      return isApproved(await inWorkspace(), operation);
    },
    async apply(checked, decisions) {
      const applying = await inWorkspace();
      const apply = (each: EngineRun): Promise<number> => applyAfterPlan(each, operation, checked, decisions);
      // With nothing to do the engine still applies the plan, so that the state and the output are its own.
      const enough = !hasChanges && purposeOf(operation) === "change" && checked.planned.standInsToApply;
      const status = await (enough ? withStandIns(applying, enough, apply) : apply(applying));
      await journalOtherDeletes(applying, operation, checked, status);
      return status;
    },
    events,
    interruption,
  };
}

async function throughGate(
  run: EngineRun,
  operation: Operation,
  path: string,
  goal: Goal,
): Promise<RunResult<PlanFile>> {
  const request = requestFor(run, goal);
  const held =
    request.options.skipsDenied && isSet(operation, "json")
      ? new HeldOutput(secretFile(run.stage, "output"))
      : undefined;
  const result = await passGate(planningEngine(run, operation, path, held), request);
  await held?.release();
  if (purposeOf(operation) === "destroy") noteLeftStanding(run.stage.typed, run.dir, result);
  return result;
}

/** As the engine ends a plan that it has saved, but with the command that applies it through Spandrel. */
function adviseApply(run: EngineRun, operation: Operation, out: string): void {
  const apply = commandWith(asUserRuns(run.stage, [run.program, ...operation.globals, "apply", out]));
  print(
    `\nSaved the plan to: ${out}\n\nTo perform exactly these actions, run the following command to apply:\n    ${apply}`,
  );
}

/** Without the gate, a plan comes here only to be sealed. */
async function planUngated(run: EngineRun, operation: Operation, path: string): Promise<RunResult<never>> {
  const { status, isFailed } = await makePlan(run, operation, aloneMode(run, operation), path);
  return { ending: endingOf("plan", status, isFailed), checked: undefined, events: readJournal(run.stage.folder) };
}

export async function planOnly(run: EngineRun, typed: Operation): Promise<Finished | number> {
  const operation = withRereadableFiles(run, typed);
  const path = secretFile(run.stage, PLAN_FILE);
  const out = optionValue(operation, "out");
  if (out && !existsSync(dirname(resolve(run.dir, out))))
    return failAsEngine(run, operation, "Failed to write plan file", `There is no folder ${dirname(out)}.`);
  const inWorkspace = keepingWorkspace(run, path);
  const result = run.isGated
    ? await throughGate(run, operation, path, "plan")
    : await planUngated(run, operation, path);

  if (out && existsSync(path)) {
    // An older plan must not pass for this one.
    if (existsSync(resolve(run.dir, out))) writeFileSync(resolve(run.dir, out), "");
    const { kind } = result.ending;
    const isSealed =
      kind !== "error" &&
      kind !== "interrupted" &&
      (await savePlan(await inWorkspace(), result.checked?.planned.path ?? path, out, result));
    if (kind === "planned" && !isSet(operation, "json") && (isSealed || !run.env.TF_IN_AUTOMATION))
      adviseApply(run, operation, out);
  }
  return withRefusals(run, operation, finished(run, operation, result));
}

export async function planAndApply(given: EngineRun, typed: Operation): Promise<Finished | number> {
  if (!isSet(typed, "auto-approve") && isSet(typed, "json"))
    return failAsEngine(given, typed, "Plan file or auto-approve required", "`-json` cannot ask for approval.");
  const operation = withRereadableFiles(given, typed);
  const run = { ...given, env: { ...given.env, ...(await askForEphemerals(given, operation)) } };
  if (wasSignalled()) return 1;
  const result = await throughGate(run, operation, secretFile(run.stage, PLAN_FILE), "apply");
  return finished(run, operation, result, "the rules deny this plan. Nothing was applied.");
}
