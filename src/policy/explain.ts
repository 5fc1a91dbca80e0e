import type { Action, CitedRule, Reason, RuledDiagnostic, RuleReason } from "../lifecycle/reason.js";
import { cite } from "../lifecycle/reason.js";
import { formatPath, type Path } from "../values/path.js";
import { type AllowFlag, VARIABLE_OF } from "./options.js";

/** Writes a path in the names that the reader uses. */
export type PathFormat = (path: Path) => string;

/** Gives the old and new value at a path as text. Undefined for a path at which either may be secret. */
export type ValueFormat = (path: Path) => readonly [old: string, now: string] | undefined;

const MOST_PATHS_SHOWN = 50;
const MOST_VALUES_SHOWN = 5;

export function listed(paths: readonly Path[], format: PathFormat): string {
  const names = [...new Set(paths.map((path) => `\`${format(path)}\``))];
  const shown = names.slice(0, MOST_PATHS_SHOWN);
  const last = names.length > shown.length ? `${names.length - shown.length} more` : shown.pop();
  return shown.length > 0 ? `${shown.join(", ")} and ${last}` : (last ?? "");
}

export const flagInWords = (flag: AllowFlag): string => `\`${flag}\` or ${VARIABLE_OF[flag]}`;

const citeInherited = ({ file, line }: CitedRule): string => `the inherited rule at ${file}:${line}`;

const HEADLINES: Readonly<Record<Reason["kind"], string>> = {
  forced: "Replaced by the provider",
  replace: "Replaced by a rule",
  keep: "Kept by a rule",
  ignore: "Ignored by a rule",
  forget: "Forgotten by a rule",
  deny: "Replacement denied by a rule",
  forbid: "Change forbidden by a rule",
  warn: "Warned of by a rule",
  allow: "Allowed by a rule",
  lifted: "Allowed",
  undecided: "Undecided",
  unknown: "Denied for want of a value",
  unhonoured: "Replacement refused",
  move: "Move denied by a rule",
  failed: "A rule cannot be applied",
};

export function headline(reason: Reason): string {
  const { kind, paths } = reason;
  if (kind === "unhonoured" && reason.rule.action === "ignore") return "Change refused";
  if (kind === "forbid" && reason.rule.isCreate) return "Create forbidden by a rule";
  if (paths.length === 0 && kind === "deny") return "Delete denied by a rule";
  return paths.length === 0 && kind === "unhonoured" ? "Delete refused" : HEADLINES[kind];
}

const NEVER_GIVEN = "a value that is not given here: a secret that the plan hides, the workspace or the address";

function ofDoubt(reason: RuleReason & { kind: "undecided" | "unknown" }, subject: string, format: PathFormat): string {
  const whether = `whether ${cite(reason.rule)} (${reason.rule.action}) applies to ${subject}`;
  if (reason.waitingFor.length === 0) return `${whether} depends on ${NEVER_GIVEN}.`;
  const until = `${whether} is undecided until the value of ${listed(reason.waitingFor, format)} is known`;
  if (reason.kind === "unknown")
    return `${until}, and this run cannot wait for that. Apply what the value comes from first.`;
  const mayDeny = reason.candidates.some(({ action }) => action === "deny" || action === "forbid");
  const late =
    " A denial would then come during the apply, after other resources have changed and dependents may have been " +
    "destroyed. To refuse at plan time, add `unknown: deny` to the rule.";
  return `${until}. The resource may yet be replaced.${mayDeny ? late : ""}`;
}

const CARRIED =
  "The update for the other changes carries the new value, so the provider may overwrite what the object has there. " +
  "To leave that as it is, use `then: ignore`.";

