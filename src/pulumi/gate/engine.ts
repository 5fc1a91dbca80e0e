// Pulumi as the gate's engine: a preview, and then the run that was previewed.

import { writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { renderSummary } from "../../check/text.js";
import { UserError } from "../../errors/user-error.js";
import type { Engine, PlanStep } from "../../gate/engine.js";
import { cite } from "../../lifecycle/reason.js";
import { ALLOW_VARIABLE } from "../../policy/model.js";
import { EXIT } from "../../process/exit-status.js";
import { readLine, runAttached, statusOf, wasSignalled } from "../../process/run.js";
import { note, print, warn } from "../../process/terminal.js";
import { type Events, readEvents } from "../preview/events.js";
import { orRefusal } from "../preview/plugins.js";
import { errorsIn, type State } from "../preview/preview.js";
import { type Flag, flagValue, isApproved, isInteractive, isSet, without } from "./command-line.js";
import { eventLogOf, type Previewed, type Run, readPreview, runPulumi } from "./run.js";
import { storedResources } from "./stack.js";
import { departsFromPlan, fitToEngine, onlyDidLess, readUpdatePlan, refuseUnchecked } from "./update-plan.js";

export const isOnlyPreview = ({ operation, flags }: Run): boolean =>
  operation === "preview" || isSet(flags, "preview-only");

const planPath = ({ scratch }: Run): string => join(scratch, "plan.json");

/** What `preview` lacks, or would do harm with: `--show-secrets` writes the plan's secrets in the clear. */
const NOT_FOR_PREVIEW = `yes skip-preview plan strict secrets-provider continue-on-error expect-no-changes show-secrets
  show-full-output remove event-log`.split(/\s+/);

function previewFlags(run: Run): readonly Flag[] {
  const { operation, flags } = run;
  // What is written as JSON may be given to `spandrel check`.
  if (isOnlyPreview(run)) return isSet(flags, "json") ? [...flags, { name: "show-replacement-steps" }] : flags;
  const shared = without(flags, ...NOT_FOR_PREVIEW, ...(isSet(flags, "skip-preview") ? ["json", "output"] : []));
  return [...shared, operation === "up" ? { name: "save-plan", value: planPath(run) } : { name: "preview-only" }];
}

const previewCommand = ({ operation }: Run) => (operation === "up" ? "preview" : operation);

/** A preview that shows nothing and writes no file of the user's. */
async function previewUnseen(run: Run, env: NodeJS.ProcessEnv): Promise<Events> {
  const flags = without(previewFlags(run), "event-log", "save-plan", "import-file", "attach-debugger", "remove");
  const log = eventLogOf(run, flags, "unseen");
  const command = { ...run.command, env: { ...run.command.env, ...env } };
  await runPulumi({ ...run, command }, previewCommand(run), log.flags, ["ignore", "ignore", "ignore"]);
  return readEvents(log.path ?? "");
}

/** Pulumi displays the preview as it always does, while its events go to a file. */
async function preview(run: Run): Promise<{ status: number; events: Events; log: string | undefined }> {
  const log = eventLogOf(run, previewFlags(run), "preview");
  // With `--skip-preview`, stdout has the update alone. The terminal stays, for Pulumi to ask for a passphrase.
  const stdio = isSet(run.flags, "skip-preview") && !isOnlyPreview(run) ? [0, 2, 2] : undefined;
  const status = await runPulumi(run, previewCommand(run), log.flags, stdio);
  const events = log.path || wasSignalled() ? await readEvents(log.path ?? "") : await previewUnseen(run, {});
  return { status, events, log: log.path };
}

const succeeded = (events: Events): boolean => events.isComplete && errorsIn(events).length === 0;

/**
 * A plugin's denial ends a preview early, before the engine has come to the resources that the program no longer has.
 * One more preview, with the plugins' denials lifted, gives the rest. Its only use is the report: the run is over.
 */
async function previewAfterFailure(run: Run, failed: Events, stored: readonly State[]): Promise<Previewed | undefined> {
  const citations = run.ruleSet.rules.map(cite);
  if (!errorsIn(failed).some(({ message }) => citations.some((each) => message?.includes(each)))) return undefined;
  const whole = await previewUnseen(run, { [ALLOW_VARIABLE]: "*" });
  const previewed = await orRefusal(readPreview(run, whole, stored));
  return previewed instanceof UserError ? undefined : { ...previewed, isPartial: !succeeded(whole) };
}

/** As confirmBeforeUpdating in pkg/backend/apply.go. */
async function isConfirmed(run: Run, log: string | undefined): Promise<boolean> {
  const kind = run.operation === "up" ? "update" : run.operation;
  for (;;) {
    const reply = (await readLine(`Do you want to perform this ${kind}? (yes, no, details) `))?.trim().toLowerCase();
    if (reply === "yes" || reply === "y") return true;
    if (reply !== "details" && reply !== "d") break;
    await runAttached({ ...run.command, args: ["replay-events", kind, log ?? "", "--preview", "--diff"] });
  }
  if (!wasSignalled()) print(`confirmation declined, not proceeding with the ${kind}`);
  return false;
}

/** An update plan binds the steps, but not the objects that they are done to. A destroy or a refresh takes no plan at all. */
async function refuseChangedStack(run: Run, checked: readonly State[]): Promise<void> {
  const now = await storedResources(run.command, run.flags);
  if (wasSignalled() || isDeepStrictEqual(now, checked)) return;
  if (now instanceof UserError) throw now;
  throw new UserError("the stack has changed since its preview began. Nothing was changed. Run the command again.");
}

const DEPARTED =
  "the update was bound to the preview that the rules were held against, and Pulumi stopped where it departed from " +
  "that. A program does so if it gives other inputs on each run, or makes resources inside an `apply`. So does a " +
  "step that depends on a value which the preview did not know. Run the command again to check and do what is left.";

const DID_LESS =
  "The update is complete. Pulumi reports an error only because some steps of the checked preview were not needed.";

async function carryOut(run: Run, { preview }: Previewed): Promise<number> {
  const bound = run.operation === "up" ? [{ name: "plan", value: planPath(run) }] : [];
  const flags = [...without(run.flags, "strict", "plan"), { name: "yes" }, { name: "skip-preview" }, ...bound];
  const log = eventLogOf(run, flags, "update");
  let status = await runPulumi(run, run.operation, log.flags);
  const events = await readEvents((status !== 0 && log.path) || "");
  const errors = errorsIn(events);
  if (departsFromPlan(errors)) warn(DEPARTED);
  if (onlyDidLess(errors, preview.steps, events.steps) && !wasSignalled() && !isSet(run.flags, "expect-no-changes")) {
    note(DID_LESS);
    status = EXIT.success;
  }
  return status;
}

function interruption(): number | undefined {
  const signal = wasSignalled();
  return signal && statusOf(null, signal);
}

/** `before` is the stack's state before the preview. */
export function previewingEngine(run: Run, before: readonly State[] | UserError): Engine<Previewed> {
  const { flags, command, cwd } = run;
  const asks = !isOnlyPreview(run) && !isApproved(flags, command.env);
  let ownPlan: { name: string; text: string } | undefined;
  let previewLog: string | undefined;

  async function plan(): Promise<PlanStep<Previewed>> {
    if (asks && !isInteractive(flags, command.env))
      throw new UserError("--yes or --skip-preview must be passed in to proceed when running in non-interactive mode");
    const name = flagValue(flags, "plan");
    ownPlan = name ? { name, text: await readUpdatePlan(resolve(cwd, name)) } : undefined;

    const { status, events, log } = await preview(run);
    previewLog = log;
    if (wasSignalled()) return { status: status || (interruption() ?? status), isFailed: true };
    const step = { status, isFailed: status !== 0 };
    // `destroy --exclude-protected` ends before its preview if everything is protected.
    if (isSet(flags, "exclude-protected") && !events.isComplete && events.steps.length === 0) return step;
    // The preview may have made the stack.
    const stored = before instanceof UserError ? await storedResources(command, flags) : before;
    if (status !== 0 && !succeeded(events))
      return stored instanceof UserError ? step : { ...step, planned: await previewAfterFailure(run, events, stored) };
    if (stored instanceof UserError) throw stored;
    if (!succeeded(events))
      throw new UserError("Pulumi gave no whole account of its preview, so nothing was checked or changed.");
    return { ...step, planned: await readPreview(run, events, stored) };
  }

  return {
    plan,
    async admit({ planned }) {
      if (isOnlyPreview(run)) return;
      if (ownPlan) {
        refuseUnchecked(ownPlan.text, ownPlan.name, planned.preview);
        writeFileSync(planPath(run), ownPlan.text);
      }
      if (run.operation === "up") await fitToEngine(planPath(run), planned.preview);
    },
    async confirm({ planned, report }) {
      const summary = asks && renderSummary(report, "pulumi");
      if (summary) note(`\n${summary}`);
      if (asks && !(await isConfirmed(run, previewLog))) return false;
      await refuseChangedStack(run, planned.stored);
      return true;
    },
    apply: ({ planned }) => carryOut(run, planned),
    events: () => [],
    interruption,
  };
}
