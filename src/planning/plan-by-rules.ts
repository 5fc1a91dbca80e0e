import { forcedPaths } from "../lifecycle/forced.js";
import { normalizeState } from "../lifecycle/normalize.js";
import type { PlanResponse } from "../lifecycle/provider.js";
import type { Reason } from "../lifecycle/reason.js";
import { blame } from "../policy/blame.js";
import { distinct, mayBe, narrowed, ofKind, pathsOf, type Ruled, type Verdict } from "../policy/match.js";
import { formatPath, type Path } from "../values/path.js";
import type { Value } from "../values/value.js";
import type { Survey } from "./find-changes.js";
import { type Hearing, isRefusal, planWithout, type Remainder, withAttributes } from "./probes.js";
import { realChanges } from "./real-changes.js";
import type { Decision } from "./response.js";

const guardsIn = (verdicts: readonly Verdict[]): Verdict[] => verdicts.filter((each) => mayBe(each, "forget", "deny"));

/** Until it is known, a change that may be kept is planned as kept: that leaves the object's outputs as they are. */
const isKeptForNow = (verdict: Verdict): boolean => mayBe(verdict, "keep");

const withState = (response: PlanResponse, state: Value): PlanResponse => ({
  ...response,
  planned: { ...response.planned, state },
});

/** The remainder's plan, with the unknown values that the provider was not shown. */
function restored({ block }: Hearing, { target }: Survey, { response, hidden }: Remainder): PlanResponse {
  return withState(response, withAttributes(block, response.planned.state, hidden, target));
}

export async function byCreating(
  hearing: Hearing,
  kind: "replace" | "forget" | "wait",
  reasons: readonly Reason[],
): Promise<Decision> {
  const response = await hearing.planCreation();
  return isRefusal(response) ? { kind: "provider", response, reasons: [] } : { kind, response, reasons };
}

/** Nothing replaces the object, or not yet. */
function inPlace(hearing: Hearing, found: Survey, rest: Remainder): Decision {
  const { block, request } = hearing;
  const { base, response, hidden } = rest;
  const kept = narrowed(ofKind(found.verdicts, "keep"), rest.omits);
  const reasons: Reason[] = [...kept, ...ofKind(found.verdicts, "undecided")];
  const unseen = pathsOf(found.verdicts.filter((each) => !isKeptForNow(each))).filter(([name]) => hidden.has(name));
  if (kept[0] && unseen.length > 0)
    reasons.push({
      kind: "undecided",
      rule: kept[0].rule,
      paths: unseen,
      waitingFor: unseen.map((path) => path.slice(0, 1)),
    });
  if (reasons.length === 0) return { kind: "provider", response, reasons };
  if (hidden.size > 0 || reasons.length > kept.length)
    return { kind: "wait", response: restored(hearing, found, rest), reasons };

  const left = realChanges(base, normalizeState(block, response.planned.state), response).map(({ path }) => path);
  const isAllKept =
    hearing.judge(left).every(({ kind }) => kind === "keep") && pathsOf(found.verdicts).every(rest.omits);
  if (left.length > 0 && !isAllKept) return { kind: "rebase", response, base, reasons };
  return { kind: "record", response: { ...response, planned: { ...request.prior, state: base } }, reasons };
}

/** Who has a part in a replacement. */
interface Parts {
  /** The paths for which the provider replaces. */
  readonly forcing: readonly Path[];
  /** The verdicts on every change that forces the replacement, or may. */
  readonly implicated: readonly Verdict[];
  /** Whether a `keep` failed: the provider replaces for a kept path, or with nothing but kept changes to go on. */
  readonly despiteKeep: boolean;
}

function partsIn(hearing: Hearing, found: Survey, rest: Remainder, forced: readonly Path[]): Parts {
  const kept = new Set(pathsOf(ofKind(found.verdicts, "keep")));
  const edited = found.edited.filter((path) => !rest.omits(path) && !kept.has(path));
  const { causes, unexplained } = blame(forced, edited);
  const onUnexplained = hearing.judge(unexplained);
  const blamed = new Set(causes);
  const inDoubt = unexplained.length > 0 || isRefusal(rest.response);
  return {
    forcing: [...causes, ...unexplained],
    implicated: [
      ...narrowed(found.verdicts, (path) => inDoubt || blamed.has(path) || rest.omits(path)),
      ...onUnexplained,
    ],
    despiteKeep: kept.size > 0 && (edited.length === 0 || (causes.length === 0 && onUnexplained.some(isKeptForNow))),
  };
}

