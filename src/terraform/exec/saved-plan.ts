// A plan that leaves `exec` between its making and its apply.
import { readFileSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { codeOf, messageOf, UserError } from "../../errors/user-error.js";
import { decide } from "../../policy/decide.js";
import { ofKind } from "../../policy/reasons.js";
import { holdSignals, runAttached, wasSignalled } from "../../process/run.js";
import { type Archive, readArchive, workspaceIn } from "../plan/archive.js";
import { sealOf, withoutSeal, withSeal } from "../plan/seal.js";
import { forApply, forgottenIn, isDenied, refuseUnproxied, review } from "./checked-objects.js";
import { type Operation, option, optionValue } from "./command-line.js";
import { endRun, failAsEngine, refuse } from "./ending.js";
import { aloneMode, commandFor, type EngineRun } from "./engine-run.js";
import { addressOf, workspaceOf } from "./installed.js";
import { type Entry, readJournal } from "./journal.js";
import { type Checked, checkPlanFile, PLAN_FILE, providerOf, readsWorkspace } from "./plan-step.js";
import { secretFile } from "./prepare.js";
import { entriesByResource, type Outcome } from "./summary.js";
import { withRereadableFiles } from "./variables.js";

const PLAN_AGAIN = "Nothing was applied. Plan again through `spandrel exec`.";

/** Whether a provider's plan was other than it would be without the proxy. */
const isShaped = ({ reasons }: Entry): boolean => ofKind(reasons, "keep", "forget", "replace", "undecided").length > 0;

/** Writes the plan where the user asked for it, and tells whether it is sealed: it needs the proxy, or has not passed. */
export async function savePlan(run: EngineRun, path: string, out: string, outcome: Outcome): Promise<boolean> {
  const forgotten = forgottenIn(outcome).map(({ change }) => change.address);
  const isBarred = isDenied(outcome) || (run.isGated && !outcome.report);
  const archive = await readArchive(path);
  if (!archive && isBarred) return false;
  if (!archive && forgotten.length > 0)
    throw new UserError(
      "the plan is encrypted, so it cannot be sealed, and a plain apply would delete what a rule forgets. " +
        `It was not saved.\n  Plan and apply in one command: spandrel exec -- ${run.engine} apply`,
    );
  const notes = {
    isSealed: isBarred || forgotten.length > 0 || outcome.entries.some(isShaped),
    isGated: run.isGated,
    forgotten,
    workspace: workspaceOf(run),
    providers: run.providers.map(({ source }) => addressOf(source, run.engine)),
    entries: outcome.resources
      ? [...entriesByResource(outcome)].map(([{ change, id }, entry]) => ({ ...entry, address: change.address, id }))
      : outcome.entries,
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
function refuseOutdatedUpdates(run: EngineRun, { resources }: Checked, name: string): void {
  const policy = { rules: run.ruleSet.rules, workspace: workspaceOf(run), allowed: run.allowed };
  for (const resource of resources) {
    const { cause, change } = resource;
    if (cause !== undefined || change.changed.length === 0 || !providerOf(run, resource)) continue;
    if (decide(policy, { ...change, stage: "plan" }).kind !== "update")
      throw new UserError(
        `${name} was planned without the rules as they are now, which replace ${change.address}.\n  ${PLAN_AGAIN}`,
      );
  }
}

function headlineOf(name: string, isUnderRules: boolean, { report }: Checked): string {
  if (isUnderRules) return `the rules deny ${name}. Nothing was applied.`;
  const replaced = report.deletes.find(({ outcome, resource }) => outcome === "denied" && resource.change.new !== null);
  const what = replaced ? `replaces ${replaced.resource.change.address} against them` : "they deny it";
  return `${name} was planned without the rules as they are now, and ${what}.\n  ${PLAN_AGAIN}`;
}

export async function applySaved(run: EngineRun, typed: Operation): Promise<number> {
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
  const archive = await readArchive(path, name);
  const seal = archive && sealOf(archive, name);
  const outdated = (): UserError =>
    new UserError(`the rules have changed since ${name} was planned, and they had a say in it.\n  ${PLAN_AGAIN}`);
  if (seal?.isSealed && (seal.entries?.some(isShaped) ?? true) && !seal.isPlannedUnder(rules)) throw outdated();
  refuseOtherWorkspace(run, archive, name);
  if (archive && seal?.isSealed) writeFileSync(path, await withoutSeal(archive));

  // Without the gate, the proxy has decided all there is to decide of a plan that was made under these rules.
  const isUnderRules = seal?.isUnder(rules) === true;
  const needsCheck = run.isGated || (run.providers.length > 0 && (!isUnderRules || seal?.isGated));
  const checked = needsCheck ? await checkPlanFile(run, operation, path, seal?.entries) : undefined;
  const mode = checked
    ? await review(run, checked, path)
    : seal?.entries
      ? { kind: "alone" as const }
      : aloneMode(run, operation);
  if (checked && isDenied(checked)) return refuse(run, operation, checked, headlineOf(name, isUnderRules, checked));
  // Whoever approved the plan was told that these objects stay.
  const stillForgotten = new Set(checked && forgottenIn(checked).map(({ change }) => change.address));
  if (seal?.forgotten?.some((address) => !stillForgotten.has(address))) throw outdated();
  if (checked && !seal?.isPlannedUnder(rules)) refuseOutdatedUpdates(run, checked, name);
  const applying = checked ? forApply(run, checked) : run;
  if (checked) await refuseUnproxied(applying, operation, checked, path);

  const options = operation.options.map((each) => (each.name === "" ? option("", path) : each));
  const apply = await commandFor(applying, { ...operation, options }, mode);
  if (wasSignalled()) return 1;
  const status = await runAttached(apply);
  const entries = [...(seal?.entries ?? []), ...readJournal(run.stage.folder)];
  await endRun(run, operation, { ...checked, entries }, status === 0);
  return status;
}
