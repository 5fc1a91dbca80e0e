// The one place that decides whether an object may be deleted. Hosts only translate to it and from it.
import type { Order, Reason, RuleReason } from "../lifecycle/reason.js";
import { distinct, formatPath, type Path } from "../values/path.js";
import { blame } from "./blame.js";
import { matchCreate } from "./create.js";
import { matchChange, matchPaths } from "./match.js";
import type { Decision, Policy, ResourceChange } from "./model.js";
import { matchMove, matchObject } from "./object.js";
import { carried, isForbid, mayBe, merged, narrowed, ofKind, pathsOf } from "./reasons.js";
import { Scope } from "./scope.js";

const deny = (reasons: readonly RuleReason[]): Decision => ({ kind: "deny", reasons: merged(reasons) });

/** A `keep` or `forget` matches, and the object would be deleted all the same, as under `-replace`. */
const unhonoured = (reasons: readonly RuleReason[]): RuleReason[] =>
  reasons.map(({ rule, paths }) => ({ kind: "unhonoured", rule, paths }));

/** A doubt that nobody will be there to settle, such as that of a `forbid` in a plan that is applied without Spandrel. */
const cannotWait = (reasons: readonly RuleReason[]): RuleReason[] =>
  reasons.map((reason) => (reason.kind === "undecided" ? { ...reason, kind: "unknown" } : reason));

/**
 * Whether the proxy may leave this to the check of the whole plan. `--allow x_db.a` lifts a `deny` for that resource
 * alone, and only the check is sure of addresses. A faulty rule, or one that waits for a value, is the proxy's to report.
 */
const isDenial = ({ kind, rule }: RuleReason): boolean =>
  kind !== "failed" && kind !== "undecided" && ["deny", "forbid", "warn"].includes(rule.action);

const isLiftedAsChange = (reason: Reason): boolean => reason.kind === "lifted" && reason.flag === "--allow-change";

/** If one rule says `delete-first` and another `create-first`, the old object stays until the new one is there. */
export function orderOf(reasons: readonly Reason[]): Order | undefined {
  const orders = ofKind(reasons, "replace").map(({ rule }) => rule.order);
  return orders.includes("create-first") ? "create-first" : orders.find(Boolean);
}

/**
 * What stops a change even in place: a `forbid`, a faulty rule, and a rule that needs a value and cannot wait for it. A
 * `deny` that needs an unknown value is not among them, since it would let an update through whatever the value is.
 */
function stopsInPlace({ change }: Scope, matches: readonly RuleReason[]): RuleReason[] {
  const doubts = ofKind(matches, "unknown").filter((each) => mayBe(each, "forbid", "replace", "keep"));
  const hasNoApply = change.stage === "check" && !change.isBehindSpandrel;
  const unenforced = hasNoApply ? ofKind(matches, "undecided").filter((each) => mayBe(each, "forbid")) : [];
  return [...ofKind(matches, "failed", "forbid"), ...doubts, ...cannotWait(unenforced)];
}

/**
 * What is worth saying even of a change in place: a `forbid` that is lifted or only warns, and an `allow` that overrules
 * an inherited `forbid` or `keep`. A `deny` would have let that change through anyway.
 */
const notesInPlace = (matches: readonly RuleReason[]): RuleReason[] =>
  matches.filter(({ kind, rule, overrules }) => {
    if (kind === "lifted") return rule.action === "forbid";
    if (kind === "warn") return isForbid(rule);
    return kind === "allow" && overrules && overrules.action !== "deny";
  });

/** Which changes and rules are behind a replacement. If `name` forces it and `tags` changes too, `tags` is not. */
interface Parts {
  /** The paths for which the provider replaces. */
  readonly forcing: readonly Path[];
  /** The matches of every change that forces the replacement, or may. */
  readonly implicated: readonly RuleReason[];
  /** Every change that could force it is under a `keep`. */
  readonly isAllKept: boolean;
  /** The provider was shown no edit at all. */
  readonly isUnplanned: boolean;
}

function partsIn(scope: Scope, matches: readonly RuleReason[], isAnyCause: boolean): Parts {
  const { changed, computed = [], unplanned = [], forcing } = scope.change;
  const kept = new Set(pathsOf(ofKind(matches, "keep")));
  const [isComputed, isUnplanned] = [new Set(computed), new Set(unplanned)];
  const planned = changed.filter((path) => !isComputed.has(path) && !isUnplanned.has(path));
  const edited = planned.filter((path) => !kept.has(path));
  const { causes, unexplained } = blame(forcing, edited);
  const onUnexplained = matchPaths(scope, unexplained);
  const blamed = new Set(causes);
  const inDoubt = isAnyCause || unexplained.length > 0;
  const isKeptPathForced = causes.length === 0 && onUnexplained.some((each) => mayBe(each, "keep"));
  return {
    forcing: [...causes, ...unexplained],
    implicated: [
      ...narrowed(matches, (path) => inDoubt || blamed.has(path) || isUnplanned.has(path)),
      ...onUnexplained,
    ],
    isAllKept: kept.size > 0 && (edited.length === 0 || isKeptPathForced),
    isUnplanned: planned.length === 0,
  };
}

