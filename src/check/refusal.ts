// What stops a run, grouped by cause. ways-forward.ts has what can be done about it.
import { explain, valuesInWords } from "../policy/explain.js";
import { noBackupInWords } from "./backups.js";
import { causeInWords, type Entry, forcingValues, inPlaceSummary } from "./entries.js";
import { groupBy } from "./group.js";
import { tooManyDeletes } from "./max-deletes.js";
import type { PlannedResource } from "./plan.js";
import { redacted } from "./redact.js";
import type { Delete, Denial, Report } from "./report.js";

/** The resources of which the rules say the same. */
export interface DenialGroup {
  /** Each is one line, with all that is true of that resource alone. */
  readonly entries: readonly Entry[];
  readonly cause: readonly string[];
}

function described(denial: Denial, deleted: ReadonlyMap<PlannedResource, Delete>): { entry: Entry; cause: string[] } {
  const entry = (subject: string, summary: string): Entry => ({ outcome: "denied", subject, summary, parts: [] });
  if (denial.kind === "max-deletes")
    return { entry: entry("max-deletes", "too many deletes"), cause: [tooManyDeletes(denial)] };
  const { resource } = denial;
  const reasons = denial.reasons.filter(({ kind }) => kind !== "forced");
  const { path, values } = redacted(resource);
  const found = deleted.get(resource);
  const own = new Set([
    ...reasons.flatMap((reason) => valuesInWords(reason, path, values)),
    ...(found ? [...forcingValues(found), noBackupInWords(resource) ?? []].flat() : []),
  ]);
  const what = found ? causeInWords(found) : inPlaceSummary(resource);
  return {
    entry: entry(resource.change.address, own.size > 0 ? `${what}. ${[...own].join(" ")}` : what),
    cause: [...new Set(reasons.map((reason) => explain(reason, path)))],
  };
}

const WORST_FIRST: readonly Denial["kind"][] = ["delete", "change", "create", "move", "max-deletes"];

export function denialGroups({ deletes, denials }: Report): DenialGroup[] {
  const deleted = new Map(deletes.map((found) => [found.resource, found]));
  const all = denials
    .toSorted((a, b) => WORST_FIRST.indexOf(a.kind) - WORST_FIRST.indexOf(b.kind))
    .map((denial) => described(denial, deleted));
  return [...groupBy(all, ({ cause }) => [cause.join("\n")]).values()].map((members) => ({
    entries: members.map(({ entry }) => entry),
    cause: members[0]?.cause ?? [],
  }));
}