function ofRule(reason: RuleReason, format: PathFormat): string {
  const rule = cite(reason.rule);
  const isObject = reason.paths.length === 0;
  const { isCreate, onlyWarns } = reason.rule;
  const subject = isCreate ? "the create" : isObject ? "the delete" : `the change to ${listed(reason.paths, format)}`;
  switch (reason.kind) {
    case "replace":
      return `${rule} replaces the resource for ${subject}.`;
    case "keep":
      if (reason.isCarried) return `${rule} keeps the object: ${subject} is recorded. ${CARRIED}`;
      return `${rule} keeps the object: ${subject} is recorded, and nothing is sent for it. Later updates carry the new value.`;
    case "ignore":
      return `${rule} ignores ${subject}: the object keeps the value that it has.`;
    case "forget":
      if (isObject) return `${rule} forgets the object: it leaves the state, and no delete is sent.`;
      return `${rule} forgets the old object: ${subject} creates a new one, and the old one is not deleted.`;
    case "deny":
      return `${isObject ? "the object would be deleted" : `${subject} would replace the resource`}, which ${rule} denies.`;
    case "forbid":
      if (reason.isDeleted)
        return `${rule} forbids ${subject}. The object would be deleted, which \`--allow-change\` does not allow.`;
      return `${rule} forbids ${subject}${isCreate ? "" : ", in place or not"}.`;
    case "warn": {
      if (reason.rule.action === "forbid")
        return `this plan does not show whether ${rule} forbids ${subject}, so it goes ahead.`;
      const stricter = onlyWarns ? "Without `only-warn`" : "With `deny`";
      const stop = `${reason.isInDoubt ? "might" : "would"} stop this run`;
      if (reason.isMove) return `the new address is out of the reach of ${rule}, which w${stricter.slice(1)} ${stop}.`;
      if (onlyWarns === "forbid") return `${subject} goes ahead. ${stricter}, ${rule} ${stop}.`;
      return `${isObject ? "the object is deleted" : `${subject} replaces the resource`}. ${stricter}, ${rule} ${stop}.`;
    }
    case "allow":
      return `${rule} leaves ${subject} to the provider.`;
    case "lifted": {
      const by = reason.by ? cite(reason.by) : flagInWords(reason.flag ?? "--allow");
      const lifted = reason.overrules ? `overrules ${citeInherited(reason.rule)}` : `lifts ${rule}`;
      return `${by} ${lifted} (${reason.rule.action}) for ${isObject ? "this object" : subject}.`;
    }
    case "undecided":
    case "unknown":
      return ofDoubt(reason, subject, format);
    case "unhonoured":
      if (reason.rule.action === "ignore") return `${rule} ignores ${subject}, and this plan would make it.`;
      if (isObject) return `${rule} forgets the object, but Spandrel will not be there to leave the delete out.`;
      return `${rule} (${reason.rule.action}) does not let ${subject} delete the object, and this run would.`;
    case "move":
      return `the new address is out of the reach of ${rule} (${reason.rule.action}). Add it to the rule first.`;
    case "failed":
      return `${rule} ${isObject ? "is faulty" : `cannot decide ${subject}`}: ${reason.reason}`;
  }
}

const showsValues = (reason: Reason): reason is RuleReason & { kind: Action } =>
  reason.kind === "deny" ||
  reason.kind === "forbid" ||
  (reason.kind === "warn" && (reason.rule.onlyWarns ?? reason.rule.action) !== "warn");

/** A sentence for each of the first few paths of a denial, unless its value may be secret. */
export function valuesInWords(reason: Reason, format: PathFormat, values: ValueFormat | undefined): string[] {
  if (!showsValues(reason)) return [];
  return reason.paths.slice(0, MOST_VALUES_SHOWN).flatMap((path) => {
    const pair = values?.(path);
    return pair ? `\`${format(path)}\` ${reason.rule.isCreate ? "is" : `goes from ${pair[0]} to`} ${pair[1]}.` : [];
  });
}

const MAY_BE_SAME = " The new value is not known yet, and may turn out the same: apply what it comes from first.";

/** What was decided about which paths, by whom and why: the sentences that follow `headline`. */
export function detail(reason: Reason, format: PathFormat, values?: ValueFormat): string {
  if (reason.kind === "forced") return `the change to ${listed(reason.paths, format)} forces a replacement.`;
  const { because } = reason.kind === "lifted" && reason.by ? reason.by : reason.rule;
  // The sentence about a lifted rule has said so already.
  const overrules = reason.kind === "lifted" ? undefined : reason.overrules;
  return [
    ofRule(reason, format),
    ...valuesInWords(reason, format, values).map((sentence) => ` ${sentence}`),
    showsValues(reason) && reason.isOnlyUnknown ? MAY_BE_SAME : "",
    overrules ? ` That overrules ${citeInherited(overrules)} (${overrules.action}).` : "",
    because === undefined || reason.kind === "failed" ? "" : ` Because: ${because}`,
  ].join("");
}

/** A reason in one line. */
export const explain = (reason: Reason, format: PathFormat, values?: ValueFormat): string =>
  `${headline(reason)}: ${detail(reason, format, values)}`;

/** Whether `--allow` would get a run past this reason, so that a refusal should print how. */
export function isLiftable(reason: Reason): boolean {
  if (reason.kind === "forced" || reason.kind === "lifted" || reason.rule.finalIn !== undefined) return false;
  return reason.kind === "move" || reason.rule.action === "deny" || reason.rule.action === "forbid";
}

/** Whether a flag would get past some of these reasons, and no faulty or `final` rule would be left. */
export const canLift = (reasons: readonly Reason[]): boolean =>
  reasons.some(isLiftable) &&
  reasons.every(
    (reason) => reason.kind === "forced" || (reason.kind !== "failed" && reason.rule.finalIn === undefined),
  );

/** The narrowest flag that lifts these reasons, as far as they show whether the object stays. */
export function flagToLift(reasons: readonly Reason[]): AllowFlag {
  const isChange = (reason: Reason): boolean =>
    reason.kind === "forced" || (reason.rule.action === "forbid" && !("isDeleted" in reason && reason.isDeleted));
  return reasons.length > 0 && reasons.every(isChange) ? "--allow-change" : "--allow";
}

/** A reason as the error that stops a plan, in Terraform's names. */
export const stopFor = (reason: Reason): RuledDiagnostic => ({
  severity: "error",
  summary: headline(reason),
  detail: detail(reason, formatPath),
  path: [],
  reason,
});
