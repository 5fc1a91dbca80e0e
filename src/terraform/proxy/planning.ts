// What only Terraform and OpenTofu add to the rules: how a reason is shown, and what they give no way to honour.
import { type Diagnostic, errorAt } from "../../lifecycle/diagnostics.js";
import type { Planner, PlanRequest, PlanResponse } from "../../lifecycle/provider.js";
import { isRuled, type Reason } from "../../lifecycle/reason.js";
import { unmarked } from "../../planning/marker.js";
import { withRules } from "../../planning/with-rules.js";
import { cite, detail, headline } from "../../policy/explain.js";
import { type Rule, rulesFor } from "../../rules/rule.js";
import { formatPath } from "../../values/path.js";

const sentence = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

/** The engine folds warnings that have one summary into the first, so each rule has its own. */
function warningFor(reason: Reason): Diagnostic {
  const place = "rule" in reason ? ` (${reason.rule.file}:${reason.rule.line})` : "";
  const text = sentence(detail(reason, formatPath));
  // With a path the engine would quote the argument's line, which may hold a password.
  return { severity: "warning", summary: headline(reason) + place, detail: text, path: [] };
}

function refusal({ prior }: PlanRequest, text: string): PlanResponse {
  const diagnostics = [errorAt([], "A rule cannot be honoured", text)];
  return { diagnostics, planned: prior, requiresReplace: [], legacy: false };
}

const IMPOSED =
  "A rule protects this object from the change in this plan, but `-replace` or `replace_triggered_by` would delete " +
  "it all the same, and a provider cannot prevent that. Apply the change on its own first, or take it out.";

/** Plans with the rules in force, and says in warnings what they did. */
export async function planWithRules(
  provider: Planner,
  rules: readonly Rule[],
  request: PlanRequest,
): Promise<PlanResponse> {
  // A marker comes back only when the engine goes on to plan a replacement of what the rules planned as an update.
  const found = unmarked(request.prior);
  if (found && rulesFor(rules, request.type).some(({ action }) => action !== "replace"))
    return refusal(request, IMPOSED);

  const response = await withRules(provider, { rules }).plan(found ? { ...request, prior: found.planned } : request);
  const { reasons = [] } = response;
  if (response.diagnostics.some(isRuled)) {
    const diagnostics = response.diagnostics.map((each) => ({ ...each, detail: sentence(each.detail) }));
    return { ...response, diagnostics };
  }
  if (reasons.length === 0) return response;
  for (const reason of reasons) {
    if (reason.kind === "replace" && reason.rule.order === "create-first")
      return refusal(
        request,
        `${sentence(cite(reason.rule))} says \`order: create-first\`, but a provider has no say in the order here. ` +
          "Remove it, and set `create_before_destroy` on the resource.",
      );
  }
  return { ...response, diagnostics: [...response.diagnostics, ...reasons.map(warningFor)] };
}
