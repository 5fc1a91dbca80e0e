import { UserError } from "../../errors/user-error.js";
import { type ApplyContext, applyStep, destroy } from "../../lifecycle/apply.js";
import { DiagnosticsError } from "../../lifecycle/diagnostics.js";
import { planChange, planCreate, type Step } from "../../lifecycle/plan.js";
import { withRules } from "../../planning/with-rules.js";
import type { PropertyMap } from "../../projection/property-value.js";
import { holdsSecretText, type Secrecy } from "../../projection/secrecy.js";
import { waysToReplace } from "./diff-details.js";
import { guardDelete } from "./guard.js";
import { idOf, outputsOf, secrecyFor, viewOf } from "./outputs.js";
import { configOf, ignoredPatterns, priorOf, type Resource } from "./resource.js";
import { isOwnSuccessor } from "./same-object.js";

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

export interface CreateOrder {
  readonly inputs: PropertyMap;
  readonly preview: boolean;
  /** From `customTimeouts`; 0 where there is none. */
  readonly timeout: number;
}

export interface UpdateOrder extends CreateOrder {
  readonly id: string;
  readonly outputs: PropertyMap;
  readonly ignoreChanges: readonly string[];
}

const contextOf = (resource: Resource, timeout: number): ApplyContext => ({
  ...resource,
  provider: resource.unruled,
  decorate: (provider) => withRules(provider, resource.policy, resource.urn),
  timeoutSeconds: timeout > 0 ? timeout : undefined,
});

async function carryOut(resource: Resource, step: Step, secrecy: Secrecy, timeout: number): Promise<Saved> {
  const { result, errors } = await applyStep(contextOf(resource, timeout), step);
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

export async function create(resource: Resource, { inputs, preview, timeout }: CreateOrder): Promise<Saved> {
  const { provider, session, shape, type, urn, warn } = resource;
  const step = await planCreate(provider, type, configOf(resource, inputs), warn);
  const secrecy = secrecyFor(shape, inputs);
  if (preview) return { id: "", outputs: viewOf(resource, step.planned.state, secrecy) };
  const saved = await carryOut(resource, step, secrecy, timeout);
  session.history.noteSuccessor(urn, { id: saved.id, origin: "create" });
  if (holdsSecretText(secrecy, saved.id))
    session.log.warn(
      "The provider made this resource's ID from a secret input, and Pulumi stores IDs unencrypted.",
      urn,
    );
  return saved;
}

export async function update(resource: Resource, order: UpdateOrder): Promise<PropertyMap> {
  const { provider, session, shape, type, urn, warn } = resource;
  const { record, prior } = await priorOf(resource, order.outputs);
  const wanted = {
    type,
    config: configOf(resource, order.inputs, order.ignoreChanges),
    ignore: ignoredPatterns(resource, order.ignoreChanges),
  };
  // Planning again also raises a refusal that `Diff` held back.
  const plan = await planChange(provider, prior, wanted, warn).catch((error: unknown) => {
    const details = session.history.answerFor(urn)?.details;
    if (!(error instanceof DiagnosticsError && details?.refusal)) throw error;
    throw new UserError(`${resource.programNames.error(error).message}\n${waysToReplace(type, details)}`);
  });
  if (plan.action === "replace" || record.tainted) {
    throw new UserError(
      "the provider now asks for a replacement, where it planned an update before. Nothing was sent; run again to see the new plan.",
    );
  }

  const secrecy = secrecyFor(shape, order.inputs, order.outputs);
  if (order.preview) return viewOf(resource, plan.step.planned.state, secrecy);
  if (plan.action === "none") return outputsOf(resource, prior, secrecy);
  const saved = await carryOut(resource, plan.step, secrecy, order.timeout);
  if (saved.id !== order.id)
    session.log.warn(
      "The object's ID has changed. Pulumi keeps the old one as `id` until the next `pulumi refresh`.",
      urn,
    );
  return saved.outputs;
}

export interface DeleteOrder {
  readonly outputs: PropertyMap;
  readonly oldInputs: PropertyMap;
  readonly timeout: number;
}

export async function remove(resource: Resource, { outputs, oldInputs, timeout }: DeleteOrder): Promise<void> {
  const { prior } = await priorOf(resource, outputs);
  if ((await guardDelete(resource, prior.state, outputs, oldInputs)) === "forget") return;
  if (await isOwnSuccessor(resource, prior, outputs)) {
    const advice = "To have it made anew, set `deleteBeforeReplace: true`, and no `import`.";
    resource.session.log.warn(
      `The new object is the old one, with the same ID, so it was not deleted. ${advice}`,
      resource.urn,
    );
    return;
  }
  await destroy(contextOf(resource, timeout), resource.type, prior);
}
