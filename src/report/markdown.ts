import { plain } from "../text/markdown.js";
import { count } from "../text/numbers.js";
import { type Comparison, type Entry, headline, placeOf, repetition, scopeOf, sectionsOf } from "./entries.js";

/** GitHub refuses a comment of more than 65,536 characters. */
const MAX_TABLE_CHARACTERS = 60_000;

/** Only a name of ordinary characters is safe between backticks in a table. */
const code = (text: string): string => (/^[\w./@ -]+$/.test(text) ? `\`${text}\`` : plain(text));

const row = (entry: Entry): string =>
  `| ${`${code(placeOf(entry))} ${repetition(entry)}`.trim()} | ${entry.change} | ${plain(entry.summary)} |`;

export function renderMarkdown({ from, to, changes, state }: Comparison): string {
  const sections = sectionsOf(changes);
  let room = MAX_TABLE_CHARACTERS;
  const parts = sections.map(({ title, breaking, entries }) => {
    const rows = entries.map(row).filter((line) => {
      room -= line.length + 1;
      return room >= 0;
    });
    const left = entries.length - rows.length;
    const body = [
      ...(rows.length > 0 ? [["| Where | Change | What happened |", "| --- | --- | --- |", ...rows].join("\n")] : []),
      ...(left > 0 ? [`${count(left, "more change")} would not fit. \`--format html\` has them all.`] : []),
    ].join("\n\n");
    const heading = `${title} (${entries.length})`;
    return breaking ? `### ${heading}\n\n${body}` : `<details><summary>${heading}</summary>\n\n${body}\n\n</details>`;
  });
  return [`## ${code(from)} → ${code(to)}`, plain(scopeOf({ state })), headline(sections), ...parts]
    .filter(Boolean)
    .join("\n\n");
}
