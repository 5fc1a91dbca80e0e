// A report for a terminal. Its warnings are left to the caller, as they go to another stream.
import { listed } from "../policy/explain.js";
import { ofKind, pathsOf } from "../policy/reasons.js";
import {
  ALLOWED_BY_FLAG,
  type AllowCommand,
  denialEntries,
  type Entry,
  importHint,
  otherEntries,
  type Part,
  sentencesOf,
  totals,
} from "./entries.js";
import { redacted } from "./redact.js";
import type { InPlace, Report } from "./report.js";

export type { AllowCommand };

/** A line break in a name must not start what looks like another entry. */
const inOneLine = (text: string): string => text.trimEnd().replaceAll(/\r?\n/g, " ");

const linesOf = (part: Part): string[] =>
  typeof part === "string" ? [`  ${part}`] : part.code.map((line) => `    ${line}`);

const written = ({ outcome, subject, summary, parts }: Entry): string =>
  [`${outcome}: ${subject}: ${summary}`, ...parts.flatMap(linesOf)].map(inOneLine).join("\n");

/** Only what stops the run. */
export const renderDenials = (report: Report, command: AllowCommand): string =>
  denialEntries(report, command).map(written).join("\n\n");

/** Denials come last, where a terminal leaves them in sight. `engine` is the command that imports. */
export function renderText(report: Report, command: AllowCommand, engine = "terraform"): string {
  const others = otherEntries(report, engine).map(written).join("\n");
  return [others, renderDenials(report, command), totals(report)].filter(Boolean).join("\n\n");
}

const MOST_IGNORED_NAMED = 5;

/** Such changes are there in every run, so they share one line. */
function ignoredLine(found: readonly InPlace[]): string[] {
  const ignored = found.flatMap(({ resource, reasons }) =>
    ofKind(reasons, "ignore").length > 0 ? { resource, reasons: ofKind(reasons, "ignore") } : [],
  );
  if (ignored.length === 0) return [];
  const named = ignored
    .slice(0, MOST_IGNORED_NAMED)
    .map(
      ({ resource, reasons }) => `${listed(pathsOf(reasons), redacted(resource).path)} of ${resource.change.address}`,
    );
  const rest = ignored.length > named.length ? [`and changes to ${ignored.length - named.length} more`] : [];
  const rules = new Set(ignored.flatMap(({ reasons }) => reasons.map(({ rule }) => `${rule.file}:${rule.line}`)));
  return [`  Ignored (${[...rules].join(", ")}): ${[...named, ...rest].join("; ")}.`];
}

/** One line for each resource that a rule or `--allow` spoke of without denying it. Empty if there is none. */
export function renderSummary({ deletes, changes }: Report, engine = "terraform"): string {
  const lines = new Map<object, string>();
  for (const { resource, outcome, reasons: all } of [...deletes, ...changes]) {
    const reasons = all.filter(({ kind }) => kind !== "ignore");
    if (reasons.length === 0 && all.length > 0) continue;
    if (outcome === "denied" || (outcome === "unguarded" && reasons.length === 0)) continue;
    const sentences = reasons.length > 0 ? sentencesOf(resource, reasons) : [ALLOWED_BY_FLAG];
    const hint = outcome === "forgotten" ? importHint(resource, engine) : undefined;
    const start = lines.get(resource) ?? `  ${resource.change.address}:`;
    const wayBack = [hint?.sentence ?? [], hint?.command ? `\`${hint.command}\`` : []].flat();
    lines.set(resource, [start, ...sentences, ...wayBack].join(" "));
  }
  const said = [...lines.values(), ...ignoredLine(changes)];
  return said.length === 0 ? "" : ["What Spandrel's rules did:", ...said].map(inOneLine).join("\n");
}