function keepFailed(keeps: readonly RuleReason[], forcing: readonly Path[]): RuleReason[] {
  const names = distinct(forcing.map((path) => path.slice(0, 1))).map((path) => `\`${formatPath(path)}\``);
  const reason =
    `with the new value recorded, the provider would still replace the resource, for ${names.join(", ")}. ` +
    "Add that to the rule's `change` if it follows from the kept value, or use `forget`.";
  return keeps.map(({ rule, paths }) => ({ kind: "failed", rule, paths, reason }));
}

/** Something replaces the object. Of the rules that have a part in that, the one that destroys least prevails. */
function decideReplacement(scope: Scope, matches: readonly RuleReason[]): Decision {
  const { action, stage } = scope.change;
  const replaces = ofKind(matches, "replace");
  // Under `-replace`, or where the provider refuses the update, nobody names a path. Then every change counts as a cause.
  const isRequested = action === "requested" && scope.change.forcing.length === 0;
  const { forcing, implicated, isAllKept, isUnplanned } = partsIn(scope, matches, isRequested || action === "refused");
  const notes = merged([...notesInPlace(matches), ...ofKind(implicated, "warn", "lifted", "allow")]);
  const forced: Reason[] = replaces.length > 0 && forcing.length > 0 ? [{ kind: "forced", paths: forcing }] : [];
  const deleted: Decision = { kind: "delete", order: orderOf(replaces), reasons: [...replaces, ...forced, ...notes] };

  // 1. A denial.
  const stops = ofKind(implicated, "failed", "deny", "unknown");
  if (scope.policy.defersDenials && stops.length > 0 && stops.every(isDenial)) return deleted;
  if (stops.length > 0) return deny(stops);

  // 2. A rule that waits for an unknown value, and may yet spare the object: `forget` with `if: new.zone != old.zone`.
  const undecided = ofKind(matches, "undecided");
  const isOnlyDoubt = replaces.length === 0 && isUnplanned && undecided.some((each) => mayBe(each, "keep"));
  const maySpare = (each: RuleReason): boolean =>
    mayBe(each, "forget", "deny") || (mayBe(each, "keep") && (isRequested || stage !== "plan"));
  const waits = isOnlyDoubt
    ? undecided
    : [...ofKind(implicated, "undecided").filter(maySpare), ...undecided.filter((each) => mayBe(each, "forbid"))];
  const forgets = merged(ofKind(implicated, "forget"));
  if (waits.length > 0 && stage !== "plan") return deny(cannotWait(waits));
  if (waits.length > 0) return { kind: "undecided", reasons: [...merged(waits), ...forgets] };

  // 3. A `forget`, which needs a host that can turn the replacement into a create, or leave the delete out.
  const canForget = stage === "delete" || (stage === "plan" && !isRequested);
  if (forgets.length > 0)
    return canForget ? { kind: "forget", by: "change", reasons: [...forgets, ...notes] } : deny(unhonoured(forgets));

  // 4. A `keep`, which spares the object only if nothing else replaces it.
  const keeps = ofKind(matches, "keep");
  if (replaces.length > 0 || keeps.length === 0 || !(isRequested || isAllKept)) return deleted;
  return deny(stage === "plan" && !isRequested ? keepFailed(keeps, forcing) : unhonoured(keeps));
}

/**
 * Before Pulumi deletes a server first, it asks whether the databases on it must go too. A `replace` rule never says yes
 * to that. If a `keep`, `forget` or `deny` may apply, the database stays until Pulumi comes to it with its real inputs.
 */
function decideDependent(scope: Scope, matches: readonly RuleReason[]): Decision {
  const { forcing } = scope.change;
  const implicated = matchPaths(scope, forcing);
  const stops = ofKind(implicated, "failed", "deny", "forbid");
  if (stops.length > 0) return deny(stops);
  const doubts = [
    ...implicated.filter((each) => mayBe(each, "keep")),
    ...[...implicated, ...matches].filter((each) => each.kind === "failed" || mayBe(each, "forget", "deny", "forbid")),
  ];
  if (doubts.length > 0) return { kind: "undecided", reasons: merged(doubts) };
  if (forcing.length === 0) return { kind: "update", reasons: [] };
  return { kind: "delete", reasons: [...implicated, ...matches].filter(isLiftedAsChange).slice(0, 1) };
}

