// `spandrel check` and `checkPlan`: from a file of any kind, and the rules that hold for it, to a report.

import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { type CheckOptions, check } from "../../check/check.js";
import { misspellings } from "../../check/misspellings.js";
import type { Plan } from "../../check/plan.js";
import type { PlanFile } from "../../check/plan-file.js";
import type { CheckResult } from "../../check/report.js";
import { foldersUpFrom } from "../../files/tree.js";
import { CONFIG_FILE } from "../../layout/names.js";
import { isPulumiProject } from "../../layout/workspace.js";
import { matchRules } from "../../policy/match.js";
import type { RunOptions } from "../../policy/options.js";
import { ofKind } from "../../policy/reasons.js";
import { finalFilesIn, findRuleSet, type Search } from "../../rules/find.js";
import type { Known } from "../../rules/lint/known.js";
import { lintForRun } from "../../rules/lint/run.js";
import { dependsOnWorkspace } from "../../rules/rule.js";
import type { RuleSet } from "../../rules/rule-set.js";
import { readTerraformPlan } from "../../terraform/plan/read-plan.js";
import { refuseIfCutShort } from "../../terraform/plan/releases.js";
import type { Seal } from "../../terraform/plan/seal.js";
import { withStoredValues } from "../../terraform/plan/stored-values.js";
import { shownPath } from "../../yaml/text.js";
import { stacksIn } from "../doctor/stacks.js";
import { mirroredStack } from "./find-plans.js";
import { readGivenRules } from "./given-rules.js";

export interface CheckRequest {
  readonly file: PlanFile;
  /** How messages name the plan. */
  readonly name: string;
  /** Undefined for a plan that has no file. */
  readonly path: string | undefined;
  /** With none, the rules are those that hold in the working directory. */
  readonly rules: readonly string[];
  readonly options: RunOptions;
  readonly workspace: string | undefined;
  readonly isAppliedThroughExec: boolean;
  /** For one of several plans. A plan on its own is held against the rules of the working directory. */
  readonly stack?: StackFolders | undefined;
}

export interface StackFolders {
  /** Where the engine made the plan. */
  readonly dir: string;
  /** The folders whose rules hold. Any of them can deny. */
  readonly ruleDirs: readonly string[];
}

interface Source extends Pick<CheckOptions, "isBehindSpandrel" | "wasBehindSpandrel" | "ruled"> {
  readonly plan: Plan;
  readonly known: Known;
  readonly engine: string;
}

const BUILT_IN_PROVIDER = "terraform.io/builtin/terraform";

/** The root module or the Pulumi project. A saved plan is read in the folder that made it. */
function folderOf({ file, path, stack }: CheckRequest): string {
  const here = stack?.dir ?? process.cwd();
  if (file.kind === "pulumi") return foldersUpFrom(here).find(isPulumiProject) ?? here;
  const folders =
    file.kind === "saved" && path !== undefined
      ? [here, ...stacksIn(here).map(({ dir }) => dir), dirname(resolve(path))]
      : [];
  return folders.find((dir) => existsSync(join(dir, ".terraform"))) ?? here;
}

async function ruleSetsFor({ file, rules, stack }: CheckRequest, dir: string): Promise<RuleSet[]> {
  const search: Search =
    file.kind === "pulumi" ? { engine: "pulumi" } : { engine: "terraform", startDir: process.cwd() };
  const dirs = stack?.ruleDirs ?? [dir];
  if (rules.length === 0) return Promise.all(dirs.map((each) => findRuleSet(each, search)));
  const ruleSets: RuleSet[] = [];
  for (const path of rules) ruleSets.push(await readGivenRules(path));
  // No flag lifts a final file, and so `--rules` cannot take its place.
  for (const path of new Set(dirs.flatMap((each) => finalFilesIn(each, search))))
    ruleSets.push(await readGivenRules(path));
  return ruleSets;
}

function missedRules({ path, rules, stack }: CheckRequest, ruleSets: readonly RuleSet[], dir: string): string[] {
  if (rules.length > 0) return [];
  const files = ruleSets.flatMap((ruleSet) => ruleSet.files);
  const isAlone = path !== undefined && stack === undefined;
  const mirrored = isAlone ? mirroredStack(path, process.cwd()) : undefined;
  if (mirrored)
    return [
      `this looks like the plan of ${shownPath(mirrored)}, but one plan is held against the rules of the working ` +
        "directory, and not against that stack's own. Give the whole folder of plans, or run the check there.",
    ];
  const beside = isAlone ? join(dirname(resolve(path)), CONFIG_FILE) : undefined;
  if (beside !== undefined && existsSync(beside) && !files.includes(beside))
    return [
      `${shownPath(beside)} lies beside the plan, and was not applied. Run the check there, or give \`--rules\`.`,
    ];
  return files.length > 0 ? [] : [`no ${CONFIG_FILE} holds in ${dir}, so the deletes are listed and none is denied.`];
}

