// The one summary that ends a run, from what the proxies noted and what the check of the plan found.
import type { PlannedResource } from "../../check/plan.js";
import type { InPlace, Report } from "../../check/report.js";
import { renderSummary } from "../../check/text.js";
import type { Reason } from "../../lifecycle/reason.js";
import { ofKind } from "../../policy/reasons.js";
import { note, warn } from "../../process/terminal.js";
import { UNKNOWN } from "../../values/value.js";
import { objectKey } from "../plan/object-key.js";
import { dependentsWarning, type Entry, latest } from "./journal.js";
import type { Engine } from "./programs.js";

export interface Outcome {
  /** In the order in which they were noted. */
  readonly entries: readonly Entry[];
  readonly report?: Report | undefined;
  /** The plan that was checked, as the engine shows it, and its resources. */
  readonly json?: unknown;
  readonly resources?: readonly PlannedResource[] | undefined;
}

export const NO_REPORT: Report = { engine: "terraform", deletes: [], changes: [], denials: [], warnings: [] };

export const isTouched = ({ cause, change }: PlannedResource): boolean =>
  cause !== undefined || change.changed.length > 0;

/** All that a proxy knows of a resource. No value of it is shown. */
function resourceIn({ type, address = `a resource of the type ${type}`, id, reasons }: Entry): PlannedResource {
  const successor = reasons.some(({ paths }) => paths.length > 0) ? UNKNOWN : null;
  const change = { type, address, old: null, new: successor, action: "change", changed: [], forcing: [] } as const;
  return { change, cause: undefined, id, knownAs: [], dependsOn: [], sensitive: [[]] };
}

/** The last entry on each resource. */
export function entriesByResource({ entries, resources }: Outcome): Map<PlannedResource, Entry> {
  if (!resources || entries.length === 0) return new Map(latest(entries).map((entry) => [resourceIn(entry), entry]));
  const byKey = new Map(latest(entries).map((entry) => [entry.key, entry]));
  return new Map(
    resources.filter(isTouched).flatMap((resource) => {
      const entry = byKey.get(objectKey(resource.change.type, resource.change.old));
      return entry ? [[resource, entry]] : [];
    }),
  );
}

export function summarize(engine: Engine, step: "plan" | "apply" | "unfinished", outcome: Outcome): void {
  const { report = NO_REPORT } = outcome;
  const noted = [...entriesByResource(outcome)].flatMap(([resource, { reasons, isRefused }]): InPlace[] =>
    isRefused ? [] : [{ resource, reasons, outcome: ofKind(reasons, "forget").length > 0 ? "forgotten" : "kept" }],
  );
  const said = new Map<PlannedResource, Set<string>>();
  const isNews = (resource: PlannedResource, reason: Reason): boolean => {
    if (reason.kind === "forced" || (reason.kind === "undecided" && step === "apply")) return false;
    const before = said.get(resource) ?? new Set();
    const key = JSON.stringify([reason.kind, reason.rule.file, reason.rule.line]);
    return !before.has(key) && Boolean(said.set(resource, before.add(key)));
  };
  for (const { resource, reasons } of report.deletes) for (const reason of reasons) isNews(resource, reason);
  const changes = [...report.changes, ...noted]
    .map((each) => ({ ...each, reasons: each.reasons.filter((reason) => isNews(each.resource, reason)) }))
    .filter(({ reasons }) => reasons.length > 0)
    .sort((a, b) => a.resource.change.address.localeCompare(b.resource.change.address, "en", { numeric: true }));
  if (!outcome.report)
    for (const entry of latest(outcome.entries)) if (entry.dependents?.length) warn(dependentsWarning(entry));
  const text = renderSummary({ ...report, changes }, engine);
  if (text)
    note(
      `\n${text}${step === "unfinished" ? "\nThe run did not finish, so some of this may only have been planned." : ""}`,
    );
}
