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
import { pathFaults } from "../rules/lint/fit.js";
import { isAboutOneProvider, type Rule, rulesFor } from "../rules/rule.js";
import type { ProviderSchema } from "../schema/model.js";
import { fromMsgpack } from "../values/msgpack.js";
import { evidentReplacement, survey } from "./find-changes.js";
import { unmarked } from "./marker.js";
import { byCreating, decide } from "./plan-by-rules.js";
import { openHearing } from "./probes.js";
import { answer, stopped } from "./response.js";

async function planByRules(provider: Planner, rules: readonly Rule[], request: PlanRequest): Promise<PlanResponse> {
  const hearing = openHearing(provider, rules, request);
  const evident = await evidentReplacement(hearing);
  const decision =
    evident.length > 0
      ? await byCreating(hearing, "replace", evident)
      : await decide(hearing, await survey(hearing, await provider.plan(request)));
  return answer(provider.schema, request, decision);
}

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
export function withRules<P extends Planner>(provider: P, rules: readonly Rule[]): P {
  if (rules.length === 0) return provider;
  const byType = new Map<string, { rules: Rule[]; faults: Reason[] }>();

  const plan = async (request: PlanRequest): Promise<PlanResponse> => {
    let own = byType.get(request.type);
    if (!own) {
      own = { rules: rulesFor(rules, request.type), faults: misfits(rules, provider.schema, request.type) };
      byType.set(request.type, own);
    }
    if (own.faults.length > 0) return stopped(request, own.faults);
    if (own.rules.length === 0 || request.prior.state === null || request.proposed === null)
      return provider.plan(request);
    return planByRules(provider, own.rules, request);
  };
  return { ...provider, plan, apply: (request: ApplyRequest) => applyByRules(provider, request) };
}

/** The rules for a type that name what it lacks. A misspelt path would otherwise guard nothing. */
export function misfits(rules: readonly Rule[], schema: ProviderSchema, type: string): Reason[] {
  return rulesFor(rules, type)
    .filter(isAboutOneProvider)
    .flatMap((rule) =>
      pathFaults(rule, [schema]).map(({ text }): Reason => ({ kind: "failed", rule, paths: [], reason: text })),
    );
}
