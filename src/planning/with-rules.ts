import { errorAt, errorsIn } from "../lifecycle/diagnostics.js";
import {
  type ApplyRequest,
  type ApplyResponse,
  NO_INSTANCE,
  type Planner,
  type PlanRequest,
  type PlanResponse,
  resourceSchema,
} from "../lifecycle/provider.js";
import type { Reason } from "../lifecycle/reason.js";
import type { Place, Policy } from "../policy/model.js";
import { pathDiagnostics } from "../rules/lint/fit.js";
import { isAboutOneProvider, type Rule, rulesFor } from "../rules/rule.js";
import type { ProviderSchema } from "../schema/model.js";
import { fromMsgpack } from "../values/msgpack.js";
import { unmarked } from "./marker.js";
import { planByRules } from "./plan-by-rules.js";
import { probesFor } from "./probes.js";
import { responseFor, stopped } from "./response.js";

const HALF_MADE = {
  ...errorAt(
    [],
    "The new object was only partly created",
    "The state now holds the new object. The old one is forgotten, as the rule says, and was not deleted.",
  ),
  severity: "warning",
} as const;

async function applyByRules(provider: Planner, request: ApplyRequest): Promise<ApplyResponse> {
  const found = unmarked(request.planned);
  if (!found) return provider.apply(request);
  const { marker, planned } = found;
  // A delete may be handed the private bytes of whatever was planned last.
  if (planned.state === null) return provider.apply({ ...request, planned });
  switch (marker.kind) {
    case "record":
      return { diagnostics: [], result: planned, legacy: false };
    case "rebase": {
      const prior = fromMsgpack(marker.payload, resourceSchema(provider.schema, request.type).block.type);
      return provider.apply({ ...request, prior, planned });
    }
    case "forget": {
      const type = marker.payload.length > 0 ? provider.schema.identities.get(request.type)?.type : undefined;
      const identity = type ? fromMsgpack(marker.payload, type) : null;
      const response = await provider.apply({ ...request, prior: null, planned: { ...planned, identity } });
      const isHalfMade = errorsIn(response).length > 0 && response.result.state !== null;
      return isHalfMade ? { ...response, diagnostics: [...response.diagnostics, HALF_MADE] } : response;
    }
    case "wait": {
      const error = errorAt([], "A rule is still undecided", "Nothing was sent. Plan again, now that more is known.");
      return { diagnostics: [error], result: NO_INSTANCE, legacy: false };
    }
  }
}

/**
 * The same provider, with the rules in force. It remembers nothing between a plan and its apply. A rule stops a
 * plan with a `RuledDiagnostic`; whatever else the rules did is in the plan's `reasons`.
 */
export function withRules<P extends Planner>(provider: P, policy: Policy, place: Place = { address: undefined }): P {
  const { rules } = policy;
  if (rules.length === 0) return provider;
  const plan = async (request: PlanRequest): Promise<PlanResponse> => {
    const errors = ruleErrors(rules, provider.schema, request.type);
    if (errors.length > 0) return stopped(request, errors);
    if (request.prior.state === null || request.proposed === null || rulesFor(rules, request.type).length === 0)
      return provider.plan(request);
    return responseFor(provider.schema, request, await planByRules(probesFor(provider, policy, place, request)));
  };
  return { ...provider, plan, apply: (request: ApplyRequest) => applyByRules(provider, request) };
}

/** By type. An entry goes with its list of rules, which a process holds against one provider. */
const knownErrors = new WeakMap<readonly Rule[], Map<string, Reason[]>>();

/** The rules for a type that name what it lacks. A misspelt path would otherwise guard nothing. */
export function ruleErrors(rules: readonly Rule[], schema: ProviderSchema, type: string): Reason[] {
  const known = knownErrors.get(rules) ?? new Map<string, Reason[]>();
  const errors =
    known.get(type) ??
    rulesFor(rules, type)
      .filter(isAboutOneProvider)
      .flatMap((rule) =>
        pathDiagnostics(rule, [schema]).map(({ text }): Reason => ({ kind: "failed", rule, paths: [], reason: text })),
      );
  knownErrors.set(rules, known.set(type, errors));
  return errors;
}
