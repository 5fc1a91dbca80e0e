// What only Terraform and OpenTofu add to the rules: how a reason is shown, and what they give no way to honour.
import { type Diagnostic, errorAt } from "../../lifecycle/diagnostics.js";
import { type Planner, type PlanRequest, type PlanResponse, resourceSchema } from "../../lifecycle/provider.js";
import { cite, isRuled, type Reason } from "../../lifecycle/reason.js";
import { unmarked } from "../../planning/marker.js";
import { planWithIgnores } from "../../planning/with-ignores.js";
import { detail, headline } from "../../policy/explain.js";
import type { Place, Policy } from "../../policy/model.js";
import { rulesFor } from "../../rules/rule.js";
import { distinct, formatPath, type Path } from "../../values/path.js";
import type { Type } from "../../values/type.js";

const sentence = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

/** As far as the schema names it. The configuration may have marked any map `sensitive`, and a provider is not told. */
function beforeKeys(type: Type | undefined, [step, ...rest]: Path): Path {
  if (step === undefined) return [];
  if (type?.kind === "object") return [step, ...beforeKeys(type.attributes.get(String(step)), rest)];
  return type?.kind === "list" || type?.kind === "set" ? [step, ...beforeKeys(type.element, rest)] : [];
}

function withoutKeys(type: Type, reason: Reason): Reason {
  const cut = (paths: readonly Path[]): Path[] => distinct(paths.map((path) => beforeKeys(type, path)));
  const paths = cut(reason.paths);
  return "waitingFor" in reason ? { ...reason, paths, waitingFor: cut(reason.waitingFor) } : { ...reason, paths };
}

export function diagnosticFor(reason: Reason, severity: Diagnostic["severity"]): Diagnostic {
  // The engine folds warnings that have one summary into the first, so each rule has its own.
  const place = severity === "warning" && "rule" in reason ? ` (${reason.rule.file}:${reason.rule.line})` : "";
  // With a path the engine would quote the argument's line, which may hold a password.
  return { severity, summary: headline(reason) + place, detail: sentence(detail(reason, formatPath)), path: [] };
}

function refusal({ prior }: PlanRequest, text: string): PlanResponse {
  const diagnostics = [errorAt([], "A rule cannot be honoured", text)];
  return { diagnostics, planned: prior, requiresReplace: [], legacy: false };
}

const IMPOSED =
  "A rule protects this object from the change in this plan, but `-replace` or `replace_triggered_by` would delete " +
  "it all the same, and a provider cannot prevent that. Apply the change on its own first, or take it out.";

/** Plans with the rules in force, and says in diagnostics what they did. `reasons` has a refusal's too. */
export async function planWithRules(
  provider: Planner,
  policy: Policy,
  place: Place | undefined,
  request: PlanRequest,
): Promise<PlanResponse> {
  // A marker comes back only when the engine goes on to plan a replacement of what the rules planned as an update.
  const found = unmarked(request.prior);
  if (found && rulesFor(policy.rules, request.type).some(({ action }) => action !== "replace" && action !== "ignore"))
    return refusal(request, IMPOSED);

  const asked = found ? { ...request, prior: found.planned } : request;
  const response = await planWithIgnores(provider, policy, place ?? { address: undefined }, asked);
  const { type } = resourceSchema(provider.schema, request.type).block;
  const stops = response.diagnostics.filter(isRuled).map(({ reason }) => withoutKeys(type, reason));
  if (stops.length > 0)
    return { ...response, diagnostics: stops.map((reason) => diagnosticFor(reason, "error")), reasons: stops };
  const reasons = (response.reasons ?? []).map((reason) => withoutKeys(type, reason));
  if (reasons.length === 0) return response;
  for (const reason of reasons) {
    if (reason.kind === "replace" && reason.rule.order === "create-first")
      return refusal(
        request,
        `${sentence(cite(reason.rule))} says \`order: create-first\`, but a provider has no say in the order here. ` +
          "Remove it, and set `create_before_destroy` on the resource.",
      );
  }
  // As under `ignore_changes`, the plan is clean. The summary of the run names what was ignored.
  const warnings = reasons.filter(({ kind }) => kind !== "ignore").map((reason) => diagnosticFor(reason, "warning"));
  return { ...response, diagnostics: [...response.diagnostics, ...warnings], reasons };
}
