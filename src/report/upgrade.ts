import type { Change } from "../upgrade/change.js";
import type { Outcome } from "../upgrade/outcome.js";
import { count, entriesOf } from "./entries.js";
import { textSection } from "./text.js";

/** More harmless changes than this would bury the others, and are only counted. */
const MOST_HARMLESS = 40;

const NO_WAY_DOWN = `A provider can upgrade stored state, but never downgrade it. A resource of these types that the newer version has
created, updated or refreshed can be neither changed nor deleted by the older one. Go back to the newer version, or take
each such resource out with \`pulumi state delete\` and import it. --state shows which they are.`;

/** What an upgrade means to a program. `diffCommand` is what lists every change. */
export function renderOutcome({ unreadable, toEdit, kept, harmless }: Outcome, diffCommand: string): string {
  const section = (title: string, changes: readonly Change[]): string[] =>
    changes.length > 0 ? [textSection(title, entriesOf(changes))] : [];
  const others = entriesOf(harmless).length;
  return [
    ...section("Stored state that would not survive", unreadable),
    ...(unreadable.length > 0 ? [NO_WAY_DOWN] : []),
    ...section("To edit, where your program uses them", toEdit),
    ...section("Kept working", kept),
    ...(others > MOST_HARMLESS
      ? [`${count(others, "other change")} break no program. To see them: ${diffCommand}`]
      : section("Other changes", harmless)),
    ...(toEdit.length === 0 ? ["Nothing in the schema calls for an edit of your program."] : []),
  ].join("\n\n");
}
