// What the rules say of a resource in a plan that has been made, and can now only be refused.
import type { Reason, RuleReason } from "../lifecycle/reason.js";
import { decide, unlessDeleted } from "./decide.js";
import { matchRules } from "./match.js";
import type { Decision, Policy, ResourceChange } from "./model.js";
import { ofKind, pathsOf } from "./reasons.js";

/** What a plan shows of a resource beside its change. */
export interface Shown {
  /** A delete would be sent. */
  readonly isDeleted: boolean;
  /** It is an update that gives up the object's ID, which is how a `forget` of a change looks. */
  readonly losesId: boolean;
  /** What the backstop did to it while the plan was made. */
  readonly ruled: readonly Reason[];
}

/** The proxy may have kept or forgotten a change that a `deny` comes first for. That is a denied replacement. */
function deniedIfReplaced(policy: Policy, change: ResourceChange, spares: readonly Reason[]): Reason[] {
  const forcing = pathsOf(spares);
  if (forcing.length === 0) return [];
  const { kind, reasons } = decide(policy, {
    ...change,
    forcing,
    stage: ofKind(spares, "forget").length > 0 ? "plan" : change.stage,
  });
  const isFinal = ({ rule }: RuleReason): boolean => rule.finalIn !== undefined && ofKind(spares, "forget").length > 0;
  return kind === "deny" ? ofKind(reasons, "deny").filter((each) => each.paths.length > 0 || isFinal(each)) : [];
}

export function decidePlanned(policy: Policy, planned: ResourceChange, shown: Shown): Decision {
  const { isDeleted, losesId, ruled } = shown;
  // A `forget` takes its paths out of the plan. If the engine replaces the object all the same, they still force that.
  const forgotten = isDeleted ? pathsOf(ofKind(ruled, "forget")) : [];
  const change = { ...planned, forcing: [...planned.forcing, ...forgotten] };
  const decision = decide(policy, change);
  if (decision.kind !== "update") return decision;
  if (isDeleted) {
    // No change forces this delete, as under `-replace`. The provider sees it the same way: an update, then a delete.
    const deleted = decide(policy, { ...change, action: "delete" });
    const reasons = [...deleted.reasons, ...ofKind(decision.reasons, "lifted", "warn")];
    return unlessDeleted({ ...deleted, reasons }, () =>
      decidePlanned({ ...policy, allowedChanges: [] }, planned, shown),
    );
  }
  // In place, a `keep` or `forget` has had its effect only if Spandrel stood in front of the provider.
  if (!change.isBehindSpandrel) return { kind: "update", reasons: ofKind(decision.reasons, "warn", "lifted", "allow") };
  const forgets = losesId ? ofKind(matchRules(policy, change), "forget") : [];
  const denials = deniedIfReplaced(policy, change, [...ofKind(ruled, "keep", "forget"), ...forgets]);
  if (denials.length > 0) return { kind: "deny", reasons: denials };
  return { kind: "update", reasons: [...decision.reasons, ...forgets] };
}
