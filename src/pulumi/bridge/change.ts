import { UserError } from "../../errors/user-error.js";
import { applyStep } from "../../lifecycle/apply.js";
import { DiagnosticsError } from "../../lifecycle/diagnostics.js";
import { planChange, planCreate, type Step } from "../../lifecycle/plan.js";
import type { PropertyMap } from "../../projection/property-value.js";
import { holdsSecretText, type Secrecy } from "../../projection/secrecy.js";
import { waysToReplace } from "./diff-details.js";
import { refusal, stopsIn } from "./messages.js";
import { idOf, outputsOf, secrecyFor, viewOf } from "./outputs.js";
import { applyContextOf, configOf, ignoredPatterns, priorOf, type Resource } from "./resource.js";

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

async function apply(resource: Resource, step: Step, secrecy: Secrecy, timeout: number): Promise<Saved> {
  const { result, errors } = await applyStep(applyContextOf(resource, timeout), step);
  const failure = errors.length > 0 ? new DiagnosticsError(errors) : undefined;
  if (result.state === null) throw failure;
  const id = idOf(resource, result.state);
  // As in Terraform, only a failed create taints. That of a `forget` may have met the old object, which must stay.
  const isNew =
    step.prior === null || (step.reasons?.some(({ kind }) => kind === "forget") && id !== idOf(resource, step.prior));
  const saved = { id, outputs: outputsOf(resource, result, secrecy, { tainted: Boolean(failure && isNew) }) };
  if (failure) throw new PartialFailure(resource.programNames.error(failure).message, saved);
  return saved;
}

export async function create(resource: Resource, { inputs, preview, timeout }: CreateRequest): Promise<Saved> {
  const { provider, session, type, urn, warn } = resource;
  const step = await planCreate(provider, type, configOf(resource, inputs), warn);
  const secrecy = secrecyFor(resource, inputs);
  if (preview) return { id: "", outputs: viewOf(resource, step.planned.state, secrecy) };
  const saved = await apply(resource, step, secrecy, timeout);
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
  const wanted = {
    type,
    config: configOf(resource, request.inputs, request.ignoreChanges),
    ignore: ignoredPatterns(resource, request.ignoreChanges),
  };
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
  if (request.preview) return viewOf(resource, plan.step.planned.state, secrecy);
  const saved =
    plan.action === "none"
      ? { id: request.id, outputs: outputsOf(resource, prior, secrecy) }
      : await apply(resource, plan.step, secrecy, request.timeout);
  session.history.listed.add({ urn, type, inputs: request.inputs, outputs: saved.outputs });
  if (saved.id !== request.id)
    session.log.warn(
      "The object's ID has changed. Pulumi keeps the old one as `id` until the next `pulumi refresh`.",
      urn,
    );
  return saved.outputs;
}