/** `show -json` calls a kept or forgotten change an update, and has lost the seal that says otherwise. */
function lostSeal(request: CheckRequest, plan: Plan, ruleSets: readonly RuleSet[]): string[] {
  const rules = ruleSets.flatMap(({ rules }) => rules.filter(({ action }) => action === "keep" || action === "forget"));
  if (request.file.kind !== "terraform" || request.isAppliedThroughExec || rules.length === 0) return [];
  const spared = plan.resources.filter(({ cause, change, losesId }) => {
    if (cause !== undefined) return false;
    const matches = matchRules({ rules, workspace: request.workspace }, { ...change, stage: "check" });
    return ofKind(matches, "keep").length > 0 || (losesId && ofKind(matches, "forget").length > 0);
  });
  const [first] = spared;
  if (!first) return [];
  return [
    `a rule may have kept or forgotten ${first.change.address}${spared.length > 1 ? ` and ${spared.length - 1} more` : ""}, ` +
      "which the JSON shows as an update. If `spandrel exec` made the plan, check the saved plan itself, or give " +
      "`--applied-through-exec`.",
  ];
}

function idleExemptions(ruleSets: readonly RuleSet[]): string[] {
  return ruleSets
    .flatMap(({ rules }) => rules)
    .filter((rule) => rule.action === "allow" && dependsOnWorkspace(rule))
    .map(
      ({ file, line }) => `${file}:${line}: this \`allow\` reads \`workspace\`. Give that with \`--workspace NAME\`.`,
    );
}

function terraformSource(request: CheckRequest, json: unknown, engine: string, seal?: Seal): Source {
  const { ruled, providers } = seal ?? {};
  return {
    plan: { ...readTerraformPlan(json, request.name), workspace: seal?.workspace },
    engine,
    // A plan shows the engine's own resource type like any other, so here every rule can reach it.
    known: { engine: "terraform", types: ["terraform_data"] },
    isBehindSpandrel: ({ provider = "" }, { rules }) =>
      (request.isAppliedThroughExec || (seal?.isSealed === true && seal.isUnder(rules))) &&
      provider !== BUILT_IN_PROVIDER &&
      (providers?.includes(provider) ?? true),
    wasBehindSpandrel: ({ provider = "" }, { rules }) =>
      seal?.isPlannedUnder(rules) === true && providers?.includes(provider) === true,
    ruled:
      ruled &&
      (({ change: { address, previousAddress = address }, deposed }) =>
        deposed === undefined ? (ruled[address] ?? ruled[previousAddress] ?? []) : []),
  };
}

async function sourceOf(request: CheckRequest, ruleSets: readonly RuleSet[], dir: string): Promise<Source> {
  const { file, name, options, isAppliedThroughExec } = request;
  if (file.kind === "saved") {
    const { showSavedPlan } = await import("../../terraform/plan/show.js");
    const { json, engine, seal, stored } = await showSavedPlan({ bytes: file.bytes, path: request.path }, name, dir);
    const source = terraformSource(request, json, engine, seal);
    return { ...source, plan: withStoredValues(source.plan, stored) };
  }
  if (file.kind === "terraform") {
    const source = terraformSource(request, file.json, "terraform");
    refuseIfCutShort(file.json, source.plan, name);
    const isTofus = source.plan.resources.some(({ provider }) => provider?.startsWith("registry.opentofu.org/"));
    return isTofus ? { ...source, engine: "tofu" } : source;
  }
  const { readPulumiPreview } = await import("../../pulumi/preview/read-preview.js");
  const plan = await readPulumiPreview(file.json, name, { dir, ruleSets, allowed: options.allowed });
  return {
    plan,
    engine: "pulumi",
    known: plan.known,
    isBehindSpandrel: (each) => isAppliedThroughExec && plan.isBehindSpandrel(each),
    // A plugin has held the project's own rules, and not those of `--rules`.
    wasBehindSpandrel: (each) => request.rules.length === 0 && plan.wasBehindSpandrel(each),
  };
}

/** The plan in a file and the rules that hold for it, with no check of the one against the other. */
export async function openPlan(request: CheckRequest): Promise<{ plan: Plan; ruleSets: readonly RuleSet[] }> {
  const dir = folderOf(request);
  const ruleSets = await ruleSetsFor(request, dir);
  return { plan: (await sourceOf(request, ruleSets, dir)).plan, ruleSets };
}

export async function checkFile(request: CheckRequest): Promise<CheckResult> {
  const dir = folderOf(request);
  const ruleSets = await ruleSetsFor(request, dir);
  const { plan, engine, known, ...hooks } = await sourceOf(request, ruleSets, dir);
  const { options, workspace = plan.workspace } = request;
  const warnings = [
    ...missedRules(request, ruleSets, dir),
    ...lostSeal(request, plan, ruleSets),
    ...ruleSets.flatMap((ruleSet) => [...lintForRun(ruleSet, known), ...misspellings(ruleSet.rules, plan)]),
    ...(workspace !== (plan.workspace ?? workspace)
      ? [`${request.name} was made for \`${plan.workspace}\`, and is checked as if for \`${workspace}\`.`]
      : []),
  ];
  const report = check(plan, { ...options, ruleSets, workspace, ...hooks });
  if (workspace === undefined && report.denials.length > 0) warnings.push(...idleExemptions(ruleSets));
  const nearest = ruleSets.flatMap(({ files: [first] }) => (first === undefined ? [] : shownPath(first)));
  const rulesFile = nearest.join(" and in ") || CONFIG_FILE;
  return { report: { ...report, warnings: [...new Set([...warnings, ...report.warnings])] }, engine, rulesFile };
}