/** One verdict for each rule. */
function merged(verdicts: readonly Ruled[]): Ruled[] {
  return [...new Map(verdicts.map((verdict) => [verdict.rule, verdict])).values()].map((verdict) => ({
    ...verdict,
    paths: distinct(pathsOf(verdicts.filter(({ rule }) => rule === verdict.rule))),
  }));
}

/** Something replaces the object. Of the rules that have a part in that, the one that destroys least prevails. */
async function replaced(hearing: Hearing, found: Survey, rest: Remainder, forced: readonly Path[]): Promise<Decision> {
  const { forcing, implicated, despiteKeep } = partsIn(hearing, found, rest, forced);
  const stops = merged(ofKind(implicated, "failed", "deny"));
  if (stops.length > 0) return { kind: "stop", reasons: stops };

  const byRule = ofKind(found.verdicts, "replace");
  const undecided = ofKind(found.verdicts, "undecided");
  const onlyDoubt = byRule.length === 0 && found.edited.every(rest.omits) && undecided.some(isKeptForNow);
  const waits = merged(onlyDoubt ? undecided : ofKind(guardsIn(implicated), "undecided"));
  const forgets = merged(ofKind(implicated, "forget"));
  if (waits.length > 0) {
    // What is planned now must still hold later, and only the plan of a create leaves room for a new object.
    if (isRefusal(rest.response) || implicated.some((verdict) => mayBe(verdict, "forget")))
      return byCreating(hearing, "wait", waits);
    return { kind: "wait", response: restored(hearing, found, rest), reasons: waits };
  }
  if (forgets.length > 0) return byCreating(hearing, "forget", forgets);
  if (byRule.length > 0)
    return byCreating(hearing, "replace", [
      ...byRule,
      ...(forcing.length > 0 ? [{ kind: "forced", paths: forcing } as const] : []),
    ]);
  if (despiteKeep) {
    const names = distinct(forcing.map((path) => path.slice(0, 1))).map((path) => `\`${formatPath(path)}\``);
    const reason =
      `with the new value recorded, the provider would still replace the resource, for ${names.join(", ")}. ` +
      "Add that to the rule's `change` if it follows from the kept value, or use `forget`.";
    const reasons = ofKind(found.verdicts, "keep").map(
      ({ rule, paths }) => ({ kind: "failed", rule, paths, reason }) as const,
    );
    return { kind: "stop", reasons };
  }
  if (rest.response === found.own) return { kind: "provider", response: found.own, reasons: [] };
  return { kind: "provider", response: restored(hearing, found, rest), reasons: [] };
}

export async function decide(hearing: Hearing, found: Survey): Promise<Decision> {
  const { own, verdicts, target } = found;
  const failed = ofKind(verdicts, "failed");
  if (failed.length > 0) return { kind: "stop", reasons: failed };

  const byRule = ofKind(verdicts, "replace");
  // With the refused changes out of the way, the provider can say whether a guarded one replaces too.
  const refused = isRefusal(own) && guardsIn(verdicts).length > 0 ? byRule : [];
  const aside = pathsOf([...verdicts.filter(isKeptForNow), ...refused]);
  const rest: Remainder =
    aside.length > 0
      ? await planWithout(hearing, target, aside)
      : { response: own, base: hearing.prior, hidden: new Set(), omits: () => false };

  const { response, base } = rest;
  if (isRefusal(response)) {
    if (byRule.length > 0) return replaced(hearing, found, rest, []);
    const hopes = ofKind(verdicts, "undecided").filter((verdict) => mayBe(verdict, "replace", "keep"));
    return hopes.length > 0 ? byCreating(hearing, "wait", hopes) : { kind: "provider", response, reasons: [] };
  }
  const forced = forcedPaths(hearing.block, base, response.planned.state, response.requiresReplace);
  return forced.length > 0 || byRule.length > 0
    ? replaced(hearing, found, rest, forced)
    : inPlace(hearing, found, rest);
}
