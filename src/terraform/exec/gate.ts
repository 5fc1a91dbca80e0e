// The runs in which `exec` makes the plan: it is checked whole, and only that very plan is saved or applied.
import { appendFileSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { UserError } from "../../errors/user-error.js";
import { type Command, runAttached, wasSignalled } from "../../process/run.js";
import { note, print } from "../../process/terminal.js";
import { shellLine } from "../../text/shell.js";
import { isApproved } from "./approval.js";
import { forApply, forgottenIn, isDenied, refuseUnproxied, review } from "./checked-objects.js";
import { isSet, type Operation, option, optionsFor, optionValue } from "./command-line.js";
import { endRun, failAsEngine, refuse } from "./ending.js";
import { aloneMode, commandFor, type EngineRun, planningMode } from "./engine-run.js";
import { afterPlanEvents, relayEvents } from "./events.js";
import { readJournal } from "./journal.js";
import { checkPlanFile, PLAN_FILE, planCommand } from "./plan-step.js";
import { secretFile } from "./prepare.js";
import { savePlan } from "./saved-plan.js";
import { askForEphemerals, takesVariablesAtApply, withRereadableFiles } from "./variables.js";

/** With `-detailed-exitcode`, the status of a plan that has changes. */
const HAS_CHANGES = 2;

async function makePlan(
  run: EngineRun,
  operation: Operation,
  path: string,
): Promise<{ status: number; isMade: boolean }> {
  const mode = run.isGated ? planningMode(run) : aloneMode(run, operation);
  const status = await runAttached(await planCommand(run, operation, mode, path));
  const hasPassed = status === 0 || (status === HAS_CHANGES && isSet(operation, "detailed-exitcode"));
  return { status, isMade: hasPassed && existsSync(path) };
}

export async function planOnly(run: EngineRun, typed: Operation): Promise<number> {
  const operation = withRereadableFiles(run, typed);
  const path = secretFile(run.stage, PLAN_FILE);
  const out = optionValue(operation, "out");
  if (out && !existsSync(dirname(resolve(run.dir, out))))
    return failAsEngine(run, operation, "Failed to write plan file", `There is no folder ${dirname(out)}.`);
  const { status, isMade } = await makePlan(run, operation, path);
  if (!existsSync(path) && status === 0 && run.isGated) throw new UserError(`${run.program} wrote no plan to check.`);
  const entries = readJournal(run.stage.folder);
  // An older plan must not pass for this one.
  if (out && existsSync(path) && existsSync(resolve(run.dir, out))) writeFileSync(resolve(run.dir, out), "");
  const checked = run.isGated && isMade ? await checkPlanFile(run, operation, path, entries) : undefined;
  if (checked) await review(run, checked, path);
  const outcome = checked ?? { entries };
  const isSealed = out !== undefined && existsSync(path) && (await savePlan(run, path, out, outcome));
  if (checked && isDenied(checked)) return refuse(run, operation, checked, "the rules deny this plan.");

  if (out && isMade && !isSet(operation, "json") && (isSealed || !run.env.TF_IN_AUTOMATION)) {
    const allowing = run.stage.typed.allowed.flatMap((pattern) => ["--allow", pattern]);
    const apply = shellLine(["spandrel", "exec", ...allowing, "--", run.program, ...operation.globals, "apply", out]);
    print(
      `\nSaved the plan to: ${out}\n\nTo perform exactly these actions, run the following command to apply:\n    ${apply}`,
    );
  }
  await endRun(run, operation, outcome, isMade);
  return status;
}

/** The apply of the gate's own plan, whose events go on from the plan's. */
function applyAfterPlan(operation: Operation, command: Command): Promise<number> {
  if (!isSet(operation, "json")) return runAttached(command);
  return runAttached(command, ["inherit", "pipe", "inherit"], ({ stdout }) => relayEvents(operation, stdout));
}

export async function planAndApply(given: EngineRun, typed: Operation): Promise<number> {
  const isAsked = !isSet(typed, "auto-approve");
  if (isAsked && isSet(typed, "json"))
    return failAsEngine(given, typed, "Plan file or auto-approve required", "`-json` cannot ask for approval.");
  const operation = withRereadableFiles(given, typed);
  const run = { ...given, env: { ...given.env, ...(await askForEphemerals(given, operation)) } };
  if (wasSignalled()) return 1;

  const path = secretFile(run.stage, PLAN_FILE);
  const planning = { ...operation, options: [...operation.options, option("detailed-exitcode", "true")] };
  const { status, isMade } = await makePlan(run, planning, path);
  const entries = readJournal(run.stage.folder);
  if (!isMade || wasSignalled()) {
    if (status === 0 && !wasSignalled()) throw new UserError(`${run.program} wrote no plan to check.`);
    return status === 0 || status === HAS_CHANGES ? 1 : status;
  }

  const checked = await checkPlanFile(run, operation, path, entries);
  const mode = await review(run, checked, path);
  if (isDenied(checked)) return refuse(run, operation, checked, "the rules deny this plan. Nothing was applied.");
  const applying = forApply(run, checked);
  await refuseUnproxied(applying, operation, checked, path);
  if (isAsked && status === HAS_CHANGES) {
    for (const { change } of forgottenIn(checked))
      note(`${change.address} is shown as destroyed, but a rule forgets it: it only leaves the state.`);
    if (!(await isApproved(run, operation))) return 1;
  }

  // `-json-into` truncates its file, so the second step writes to another.
  const [eventsFile, moreEvents] = [optionValue(operation, "json-into"), secretFile(run.stage, "events")];
  const options = optionsFor(operation, "apply")
    .filter(({ name }) => !/^var(-file)?$/.test(name) || takesVariablesAtApply(run, checked.json))
    .map((each) => (each.name === "json-into" ? option(each.name, moreEvents) : each));
  const apply = await commandFor(
    applying,
    { ...operation, subcommand: "apply", options: [...options, option("", path)] },
    mode,
  );
  if (wasSignalled()) return 1;
  const applied = await applyAfterPlan(operation, apply);
  if (eventsFile && existsSync(moreEvents)) {
    const lines = readFileSync(moreEvents, "utf8").split("\n").slice(0, -1);
    appendFileSync(resolve(run.dir, eventsFile), lines.map((line) => afterPlanEvents(operation, line)).join(""));
  }
  await endRun(run, operation, { ...checked, entries: [...entries, ...readJournal(run.stage.folder)] }, applied === 0);
  return applied;
}
