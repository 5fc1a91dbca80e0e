import { oneLine } from "../text/neutral.js";
import { count } from "../text/numbers.js";
import type { Change } from "../upgrade/change.js";
import type { UpgradeImpact } from "../upgrade/impact.js";
import type { InUse } from "../upgrade/types-in-use.js";
import { entriesOf } from "./entries.js";
import { textSection } from "./text.js";

/** More harmless changes than this would bury the others, and are only counted. */
const MOST_HARMLESS = 40;

const NO_WAY_DOWN = `A provider can upgrade stored state, but never downgrade it. A resource of these types that the newer version has
created, updated or refreshed can be neither changed nor deleted by the older one. Go back to the newer version, or take
each such resource out with \`pulumi state delete\` and import it. --state shows which they are.`;

/** A state does not say which data sources a program calls, so those that need an edit are named at least. */
function leftOut({ unreadable, toEdit, kept, harmless }: UpgradeImpact, inUse: InUse, diffCommand: string): string[] {
  const others = entriesOf([...unreadable, ...toEdit, ...kept, ...harmless].filter((change) => !inUse(change))).length;
  const dataSources = new Set(toEdit.flatMap(({ kind, type }) => (kind === "data" ? oneLine(type) : [])));
  const lines = [
    others > 0 &&
      `Not shown: ${count(others, "change")} to types that the stack does not hold. To see them: ${diffCommand}`,
    dataSources.size > 0 &&
      `These data sources need an edit if your program calls them: ${[...dataSources].join(", ")}.`,
  ].filter(Boolean);
  return lines.length > 0 ? [lines.join("\n")] : [];
}

/** What an upgrade means to a program. `diffCommand` is what lists every change. */
export function renderImpact(impact: UpgradeImpact, diffCommand: string, inUse?: InUse): string {
  const shown = (changes: readonly Change[]): readonly Change[] => (inUse ? changes.filter(inUse) : changes);
  const section = (title: string, changes: readonly Change[]): string[] =>
    changes.length > 0 ? [textSection(title, entriesOf(changes))] : [];
  const [unreadable, toEdit, harmless] = [shown(impact.unreadable), shown(impact.toEdit), shown(impact.harmless)];
  const others = entriesOf(harmless).length;
  const subject = inUse ? "the stack's resources" : "your program";
  return [
    ...section("Stored state that would not survive", unreadable),
    ...(unreadable.length > 0 ? [NO_WAY_DOWN] : []),
    ...section("To edit, where your program uses them", toEdit),
    ...section("Kept working", shown(impact.kept)),
    ...(others > MOST_HARMLESS
      ? [`${count(others, "other change")} break no program. To see them: ${diffCommand}`]
      : section("Other changes", harmless)),
    ...(toEdit.length === 0 ? [`Nothing in the schema calls for an edit of ${subject}.`] : []),
    ...(inUse ? leftOut(impact, inUse, diffCommand) : []),
  ].join("\n\n");
}
