import { errorsIn } from "../lifecycle/diagnostics.js";
import { normalizeState } from "../lifecycle/normalize.js";
import { proposedState } from "../lifecycle/proposed.js";
import {
  NO_INSTANCE,
  type Planner,
  type PlanRequest,
  type PlanResponse,
  resourceSchema,
} from "../lifecycle/provider.js";
import type { RuleReason } from "../lifecycle/reason.js";
import { decide } from "../policy/decide.js";
import { matchRules } from "../policy/match.js";
import type { Decision, Place, Policy, ResourceChange } from "../policy/model.js";
import type { Block } from "../schema/model.js";
import { buildObject, mapFields } from "../schema/walk.js";
import type { Path } from "../values/path.js";
import { childAt, isWhollyKnown, type Value, valueAt } from "../values/value.js";
import { withDefaults } from "./real-changes.js";
import { rebase } from "./rebase.js";

/** What the plans have shown of a change so far. */
export type Changes = Pick<ResourceChange, "changed" | "computed" | "followsKept" | "unplanned">;

/** One plan request, with the ways to ask the provider and the policy about it. It lasts for that request. */
export interface Probes {
  readonly request: PlanRequest;
  readonly block: Block;
  readonly prior: Value;
  /** The proposed state without write-only values, which have no prior to differ from. */
  readonly wanted: Value;
  /** `wanted` with the provider's defaults, after `knowingDefaults`. */
  readonly defaulted: Value | undefined;
  /** The same, with conditions that see the defaults in this plan. */
  knowingDefaults(response: PlanResponse): Probes;
  match(changes: Changes): RuleReason[];
  decide(changes: Changes & Pick<ResourceChange, "action" | "forcing">): Decision;
  planAsRequested(): Promise<PlanResponse>;
  /** The provider's plan for creating the configuration. It is asked once. */
  planCreation(): Promise<PlanResponse>;
  planFrom(prior: Value, config: Value): Promise<PlanResponse>;
}

export const isRefusal = (response: PlanResponse): boolean =>
  errorsIn(response).length > 0 || response.planned.state === null;

export function probesFor(provider: Planner, policy: Policy, place: Place, request: PlanRequest): Probes {
  const { type, config, written = config } = request;
  const { block } = resourceSchema(provider.schema, type);
  const prior = request.prior.state;
  const wanted = normalizeState(block, request.proposed);
  const change = { ...place, type, old: prior, new: wanted, stage: "plan", action: "change", forcing: [] } as const;
  let creation: Promise<PlanResponse> | undefined;
  const probesWith = (defaulted: Value | undefined): Probes => ({
    request,
    block,
    prior,
    wanted,
    defaulted,
    knowingDefaults: (response) =>
      probesWith(
        isRefusal(response) ? defaulted : withDefaults(normalizeState(block, response.planned.state), wanted, prior),
      ),
    match: (changes) => matchRules(policy, { ...change, defaulted, ...changes }),
    decide: (changes) => decide(policy, { ...change, defaulted, ...changes }),
    planAsRequested: () => provider.plan(request),
    planCreation: () => (creation ??= provider.plan({ type, prior: NO_INSTANCE, proposed: written, config: written })),
    planFrom: (state, config) =>
      provider.plan({
        type,
        prior: { ...request.prior, state },
        proposed: proposedState(block, state, config),
        config,
      }),
  });
  return probesWith(undefined);
}

/** The provider's plan for the rest of a change, once some paths are taken out of it. */
export interface Remainder {
  readonly response: PlanResponse;
  /** The prior state that the provider was shown. */
  readonly base: Value;
  /** Top-level attributes that hold an unknown, which no prior state can: the provider saw their old values. */
  readonly hidden: ReadonlySet<unknown>;
  /** Whether the provider was kept from seeing the change at this path. */
  omits(path: Path): boolean;
}

/** `state`, with these top-level attributes taken from `source`. */
export function withAttributes(block: Block, state: Value, names: ReadonlySet<unknown>, source: Value): Value {
  if (names.size === 0) return state;
  return buildObject(block, ({ name }) => childAt(names.has(name) ? source : state, name));
}

/** The configuration that the stored state could have come from. */
const priorAsConfig = ({ block, prior }: Probes): Value =>
  mapFields(block, prior, (field, value) => (field.computed && !field.optional ? null : value));

/** Plans as if the configuration still had its old values at these paths. */
export function planReverted(probes: Probes, paths: readonly Path[]): Promise<PlanResponse> {
  const { block, prior, request } = probes;
  return probes.planFrom(prior, rebase(block.type, request.config, priorAsConfig(probes), paths).state);
}

/** Plans as if the changes at these paths, on the way to `target`, had been made already. */
export async function planWithout(probes: Probes, target: Value, paths: readonly Path[]): Promise<Remainder> {
  const { block, prior, request } = probes;
  const hidden = new Set(paths.filter((path) => !isWhollyKnown(valueAt(target, path))).map(([name]) => name));
  const known = paths.filter(([name]) => !hidden.has(name));
  const { state: base, has } = rebase(block.type, prior, target, known);
  const response = await probes.planFrom(base, withAttributes(block, request.config, hidden, priorAsConfig(probes)));
  return { response, base, hidden, omits: (path) => hidden.has(path[0]) || has(path) };
}
