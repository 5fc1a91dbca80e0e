// One account of a run, from what the check of its plan found and what the backstops wrote to the journal.
import { isTouched, type PlannedResource } from "../check/plan.js";
import type { Delete, Denial, InPlace, Report } from "../check/report.js";
import type { Reason } from "../lifecycle/reason.js";
import { ofKind } from "../policy/reasons.js";
import { UNKNOWN } from "../values/value.js";
import type { Planned } from "./engine.js";
import { dependentsWarning, type Entry, entriesIn, latest } from "./journal.js";
import type { RunResult } from "./result.js";

const NO_REPORT: Report = { engine: "terraform", deletes: [], changes: [], denials: [], warnings: [] };

/** All that a backstop knows of a resource. No value of it is shown. */
function resourceIn({ type, address = `a resource of the type ${type}`, id, reasons }: Entry): PlannedResource {
  const changed = reasons.flatMap(({ paths }) => paths);
  const successor = changed.length > 0 ? UNKNOWN : null;
  const change = { type, address, old: null, new: successor, action: "change", changed, forcing: [] } as const;
  return { change, cause: undefined, id, knownAs: [], dependsOn: [], sensitive: [[]] };
}

/** The last entry on each resource. */
export function entriesByResource(entries: readonly Entry[], planned?: Planned): Map<PlannedResource, Entry> {
  if (!planned || entries.length === 0) return new Map(latest(entries).map((entry) => [resourceIn(entry), entry]));
  const byKey = new Map(latest(entries).map((entry) => [entry.key, entry]));
  const entryOf = (resource: PlannedResource): [PlannedResource, Entry][] => {
    const entry = byKey.get(planned.keyOf(resource));
    return entry ? [[resource, entry]] : [];
  };
  const { resources } = planned.plan;
  const touched = resources.filter(isTouched).flatMap(entryOf);
  // Where all its changes are ignored, the plan shows nothing for a resource.
  const ignoring = new Set([...byKey.values()].filter(({ reasons }) => ofKind(reasons, "ignore").length > 0));
  for (const [, entry] of touched) ignoring.delete(entry);
  const alike = ignoring.size > 0 ? resources.flatMap(entryOf).filter(([, entry]) => ignoring.has(entry)) : [];
  // Of two objects that are equal in every value, `-target` may have left one out.
  const named = new Map(
    alike.flatMap(([resource, entry]) => (resource.change.address === entry.address ? [[entry, resource]] : [])),
  );
  const untouched = alike.filter(([resource, entry]) => (named.get(entry) ?? resource) === resource);
  return new Map([...touched, ...untouched]);
}

/**
 * Pulumi's update may have steps that its preview lacks, and other values. So an entry counts whatever the preview showed,
 * and a refusal is given without the preview's values.
 */
function entriesOfUpdate(entries: readonly Entry[], planned: Planned): Map<PlannedResource, Entry> {
  const byKey = new Map(planned.plan.resources.toReversed().map((each) => [planned.keyOf(each), each]));
  return new Map(entries.map((entry) => [(!entry.isRefused && byKey.get(entry.key)) || resourceIn(entry), entry]));
}

function denialOf(resource: PlannedResource, reasons: readonly Reason[]): Denial & { resource: PlannedResource } {
  if (reasons.some((reason) => reason.kind !== "forced" && reason.rule.isCreate))
    return { kind: "create", resource, reasons };
  const isDelete = ofKind(reasons, "deny", "unhonoured").length > 0;
  return { kind: ofKind(reasons, "move").length > 0 ? "move" : isDelete ? "delete" : "change", resource, reasons };
}

/** What the rules did in place, each thing once. A doubt that an apply has settled is no longer worth a word. */
function changesIn(report: Report, entries: Map<PlannedResource, Entry>, isApplied: boolean): InPlace[] {
  const noted = [...entries].flatMap(([resource, { reasons, isRefused }]): InPlace[] =>
    isRefused ? [] : [{ resource, reasons, outcome: ofKind(reasons, "forget").length > 0 ? "forgotten" : "kept" }],
  );
  const said = new Map<PlannedResource, Set<string>>();
  const isNews = (resource: PlannedResource, reason: Reason): boolean => {
    // A replacement that the engine imposes, as for `-replace`, takes the configured values.
    if (reason.kind === "ignore" && resource.cause !== undefined) return false;
    if (reason.kind === "forced" || (reason.kind === "undecided" && isApplied)) return false;
    const before = said.get(resource) ?? new Set();
    const key = JSON.stringify([reason.kind, reason.rule.file, reason.rule.line]);
    return !before.has(key) && Boolean(said.set(resource, before.add(key)));
  };
  for (const { resource, reasons } of report.deletes) for (const reason of reasons) isNews(resource, reason);
  return [...report.changes, ...noted]
    .map((each) => ({ ...each, reasons: each.reasons.filter((reason) => isNews(each.resource, reason)) }))
    .filter(({ reasons }) => reasons.length > 0)
    .sort((a, b) => a.resource.change.address.localeCompare(b.resource.change.address, "en", { numeric: true }));
}

/** The check's report with the backstops' part added. Its warnings are those that the listener has not had. */
export function accountOf({ ending, checked, events }: RunResult): Report {
  const report = checked?.report ?? NO_REPORT;
  const entries =
    checked?.report.engine === "pulumi"
      ? entriesOfUpdate(entriesIn(events), checked.planned)
      : entriesByResource(entriesIn(events), checked?.planned);
  const refused = [...entries]
    .filter(([, { isRefused, address }]) => isRefused && address !== undefined)
    .map(([resource, { reasons }]) => denialOf(resource, reasons));
  const refusedDeletes = refused.flatMap((each): Delete[] =>
    each.kind === "delete" ? [{ ...each, cause: "unknown", outcome: "denied" }] : [],
  );
  const orphaning = checked ? [] : [...entries.values()].filter(({ dependents }) => dependents?.length);
  return {
    ...report,
    deletes: ending.kind === "denied" ? report.deletes : [...report.deletes, ...refusedDeletes],
    changes: changesIn(report, entries, ending.kind === "applied"),
    denials: ending.kind === "denied" ? report.denials : refused,
    warnings: orphaning.map(dependentsWarning),
  };
}
