import { unknownsAsNull } from "../values/transform.js";
import { isWhollyKnown } from "../values/value.js";
import type { Deadlines } from "./deadlines.js";
import {
  checked,
  type Diagnostic,
  DiagnosticsError,
  errorAt,
  errorsIn,
  reportWarnings,
  type Warn,
} from "./diagnostics.js";
import { withoutWriteOnly } from "./normalize.js";
import type { Step } from "./plan.js";
import {
  type ApplyRequest,
  type ApplyResponse,
  type Instance,
  NO_INSTANCE,
  type Planner,
  resourceSchema,
} from "./provider.js";
import { departuresFromPlan } from "./result-validity.js";
import { withTimeout, withTimeoutsOf } from "./timeouts.js";

export interface ApplyContext {
  readonly provider: Planner;
  readonly deadlines: Deadlines;
  readonly warn: Warn;
  /** Takes the place of the resource's own timeout for this operation. */
  readonly timeoutSeconds: number | undefined;
  /** Stands in front of the timeout, which must suit the call that the provider really gets. */
  decorate?(provider: Planner): Planner;
}

/** With errors, a `result` that has a state is what the failure left behind, and must be stored. */
export interface Applied {
  readonly result: Instance;
  readonly errors: readonly Diagnostic[];
}

const BUG = "This is a bug in the provider.";

async function sendTimed(
  { provider, deadlines, timeoutSeconds }: ApplyContext,
  request: ApplyRequest,
): Promise<ApplyResponse> {
  const { block } = resourceSchema(provider.schema, request.type);
  const timed = timeoutSeconds === undefined ? undefined : withTimeout(block, request, timeoutSeconds);
  if (!timed) return deadlines.run(() => provider.apply(request), timeoutSeconds);
  const response = await deadlines.run(() => provider.apply(timed));
  return {
    ...response,
    result: { ...response.result, state: withTimeoutsOf(request.planned.state, response.result.state) },
  };
}

function send(context: ApplyContext, request: ApplyRequest): Promise<ApplyResponse> {
  const timed: Planner = { ...context.provider, apply: (inner) => sendTimed(context, inner) };
  return (context.decorate?.(timed) ?? timed).apply(request);
}

/** Carries out a planned create or update. */
export async function applyStep(context: ApplyContext, { type, prior, planned, written }: Step): Promise<Applied> {
  const response = await send(context, { type, prior, planned, config: written });
  reportWarnings(response, context.warn);
  const state = withoutWriteOnly(resourceSchema(context.provider.schema, type).block, response.result.state);
  const errors = errorsIn(response);
  if (errors.length === 0) {
    if (state === null) errors.push(errorAt([], "The provider reported success but returned no object", BUG));
    else if (!isWhollyKnown(state)) errors.push(errorAt([], "The provider left values unknown after applying", BUG));
    else if (!response.legacy) {
      const paths = departuresFromPlan(planned.state, state);
      errors.push(
        ...paths.map((path) => errorAt(path, "The provider produced a result inconsistent with its plan", BUG)),
      );
    }
  }
  return { result: { ...response.result, state: unknownsAsNull(state) }, errors };
}

export async function destroy(context: ApplyContext, type: string, prior: Instance): Promise<void> {
  const { provider, warn } = context;
  let planned: Instance = { ...NO_INSTANCE, privateBytes: prior.privateBytes };
  if (provider.schema.capabilities.planDestroy) {
    planned = checked(await provider.plan({ type, prior, proposed: null, config: null }), warn).planned;
    if (planned.state !== null)
      throw new DiagnosticsError([errorAt([], "The provider planned to keep an object that is to be deleted", BUG)]);
  }
  const { result } = checked(await send(context, { type, prior: prior.state, planned, config: null }), warn);
  if (result.state !== null)
    throw new DiagnosticsError([errorAt([], "The provider still returned the object after deleting it", BUG)]);
}
