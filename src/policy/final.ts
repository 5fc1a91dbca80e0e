// What keeps a nearer file from lifting the rules of a `final` one.
import type { RuleReason } from "../lifecycle/reason.js";
import { mayBe } from "./reasons.js";
import type { Scope } from "./scope.js";

const isNote = ({ kind }: RuleReason): boolean => kind === "warn" || kind === "lifted" || kind === "allow";

const mayStop = (reason: RuleReason): boolean =>
  reason.kind === "failed" || reason.kind === "move" || mayBe(reason, "deny", "forbid", "warn");

/**
 * Matches all rules in their order, and then each `final` file on its own. Where such a file decides, the others can
 * only add a denial or a warning. So a final `forbid` of `name` holds behind a nearer `keep` of it, and a nearer `deny`
 * still holds in front of a final `forget`.
 */
export function withFinals(scope: Scope, match: (scope: Scope) => RuleReason[]): RuleReason[] {
  const all = match(scope);
  if (scope.finals.length === 0) return all;
  const finals = scope.finals.map(match);
  const leading = finals.find((reasons) => !reasons.every(isNote)) ?? all;
  const isNews = ({ rule }: RuleReason, at: number, reasons: RuleReason[]): boolean =>
    reasons.findIndex(
      (each) => each.rule.file === rule.file && each.rule.line === rule.line && each.kind === reasons[at]?.kind,
    ) === at;
  return [...leading, ...[...finals, all].flat().filter(mayStop)].filter(isNews);
}
