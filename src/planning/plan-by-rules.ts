// One plan under rules. The steps are numbered as under "Planning under rules" in docs/internals/architecture.md.
import { forcedPaths } from "../lifecycle/forced.js";
import { normalizeState } from "../lifecycle/normalize.js";
import type { PlanResponse } from "../lifecycle/provider.js";
import type { Reason, RuleReason } from "../lifecycle/reason.js";
import { carried, mayBe, narrowed, ofKind, pathsOf } from "../policy/reasons.js";
import { evidentReplacement, findChanges, learnDefaults, type RealChange } from "./find-changes.js";
import { isRefusal, type Probes, planWithout, type Remainder, withAttributes } from "./probes.js";
import { realChanges } from "./real-changes.js";
import type { RuledPlan } from "./response.js";

/** Until it is known, a change that may be kept is planned as kept: that leaves the object's outputs as they are. */
const isKeptForNow = (reason: Reason): boolean => mayBe(reason, "keep");

/** Step 5. The provider's plan without the kept changes, which says whether the others force a replacement. */
async function planRemainder(probes: Probes, own: PlanResponse, found: RealChange): Promise<Remainder> {
  const matches = probes.match(found);
  // With the refused changes out of the way too, the provider can say whether a guarded one replaces.
  const isGuarded = matches.some((each) => mayBe(each, "forget", "deny", "warn"));
  const refused = isRefusal(own) && isGuarded ? ofKind(matches, "replace") : [];
  const aside = pathsOf([...matches.filter(isKeptForNow), ...refused]);
  if (aside.length > 0 && ofKind(matches, "failed").length === 0) return planWithout(probes, found.target, aside);
  return { response: own, base: probes.prior, hidden: new Set(), omits: () => false };
}

/** Step 7. A replacement, a `forget` and a wait for either all stand on the plan of a create. */
async function byCreating(
  probes: Probes,
  kind: "replace" | "forget" | "wait",
  reasons: readonly Reason[],
): Promise<RuledPlan> {
  const response = await probes.planCreation();
  return isRefusal(response) ? { kind: "provider", response, reasons: [] } : { kind, response, reasons };
}

/** The remainder's plan, with the unknown values that the provider was not shown. */
function restored({ block }: Probes, { target }: RealChange, { response, hidden }: Remainder): PlanResponse {
  const state = withAttributes(block, response.planned.state, hidden, target);
  return hidden.size === 0 ? response : { ...response, planned: { ...response.planned, state } };
}

/** Nothing replaces the object, or not yet. */
function inPlace(probes: Probes, found: RealChange, rest: Remainder, decided: readonly Reason[]): RuledPlan {
  const { base, response, hidden } = rest;
  const kept = narrowed(ofKind(decided, "keep"), rest.omits);
  const waits: RuleReason[] = ofKind(decided, "undecided");
  const keptForNow = new Set(pathsOf(decided.filter(isKeptForNow)));
  const unseen = found.changed.filter((path) => !keptForNow.has(path) && hidden.has(path[0]));
  if (kept[0] && unseen.length > 0) {
    const { rule } = kept[0];
    const waitingFor = unseen.map((path) => path.slice(0, 1));
    waits.push({ kind: "undecided", rule, paths: unseen, waitingFor, candidates: [rule] });
  }
  const reasons = [...kept, ...waits, ...ofKind(decided, "allow", "lifted", "warn")];
  if (kept.length + waits.length === 0) return { kind: "provider", response, reasons };
  if (hidden.size > 0 || waits.length > 0) return { kind: "wait", response: restored(probes, found, rest), reasons };

  const left = realChanges(base, normalizeState(probes.block, response.planned.state), response).map(
    ({ path }) => path,
  );
  const isAllKept =
    pathsOf(ofKind(probes.match({ changed: left }), "keep")).length === left.length && found.changed.every(rest.omits);
  if (left.length > 0 && !isAllKept) return { kind: "rebase", response, base, reasons: carried(reasons, true) };
  const planned = { ...probes.request.prior, state: base };
  return { kind: "record", response: { ...response, planned }, reasons: carried(reasons, false) };
}

export async function planByRules(first: Probes): Promise<RuledPlan> {
  const evident = await evidentReplacement(first); // 1
  if (evident.length > 0) return byCreating(first, "replace", evident);
  const own = await first.planAsRequested(); // 2
  const probes = await learnDefaults(first, own);
  const found = await findChanges(probes, own); // 3 and 4
  const rest = await planRemainder(probes, own, found); // 5

  const { response, base } = rest;
  const isRefused = isRefusal(response);
  const decision = probes.decide({
    ...found,
    action: isRefused ? "refused" : "change",
    forcing: isRefused ? [] : forcedPaths(probes.block, base, response.planned.state, response.requiresReplace),
    unplanned: found.changed.filter(rest.omits),
  }); // 6

  const { reasons } = decision;
  if (decision.kind === "deny") return { kind: "stop", reasons };
  if (decision.kind === "update")
    return isRefused ? { kind: "provider", response, reasons: [] } : inPlace(probes, found, rest, reasons);
  if (decision.kind === "undecided") {
    // What is planned now must still hold at the apply, and only the plan of a create leaves room for a new object.
    const mayCreate = isRefused || reasons.some((each) => mayBe(each, "forget"));
    const waits = ofKind(reasons, "undecided");
    return mayCreate
      ? byCreating(probes, "wait", waits)
      : { kind: "wait", response: restored(probes, found, rest), reasons: waits };
  }
  if (decision.kind === "forget" && decision.by === "change") return byCreating(probes, "forget", reasons);
  if (ofKind(reasons, "replace").length > 0) return byCreating(probes, "replace", reasons);
  return { kind: "provider", response: restored(probes, found, rest), reasons };
}
