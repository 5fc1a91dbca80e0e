// What the proxies of one engine process tell `exec`. `overriding` empties it before each such process.
import { appendFileSync, existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { CitedRule, Reason } from "../../lifecycle/reason.js";
import type { Address } from "../../policy/address.js";
import type { Rule } from "../../rules/rule.js";

/** What the rules said of one stored object. */
export interface Entry {
  readonly type: string;
  /** From `objectKey`. */
  readonly key: string;
  readonly reasons: readonly Reason[];
  readonly isRefused: boolean;
  readonly address?: Address | undefined;
  /** Left out if it is sensitive. */
  readonly id?: string | undefined;
  /** Of a forgotten object, in a run whose plan nobody sees: what depends on it, and no rule would forget. */
  readonly dependents?: readonly Address[] | undefined;
}

const MOST_NAMED = 10;

export const dependentsWarning = ({ address, dependents = [] }: Pick<Entry, "address" | "dependents">): string =>
  `${address} is forgotten, but not what depends on it: ${dependents.slice(0, MOST_NAMED).join(", ")}` +
  `${dependents.length > MOST_NAMED ? " and more" : ""}. Where the plan deletes or replaces one of these, the object ` +
  "that is left behind loses whatever that adds to it. To leave it whole, forget that one too.";

/** For `JSON.stringify`: a rule is written as it is cited. */
export function citedOnly(_key: string, value: unknown): unknown {
  if (typeof value !== "object" || value === null || !("resources" in value && "action" in value)) return value;
  const { file, line, action, because, order } = value as Rule;
  return { file, line, action, because, order } satisfies CitedRule;
}

const journalFile = (folder: string): string => join(folder, "journal");

function append(folder: string, line: Entry | { readonly started: string }): void {
  appendFileSync(journalFile(folder), `${JSON.stringify(line, citedOnly)}\n`, { mode: 0o600 });
}

function linesOf(folder: string): (Entry | { readonly started: string })[] {
  const text = existsSync(journalFile(folder)) ? readFileSync(journalFile(folder), "utf8") : "";
  return text
    .split("\n")
    .slice(0, -1)
    .map((line) => JSON.parse(line));
}

export const clearJournal = (folder: string): void => rmSync(journalFile(folder), { force: true });
export const noteEntry = (folder: string, entry: Entry): void => append(folder, entry);
export const noteStart = (folder: string, source: string): void => append(folder, { started: source });

/** The sources of the providers that the engine reached through Spandrel. */
export const startedProxies = (folder: string): string[] =>
  linesOf(folder).flatMap((line) => ("started" in line ? line.started : []));

/** The last word on each object: an apply plans it once more, with more known. */
export function latest(entries: readonly Entry[]): Entry[] {
  const byKey = new Map<string, Entry>();
  for (const entry of entries) byKey.set(entry.key, { ...byKey.get(entry.key), ...entry });
  return [...byKey.values()];
}

export const readJournal = (folder: string): Entry[] => latest(linesOf(folder).filter((line) => "key" in line));
