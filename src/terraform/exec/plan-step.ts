// Has the engine write a plan, and reads it for the check.

import { resolve } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { parseLargeJson } from "../../check/large-json.js";
import type { Plan, PlannedResource } from "../../check/plan.js";
import { UserError } from "../../errors/user-error.js";
import type { Planned } from "../../gate/engine.js";
import { type Entry, readJournal } from "../../gate/journal.js";
import { quietSdk } from "../../plugin/sdk-log.js";
import { type Captured, capture, captureBytes, type Question } from "../../process/capture.js";
import { type Command, wasSignalled } from "../../process/run.js";
import { isDefaultPack } from "../../rules/locate.js";
import { dependsOnWorkspace, isAboutType, isObjectRule, type Rule } from "../../rules/rule.js";
import { mayHideMoves, withHiddenMoves } from "../plan/hidden-moves.js";
import { objectKey } from "../plan/object-key.js";
import { readTerraformPlan } from "../plan/read-plan.js";
import type { State, StoredObject } from "../plan/state.js";
import { withStoredValues } from "../plan/stored-values.js";
import { asAside } from "./aside.js";
import { mayTakeNextWord, type Operation, option, optionsFor, optionValue } from "./command-line.js";
import { type Covered, ruledBy } from "./coverage.js";
import { commandFor, type EngineRun } from "./engine-run.js";
import { guardEnv } from "./guard.js";
import { addressOf, workspaceOf } from "./installed.js";
import { pullState, readStateFile } from "./read-state.js";
import type { Mode } from "./session.js";
import { loadStandIns, type PlanStandIns, type StandIns, standInsFor, withStandIns } from "./stand-ins.js";
import { variablesOf } from "./variables.js";
import { workspaceOfPlan } from "./workspace.js";

export const PLAN_FILE = "plan";

export interface PlanFile extends Planned {
  /** The file that is applied, in the run's private folder. */
  readonly path: string;
  /** The plan as the engine shows it. */
  readonly json: unknown;
  /** Set if the engine has shown the plan with these in the providers' place, and could apply it so too. */
  readonly standInsToApply: StandIns | undefined;
}

/**
 * The providers whose plans a rule may shape. The others run without the proxy while the gate plans. A default pack only
 * forbids and warns, which the check of the plan does alone.
 */
export const planningProviders = ({ ruleSet, providers }: EngineRun): Covered[] =>
  ruledBy(
    ruleSet.rules.filter((rule) => !isObjectRule(rule) && !rule.isCreate && !isDefaultPack(rule.file)),
    providers,
  );

export const providerOf = (run: EngineRun, { provider }: PlannedResource): Covered | undefined =>
  run.providers.find(({ source }) => addressOf(source, run.engine) === provider?.toLowerCase());

/** `plan`, with those options of any operation that it takes. */
export async function planCommand(run: EngineRun, operation: Operation, mode: Mode, path: string): Promise<Command> {
  const given = operation.subcommand === "plan" ? operation.options : optionsFor(operation, "plan");
  const options = [
    ...given.filter(({ name }) => name !== "out" && name !== "--"),
    ...(operation.subcommand === "destroy" ? [option("destroy", "true")] : []),
    option("out", path),
  ];
  // The engine must not take one of Spandrel's own options for the value of an unknown one.
  if (operation.subcommand !== "plan") options.sort((a, b) => Number(mayTakeNextWord(a)) - Number(mayTakeNextWord(b)));
  const planning = { ...run, providers: planningProviders(run) };
  const command = await commandFor(planning, { ...operation, subcommand: "plan", options }, mode);
  // A plan runs no provisioner that would inherit these.
  const env = { ...command.env, ...quietSdk(command.env) };
  // PlanNextStep (internal/command/views/operation.go) would advise applying this file without Spandrel.
  return { ...command, env: { ...env, TF_IN_AUTOMATION: env.TF_IN_AUTOMATION || "1" } };
}

/** Under OpenTofu the key of an encrypted plan or state may come from a variable. Older releases take none here. */
async function inquire<Output>(
  read: (question: Question) => Promise<Captured<Output>>,
  run: EngineRun,
  operation: Operation,
  command: string[],
  ...args: string[]
): Promise<Captured<Output>> {
  const ask = (words: string[]): Promise<Captured<Output>> =>
    read(
      asAside({
        program: run.program,
        args: [...operation.globals, ...command, ...words, ...args],
        env: { ...run.env, ...guardEnv(run.guard) },
      }),
    );
  const variables = operation.options.filter(({ name }) => /^var(-file)?$/.test(name)).flatMap(({ words }) => words);
  const plain = await ask([]);
  const isLast = plain.ok || run.engine !== "tofu" || variables.length === 0 || wasSignalled();
  const answer = isLast ? plain : await ask(variables);
  return { ...answer, stderr: stripVTControlCharacters(answer.stderr) };
}

const MOST_PLAN_BYTES = 1024 ** 3;

const captureLarge = (question: Question): Promise<Captured<Buffer>> =>
  captureBytes({ ...question, mostBytes: MOST_PLAN_BYTES });

export const showPlan = (run: EngineRun, operation: Operation, path: string): Promise<Captured<Buffer>> =>
  inquire(captureLarge, run, operation, ["show", "-json"], path);

