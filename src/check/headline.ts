// The first line of a report: whether the plan is denied, and what is at risk.
import type { Reason } from "../lifecycle/reason.js";
import { ofKind } from "../policy/reasons.js";
import { isShipped } from "../rules/locate.js";
import { count } from "../text/numbers.js";
import { groupBy } from "./group.js";
import type { PlannedResource } from "./plan.js";
import type { Denial, Report } from "./report.js";

/** A delete, change, create or move that a `deny`, `forbid` or `warn` is about, whether or not it is stopped. */
export interface Risk {
  readonly kind: Exclude<Denial["kind"], "max-deletes">;
  readonly outcome: "denied" | "allowed" | "warned";
  readonly resource: PlannedResource;
  readonly reasons: readonly Reason[];
}

function kindOf({ cause, change }: PlannedResource): Risk["kind"] {
  if (cause !== undefined) return "delete";
  if (change.action === "create") return "create";
  return change.changed.length === 0 && change.previousAddress !== undefined ? "move" : "change";
}

/** Each resource once, the worst first. A `keep`, and a delete that no rule speaks of, are not among them. */
export function risksIn({ deletes, changes, denials }: Report): Risk[] {
  const risks = new Map<PlannedResource, Risk>();
  for (const denial of denials)
    if (denial.kind !== "max-deletes") risks.set(denial.resource, { ...denial, outcome: "denied" });
  for (const outcome of ["allowed", "warned"] as const)
    for (const { resource, reasons } of [...deletes, ...changes].filter((each) => each.outcome === outcome))
      if (!risks.has(resource) && ofKind(reasons, "lifted", "allow", "warn").length > 0)
        risks.set(resource, { kind: kindOf(resource), outcome, resource, reasons });
  return [...risks.values()];
}

/** Such as `2 deletes and 1 change`. */
export function kindsInWords(found: readonly Pick<Risk, "kind">[]): string {
  const groups = groupBy(found, ({ kind }) => [kind]);
  const counts = ["delete", "change", "create", "move"].flatMap((kind) => {
    const members = groups.get(kind);
    return members ? count(members.length, kind) : [];
  });
  return [counts.slice(0, -1).join(", "), counts.at(-1)].filter(Boolean).join(" and ");
}

/** Such as `2 denied, 1 allowed`. */
const tally = (found: readonly { readonly outcome: string }[]): string =>
  [...groupBy(found, ({ outcome }) => [outcome])].map(([outcome, { length }]) => `${length} ${outcome}`).join(", ");

/** Spandrel's own packs are known to be about data. A user's rule may be about a tag. */
const isAboutData = (reason: Reason): boolean =>
  reason.kind !== "forced" && isShipped(reason.rule.file) && reason.rule.file.includes("-data");

export function whatIsAtRisk(report: Report): string {
  const risks = risksIn(report);
  const atRisk = new Set(risks.map(({ resource }) => resource));
  const deletes = report.deletes.filter(({ resource }) => !atRisk.has(resource));
  const changes = report.changes.filter(({ resource }) => !atRisk.has(resource));
  const label = risks.some(({ reasons }) => reasons.some(isAboutData)) ? "Data at risk" : "At risk";
  const noun = deletes.length < report.deletes.length ? "other delete" : "delete";
  return [
    risks.length > 0 && `${label}: ${kindsInWords(risks)} (${tally(risks)}).`,
    deletes.length > 0 && `${count(deletes.length, noun)}: ${tally(deletes)}.`,
    report.deletes.length === 0 && "No deletes.",
    changes.length > 0 && `In place: ${tally(changes)}.`,
  ]
    .filter(Boolean)
    .join(" ");
}

export const headline = (report: Report): string =>
  `${report.denials.length > 0 ? "The plan is denied. " : ""}${whatIsAtRisk(report)}`;
