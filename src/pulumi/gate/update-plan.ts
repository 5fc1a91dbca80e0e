// The file of `--save-plan` and `--plan`: DeploymentPlanV1 in sdk/go/common/apitype/plan.go.
import { readFile } from "node:fs/promises";
import * as z from "zod/mini";
import { parseJson } from "../../check/json-input.js";
import { messageOf, UserError } from "../../errors/user-error.js";
import type { Preview } from "../preview/preview.js";

const planJson = z.object({
  resourcePlans: z.optional(z.record(z.string(), z.object({ steps: z.nullish(z.array(z.string())) }))),
});

/** A user's own plan with a step that the fresh preview lacks is out of date, and the update would stop halfway. */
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

export const readUpdatePlan = (path: string): Promise<string> =>
  readFile(path, "utf8").catch((error: unknown) => {
    throw new UserError(`cannot read the update plan: ${messageOf(error)}`);
  });
