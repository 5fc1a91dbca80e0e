import { oneLine } from "../text/neutral.js";
import { type Comparison, type Entry, headline, placeOf, repetition, scopeOf, sectionsOf } from "./entries.js";

/** A heading and its entries, one to a line so that `grep` finds a type's. */
export function textSection(title: string, entries: readonly Entry[]): string {
  const width = entries.reduce((widest, { change }) => Math.max(widest, change.length), 0);
  const lines = entries.map((entry) => {
    const times = repetition(entry);
    return `  ${entry.change.padEnd(width)}  ${oneLine(`${placeOf(entry)}${times && ` (${times})`}: ${entry.summary}`)}`;
  });
  return [`${title} (${entries.length})`, ...lines].join("\n");
}

export function renderText({ from, to, changes, state }: Comparison): string {
  const sections = sectionsOf(changes);
  const head = [`${oneLine(from)} → ${oneLine(to)}`, scopeOf({ state }), headline(sections)].filter(Boolean).join("\n");
  return [head, ...sections.map(({ title, entries }) => textSection(title, entries))].join("\n\n");
}
