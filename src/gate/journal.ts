// What the backstops of a run tell `exec`: typed events, one line of JSON each, in a file of the run's private folder.

import { appendFileSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { CitedRule, Reason } from "../lifecycle/reason.js";
import type { Address } from "../policy/address.js";
import type { Place } from "../policy/model.js";
import type { Rule } from "../rules/rule.js";
import type { MaxDeletes } from "../rules/rule-set.js";
import { firstNames } from "../text/list.js";

/** What the rules said of one stored object. */
export interface Entry {
  readonly type: string;
  /** As the engine's `keyOf` gives it. */
  readonly key: string;
  readonly reasons: readonly Reason[];
  readonly isRefused: boolean;
  readonly address?: Address | undefined;
  /** Left out if it is sensitive. */
  readonly id?: string | undefined;
  /** Of a forgotten object, in a run whose plan nobody sees: what depends on it, and no rule would forget. */
  readonly dependents?: readonly Address[] | undefined;
}

export type JournalEvent =
  /** The engine has reached this provider through Spandrel. */
  | { readonly kind: "started"; readonly source: string }
  | { readonly kind: "ruled"; readonly entry: Entry }
  /** The proxy took an object to be at this place. `rules` has the positions of those that name one of its changes. */
  | ({ readonly kind: "placed"; readonly place: Place; readonly rules: readonly number[] } & Pick<
      Entry,
      "type" | "key"
    >)
  /** The plan is made anew, so what the rules said up to here no longer counts. */
  | { readonly kind: "set-aside" }
  /** The provider was sent the delete, and reported no error. */
  | ({ readonly kind: "deleted" } & Pick<Entry, "type" | "key" | "address" | "id">)
  /** An apply has failed, and nothing tells which of its deletes were made. */
  | { readonly kind: "deletes-unseen" }
  /** Under Pulumi: the engine was told that the object is deleted, and the provider was sent nothing. */
  | ({ readonly kind: "left-out" } & Pick<Entry, "type" | "key" | "address" | "id">)
  /** Under Pulumi: the update came to more deletes than its preview showed, and this one was refused. */
  | {
      readonly kind: "over-limit";
      readonly address: Address;
      readonly limit: Pick<MaxDeletes, "value" | "file" | "line">;
    };

const MOST_NAMED = 10;

export const dependentsWarning = ({ address, dependents = [] }: Pick<Entry, "address" | "dependents">): string =>
  `${address} is forgotten, but not what depends on it: ${firstNames(dependents, MOST_NAMED)}. ` +
  "Where the plan deletes or replaces one of these, the object " +
  "that is left behind loses whatever that adds to it. To leave it whole, forget that one too.";

/** For `JSON.stringify`: a rule is written as it is cited. */
export function citedOnly(_key: string, value: unknown): unknown {
  if (typeof value !== "object" || value === null || !("resources" in value && "action" in value)) return value;
  const { file, line, action, because, order, isCreate, onlyWarns, finalIn } = value as Rule;
  return { file, line, action, because, order, isCreate, onlyWarns, finalIn } satisfies CitedRule;
}

const journalFile = (folder: string): string => join(folder, "journal");

/** One write to a file that is open for appending is not mixed with that of another process. */
export function writeEvent(folder: string, event: JournalEvent): void {
  appendFileSync(journalFile(folder), `${JSON.stringify(event, citedOnly)}\n`, { mode: 0o600 });
}

/** Every event so far, in order. A last line that is still being written is left out. */
export function readJournal(folder: string): JournalEvent[] {
  const text = existsSync(journalFile(folder)) ? readFileSync(journalFile(folder), "utf8") : "";
  return text
    .split("\n")
    .slice(0, -1)
    .map((line) => JSON.parse(line));
}

/** The last word on each object: an apply plans it once more, with more known. */
export function latest(entries: readonly Entry[]): Entry[] {
  const byKey = new Map<string, Entry>();
  for (const entry of entries) byKey.set(entry.key, { ...byKey.get(entry.key), ...entry });
  return [...byKey.values()];
}

export function entriesIn(events: readonly JournalEvent[]): Entry[] {
  const current = events.slice(events.findLastIndex(({ kind }) => kind === "set-aside") + 1);
  return latest(current.flatMap((event) => (event.kind === "ruled" ? event.entry : [])));
}
