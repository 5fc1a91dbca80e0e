// A report for a terminal. Its warnings are left to the caller, as they go to another stream.
import { listed } from "../policy/explain.js";
import { ofKind, pathsOf } from "../policy/reasons.js";
import {
  type Entry,
  importHint,
  otherEntries,
  type Part,
  sentencesOf,
  sentencesOfDelete,
  worstFirst,
} from "./entries.js";
import { headline, kindsInWords } from "./headline.js";
import { redacted } from "./redact.js";
import { type DenialGroup, denialGroups } from "./refusal.js";
import type { InPlace, Report } from "./report.js";
import { type AllowCommand, waysForward } from "./ways-forward.js";

export type { AllowCommand };

/** A line break in a name must not start what looks like another entry. */
const inOneLine = (text: string): string => text.trimEnd().replaceAll(/\r?\n/g, " ");

export const linesOf = (part: Part): string[] =>
  typeof part === "string" ? [part] : part.code.map((line) => `  ${line}`);

const indented = (parts: readonly Part[]): string[] => parts.flatMap(linesOf).map((line) => `  ${line}`);

const entryLines = ({ outcome, subject, summary, parts }: Entry): string[] => [
  `${outcome}: ${subject}: ${summary}`,
  ...indented(parts),
];

const groupLines = ({ entries, cause }: DenialGroup): string[] => [...entries.flatMap(entryLines), ...indented(cause)];

export const paragraphs = (...blocks: readonly string[][]): string =>
  blocks
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.map(inOneLine).join("\n"))
    .join("\n\n");

/** What stops the run, and then the ways forward. `others` is for a run that ends here, with no summary. */
export function renderDenials(report: Report, command: AllowCommand, others: readonly Entry[] = []): string {
  const named = report.denials.flatMap((denial) => (denial.kind === "max-deletes" ? [] : denial));
  const title = named.length > 0 ? [`Denied: ${kindsInWords(named)}.`] : [];
  return paragraphs(
    title,
    denialGroups(report).flatMap(groupLines),
    others.flatMap(entryLines),
    waysForward(report, command).flat().flatMap(linesOf),
  );
}

/** The ways forward come last, where a terminal leaves them in sight. `engine` is the command that imports. */
export const renderText = (report: Report, command: AllowCommand, engine = "terraform", ways = waysForward): string =>
  paragraphs(
    [headline(report)],
    denialGroups(report).flatMap(groupLines),
    otherEntries(report, engine).flatMap(entryLines),
    ways(report, command).flat().flatMap(linesOf),
  );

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
export function renderSummary(report: Report, engine = "terraform"): string {
  const lines = new Map<object, string>();
  for (const found of worstFirst(report)) {
    const { resource, outcome, reasons: all } = found;
    const reasons = all.filter(({ kind }) => kind !== "ignore");
    if (reasons.length === 0 && all.length > 0) continue;
    if (outcome === "unguarded" && reasons.length === 0) continue;
    const sentences = "cause" in found ? sentencesOfDelete({ ...found, reasons }) : sentencesOf(resource, reasons);
    const hint = outcome === "forgotten" ? importHint(resource, engine) : undefined;
    const start = lines.get(resource) ?? `  ${resource.change.address}:`;
    const wayBack = [hint?.sentence ?? [], hint?.command ? `\`${hint.command}\`` : []].flat();
    lines.set(resource, [start, ...sentences, ...wayBack].join(" "));
  }
  const said = [...lines.values(), ...ignoredLine(report.changes)];
  return said.length === 0 ? "" : ["What Spandrel's rules did:", ...said].map(inOneLine).join("\n");
}
