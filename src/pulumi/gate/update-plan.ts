// The file of `--save-plan` and `--plan`: DeploymentPlanV1 in sdk/go/common/apitype/plan.go.
import { readFile, writeFile } from "node:fs/promises";
import * as z from "zod/mini";
import { parseJson } from "../../check/json-input.js";
import { messageOf, UserError } from "../../errors/user-error.js";
import type { Diagnostic, Preview, Step } from "../preview/preview.js";
import { hasProperty, UNKNOWN_TEXT } from "../preview/properties.js";

const planJson = z.object({
  resourcePlans: z.optional(z.record(z.string(), z.object({ steps: z.nullish(z.array(z.string())) }))),
});

/** A user's own plan binds the update in place of the gate's. So it may hold no step that the gate has not checked. */
export function refuseUnchecked(text: string, name: string, { steps }: Preview): void {
  const { data } = planJson.safeParse(parseJson(text));
  if (!data) throw new UserError(`${name} is not an update plan. Make one with \`pulumi preview --save-plan\`.`);
  const checked = new Map<string, number>();
  for (const { op, urn } of steps) checked.set(`${op} ${urn}`, (checked.get(`${op} ${urn}`) ?? 0) + 1);
  for (const [urn, plan] of Object.entries(data.resourcePlans ?? {})) {
    const ops = (plan.steps ?? []).filter((op) => /^(delete|replace|update)/.test(op));
    const extra = ops.find((op) => ops.filter((each) => each === op).length > (checked.get(`${op} ${urn}`) ?? 0));
    if (extra) {
      throw new UserError(
        `${name} has the step \`${extra}\` for ${urn}, which the preview no longer shows, so it was not checked. ` +
          "Nothing was changed. Make the plan again.",
      );
    }
  }
}

type Values = Record<string, unknown>;
type ResourcePlans = Record<
  string,
  { steps?: string[]; goal?: { inputDiff?: { adds?: Values; updates?: Values; deletes?: string[] } } }
>;

/**
 * validateSteps (pkg/resource/deploy/step_generator.go) files the early delete of an aliased resource under its new
 * URN, and then looks for it under the old.
 */
function refileAliasedDeletes(plans: ResourcePlans, steps: readonly Step[]): void {
  const early = new Set(steps.flatMap(({ op, urn }) => (op === "delete-replaced" ? urn : [])));
  for (const { op, urn, old } of steps) {
    if (op !== "replace" || !old || old.urn === urn || !early.has(old.urn)) continue;
    const planned = plans[urn]?.steps;
    if (planned?.[0] === "delete-replaced" && !plans[old.urn]) plans[old.urn] = { steps: planned.splice(0, 1) };
  }
}

/** What `Check` adds to a program's inputs, in Spandrel's bridge or in Pulumi's. */
const FILLED_IN = ["__urn", "__defaults", "name"];

/**
 * While a provider's settings are unknown, the engine leaves out `Check` (sdk/go/common/resource/plugin/provider_plugin.go),
 * and then holds what that adds against the plan. So these inputs are planned as unknown.
 */
function awaitFilledInputs(plans: ResourcePlans, steps: readonly Step[]): void {
  const changing = new Set(steps.flatMap(({ op, urn }) => (op === "same" || op === "refresh" ? [] : urn)));
  for (const { urn, new: state } of steps) {
    const diff = plans[urn]?.goal?.inputDiff;
    const isGiven = (name: string): boolean => hasProperty(state?.inputs, name);
    const provider = state?.provider?.replace(/::[^:]*$/, "") ?? "";
    if (!diff || !changing.has(provider) || isGiven("__urn") || isGiven("__defaults")) continue;
    for (const name of FILLED_IN.filter((each) => !isGiven(each) && !diff.updates?.[each])) {
      const kind = diff.deletes?.includes(name) ? "updates" : "adds";
      diff[kind] = { ...diff[kind], [name]: UNKNOWN_TEXT };
      diff.deletes = diff.deletes?.filter((each) => each !== name) ?? [];
    }
  }
}

/** Mends what would stop an update that does just what its preview showed. No step is added. */
export async function fitToEngine(path: string, { steps }: Preview): Promise<void> {
  const plan: { resourcePlans?: ResourcePlans } = JSON.parse(await readFile(path, "utf8"));
  refileAliasedDeletes(plan.resourcePlans ?? {}, steps);
  awaitFilledInputs(plan.resourcePlans ?? {}, steps);
  await writeFile(path, JSON.stringify(plan));
}

export const readUpdatePlan = (path: string): Promise<string> =>
  readFile(path, "utf8").catch((error: unknown) => {
    throw new UserError(`cannot read the update plan: ${messageOf(error)}`);
  });

/** The engine's words for a step that departs from the plan (step_generator.go and deployment_executor.go). */
const DEPARTURE = /is not allowed by the plan|violates plan/;
const LEFT_OUT = /expected resource operations for (.*) but none were seen/;

export const departsFromPlan = (errors: readonly Diagnostic[]): boolean =>
  errors.some(({ message }) => DEPARTURE.test(message ?? ""));

/** How many more objects a resource has after a step. */
const GAINS: Readonly<Record<string, number>> = { "create-replacement": 1, "delete-replaced": -1, delete: -1 };

/** For each resource that the steps come to, how many objects they add in all. */
function gainsOf(steps: readonly Step[]): Map<string, number> {
  const gains = new Map<string, number>();
  for (const { op, urn, old } of steps.filter(({ op }) => op !== "refresh"))
    for (const each of new Set([urn, old?.urn ?? urn])) gains.set(each, (gains.get(each) ?? 0) + (GAINS[op] ?? 0));
  return gains;
}

/**
 * An update fails at its very end if a planned step was not needed, as when an input that the preview did not know
 * turns out unchanged. It says the same after a cancellation or a failure that is no event: of a resource that it never
 * came to, of half a replacement, and of a delete that is still due.
 */
export function onlyDidLess(errors: readonly Diagnostic[], planned: readonly Step[], done: readonly Step[]): boolean {
  const [due, made] = [gainsOf(planned), gainsOf(done)];
  const leftOut = errors.map(({ message }) => LEFT_OUT.exec(message ?? "")?.[1] ?? "");
  return errors.length > 0 && leftOut.every((urn) => made.get(urn) === (due.get(urn) ?? 0));
}
