// Plans as the engine would with `ignore_changes` written in (plan in node_resource_abstract_instance.go), for a host
// whose engine knows nothing of it. The apply needs no edit: the engine sends that the real configuration in either case.
import { forcedPaths } from "../lifecycle/forced.js";
import { ignoreChanges, ignoreInEditedMembers, ignoreInPlan } from "../lifecycle/ignore.js";
import { departuresFromConfig } from "../lifecycle/plan-validity.js";
import { proposedState } from "../lifecycle/proposed.js";
import { type Planner, type PlanRequest, type PlanResponse, resourceSchema } from "../lifecycle/provider.js";
import type { Place, Policy } from "../policy/model.js";
import type { Block } from "../schema/model.js";
import { identical } from "../values/equality.js";
import { orderLike } from "../values/pairing.js";
import type { Pattern } from "../values/path.js";
import { childAt, UNKNOWN, unwrap, type Value } from "../values/value.js";
import { findIgnored, type Ignored } from "./find-ignored.js";
import { isRefusal, withAttributes } from "./probes.js";
import { stopped } from "./response.js";
import { ruleErrors, withRules } from "./with-rules.js";

const withState = (response: PlanResponse, state: Value): PlanResponse => ({
  ...response,
  planned: { ...response.planned, state },
});

/** The same provider, which is sent this request once however often it is asked. */
function planningOnce(provider: Planner, request: PlanRequest): Planner {
  let own: Promise<PlanResponse> | undefined;
  const planOwn = (): Promise<PlanResponse> => (own ??= provider.plan(request));
  return { ...provider, plan: (asked) => (asked === request ? planOwn() : provider.plan(asked)) };
}

/** SDKv2 may plan a change, such as a default, to a value that was just ignored. The engine undoes that too. */
function undoing(provider: Planner, block: Block, patterns: readonly Pattern[]): Planner {
  async function plan(request: PlanRequest): Promise<PlanResponse> {
    const response = await provider.plan(request);
    if (!response.legacy || request.prior.state === null || isRefusal(response)) return response;
    const { state } = response.planned;
    const undone = ignoreInPlan(block, request.prior.state, orderLike(state, request.config), patterns);
    return identical(undone, state) ? response : withState(response, undone);
  }
  return { ...provider, plan };
}

/**
 * The engine holds a plan against the real configuration. It accepts an attribute's prior value only if that and the
 * configured one are both set (objchange/plan_valid.go), and anything else only with `legacy_type_system`.
 */
function isAccepted(block: Block, { prior, config: written }: PlanRequest, config: Value, planned: Value): boolean {
  return [...block.fields.values()].every(({ name, kind }) => {
    const [old = null, real = null, used = null, now = null] = [prior.state, written, config, planned].map((side) =>
      childAt(side, name),
    );
    if (identical(real, used)) return true;
    return kind === "attribute" && unwrap(old) !== null && unwrap(real) !== null && identical(now, old);
  });
}

/** One request, with the way to plan it with another configuration. */
interface Attempts {
  readonly block: Block;
  readonly request: PlanRequest;
  plan(config: Value, patterns: readonly Pattern[]): Promise<PlanResponse>;
}

const isInPlace = ({ block, request }: Attempts, response: PlanResponse): boolean =>
  !isRefusal(response) &&
  forcedPaths(block, request.prior.state, response.planned.state, response.requiresReplace).length === 0;

async function planIgnoring(attempts: Attempts, patterns: readonly Pattern[]): Promise<PlanResponse> {
  const { block, request } = attempts;
  const config = ignoreChanges(block, request.prior.state, request.config, patterns);
  const response = await attempts.plan(config, patterns);
  if (isInPlace(attempts, response)) return response;
  // An edited member of a set counts as new, and takes the configured values. An ignored one must not be what replaces.
  const sparing = ignoreInEditedMembers(block, request.prior.state, config, patterns);
  const retried = identical(sparing, config) ? undefined : await attempts.plan(sparing, patterns);
  return retried && isInPlace(attempts, retried) ? retried : response;
}

/** The apply plans again with more known, and must stay within this plan. So what may yet be ignored is shown as unknown. */
async function planInDoubt(attempts: Attempts, { patterns, inDoubt }: Ignored): Promise<PlanResponse> {
  const { block, request } = attempts;
  const names = new Set(inDoubt.map(([name]) => name));
  const config = ignoreChanges(block, request.prior.state, request.config, patterns);
  const open = await attempts.plan(withAttributes(block, config, names, UNKNOWN), patterns);
  if (isInPlace(attempts, open) && !open.reasons?.length) return { ...open, legacy: true };
  // The object is not replaced for a change that may be ignored. If it then is not, the apply fails and sends nothing.
  const spared = await planIgnoring(attempts, [...patterns, ...inDoubt]);
  if (isRefusal(spared)) return spared;
  return { ...withState(spared, withAttributes(block, spared.planned.state, names, UNKNOWN)), legacy: true };
}

/** A plan with all rules in force: first the `ignore` rules, and then the others on what is left. */
export async function planWithIgnores(
  provider: Planner,
  policy: Policy,
  place: Place,
  request: PlanRequest,
): Promise<PlanResponse> {
  const { type, prior } = request;
  if (prior.state === null || request.proposed === null || ruleErrors(policy.rules, provider.schema, type).length > 0)
    return withRules(provider, policy, place).plan(request);

  const once = planningOnce(provider, request);
  const ignored = await findIgnored(once, policy, place, request);
  if (ignored.stops.length > 0) return stopped(request, ignored.stops);

  const { block } = resourceSchema(provider.schema, type);
  async function plan(config: Value, patterns: readonly Pattern[]): Promise<PlanResponse> {
    const ruled = withRules(patterns.length > 0 ? undoing(once, block, patterns) : once, policy, place);
    if (identical(config, request.config)) return ruled.plan(request);
    const proposed = proposedState(block, prior.state, config);
    const response = await ruled.plan({ ...request, config, proposed, written: request.config });
    if (response.legacy || isRefusal(response)) return response;
    const planned = response.planned.state;
    // The flag must not hide a fault of the provider's own from the engine.
    const isValid = departuresFromConfig(block, { prior: prior.state, config, planned }).length === 0;
    return isValid && !isAccepted(block, request, config, planned) ? { ...response, legacy: true } : response;
  }
  const attempts = { block, request, plan };
  const response = await (ignored.inDoubt.length > 0
    ? planInDoubt(attempts, ignored)
    : planIgnoring(attempts, ignored.patterns));
  // A new object takes the configured values, so nothing was ignored.
  const isNew = !isInPlace(attempts, response) || response.reasons?.some(({ kind }) => kind === "forget");
  if (isNew || ignored.reasons.length === 0) return response;
  return { ...response, reasons: [...ignored.reasons, ...(response.reasons ?? [])] };
}
