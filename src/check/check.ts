// Holds a whole plan against the rules. `decide` rules on each resource; what spans resources is added here.
import type { Reason } from "../lifecycle/reason.js";
import { coversAddress } from "../policy/address.js";
import type { Decision, Policy } from "../policy/model.js";
import type { RunOptions } from "../policy/options.js";
import { decidePlanned } from "../policy/planned.js";
import { ofKind } from "../policy/reasons.js";
import type { RuleSet } from "../rules/rule-set.js";
import { cascades } from "./cascades.js";
import { createsIn } from "./creates.js";
import { idleAllowances, unmatchedAddresses } from "./idle-patterns.js";
import { exceededLimits, limitsIn, tooManyDeletes } from "./max-deletes.js";
import { findRenames } from "./moves/renames.js";
import { findShifts } from "./moves/shifts.js";
import { newlyUnguarded } from "./newly-unguarded.js";
import { overwrites } from "./overwrites.js";
import type { Cause, Plan, PlannedResource } from "./plan.js";
import type { Delete, Denial, InPlace, Report } from "./report.js";
import { unknownRootsIn } from "./unknown-roots.js";

export interface CheckOptions extends Partial<RunOptions> {
  /** Each is applied on its own, and any of them can deny. */
  readonly ruleSets: readonly RuleSet[];
  readonly workspace?: string | undefined;
  /** Whether Spandrel will stand in front of this resource's provider, with these rules, when the plan is applied. */
  isBehindSpandrel?(resource: PlannedResource, ruleSet: RuleSet): boolean;
  /** Whether it did so when the plan was made. What an `ignore` rule has left in such a plan is meant to be there. */
  wasBehindSpandrel?(resource: PlannedResource, ruleSet: RuleSet): boolean;
  /** What was kept or forgotten while the plan was made. Without it, that is told from the plan and the rules. */
  ruled?: ((resource: PlannedResource) => readonly Reason[]) | undefined;
}

function decideResource(
  policy: Policy,
  { change, cause, forgetsAtDelete, losesId = false }: PlannedResource,
  isBehindSpandrel: boolean,
  ruled: readonly Reason[] = [],
): Decision {
  const stage = forgetsAtDelete && isBehindSpandrel ? "delete" : "check";
  return decidePlanned(
    policy,
    { ...change, stage, isBehindSpandrel },
    { isDeleted: cause !== undefined, losesId, ruled },
  );
}

/** Files that include the same pack say the same. */
function reasonsOf(decisions: readonly Decision[]): Reason[] {
  const reasons = decisions.flatMap((decision) => decision.reasons);
  if (reasons.length < 2) return reasons;
  const keyOf = (reason: Reason): string =>
    JSON.stringify([reason.kind, reason.paths, "rule" in reason && [reason.rule.file, reason.rule.line]]);
  return [...new Map(reasons.map((reason) => [keyOf(reason), reason])).values()];
}

const DELETE_OUTCOMES = [
  ["forgotten", ["forget"]],
  ["warned", ["warn"]],
  ["allowed", ["lifted", "allow"]],
] as const;

function deleteOf(resource: PlannedResource, cause: Cause, reasons: readonly Reason[], isAllowed: boolean): Delete {
  for (const [outcome, kinds] of DELETE_OUTCOMES) {
    const leading = ofKind(reasons, ...kinds);
    if (leading.length > 0) return { resource, cause, outcome, reasons: [...new Set([...leading, ...reasons])] };
  }
  return { resource, cause, outcome: isAllowed ? "allowed" : "unguarded", reasons };
}

const IN_PLACE_OUTCOMES = [
  ["forgotten", ["forget"]],
  ["kept", ["keep"]],
  ["ignored", ["ignore"]],
  ["warned", ["warn", "undecided"]],
  ["allowed", ["lifted", "allow"]],
] as const;

function inPlaceOf(resource: PlannedResource, reasons: readonly Reason[], ruled?: readonly Reason[]): InPlace[] {
  return IN_PLACE_OUTCOMES.flatMap(([outcome, kinds]) => {
    const recorded = ofKind(ruled ?? [], ...kinds);
    const isOnlyRecorded = ruled !== undefined && (outcome === "forgotten" || outcome === "kept");
    const found = isOnlyRecorded || recorded.length > 0 ? recorded : ofKind(reasons, ...kinds);
    return found.length > 0 ? [{ resource, outcome, reasons: found }] : [];
  });
}

