// The runs in which `exec` has a plan in its hands: it is checked whole, and only that very plan is applied.
import { appendFileSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { shellLine } from "../../check/shell.js";
import { note, print } from "../../cli/terminal.js";
import { codeOf, messageOf, UserError } from "../../errors/user-error.js";
import { decide } from "../../policy/decide.js";
import { ofKind } from "../../policy/reasons.js";
import { type Archive, readArchive } from "../plan/archive.js";
import { sealOf, withoutSeal, withSeal } from "../plan/seal.js";
import { isApproved } from "./approval.js";
import { checkedObjects, forgottenIn, refuseDestroyProvisioners } from "./checked-objects.js";
import { isSet, type Operation, option, optionsFor, optionValue } from "./command-line.js";
import { endRun, refuse } from "./ending.js";
import { aloneMode, commandFor, type EngineRun, proxiedEnv } from "./engine-run.js";
import { afterPlanEvents, relayEvents } from "./events.js";
import { addressOf, workspaceOf } from "./installed.js";
import { type Entry, readJournal, startedProxies } from "./journal.js";
import {
  type Checked,
  checkPlanFile,
  PLAN_FILE,
  planCommand,
  planningProviders,
  providerOf,
  showCommand,
} from "./plan-step.js";
import { secretFile } from "./prepare.js";
import { type Command, runAside, runAttached, wasSignalled } from "./run.js";
import type { Mode } from "./session.js";
import { entriesByResource, type Outcome } from "./summary.js";
import { askForEphemerals, takesVariablesAtApply, withRereadableFiles } from "./variables.js";

/** With `-detailed-exitcode`, the status of a plan that has changes. */
const HAS_CHANGES = 2;

const isDenied = ({ report }: Outcome): boolean => (report?.denials.length ?? 0) > 0;

/** Whether a provider's plan was other than it would be without the proxy. */
const isShaped = ({ reasons }: Pick<Entry, "reasons">): boolean =>
  ofKind(reasons, "keep", "forget", "replace", "undecided").length > 0;

/** Passes on the check's warnings, and throws if the proxy could not carry out what the check has let through. */
async function review(run: EngineRun, checked: Checked, path: string): Promise<Mode> {
  for (const warning of checked.report.warnings) run.stage.warn(warning);
  if (!isDenied(checked) && forgottenIn(checked).length > 0)
    refuseDestroyProvisioners(run, checked, await readArchive(path));
  return { kind: "checked", objects: isDenied(checked) ? { updates: {}, deletes: {} } : checkedObjects(run, checked) };
}

/** The proxy stands in front of a provider whose plans the rules shape, or that is to delete what they concern. */
function forApply(run: EngineRun, { report }: Checked): EngineRun {
  const deleting = report.deletes.map(({ resource }) => providerOf(run, resource));
  const needed = new Set([...planningProviders(run), ...deleting]);
  return { ...run, providers: run.providers.filter((provider) => needed.has(provider)) };
}

/** A script in the engine's place may set its own CLI configuration. The delete of a forgotten object would then be sent. */
async function refuseUnproxied(run: EngineRun, operation: Operation, checked: Checked, path: string): Promise<void> {
  if (forgottenIn(checked).length === 0) return;
  const env = await proxiedEnv(run, { kind: "planning" }, "change");
  await runAside({ ...(await showCommand(run, operation, path)), env });
  const started = startedProxies(run.stage.folder);
  const missed = forgottenIn(checked).find((resource) => !started.includes(providerOf(run, resource)?.source ?? ""));
  if (missed && !wasSignalled())
    throw new UserError(
      `a rule forgets ${missed.change.address}, but ${run.program} does not reach its provider through Spandrel. ` +
        "Nothing was applied.\n  Whatever starts the engine must leave TF_CLI_CONFIG_FILE as it is.",
    );
}

async function makePlan(
  run: EngineRun,
  operation: Operation,
  path: string,
): Promise<{ status: number; isMade: boolean }> {
  const mode = run.isGated ? ({ kind: "planning" } as const) : aloneMode(run, operation);
  const status = await runAttached(await planCommand(run, operation, mode, path));
  const hasPassed = status === 0 || (status === HAS_CHANGES && isSet(operation, "detailed-exitcode"));
  return { status, isMade: hasPassed && existsSync(path) };
}

/** Writes the plan where the user asked for it. One that needs the proxy, or is denied, is sealed first. */
async function publish(run: EngineRun, path: string, out: string, outcome: Outcome): Promise<boolean> {
  const { entries, report } = outcome;
  const forgotten = forgottenIn(outcome).map(({ change }) => change.address);
  const forgets = forgotten.length > 0;
  const isSealed = forgets || isDenied(outcome) || entries.some(isShaped);
  const archive = await readArchive(path);
  if (!archive && isDenied(outcome)) return false;
  if (!archive && forgets)
    throw new UserError(
      "the plan is encrypted, so it cannot be sealed, and a plain apply would delete what a rule forgets. It was not saved.\n" +
        `  Plan and apply in one command: spandrel exec -- ${run.engine} apply`,
    );
  const noted = [...entriesByResource(outcome)].map(([{ change }, { reasons }]) => [change.address, reasons]);
  const notes = {
    isSealed,
    isGated: run.isGated,
    forgotten,
    workspace: workspaceOf(run),
    providers: run.providers.map(({ source }) => addressOf(source, run.engine)),
    ruled: report || entries.every(({ address }) => address) ? Object.fromEntries(noted) : undefined,
  };
  writeFileSync(
    resolve(run.dir, out),
    archive ? await withSeal(archive, run.ruleSet.rules, notes) : readFileSync(path),
  );
  return isSealed;
}

export async function planOnly(run: EngineRun, operation: Operation): Promise<number> {
  const path = secretFile(run.stage, PLAN_FILE);
  const out = optionValue(operation, "out");
  const { status, isMade } = await makePlan(run, operation, path);
  if (!existsSync(path) && status === 0 && run.isGated) throw new UserError(`${run.program} wrote no plan to check.`);
  const entries = readJournal(run.stage.folder);
  // An older plan must not pass for this one.
  if (out && existsSync(path) && existsSync(resolve(run.dir, out))) writeFileSync(resolve(run.dir, out), "");
  const checked = run.isGated && isMade ? await checkPlanFile(run, operation, path, entries) : undefined;
  if (checked) await review(run, checked, path);
  const outcome = checked ?? { entries };
  const isSealed = out !== undefined && existsSync(path) && (await publish(run, path, out, outcome));
  if (checked && isDenied(checked)) return refuse(run, operation, checked, "the rules deny this plan.");

  if (out && isMade && !isSet(operation, "json") && (isSealed || !run.env.TF_IN_AUTOMATION)) {
    const allowing = run.stage.typed.allowed.flatMap((pattern) => ["--allow", pattern]);
    const apply = shellLine(["spandrel", "exec", ...allowing, "--", run.program, ...operation.globals, "apply", out]);
    print(
      `\nSaved the plan to: ${out}\n\nTo perform exactly these actions, run the following command to apply:\n    ${apply}`,
    );
  }
  await endRun(run, operation, outcome);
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
    throw new UserError("`-json` cannot ask for approval. Add `-auto-approve`, or give a saved plan.");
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
    .filter(({ name }) => !/^var(-file)?$/.test(name) || takesVariablesAtApply(run, checked.version))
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
  await endRun(run, operation, { ...checked, entries: [...entries, ...readJournal(run.stage.folder)] });
  return applied;
}

/** A private copy of a saved plan, so that what is applied is what was checked. */
async function copyOf(run: EngineRun, name: string): Promise<{ path: string; archive: Archive | undefined }> {
  const path = secretFile(run.stage, PLAN_FILE);
  try {
    writeFileSync(path, readFileSync(resolve(run.dir, name)));
  } catch (error) {
    throw new UserError(
      `cannot read the saved plan ${name}: ${codeOf(error) === "ENOENT" ? "there is no such file" : messageOf(error)}.`,
    );
  }
  return { path, archive: await readArchive(path, name) };
}

/** The engine plans each update again as it applies it, and calls any other result a bug in the provider. */
function refuseOutdatedUpdates(run: EngineRun, { resources }: Checked, name: string): void {
  const policy = { rules: run.ruleSet.rules, workspace: workspaceOf(run), allowed: run.allowed };
  for (const resource of resources) {
    const { cause, change } = resource;
    if (cause !== undefined || change.changed.length === 0 || !providerOf(run, resource)) continue;
    if (decide(policy, { ...change, stage: "plan" }).kind !== "update")
      throw new UserError(
        `${name} was planned without the rules as they are now, which do not let it update ${change.address} in place.\n` +
          "  Nothing was applied. Plan again through `spandrel exec`.",
      );
  }
}

export async function applySaved(run: EngineRun, typed: Operation): Promise<number> {
  const name = optionValue(typed, "") ?? "";
  const operation = withRereadableFiles(run, typed);
  const { rules } = run.ruleSet;
  const { path, archive } = await copyOf(run, name);
  const seal = archive && sealOf(archive, name);
  const ruled = seal?.ruled && new Map(Object.entries(seal.ruled));
  const wasShaped = seal?.isSealed && (!ruled || [...ruled.values()].some((reasons) => isShaped({ reasons })));
  const outdated = new UserError(
    `the rules have changed since ${name} was planned, and they had a say in it.\n` +
      "  Nothing was applied. Plan again through `spandrel exec`.",
  );
  if (wasShaped && !seal.isPlannedUnder(rules)) throw outdated;
  if (archive && seal?.isSealed) writeFileSync(path, await withoutSeal(archive));

  const isUnderRules = seal?.isUnder(rules) === true;
  const needsCheck = run.isGated || (run.providers.length > 0 && (!isUnderRules || seal?.isGated));
  const checked = needsCheck ? await checkPlanFile(run, operation, path, ruled) : undefined;
  const mode = checked ? await review(run, checked, path) : aloneMode(run, operation);
  if (checked && isDenied(checked)) {
    const why = isUnderRules
      ? `the rules deny ${name}`
      : `${name} was planned without the rules as they are now, and they deny it`;
    return refuse(run, operation, checked, `${why}. Nothing was applied.`);
  }
  // Whoever approved the plan was told that these objects stay.
  const stillForgotten = new Set(checked && forgottenIn(checked).map(({ change }) => change.address));
  if (seal?.forgotten?.some((address) => !stillForgotten.has(address))) throw outdated;
  if (checked && archive && !seal?.isPlannedUnder(rules)) refuseOutdatedUpdates(run, checked, name);
  const applying = checked ? forApply(run, checked) : run;
  if (checked) await refuseUnproxied(applying, operation, checked, path);

  const options = operation.options.map((each) => (each.name === "" ? option("", path) : each));
  const status = await runAttached(await commandFor(applying, { ...operation, options }, mode));
  // The apply of a replacement plans only a create, so the proxy does not meet its rule again.
  const replaced = [...(ruled ?? [])].flatMap(([address, reasons]) =>
    ofKind(reasons, "replace").length > 0 ? [{ type: "", key: address, address, reasons, isRefused: false }] : [],
  );
  await endRun(run, operation, { ...checked, entries: [...replaced, ...readJournal(run.stage.folder)] });
  return status;
}