export const showGraph = (run: EngineRun, operation: Operation): Promise<Captured<Buffer>> =>
  inquire(captureLarge, run, operation, ["graph"]);

export const showSchemas = (run: EngineRun, operation: Operation): Promise<Captured<Buffer>> =>
  inquire(captureLarge, run, operation, ["providers", "schema", "-json"]);

/**
 * OpenTofu's backend may be set by a variable that only the plan now has. But the plan does not give a variable's type,
 * on which it depends how the engine reads the environment, so the user's own is tried too.
 */
async function readState(run: EngineRun, operation: Operation, plan: unknown): Promise<State | UserError> {
  const file = optionValue(operation, "state");
  if (file) return readStateFile(resolve(run.dir, file), `-state=${file}`);
  const pull = (env: NodeJS.ProcessEnv): Promise<State | UserError> =>
    pullState(run.engine, (words) => inquire(capture, { ...run, env }, operation, words));
  const first = await pull({ ...run.env, ...variablesOf(plan) });
  return first instanceof UserError && !wasSignalled() ? pull(run.env) : first;
}

/** The objects in the state before any plan is made. Undefined if it cannot be read. */
export async function storedObjects(run: EngineRun, operation: Operation): Promise<StoredObject[] | undefined> {
  const state = await readState(run, operation, {});
  return state instanceof UserError ? undefined : [...state.objects];
}

/**
 * Adds what the plan of a destroy hides. The state is still the one that the plan was made from, or else the engine
 * will refuse the plan.
 */
async function withState(run: EngineRun, operation: Operation, plan: Plan, json: unknown): Promise<Plan> {
  const { rules } = run.ruleSet;
  if (!rules.some(isObjectRule) || !mayHideMoves(plan, json)) return plan;
  const state = await readState(run, operation, json);
  // The plan has stored objects, so a state that has none is not the one that it was made from.
  if (!(state instanceof UserError) && state.objects.length > 0)
    return withStoredValues(withHiddenMoves(plan, state.objects), state.objects);
  const readsStored = (rule: Rule): boolean =>
    isObjectRule(rule) &&
    !isDefaultPack(rule.file) &&
    Boolean(rule.condition?.reads.length) &&
    plan.resources.some(({ change }) => isAboutType(rule, change.type));
  if (!rules.some((rule) => rule.addresses.length > 0 || readsStored(rule))) return plan;
  throw new UserError(
    "cannot read the state, so a pending move or a change made outside could take an object out of a rule's reach " +
      `unseen. Nothing was applied.\n${state instanceof UserError ? state.message : "The engine gave an empty one."}`,
  );
}

export const readsWorkspace = ({ ruleSet }: EngineRun): boolean =>
  ruleSet.rules.some(dependsOnWorkspace) || ruleSet.maxDeletes.some(({ includedIf }) => includedIf);

/** If the engine cannot show the plan with the stand-ins, for whatever cause, it does so with the providers. */
async function showQuickly(
  run: EngineRun,
  operation: Operation,
  path: string,
  loaded: StandIns,
): Promise<Captured<Buffer> & { readonly quick?: PlanStandIns }> {
  const quick = await standInsFor(run, path, loaded);
  const shown = quick && (await withStandIns(run, quick.standIns, (each) => showPlan(each, operation, path)));
  return quick && shown && (shown.ok || wasSignalled()) ? { ...shown, quick } : showPlan(run, operation, path);
}

/** `noted` is what the rules did while the plan was made, if that is known. */
export async function readPlanFile(
  run: EngineRun,
  operation: Operation,
  path: string,
  noted: readonly Entry[] | undefined,
  standIns: Promise<StandIns> = loadStandIns(run),
): Promise<PlanFile> {
  const { ok, stdout, stderr, quick } = await showQuickly(run, operation, path, await standIns);
  if (!ok) {
    // The engine complains of its command line on stdout, where anything else may be a plan with secrets in it.
    const cause =
      stderr.trim() ||
      /^Invalid flags before the subcommand\./m.exec(stdout.toString("utf8", 0, 4096))?.[0] ||
      "It gave no cause.";
    throw new UserError(`cannot check the plan against the rules, so nothing was applied:\n${cause}`);
  }
  const name = `the output of \`${run.engine} show -json\``;
  // A version manager, or the engine with a faulty CLI configuration, may print something first.
  const json = parseLargeJson(stdout.subarray(stdout.toString("utf8", 0, 1) === "{" ? 0 : stdout.indexOf("\n{") + 1));
  if (json === undefined) throw new UserError(`${name} is not whole JSON.`);
  const plan = await withState(run, operation, readTerraformPlan(json, name), json);
  const workspace = (readsWorkspace(run) && (await workspaceOfPlan(path))) || workspaceOf(run);
  const started = new Set<unknown>(
    readJournal(run.stage.folder).flatMap((event) => (event.kind === "started" ? event.source : [])),
  );
  return {
    plan: { ...plan, workspace },
    path,
    json,
    standInsToApply: quick?.areEnoughToApply(json) ? quick.standIns : undefined,
    noted,
    isBehindSpandrel: (resource) => providerOf(run, resource) !== undefined,
    // A script in the engine's place may have set a CLI configuration of its own.
    wasBehindSpandrel: (resource) => started.has(providerOf(run, resource)?.source),
    keyOf: ({ change }) => objectKey(change.type, change.old),
  };
}