export function check(plan: Plan, options: CheckOptions): Report {
  const { ruleSets, allowed = [], allowedChanges = [], workspace = plan.workspace } = options;
  const policies = ruleSets.map((ruleSet) => ({
    ruleSet,
    policy: { rules: ruleSet.rules, workspace, allowed, allowedChanges },
  }));
  const rules = ruleSets.flatMap((ruleSet) => ruleSet.rules);
  const limits = limitsIn(
    ruleSets.flatMap(({ maxDeletes }) => maxDeletes),
    workspace,
  );
  const renames = findRenames(plan, rules);
  const shifts = findShifts(plan);
  const unknownRootsOf = unknownRootsIn(plan);
  const deletes: Delete[] = [];
  const changes: InPlace[] = [];
  const denials: Denial[] = [];
  const allowedByFlag = new Set<PlannedResource>();
  const usedPatterns = new Set<string>();

  const creates = rules.some(({ isCreate }) => isCreate) ? createsIn(plan) : [];

  for (const resource of [...plan.resources, ...creates]) {
    const { cause, change } = resource;
    const isCreate = change.action === "create";
    const ruled = isCreate ? undefined : options.ruled?.(resource);
    if (!isCreate && cause === undefined && change.changed.length === 0 && change.previousAddress === undefined) {
      changes.push(...inPlaceOf(resource, [], ruled));
      continue;
    }
    const decisions = policies.map(({ ruleSet, policy }): Decision => {
      const unignored = options.wasBehindSpandrel?.(resource, ruleSet) ? [] : overwrites(policy, resource);
      if (unignored.length > 0) return { kind: "deny", reasons: unignored };
      return decideResource(
        policy,
        resource,
        !isCreate && (options.isBehindSpandrel?.(resource, ruleSet) ?? false),
        ruled,
      );
    });
    const stops = reasonsOf(decisions.filter(({ kind }) => kind === "deny"));
    const reasons = reasonsOf(decisions);
    const coversThis = (pattern: string): boolean =>
      [change.address, change.previousAddress].some((at) => at !== undefined && coversAddress(pattern, at));
    const patterns = allowed.filter(coversThis);
    if (stops.length > 0 || ofKind(reasons, "lifted").length > 0)
      for (const each of allowedChanges.filter(coversThis)) usedPatterns.add(each);
    if (cause !== undefined || stops.length > 0 || ofKind(reasons, "lifted").length > 0)
      for (const each of patterns) usedPatterns.add(each);

    if (stops.length > 0) {
      const what = isCreate ? "create" : cause === undefined ? "change" : "delete";
      const kind = ofKind(stops, "move").length > 0 ? "move" : what;
      denials.push({ kind, resource, reasons: stops });
    }
    if (cause === undefined) {
      if (stops.length === 0) changes.push(...inPlaceOf(resource, reasons, ruled));
      continue;
    }
    const found: Delete =
      stops.length > 0
        ? { resource, cause, outcome: "denied", reasons: stops }
        : deleteOf(resource, cause, reasons, patterns.length > 0);
    const unknown = found.outcome === "denied" ? unknownRootsOf(resource) : undefined;
    const isUncounted = patterns.length > 0 && limits.some(({ finalIn }) => finalIn === undefined);
    deletes.push({ ...found, isUncounted, rename: renames.get(resource), shift: shifts.get(resource), unknown });
    if (patterns.length > 0) allowedByFlag.add(resource);
  }

  const sent = deletes.filter(({ outcome }) => outcome !== "forgotten").map(({ resource }) => resource);
  const exceeded = exceededLimits(limits, sent, allowedByFlag);
  denials.push(...exceeded.filter(({ limit }) => !limit.isOnlyWarning).slice(0, 1));

  const warnings = [
    ...plan.warnings,
    ...exceeded
      .filter(({ limit }) => limit.isOnlyWarning)
      .map((each) => `${tooManyDeletes(each)} Without \`only-warn\`, that would stop this run.`),
    ...newlyUnguarded(
      plan,
      policies.map(({ policy }) => policy),
    ),
    ...idleAllowances("--allow", allowed, usedPatterns, plan),
    ...idleAllowances("--allow-change", allowedChanges, usedPatterns, plan),
    ...unmatchedAddresses(rules, plan),
    ...cascades(
      plan,
      { deletes, changes },
      policies.map(({ policy }) => policy),
    ),
  ];
  return { engine: plan.engine, deletes, changes, denials, warnings: [...new Set(warnings)] };
}
