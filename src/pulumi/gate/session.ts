// What one `spandrel exec -- pulumi` tells the plugins of its run. It lives in a private folder that ends with the run.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { UserError } from "../../errors/user-error.js";
import type { Decisions } from "../../gate/decisions.js";
import { citedOnly } from "../../gate/journal.js";
import type { Reason } from "../../lifecycle/reason.js";
import type { MaxDeletes } from "../../rules/rule-set.js";
import type { Path } from "../../values/path.js";

/** It names the folder. Pulumi hands it to every plugin, and it switches off no rule. */
export const SESSION_VARIABLE = "SPANDREL_PULUMI_SESSION";

/** One version of a plugin that the stack uses, and the package that it is parameterized to, if any. */
export interface PluginUse {
  readonly name: string;
  readonly version?: string | undefined;
  readonly server?: string | undefined;
  readonly package?: { readonly name: string; readonly version: string } | undefined;
}

/** A `max-deletes`, as the plugins count against it. */
export interface Quota extends Pick<MaxDeletes, "value" | "file" | "line" | "finalIn"> {
  /** What is left of `value` beside the checked deletes that no plugin of Spandrel's will get. */
  readonly room: number;
}

/** What the check of the whole preview knows, and no plugin is told. */
export interface CheckedPreview {
  readonly decisions: Decisions;
  /** What aliases do, as pairs of the stored URN and the new one. */
  readonly moves: readonly (readonly [from: string, to: string])[];
  /** By URN: the changed paths of a replaced resource that are not why it is replaced. */
  readonly bystanders: Readonly<Record<string, readonly Path[]>>;
  /** By URN: a guarded resource that goes with this one and gets no delete of its own, as under `deletedWith`. */
  readonly takesAlong: Readonly<Record<string, { address: string; type: string; reasons: readonly Reason[] }>>;
  /** The URNs of the resources whose replacement sends no delete. */
  readonly retained: readonly string[];
  /** Where a rule forbids creates: every URN that the state or the preview has. */
  readonly previewed: readonly string[] | undefined;
  readonly quotas: readonly Quota[];
  /** The URNs of the resources whose ID repeats a secret. */
  readonly secretIds: readonly string[];
}

export interface Session {
  readonly version: 1;
  /** The Pulumi that runs, by its full path. */
  readonly program: string;
  /** Where `exec` runs, and so what its messages name files from. */
  readonly startDir: string;
  /** The project's folder, and the one whose rules hold. They differ only for an inline program. */
  readonly dir: string;
  readonly rulesDir: string;
  /** The names in this run's URNs. The stack's is known once it has a resource. */
  readonly stack: string | undefined;
  readonly projects: readonly string[];
  readonly plugins: readonly PluginUse[];
  readonly step:
    | { readonly kind: "ungated" }
    | ({ readonly kind: "preview" } & Pick<CheckedPreview, "retained">)
    | ({ readonly kind: "update" } & CheckedPreview);
}

const sessionFile = (folder: string): string => join(folder, "session.json");

/** The stack's resources before the run, as `pulumi stack export` gave them. */
export const storedFile = (folder: string): string => join(folder, "stored.json");

/** Each step starts plugins of its own, which read it anew. */
export function writeSession(folder: string, session: Session): void {
  writeFileSync(sessionFile(folder), JSON.stringify(session, citedOnly), { mode: 0o600 });
}

export interface OpenSession extends Session {
  readonly folder: string;
}

/** The session of this process, once it has been read. A plugin serves one step. */
let opened: OpenSession | undefined;

/** For a plugin. Undefined under a plain `pulumi`. */
export function ownSession(): OpenSession | undefined {
  const folder = process.env[SESSION_VARIABLE];
  if (opened || !folder || !existsSync(sessionFile(folder))) return opened;
  const session: Session = JSON.parse(readFileSync(sessionFile(folder), "utf8"));
  if (session.version !== 1)
    throw new UserError("another version of Spandrel started this run. Run `spandrel install` with that one.");
  opened = { ...session, folder };
  return opened;
}

/** Whether the whole preview of this run is checked, so that a plugin need not warn that it cannot count deletes. */
export const isGated = (): boolean => (ownSession()?.step.kind ?? "ungated") !== "ungated";

/** The folder whose rules a plugin of this project holds. */
export function rulesDirFor(projectDir: string): string {
  const session = ownSession();
  return session?.dir === projectDir ? session.rulesDir : projectDir;
}
