import { UserError } from "../../errors/user-error.js";
import { applyStep } from "../../lifecycle/apply.js";
import { DiagnosticsError } from "../../lifecycle/diagnostics.js";
import { planChange, planCreate, type Step } from "../../lifecycle/plan.js";
import type { PropertyMap } from "../../projection/property-value.js";
import { holdsSecretText, type Secrecy } from "../../projection/secrecy.js";
import { FOLLOWS_ID, hasTerraformId } from "../../projection/terraform-id.js";
import { childAt, isUnknown, type Value } from "../../values/value.js";
import { waysToReplace } from "./diff-details.js";
import { ignoredPatterns, withIgnoreRules } from "./ignore-changes.js";
import { refusal, stopsIn } from "./messages.js";
import { idOf, outputsOf, secrecyFor, viewOf } from "./outputs.js";
import { applyContextOf, configOf, priorOf, type Resource } from "./resource.js";
import { reviewCreate } from "./review.js";

export interface Saved {
  readonly id: string;
  readonly outputs: PropertyMap;
}

/** A create or update that failed, but left an object which the engine must record. */
export class PartialFailure extends UserError {
  constructor(
    message: string,
    readonly saved: Saved,
  ) {
    super(message);
  }
}

export interface CreateRequest {
  readonly inputs: PropertyMap;
  readonly preview: boolean;
  /** From `customTimeouts`; 0 where there is none. */
  readonly timeout: number;
}

export interface UpdateRequest extends CreateRequest {
  readonly id: string;
  readonly outputs: PropertyMap;
  readonly ignoreChanges: readonly string[];
}

/**
 * Has the SDK's `id` follow an ID that this update changes, or that it follows already. One that went stale before
 * there was such a mark stays so: its dependents would change for no reason that the program gives.
 */
function followingId(
  resource: Resource,
  request: UpdateRequest,
  prior: Value,
  state: Value,
  outputs: PropertyMap,
): PropertyMap {
  const id = idOf(resource, state);
  const isMoving = id !== request.id && (request.outputs.has(FOLLOWS_ID) || id !== idOf(resource, prior));
  const follows = hasTerraformId(resource.shape) && (isMoving || isUnknown(childAt(state, "id")));
  return follows ? new Map(outputs).set(FOLLOWS_ID, true) : outputs;
}

async function apply(
  resource: Resource,
  step: Step,
  secrecy: Secrecy,
  request: CreateRequest | UpdateRequest,
): Promise<Saved> {
  const { result, errors } = await applyStep(applyContextOf(resource, request.timeout), step);
  const failure = errors.length > 0 ? new DiagnosticsError(errors) : undefined;
  if (result.state === null) throw failure;
  const id = idOf(resource, result.state);
  // As in Terraform, only a failed create taints. That of a `forget` may have met the old object, which must stay.
  const isNew =
    step.prior === null || (step.reasons?.some(({ kind }) => kind === "forget") && id !== idOf(resource, step.prior));
  const outputs = await outputsOf(resource, result, secrecy, {
    hasFailed: Boolean(failure),
    tainted: Boolean(failure && isNew),
  });
  const saved = {
    id,
    outputs: "id" in request ? followingId(resource, request, step.prior, result.state, outputs) : outputs,
  };
  if (failure) throw new PartialFailure(resource.programNames.error(failure).message, saved);
  return saved;
}

export async function create(resource: Resource, request: CreateRequest): Promise<Saved> {
  const { inputs, preview } = request;
  const { provider, session, type, urn, warn } = resource;
  const config = configOf(resource, inputs);
  if (!preview) reviewCreate(resource, config);
  const step = await planCreate(provider, type, config, warn);
  const secrecy = secrecyFor(resource, inputs);
  if (preview) return { id: "", outputs: viewOf(resource, step.planned.state, secrecy) };
  const saved = await apply(resource, step, secrecy, request);
  session.history.noteOrigin(urn, "create");
  session.history.listed.add({ urn, type, inputs, outputs: saved.outputs });
  if (holdsSecretText(secrecy, saved.id))
    session.log.warn(
      "The provider made this resource's ID from a secret input, and Pulumi stores IDs unencrypted.",
      urn,
    );
  return saved;
}

export async function update(resource: Resource, request: UpdateRequest): Promise<PropertyMap> {
  const { provider, session, type, urn, warn } = resource;
  const { record, prior } = await priorOf(resource, request.outputs);
  const { wanted } = await withIgnoreRules(resource, prior, {
    type,
    config: configOf(resource, request.inputs, request.ignoreChanges),
    ignore: ignoredPatterns(resource, request.inputs, request.ignoreChanges),
  });
  // Planning again also raises a refusal that `Diff` held back.
  const plan = await planChange(provider, prior, wanted, warn).catch((error: unknown) => {
    const details = session.history.diffOf(urn)?.details;
    if (stopsIn(error).length > 0) throw refusal(resource, stopsIn(error), { transition: details?.transition });
    if (!(error instanceof DiagnosticsError && details?.refusal)) throw error;
    throw new UserError(`${resource.programNames.error(error).message}\n${waysToReplace(type, details)}`);
  });
  if (plan.action === "replace" || record.tainted) {
    throw new UserError(
      "the provider now asks for a replacement, where it planned an update before. Nothing was sent; run again to see the new plan.",
    );
  }

  const secrecy = secrecyFor(resource, request.inputs, request.outputs);
  const { state } = plan.step.planned;
  if (request.preview) return followingId(resource, request, prior.state, state, viewOf(resource, state, secrecy));
  const outputs =
    plan.action === "none"
      ? followingId(resource, request, prior.state, prior.state, await outputsOf(resource, prior, secrecy))
      : (await apply(resource, plan.step, secrecy, request)).outputs;
  session.history.listed.add({ urn, type, inputs: request.inputs, outputs });
  if (plan.action !== "none" && outputs.has(FOLLOWS_ID))
    session.log.warn(
      "The object's ID has changed. `terraformId` holds the new one, and so does `id` in the Node.js SDK. Pulumi " +
        "itself keeps the old one until the next `pulumi refresh`.",
      urn,
    );
  return outputs;
}
