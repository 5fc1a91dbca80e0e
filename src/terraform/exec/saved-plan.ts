// A plan that leaves `exec` between its making and its apply.

import { readFileSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { forgottenIn } from "../../check/report.js";
import { codeOf, messageOf, UserError } from "../../errors/user-error.js";
import { entriesByResource } from "../../gate/account.js";
import type { Checked, Engine } from "../../gate/engine.js";
import { passGate } from "../../gate/gate.js";
import { type Entry, entriesIn, readJournal } from "../../gate/journal.js";
import type { Finished, RunResult } from "../../gate/result.js";
import { decide } from "../../policy/decide.js";
import { ofKind } from "../../policy/reasons.js";
import { holdSignals, runAttached } from "../../process/run.js";
import { type Archive, readArchive, workspaceIn } from "../plan/archive.js";
import { sealOf, withoutSeal, withSeal } from "../plan/seal.js";
import { filesInArchive, forApply, refuseDestroyHooks, refuseUnproxied, undecidedIn } from "./admit.js";
import { type Operation, option, optionValue } from "./command-line.js";
import { aloneMode, commandFor, type EngineRun, interruption, requestFor } from "./engine-run.js";
import { guardIn } from "./guard.js";
import { addressOf, workspaceOf } from "./installed.js";
import { journalOtherDeletes } from "./other-deletes.js";
import { PLAN_FILE, type PlanFile, providerOf, readPlanFile, readsWorkspace } from "./plan-step.js";
import { secretFile } from "./prepare.js";
import type { Mode } from "./session.js";
import { finishUngated } from "./ungated.js";
import { withRereadableFiles } from "./variables.js";
import { failAsEngine, finished } from "./wording.js";
import { keepingWorkspace } from "./workspace.js";

const PLAN_AGAIN = "Nothing was applied. Plan again through `spandrel exec`.";

/** Whether a provider's plan was other than it would be without the proxy. */
const isShaped = ({ reasons }: Entry): boolean =>
  ofKind(reasons, "keep", "ignore", "forget", "replace", "undecided").length > 0;

/** Writes the plan where the user asked for it, and tells whether it is sealed: it needs the proxy, or has not passed. */
export async function savePlan(run: EngineRun, path: string, out: string, result: RunResult): Promise<boolean> {
  const { ending, checked } = result;
  const entries = entriesIn(result.events);
  const forgotten = checked ? forgottenIn(checked.report).map(({ change }) => change.address) : [];
  const isBarred = run.isGated && ending.kind !== "planned";
  const archive = await readArchive(path);
  if (!archive && isBarred) return false;
  if (!archive && forgotten.length > 0)
    throw new UserError(
      "the plan is encrypted, so it cannot be sealed, and a plain apply would delete what a rule forgets. " +
        `It was not saved.\n  Plan and apply in one command: spandrel exec -- ${run.engine} apply`,
    );
  const isUndecided = checked !== undefined && undecidedIn(checked.report).length > 0;
  const notes = {
    isSealed: isBarred || isUndecided || forgotten.length > 0 || entries.some(isShaped),
    isGated: run.isGated,
    forgotten,
    workspace: workspaceOf(run),
    providers: run.providers.map(({ source }) => addressOf(source, run.engine)),
    entries: checked
      ? [...entriesByResource(entries, checked.planned)].map(([{ change, id }, entry]) => ({
          ...entry,
          address: change.address,
          id,
        }))
      : entries,
  };
  const bytes = archive ? await withSeal(archive, run.ruleSet.rules, notes) : readFileSync(path);
  writeFileSync(resolve(run.dir, out), bytes);
  return notes.isSealed;
}

/** The engine takes a plan in any workspace whose state has the same lineage and serial, as a copied one has. */
function refuseOtherWorkspace(run: EngineRun, archive: Archive | undefined, name: string): void {
  const [planned, current] = [archive && workspaceIn(archive), workspaceOf(run)];
  if (planned && planned !== current && readsWorkspace(run))
    throw new UserError(
      `${name} was planned in the workspace ${planned}, and this is ${current}, where other rules may hold.\n` +
        "  Nothing was applied. Select that workspace.",
    );
}

/**
 * The engine plans each update again as it applies it. A replacement by a rule would then be called a bug in the
 * provider, or be denied, after other resources have changed.
 */
function refuseOutdatedUpdates(run: EngineRun, { planned }: Checked, name: string): void {
  const policy = { rules: run.ruleSet.rules, workspace: workspaceOf(run), ...run.stage.options };
  for (const resource of planned.plan.resources) {
    const { cause, change } = resource;
    if (cause !== undefined || change.changed.length === 0 || !providerOf(run, resource)) continue;
    if (decide(policy, { ...change, stage: "plan" }).kind !== "update")
      throw new UserError(
        `${name} was planned without the rules as they are now, which replace ${change.address}.\n  ${PLAN_AGAIN}`,
      );
  }
}

function headlineOf(name: string, isUnderRules: boolean, checked: Checked | undefined): string {
  if (isUnderRules || !checked) return `the rules deny ${name}. Nothing was applied.`;
  const replaced = checked.report.deletes.find(
    ({ outcome, resource }) => outcome === "denied" && resource.change.new !== null,
  );
  const what = replaced ? `replaces ${replaced.resource.change.address} against them` : "they deny it";
  return `${name} was planned without the rules as they are now, and ${what}.\n  ${PLAN_AGAIN}`;
}

export async function applySaved(run: EngineRun, typed: Operation): Promise<Finished | number> {
  const name = optionValue(typed, "") ?? "";
  const operation = withRereadableFiles(run, typed);
  const { rules } = run.ruleSet;
  // What is applied is this copy, which is what was checked.
  const path = secretFile(run.stage, PLAN_FILE);
  try {
    writeFileSync(path, readFileSync(resolve(run.dir, name)));
  } catch (error) {
    const cause = codeOf(error) === "ENOENT" ? "there is no such file" : messageOf(error);
    return failAsEngine(run, operation, `Failed to load "${name}" as a plan file`, `${cause}.`);
  }
  holdSignals();
  const inWorkspace = keepingWorkspace(run);
  const archive = await readArchive(path, name);
  const seal = archive && sealOf(archive, name);
  const outdated = (): UserError =>
    new UserError(`the rules have changed since ${name} was planned, and they had a say in it.\n  ${PLAN_AGAIN}`);
  if (seal?.isSealed && (seal.entries?.some(isShaped) ?? true) && !seal.isPlannedUnder(rules)) throw outdated();
  refuseOtherWorkspace(run, archive, name);
  if (archive && seal?.isSealed) writeFileSync(path, await withoutSeal(archive));

  const noted = (seal?.entries ?? []).map((entry) => ({ kind: "ruled", entry }) as const);
  async function apply(applying: EngineRun, mode: Mode): Promise<number> {
    const options = operation.options.map((each) => (each.name === "" ? option("", path) : each));
    // The plan is applied with the configuration that it holds, whatever the folder has by now.
    const guard = archive ? guardIn(filesInArchive(archive)(""), run.engine) : run.guard;
    const command = await commandFor({ ...applying, guard }, { ...operation, options }, mode);
    return interruption() ?? runAttached(command);
  }

  // Without the gate, the proxy has decided all there is to decide of a plan that was made under these rules.
  const isUnderRules = seal?.isUnder(rules) === true;
  if (!run.isGated && (run.providers.length === 0 || (isUnderRules && !seal?.isGated))) {
    if (seal?.forgotten?.length) throw outdated();
    const status = await apply(run, seal?.entries ? { kind: "alone" } : aloneMode(run, operation));
    return finishUngated(run, operation, status, noted);
  }

  const engine: Engine<PlanFile> = {
    async plan() {
      const planned = await readPlanFile(await inWorkspace(), operation, path, seal?.entries);
      const wasBehindSpandrel = seal?.isPlannedUnder(rules) ? planned.isBehindSpandrel : () => false;
      return { status: 0, isFailed: false, planned: { ...planned, wasBehindSpandrel } };
    },
    async admit(checked) {
      await refuseDestroyHooks(run, checked);
      // Whoever approved the plan was told that these objects stay.
      const stillForgotten = new Set(forgottenIn(checked.report).map(({ change }) => change.address));
      if (seal?.forgotten?.some((address) => !stillForgotten.has(address))) throw outdated();
      if (!seal?.isPlannedUnder(rules)) refuseOutdatedUpdates(run, checked, name);
      await refuseUnproxied(run, operation, checked);
    },
    confirm: async () => true,
    async apply(checked, decisions) {
      const applying = await inWorkspace();
      const status = await apply(forApply(applying, checked), { kind: "checked", decisions });
      await journalOtherDeletes(applying, operation, checked, status);
      return status;
    },
    events: () => [...noted, ...readJournal(run.stage.folder)],
    interruption,
  };
  const result = await passGate(engine, requestFor(run, "apply"));
  return finished(run, operation, result, headlineOf(name, isUnderRules, result.checked));
}
