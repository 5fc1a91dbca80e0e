// Has the engine write a plan, and holds that against the rules.
import { check } from "../../check/check.js";
import { parsePlanJson } from "../../check/json-input.js";
import type { PlannedResource } from "../../check/plan.js";
import type { Report } from "../../check/report.js";
import { UserError } from "../../errors/user-error.js";
import { isObjectRule } from "../../rules/rule.js";
import { isArchive, readArchive, workspaceIn } from "../plan/archive.js";
import { readTerraformPlan } from "../plan/read-plan.js";
import { type Operation, option, optionsFor } from "./command-line.js";
import { type Covered, ruledBy } from "./coverage.js";
import { commandFor, type EngineRun } from "./engine-run.js";
import { addressOf, workspaceOf } from "./installed.js";
import type { Entry } from "./journal.js";
import { type Command, runAside } from "./run.js";
import { GUARDED, type Mode } from "./session.js";
import { entriesByResource, type Outcome } from "./summary.js";

export const PLAN_FILE = "plan";

export interface Checked extends Outcome {
  readonly report: Report;
  readonly resources: readonly PlannedResource[];
  readonly json: unknown;
}

/** The providers whose plans a rule may shape. The others run without the proxy while the gate plans. */
export const planningProviders = ({ ruleSet, providers }: EngineRun): Covered[] =>
  ruledBy(
    ruleSet.rules.filter((rule) => !isObjectRule(rule)),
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
  const planning = { ...run, providers: planningProviders(run) };
  const command = await commandFor(planning, { ...operation, subcommand: "plan", options }, mode);
  // PlanNextStep (internal/command/views/operation.go) would advise applying this file without Spandrel.
  return { ...command, env: { ...command.env, TF_IN_AUTOMATION: command.env.TF_IN_AUTOMATION || "1" } };
}

export async function showCommand(run: EngineRun, operation: Operation, path: string): Promise<Command> {
  // The key of an encrypted plan may come from a variable.
  const variables = (await isArchive(path)) ? [] : operation.options.filter(({ name }) => /^var(-file)?$/.test(name));
  const args = [...operation.globals, "show", "-json", ...variables.flatMap(({ words }) => words), path];
  return { program: run.program, args, env: { ...run.env, ...GUARDED } };
}

export const readsWorkspace = ({ ruleSet }: EngineRun): boolean =>
  ruleSet.rules.some(({ condition }) => condition?.text.includes("workspace"));

/** A script in the engine's place may have chosen another workspace than the folder's. */
const workspaceOfPlan = (path: string): Promise<string | undefined> =>
  readArchive(path).then((archive) => archive && workspaceIn(archive));

/** `noted` is what the rules did while the plan was made, if that is known. */
export async function checkPlanFile(
  run: EngineRun,
  operation: Operation,
  path: string,
  noted: readonly Entry[] | undefined,
): Promise<Checked> {
  const { ok, stdout, stderr } = await runAside(await showCommand(run, operation, path));
  if (!ok) {
    // The engine complains of its command line on stdout, where anything else may be a plan with secrets in it.
    const cause = stderr.trim() || /^Invalid flags before the subcommand\./m.exec(stdout)?.[0] || "It gave no cause.";
    throw new UserError(`cannot check the plan against the rules, so nothing was applied:\n${cause}`);
  }
  const name = `the output of \`${run.engine} show -json\``;
  // A version manager, or the engine with a faulty CLI configuration, may print something first.
  const json = parsePlanJson(stdout.slice(Math.max(0, stdout.search(/^\{/m))), name);
  const plan = readTerraformPlan(json, name);
  const { resources } = plan;

  const entries = noted ?? [];
  const byResource = entriesByResource({ entries, resources });
  const report = check(plan, {
    ruleSets: [run.ruleSet],
    allowed: run.allowed,
    workspace: (readsWorkspace(run) && (await workspaceOfPlan(path))) || workspaceOf(run),
    isBehindSpandrel: (resource) => providerOf(run, resource) !== undefined,
    ruled: noted && ((resource) => byResource.get(resource)?.reasons ?? []),
  });
  return { entries, report, resources, json };
}
