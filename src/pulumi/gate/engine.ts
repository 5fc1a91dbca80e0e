// Pulumi as the gate's engine: a preview, and then the run that was previewed. No update plan ties the two together,
// since it would bind every input. Instead, Spandrel stands before each plugin that a rule may concern.

import { join, resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { SET_ASIDE } from "../../check/skip/text.js";
import { renderSummary } from "../../check/text.js";
import { UserError } from "../../errors/user-error.js";
import type { Decisions } from "../../gate/decisions.js";
import type { Checked, Engine, PlanStep } from "../../gate/engine.js";
import { entriesIn, readJournal, writeEvent } from "../../gate/journal.js";
import type { Stdio } from "../../process/descriptors.js";
import type { HeldOutput } from "../../process/held-output.js";
import { readLine, runAttached, statusOf, wasSignalled } from "../../process/run.js";
import { note, print } from "../../process/terminal.js";
import { type Events, readEvents } from "../preview/events.js";
import { orRefusal } from "../preview/plugins.js";
import { errorsIn, needsNoDelete, type State } from "../preview/preview.js";
import { LISTING } from "./backstop.js";
import { type Flag, flagValue, isApproved, isInteractive, isSet, without } from "./command-line.js";
import { checkedPreviewOf, standInUpdate } from "./for-update.js";
import { narrowed } from "./narrow.js";
import { journalOtherDeletes } from "./other-deletes.js";
import { openStep, type Previewed, type Run, readPreview, runPulumi } from "./run.js";
import { storedResources } from "./stack.js";
import { readUpdatePlan, refuseUnchecked } from "./update-plan.js";

export const isOnlyPreview = ({ operation, flags }: Run): boolean =>
  operation === "preview" || isSet(flags, "preview-only");

/** `up --strict` asks that the update be bound to its preview. Those are two commands here, so the plan goes by a file. */
const strictPlan = ({ flags, scratch }: Run, name: "save-plan" | "plan"): Flag[] =>
  isSet(flags, "strict") && !flagValue(flags, "plan") ? [{ name, value: join(scratch, "plan.json") }] : [];

/** What `preview` lacks, or would do harm with: `--show-secrets` writes a plan's secrets in the clear. */
const NOT_FOR_PREVIEW = `yes skip-preview plan strict secrets-provider continue-on-error expect-no-changes show-secrets
  show-full-output remove`.split(/\s+/);

function previewFlags(run: Run): readonly Flag[] {
  const { operation, flags } = run;
  // What is written as JSON may be given to `spandrel check`.
  if (isOnlyPreview(run)) return isSet(flags, "json") ? [...flags, { name: "show-replacement-steps" }] : flags;
  const ofOutput = isSet(flags, "skip-preview") ? ["json", "output"] : [];
  const shared = without(flags, ...NOT_FOR_PREVIEW, ...run.updateOnly, ...ofOutput);
  return operation === "up" ? [...shared, ...strictPlan(run, "save-plan")] : [{ name: "preview-only" }, ...shared];
}

const previewCommand = ({ operation }: Run) => (operation === "up" ? "preview" : operation);

/** A preview that shows nothing and writes no file of the user's. */
async function previewUnseen(run: Run, env: NodeJS.ProcessEnv): Promise<Events> {
  const flags = without(previewFlags(run), "save-plan", "import-file", "attach-debugger", "remove");
  const call = { operation: previewCommand(run), flags, name: "unseen", isFollowed: false, env };
  return (await runPulumi(run, { ...call, stdio: ["ignore", "ignore", "ignore"] })).events ?? readEvents("");
}

/** Pulumi displays the preview as it always does, while its events go to a file. */
async function preview(run: Run, held?: Stdio): Promise<{ status: number; events: Events; log: string | undefined }> {
  // With `--skip-preview`, stdout has the update alone. The terminal stays, for Pulumi to ask for a passphrase.
  const stdio = isSet(run.flags, "skip-preview") && !isOnlyPreview(run) ? [0, 2, 2] : held;
  const call = { operation: previewCommand(run), flags: previewFlags(run), name: "preview", stdio };
  const { status, events, log } = await runPulumi(run, { ...call, isFollowed: isOnlyPreview(run) });
  return { status, events: events ?? (await (wasSignalled() ? readEvents("") : previewUnseen(run, {}))), log };
}

const succeeded = (events: Events): boolean => events.isComplete && errorsIn(events).length === 0;

/**
 * A plugin's denial ends a preview early, before the engine has come to the resources that the program no longer has.
 * One more preview, with the plugins' denials lifted, gives the rest. It serves the report, and tells
 * `--skip-denied` what to leave out. It is never carried out.
 */
async function previewAfterFailure(run: Run, stored: readonly State[]): Promise<Previewed | undefined> {
  if (!entriesIn(readJournal(run.scratch)).some(({ isRefused }) => isRefused)) return undefined;
  const whole = await previewUnseen(run, LISTING);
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

/** The decisions, and the choice of fronts, are about the objects that the stack had before the preview. */
async function refuseChangedStack(run: Run, checked: readonly State[]): Promise<void> {
  const now = await storedResources(run.command, run.flags);
  if (wasSignalled() || isDeepStrictEqual(now, checked)) return;
  if (now instanceof UserError) throw now;
  throw new UserError("the stack has changed since its preview began. Nothing was changed. Run the command again.");
}

async function carryOut(run: Run, checked: Checked<Previewed>, decisions: Decisions): Promise<number> {
  const { planned } = checked;
  const states = [...planned.stored, ...planned.preview.steps.flatMap((step) => step.new ?? [])];
  const session = openStep(run, { kind: "update", ...checkedPreviewOf(run, checked, decisions) }, states);
  // A flag that nothing describes may take the next word, so it is followed by none of these.
  const own = [{ name: "yes" }, { name: "skip-preview" }, ...strictPlan(run, "plan")];
  const flags = [...own, ...without(run.flags, "strict", "yes", "skip-preview")];
  const { status, events } = await runPulumi(run, {
    operation: run.operation,
    flags,
    name: "update",
    isFollowed: true,
  });
  const passedBy = (events ? journalOtherDeletes(session, events, planned) : []).flatMap((state) => {
    const plugin = planned.plan.plugins.specOf(state);
    return run.fronts.stands(plugin) ? plugin.name : [];
  });
  for (const name of new Set(passedBy))
    run.listener.warn(
      `Pulumi did not reach the plugin ${name} through Spandrel, so only the preview was checked for its deletes. ` +
        `Something has changed PATH on the way. To close the gap, run \`spandrel wrap ${name}\`.`,
    );
  return status;
}

function interruption(): number | undefined {
  const signal = wasSignalled();
  return signal && statusOf(null, signal);
}

/** `before` is the stack's state before the preview. `held` takes what the previews print. */
export function previewingEngine(
  whole: Run,
  before: readonly State[] | UserError,
  held?: HeldOutput,
): Engine<Previewed> {
  const { flags, command, cwd } = whole;
  /** With the flags of the last preview, which are those of the update. */
  let run = whole;
  const asks = !isOnlyPreview(run) && !isApproved(flags, command.env);
  let ownPlan: { name: string; text: string } | undefined;
  let previewLog: string | undefined;

  async function plan(): Promise<PlanStep<Previewed>> {
    if (asks && !isInteractive(flags, command.env))
      throw new UserError("--yes or --skip-preview must be passed in to proceed when running in non-interactive mode");
    const name = flagValue(flags, "plan");
    ownPlan = name ? { name, text: await readUpdatePlan(resolve(cwd, name)) } : undefined;

    const known = before instanceof UserError ? [] : before;
    const retained = known.filter((state) => !state.delete && needsNoDelete(state)).map(({ urn }) => urn);
    openStep(run, { kind: "preview", retained }, known);
    await run.fronts.standInPreview(run.ruleSet.rules, known);
    const { status, events, log } = await (held ? held.during((stdio) => preview(run, stdio)) : preview(run));
    previewLog = log;
    if (wasSignalled()) return { status: status || (interruption() ?? status), isFailed: true };
    const step = { status, isFailed: status !== 0 };
    // `destroy --exclude-protected` ends before its preview if everything is protected.
    if (isSet(flags, "exclude-protected") && !events.isComplete && events.steps.length === 0) return step;
    // The preview may have made the stack.
    const stored = before instanceof UserError ? await storedResources(command, flags) : before;
    if (status !== 0 && !succeeded(events))
      return stored instanceof UserError ? step : { ...step, planned: await previewAfterFailure(run, stored) };
    if (stored instanceof UserError) throw stored;
    if (!succeeded(events))
      throw new UserError("Pulumi gave no whole account of its preview, so nothing was checked or changed.");
    return { ...step, planned: await readPreview(run, events, stored) };
  }

  return {
    plan,
    async planWithout(previewed, left) {
      const smaller = await narrowed(whole, previewFlags(whole), previewed, left);
      if ("obstacle" in smaller) return smaller;
      run = smaller;
      note(SET_ASIDE);
      writeEvent(run.scratch, { kind: "set-aside" });
      return plan();
    },
    async admit({ planned }) {
      await held?.release();
      if (isOnlyPreview(run)) return;
      if (ownPlan) refuseUnchecked(ownPlan.text, ownPlan.name, planned.preview);
      const warnings = standInUpdate(run, planned);
      // A destroy deletes what the state has, and that is compared just before it starts.
      if (run.operation === "up") for (const warning of warnings) run.listener.warn(warning);
    },
    async confirm({ planned, report }) {
      const summary = asks && renderSummary(report, "pulumi");
      if (summary) note(`\n${summary}`);
      if (asks && !(await isConfirmed(run, previewLog))) return false;
      await refuseChangedStack(run, planned.stored);
      return true;
    },
    apply: (checked, decisions) => carryOut(run, checked, decisions),
    events: () => readJournal(run.scratch),
    interruption,
  };
}
