// A report in words, before it is laid out as text or Markdown.

import type { Reason } from "../lifecycle/reason.js";
import { explain, flagInWords, listed } from "../policy/explain.js";
import { ofKind, pathsOf } from "../policy/reasons.js";
import { shellLine } from "../text/shell.js";
import { isUrn, parseUrn } from "../text/urn.js";
import { overlap, type Path } from "../values/path.js";
import { noBackupInWords } from "./backups.js";
import { importIdOf } from "./import-ids.js";
import { shiftInWords } from "./moves/shifts.js";
import type { PlannedResource } from "./plan.js";
import { redacted } from "./redact.js";
import type { Delete, InPlace, Report } from "./report.js";
import { rootsInWords } from "./unknown-roots.js";

/** A sentence, or lines to copy. */
export type Part = string | { readonly code: readonly string[] };

export interface Entry {
  readonly outcome: string;
  /** An address, or `max-deletes`. */
  readonly subject: string;
  readonly summary: string;
  readonly parts: readonly Part[];
}

const WORST_FIRST = ["allowed", "warned", "forgotten", "kept", "ignored", "unguarded"];
const MOST_VALUES_SHOWN = 5;

/** SDKv2 (PlanResourceChange in helper/schema/grpc_provider.go) adds `id` to every replacement. */
export function forcingPaths({ change: { forcing } }: PlannedResource): readonly Path[] {
  const telling = forcing.filter((path) => path.length > 1 || path[0] !== "id");
  return telling.length > 0 ? telling : forcing;
}

export function causeInWords({ resource, cause }: Delete): string {
  const { change, deposed } = resource;
  const forcing = listed(forcingPaths(resource), redacted(resource).path);
  if (deposed !== undefined) return "delete of an old object that an earlier replacement left";
  switch (cause) {
    case "change":
      return `replacement, forced by ${forcing ? `the change to ${forcing}` : "a change"}`;
    case "requested":
      return `replacement, as requested${forcing && `, and forced by the change to ${forcing}`}`;
    case "tainted":
      return "replacement, as the object is tainted";
    case "removed":
      return `delete, as it was removed from the ${isUrn(change.address) ? "program" : "configuration"}`;
    case "unknown":
      return change.new === null ? "delete" : "replacement";
  }
}

export function sentencesOf(resource: PlannedResource, reasons: readonly Reason[]): string[] {
  const { path, values } = redacted(resource);
  return reasons.filter(({ kind }) => kind !== "forced").map((reason) => explain(reason, path, values));
}

/** A rule on the object names no path, so the values that force the replacement are given beside it. */
export function forcingValues({ resource, reasons, unknown }: Delete): string[] {
  const { path, values } = redacted(resource);
  const forcing = forcingPaths(resource);
  const said = pathsOf(ofKind(reasons, "deny", "forbid"));
  const unsaid = forcing.filter((each) => !said.some((other) => overlap(each, other)));
  const shown = unsaid.slice(0, MOST_VALUES_SHOWN).flatMap((each) => {
    const pair = values(each);
    return pair ? `\`${path(each)}\` goes from ${pair[0]} to ${pair[1]}.` : [];
  });
  // A rule on the path says this by itself.
  const doubt = unknown && said.length === 0 ? ["The new value is not known yet, and may turn out the same."] : [];
  return [...shown, ...doubt, ...(unknown ? rootsInWords(unknown) : [])];
}

/** The ID of a forgotten object, and the command that brings it back, if that is known. `engine` is `tofu` or `terraform`. */
export function importHint(resource: PlannedResource, engine: string): { sentence: string; command?: string } {
  const { address, type, new: successor } = resource.change;
  const { id } = redacted(resource);
  const known = id === undefined ? "The plan does not show its ID." : `Its ID is ${JSON.stringify(id)}.`;
  const importId = importIdOf(resource);
  if (importId === undefined)
    return { sentence: `${known} To manage it again, import it as its provider's documentation says.` };
  // After a replacement, the address belongs to the new object.
  const [suffix, target] = successor === null ? ["", address] : ["-old", `${type}.old`];
  const { token, name } = parseUrn(address);
  const words = isUrn(address) ? ["pulumi", "import", token, name + suffix] : [engine, "import", target];
  const sentence = `${known} To manage it again, ${isUrn(address) ? "" : "write a block for it and "}run:`;
  return { sentence, command: shellLine([...words, importId]) };
}

function importParts({ resource, outcome }: Delete | InPlace, engine: string): Part[] {
  if (outcome !== "forgotten") return [];
  const { sentence, command } = importHint(resource, engine);
  return command === undefined ? [sentence] : [sentence, { code: [command] }];
}

/** What the rules and the flags say of a delete that is not denied, and whether it can be undone. */
export function sentencesOfDelete({ resource, outcome, reasons, isUncounted }: Delete): string[] {
  const isOnlyFlag = outcome === "allowed" && ofKind(reasons, "lifted", "allow").length === 0;
  const effect = isUncounted ? "so `max-deletes` does not count it" : "though no rule denies it";
  return [
    ...(isOnlyFlag ? [`Allowed: ${flagInWords("--allow")} covers it, ${effect}.`] : []),
    ...sentencesOf(resource, reasons),
    ...(outcome === "forgotten" ? [] : [noBackupInWords(resource) ?? []].flat()),
  ];
}

function deleteEntry(found: Delete, engine: string): Entry {
  const { resource, outcome, rename, shift } = found;
  const { address } = resource.change;
  const parts = [
    ...sentencesOfDelete(found),
    ...(rename ? [`It looks renamed to \`${rename.to}\`. \`spandrel moves\` prints what keeps it.`] : []),
    ...(shift ? [shiftInWords(shift)] : []),
    ...importParts(found, engine),
  ];
  return { outcome, subject: address, summary: causeInWords(found), parts };
}

export function inPlaceSummary({ change }: PlannedResource): string {
  if (change.action === "create") return "create";
  if (change.previousAddress !== undefined) return `move from \`${change.previousAddress}\``;
  return change.changed.length > 0 ? "update" : "no change";
}

function inPlaceEntry(found: InPlace, engine: string): Entry {
  const { resource, outcome, reasons } = found;
  return {
    outcome,
    subject: resource.change.address,
    summary: outcome === "forgotten" ? "a new object, which the plan shows as an update" : inPlaceSummary(resource),
    parts: [...sentencesOf(resource, reasons), ...importParts(found, engine)],
  };
}

/** All that is not a denial. First comes what goes ahead though a rule objects, and last what no rule speaks of. */
export function worstFirst({ deletes, changes }: Report): (Delete | InPlace)[] {
  const found = [...deletes.filter(({ outcome }) => outcome !== "denied"), ...changes];
  const rank = ({ outcome, reasons }: Delete | InPlace): number =>
    WORST_FIRST.indexOf(outcome === "allowed" && reasons.length === 0 ? "unguarded" : outcome);
  return found.sort((a, b) => rank(a) - rank(b));
}

/** What a rule warns of. None of it is forgotten, so no engine's command is named. */
export const warnedEntries = (report: Report): Entry[] =>
  worstFirst(report)
    .filter(({ reasons }) => ofKind(reasons, "warn").length > 0)
    .flatMap((found) => (found.outcome === "warned" ? entryOf(found, "") : []));

const entryOf = (found: Delete | InPlace, engine: string): Entry =>
  "cause" in found ? deleteEntry(found, engine) : inPlaceEntry(found, engine);

export const otherEntries = (report: Report, engine: string): Entry[] =>
  worstFirst(report).map((found) => entryOf(found, engine));