/** Many providers send the whole object in each update, so beside another change a kept value is sent too. */
function keptInPlace({ change: { changed, computed = [] } }: Scope, matches: readonly RuleReason[]): RuleReason[] {
  const keeps = ofKind(matches, "keep");
  const unsent = new Set([...pathsOf(keeps), ...computed]);
  return keeps.length > 0 && changed.some((path) => !unsent.has(path)) ? carried(keeps, true) : keeps;
}

/** The rules with `change`. */
function decideChange(scope: Scope): Decision {
  const { action, stage, forcing } = scope.change;
  if (action === "delete") return { kind: "delete", reasons: [] };
  const matches = matchChange(scope);
  if (action === "dependent") return decideDependent(scope, matches);

  const stops = stopsInPlace(scope, matches).filter((each) => !(scope.policy.defersDenials && isDenial(each)));
  if (stops.length > 0) return deny(stops);
  const isReplacedByRule = stage === "plan" && ofKind(matches, "replace").length > 0;
  if (action === "requested" || forcing.length > 0 || isReplacedByRule) return decideReplacement(scope, matches);

  const undecided = ofKind(matches, "undecided");
  const hopes = action === "refused" ? undecided.filter((each) => mayBe(each, "replace", "keep")) : [];
  if (hopes.length > 0) return { kind: "undecided", reasons: hopes };
  return { kind: "update", reasons: [...keptInPlace(scope, matches), ...undecided, ...notesInPlace(matches)] };
}

/** The object rules, on a delete that the rules with `change` have left. */
function decideDelete(scope: Scope, deleted: Decision & { kind: "delete" }): Decision {
  const matches = matchObject(scope);
  const stops = ofKind(matches, "failed", "deny", "unknown");
  if (stops.length > 0) return deny(stops);
  const reasons = [...deleted.reasons, ...matches];
  const forgets = ofKind(matches, "forget");
  if (forgets.length === 0) return { ...deleted, reasons };
  const { stage, isBehindSpandrel } = scope.change;
  if (stage === "check" && !isBehindSpandrel) return deny(unhonoured(forgets));
  return { kind: "forget", by: "object", order: deleted.order, reasons };
}

function decideCreate(scope: Scope): Decision {
  const matches = matchCreate(scope);
  const stops = ofKind(matches, "failed", "forbid", "unknown");
  return stops.length > 0 ? deny(stops) : { kind: "update", reasons: matches };
}

/** A nearer `forget` of `name` would let a rename by, where a `final` file denies the replacement of that object. */
function finalDenials(scope: Scope, { reasons }: Decision): RuleReason[] {
  const forgets = ofKind(reasons, "forget");
  const others = scope.finals.filter(({ finalIn }) => forgets.every(({ rule }) => rule.finalIn !== finalIn));
  return others.flatMap((final) => ofKind(matchObject(final), "failed", "deny", "unknown"));
}

function decideInOrder(policy: Policy, change: ResourceChange): Decision {
  const scope = new Scope(policy, change);
  if (change.action === "create") return decideCreate(scope);
  const byChange = decideChange(scope);
  if (policy.defersDenials) {
    const isLeftToCheck = (reason: Reason): boolean => reason.kind !== "forced" && isDenial(reason);
    return byChange.kind === "deny"
      ? byChange
      : { ...byChange, reasons: byChange.reasons.filter((each) => !isLeftToCheck(each)) };
  }
  const stops = byChange.kind === "forget" ? finalDenials(scope, byChange) : [];
  if (stops.length > 0) return deny(stops);
  const decision = byChange.kind === "delete" ? decideDelete(scope, byChange) : byChange;
  if (decision.kind === "deny") return decision;
  const move = matchMove(scope);
  return ofKind(move, "move").length > 0 ? deny(move) : { ...decision, reasons: [...decision.reasons, ...move] };
}

/**
 * `--allow-change` never lets an object be deleted. If it has lifted a `forbid` of `name`, and the new name replaces the
 * resource, the `forbid` holds after all.
 */
export function unlessDeleted(decision: Decision, withoutFlag: () => Decision): Decision {
  if (decision.kind !== "delete" || !decision.reasons.some(isLiftedAsChange)) return decision;
  const strict = withoutFlag();
  return {
    ...strict,
    reasons: strict.reasons.map((each) => (each.kind === "forbid" ? { ...each, isDeleted: true } : each)),
  };
}

/** What becomes of one object under the rules, and why. */
export const decide = (policy: Policy, change: ResourceChange): Decision =>
  unlessDeleted(decideInOrder(policy, change), () => decideInOrder({ ...policy, allowedChanges: [] }, change));
