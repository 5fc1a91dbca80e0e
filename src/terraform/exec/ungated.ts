// The runs that need no gate: the engine takes all steps by itself, and the proxy decides each change as it is planned.

import { UserError } from "../../errors/user-error.js";
import { checkPlan } from "../../gate/check-plan.js";
import { entriesIn, type JournalEvent, readJournal } from "../../gate/journal.js";
import { endingOf, type Finished } from "../../gate/result.js";
import { wasSignalled } from "../../process/run.js";
import { note } from "../../process/terminal.js";
import { runAside } from "./aside.js";
import { isSet, type Operation, option, optionValue } from "./command-line.js";
import { type EngineRun, planningMode } from "./engine-run.js";
import { PLAN_FILE, planCommand, readPlanFile } from "./plan-step.js";
import { secretFile } from "./prepare.js";
import { finished } from "./wording.js";

/** A provider is told neither addresses nor what is sensitive. A plan in which the proxy denies nothing has both. */
export async function withRefusals(run: EngineRun, operation: Operation, ended: Finished): Promise<Finished> {
  if (run.isGated || wasSignalled() || optionValue(operation, "") !== undefined) return ended;
  if (!entriesIn(ended.result.events).some(({ isRefused }) => isRefused)) return ended;
  if (!isSet(operation, "json")) note("Planning once more, only to show what was denied.");
  const quiet = operation.options.filter(({ name }) => !["json-into", "generate-config-out"].includes(name));
  const options = [...quiet, option("input", "false"), option("lock", "false"), option("detailed-exitcode", "false")];
  const path = secretFile(run.stage, `${PLAN_FILE}-again`);
  const { ok } = await runAside(await planCommand(run, { ...operation, options }, planningMode(run), path));
  if (!ok) return ended;
  try {
    const planned = await readPlanFile(run, operation, path, undefined);
    const { report } = checkPlan(planned, { ruleSet: run.ruleSet, options: run.stage.options });
    const { wording } = finished(run, operation, { ...ended.result, checked: { planned, report } });
    return report.denials.length > 0 ? { ...ended, wording, refusals: report } : ended;
  } catch (error) {
    if (error instanceof UserError) return ended;
    throw error;
  }
}

/** The proxy is asked to plan an update even for what `-replace` names. That takes the configured values, so nothing is ignored. */
function withoutOverruled({ options }: Operation, event: JournalEvent): JournalEvent {
  if (event.kind !== "ruled" || !options.some(({ name, value }) => name === "replace" && value === event.entry.address))
    return event;
  return { ...event, entry: { ...event.entry, reasons: event.entry.reasons.filter(({ kind }) => kind !== "ignore") } };
}

/** `earlier` is what the proxy noted while a saved plan was made. */
export function finishUngated(
  run: EngineRun,
  operation: Operation,
  status: number,
  earlier: readonly JournalEvent[] = [],
): Promise<Finished> {
  const ending =
    operation.subcommand === "plan"
      ? endingOf("plan", status, status !== 0 && status !== 2)
      : endingOf("apply", status);
  const events = [...earlier, ...readJournal(run.stage.folder)].map((event) => withoutOverruled(operation, event));
  const result = { ending, checked: undefined, events };
  return withRefusals(run, operation, finished(run, operation, result));
}
