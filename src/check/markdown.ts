// A report as a comment on a pull request. The author of that request chose the addresses and values in it.

import { plain } from "../text/markdown.js";
import { neutral } from "../text/neutral.js";
import { count } from "../text/numbers.js";
import { type Entry, otherEntries, type Part } from "./entries.js";
import { headline, risksIn } from "./headline.js";
import type { PlannedResource } from "./plan.js";
import { denialGroups } from "./refusal.js";
import type { CheckResult, Report } from "./report.js";
import { type AllowCommand, waysInPullRequest } from "./ways-forward.js";

/** GitHub refuses a comment of more than 65,536 characters. The rest is for headings, and the pipeline's own words. */
export const MOST_BYTES = 62_000;
const LONGEST_TEXT = 2000;

const cut = (text: string): string => (text.length > LONGEST_TEXT ? `${text.slice(0, LONGEST_TEXT)}…` : text);

/** Only a name of ordinary characters goes between backticks. */
export const code = (text: string): string => (/^[\w.:$/"[\]* -]+$/.test(text) ? `\`${text}\`` : plain(text));

/** The backticks in a sentence are Spandrel's or a user's, so what lies between them is escaped all the same. */
export const sentence = (text: string): string =>
  cut(text)
    .split(/(?<=^|[ (])`([^`]+)`(?=$|[ .,:)])/)
    .map((piece, index) => (index % 2 === 1 ? code(piece) : piece.replace(/\S(.*\S)?/s, plain)))
    .join("")
    .replaceAll(/\s+/g, " ");

/** In a list item, each line of a fence must keep the item's indent. */
function written(part: Part): string {
  if (typeof part === "string") return `  ${sentence(part)}`;
  const lines = part.code.map((line) => neutral(line).replaceAll("\n", "\\n"));
  if (lines.some((line) => line.length > LONGEST_TEXT)) return "  (Too long to show here.)";
  const longest = Math.max(2, ...(lines.join().match(/`+/g) ?? []).map((run) => run.length));
  const fence = "`".repeat(longest + 1);
  return [fence, ...lines, fence].map((line) => `  ${line}`).join("\n");
}

const brief = ({ outcome, subject, summary }: Entry): string =>
  `- **${outcome}** ${code(cut(subject))}: ${sentence(summary)}`;

const full = (entry: Entry): string => [brief(entry), ...entry.parts.map(written)].join("\n\n");

/** The cause of a group stands above its first entry. */
function denialBlocks(report: Report): string[] {
  return denialGroups(report).flatMap(({ entries, cause }) =>
    entries.map((entry, index) => [...(index === 0 ? cause.map(sentence) : []), brief(entry)].join("\n\n")),
  );
}

/** A list item, which starts with its first sentence. */
const wayBlock = (parts: readonly Part[]): string => `-${parts.map(written).join("\n\n").slice(1)}`;

export const sizeOf = (text: string): number => Buffer.byteLength(text) + 2;

/** As many items as fit in `room`. Where not all fit in full, the later ones are given briefly. */
export function fitted<Item>(
  items: readonly Item[],
  room: number,
  long: (item: Item) => string,
  short = long,
): string[] {
  const take = (from: number, limit: number, write: (item: Item) => string): string[] => {
    const texts: string[] = [];
    let left = limit;
    for (const item of items.slice(from)) {
      const text = write(item);
      left -= sizeOf(text);
      if (left < 0) break;
      texts.push(text);
    }
    return texts;
  };
  const all = take(0, room, long);
  if (all.length === items.length) return all;
  const first = take(0, room / 3, long);
  return [...first, ...take(first.length, room - sizeOf(first.join("\n\n")), short)];
}

export const warningItem = (text: string): string => `- Warning: ${sentence(text)}`;

/** What is let through although a rule is against it, and all the rest. */
function allowedAndOthers({ report, engine }: CheckResult): Entry[][] {
  const allowed = new Set(risksIn(report).flatMap(({ outcome, resource }) => (outcome === "allowed" ? resource : [])));
  return [true, false].map((wanted) => {
    const isWanted = ({ resource }: { resource: PlannedResource }): boolean => allowed.has(resource) === wanted;
    return otherEntries(
      { ...report, deletes: report.deletes.filter(isWanted), changes: report.changes.filter(isWanted) },
      engine,
    );
  });
}

/** The sections of one plan, in about `bytes`. `level` is the marks of their headings. */
export function reportBlocks(result: CheckResult, command: AllowCommand, level: string, bytes: number): string[] {
  const { report } = result;
  const blocks: string[] = [];
  function section<Item>(title: string, items: readonly Item[], fit: (room: number) => string[]): void {
    if (items.length === 0) return;
    const texts = fit(bytes - sizeOf(blocks.join("\n\n")));
    const left = items.length - texts.length;
    blocks.push(`${level} ${title} (${items.length})`, ...texts);
    if (left > 0) blocks.push(`${count(left, "more line")} would not fit. \`--format text\` has them all.`);
  }
  const [denials, ways] = [denialBlocks(report), waysInPullRequest(result, command)];
  const [allowed = [], others = []] = allowedAndOthers(result);
  section("Denied", denials, (room) => fitted(denials, room * (allowed.length > 0 ? 0.4 : 0.75), String));
  section("Allowed by an exception", allowed, (room) => fitted(allowed, room * 0.75, full, brief));
  section("What to change", ways, (room) => fitted(ways, room * 0.75, wayBlock));
  section("Warnings", report.warnings, (room) => fitted(report.warnings, others.length ? room / 2 : room, warningItem));
  section("Other deletes and changes", others, (room) => fitted(others, room, full, brief));
  return blocks;
}

export const renderMarkdown = (result: CheckResult, command: AllowCommand): string =>
  ["## Spandrel check", headline(result.report), ...reportBlocks(result, command, "###", MOST_BYTES)].join("\n\n");
