import { equal, identical } from "../values/equality.js";
import { orderLike } from "../values/pairing.js";
import type { Path, Pattern } from "../values/path.js";
import type { Value } from "../values/value.js";
import { checked, DiagnosticsError, errorAt, type Warn } from "./diagnostics.js";
import { forcedPaths } from "./forced.js";
import { ignoreChanges, ignoreInEditedMembers, ignoreInPlan } from "./ignore.js";
import { withoutWriteOnly } from "./normalize.js";
import { departuresFromConfig } from "./plan-validity.js";
import { proposedState } from "./proposed.js";
import { type Instance, NO_INSTANCE, type Planner, type PlanResponse, resourceSchema } from "./provider.js";

/** A provider's checked response for one step, and what is needed to apply it. */
export interface Step extends PlanResponse {
  readonly type: string;
  readonly prior: Value;
  /** What was planned with: the prior value stands at each ignored path. */
  readonly config: Value;
  /** What to apply with, as in Terraform: nothing is ignored, so no write-only value is lost. */
  readonly written: Value;
}

export type ChangePlan =
  | { readonly action: "none" | "update"; readonly step: Step }
  /** `step` is the update that cannot be; `creation` is what takes the object's place. */
  | { readonly action: "replace"; readonly step: Step; readonly forced: readonly Path[]; readonly creation: Step };

export interface Wanted {
  readonly type: string;
  readonly config: Value;
  readonly ignore: readonly Pattern[];
}

/** A rule may answer for an update with the plan of a create, in which nothing is ignored. */
const isCreation = ({ reasons = [] }: PlanResponse): boolean =>
  reasons.some(({ kind }) => kind === "replace" || kind === "forget");

async function planStep(
  provider: Planner,
  type: string,
  prior: Instance,
  ignoring: Value,
  warn: Warn,
  written = ignoring,
): Promise<Step> {
  const { block } = resourceSchema(provider.schema, type);
  const proposed = proposedState(block, prior.state, ignoring);
  const response = checked(await provider.plan({ type, prior, proposed, config: ignoring, written }), warn);
  const config = isCreation(response) ? written : ignoring;
  const planned = response.planned.state;
  const invalid =
    response.legacy && planned !== null ? [] : departuresFromConfig(block, { prior: prior.state, config, planned });
  if (invalid.length > 0) {
    const detail = "The planned value does not follow from the configuration. This is a bug in the provider.";
    throw new DiagnosticsError(invalid.map((path) => errorAt(path, "The provider produced an invalid plan", detail)));
  }
  return {
    ...response,
    type,
    prior: prior.state,
    config,
    written,
    planned: { ...response.planned, state: withoutWriteOnly(block, planned) },
  };
}

export function planCreate(provider: Planner, type: string, config: Value, warn: Warn): Promise<Step> {
  return planStep(provider, type, NO_INSTANCE, config, warn);
}

async function planUpdate(
  provider: Planner,
  prior: Instance,
  wanted: Wanted,
  config: Value,
  warn: Warn,
): Promise<{ step: Step; forced: readonly Path[] }> {
  const { type, ignore } = wanted;
  const { block } = resourceSchema(provider.schema, type);
  let step = await planStep(provider, type, prior, config, warn, wanted.config);
  if (step.legacy && ignore.length > 0 && !isCreation(step)) {
    // SDKv2 may plan a change, such as a default, to a value that was just ignored. OpenTofu undoes it likewise
    // (plan in node_resource_abstract_instance.go).
    const state = ignoreInPlan(block, prior.state, orderLike(step.planned.state, step.config), ignore);
    step = { ...step, planned: { ...step.planned, state } };
  }
  return { step, forced: forcedPaths(block, prior.state, step.planned.state, step.requiresReplace) };
}

/** Plans an object's way to a configuration. A replacement is only ever returned with a create that plans too. */
export async function planChange(provider: Planner, prior: Instance, wanted: Wanted, warn: Warn): Promise<ChangePlan> {
  const { type, ignore } = wanted;
  const { block } = resourceSchema(provider.schema, type);
  const config = ignoreChanges(block, prior.state, wanted.config, ignore);
  let { step, forced } = await planUpdate(provider, prior, wanted, config, warn);
  if (forced.length > 0 && ignore.length > 0) {
    // An edited member of a set counts as new, and takes the configured values. An ignored one must not be what replaces.
    const sparing = ignoreInEditedMembers(block, prior.state, config, ignore);
    const retried = identical(sparing, config) ? undefined : await planUpdate(provider, prior, wanted, sparing, warn);
    if (retried?.forced.length === 0) ({ step, forced } = retried);
  }

  if (forced.length === 0) return { action: equal(prior.state, step.planned.state) ? "none" : "update", step };
  const creation = await planStep(
    provider,
    type,
    { ...NO_INSTANCE, privateBytes: step.planned.privateBytes },
    wanted.config,
    warn,
  );
  return { action: "replace", step, forced, creation };
}
