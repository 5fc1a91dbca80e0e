// The file of `--save-plan` and `--plan`: DeploymentPlanV1 in sdk/go/common/apitype/plan.go.
import { readFile, writeFile } from "node:fs/promises";
import * as z from "zod/mini";
import { parseJson } from "../../check/json-input.js";
import { messageOf, UserError } from "../../errors/user-error.js";
import type { Diagnostic, Preview } from "../preview/preview.js";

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

/**
 * validateSteps (pkg/resource/deploy/step_generator.go) files the early delete of an aliased resource under its new
 * URN, and then looks for it under the old. The update would stop there, each time, so the step is moved.
 */
export async function refileAliasedDeletes(path: string, { steps }: Preview): Promise<void> {
  const early = new Set(steps.flatMap(({ op, urn }) => (op === "delete-replaced" ? urn : [])));
  const moves = steps.flatMap(({ op, urn, old }) =>
    op === "replace" && old && old.urn !== urn && early.has(old.urn) ? { from: urn, to: old.urn } : [],
  );
  if (moves.length === 0) return;
  const plan: { resourcePlans: Record<string, { steps?: string[] }> } = JSON.parse(await readFile(path, "utf8"));
  for (const { from, to } of moves) {
    const planned = plan.resourcePlans[from]?.steps;
    if (planned?.[0] === "delete-replaced" && !plan.resourcePlans[to])
      plan.resourcePlans[to] = { steps: planned.splice(0, 1) };
  }
  await writeFile(path, JSON.stringify(plan));
}

export const readUpdatePlan = (path: string): Promise<string> =>
  readFile(path, "utf8").catch((error: unknown) => {
    throw new UserError(`cannot read the update plan: ${messageOf(error)}`);
  });

/** The engine's words for a step that departs from the plan (step_generator.go and deployment_executor.go). */
const DEPARTURE = /is not allowed by the plan|violates plan/;
const LEFT_OUT = /expected resource operations for .* but none were seen/;

export const departsFromPlan = (errors: readonly Diagnostic[]): boolean =>
  errors.some(({ message }) => DEPARTURE.test(message ?? ""));

/**
 * An update fails at its very end if a planned step was not needed, as when an input that the preview did not know
 * turns out unchanged. The engine looks for that only when all else has gone well.
 */
export const onlyDidLess = (errors: readonly Diagnostic[]): boolean =>
  errors.length > 0 && errors.every(({ message }) => LEFT_OUT.test(message ?? ""));
