// The engine tells a plugin neither that a resource has an alias, nor that an object was replaced in an earlier run.
// Both are in the stack's state, which `pulumi stack export` reads while the run holds the lock.
import { existsSync, readFileSync } from "node:fs";
import { UserError } from "../../errors/user-error.js";
import { remembered } from "../../rules/lint/known.js";
import { parseUrn } from "../../text/urn.js";
import { backstopFor } from "../gate/backstop.js";
import { ownSession, storedFile } from "../gate/session.js";
import { type Exported, exportStack } from "../state/export.js";

/** One that has `delete` has been replaced, and waits for its delete. */
export type StoredObject = Exported;

/** Each way of reading it is tried once in a run, before the first step that needs it. */
export class StackState {
  readonly #exports = new Map<string, Promise<StoredObject[]>>();

  constructor(private readonly projectDir: string) {}

  #export(args: readonly string[]): Promise<StoredObject[]> {
    return remembered(this.#exports, args.join(), async () => {
      const stored = await exportStack({ program: "pulumi", args, env: process.env, cwd: this.projectDir });
      return stored instanceof UserError ? [] : stored;
    });
  }

  /** What the gate has exported before the run. */
  #ofGate(urn: string): Promise<StoredObject[]> | undefined {
    const folder = backstopFor(urn) && ownSession()?.folder;
    if (!folder || !existsSync(storedFile(folder))) return undefined;
    return remembered(this.#exports, "gate", async () => JSON.parse(readFileSync(storedFile(folder), "utf8")));
  }

  /**
   * The objects of the stack that has this one, or undefined if that cannot be read. A URN does not name the
   * organization, so the stack of that name may be another, and then the selected stack is tried.
   */
  async around(urn: string, id: string, flags: readonly string[] = []): Promise<StoredObject[] | undefined> {
    const known = flags.length === 0 && this.#ofGate(urn);
    if (known) return known;
    const prefix = `${urn.split("::", 2).join("::")}::`;
    for (const selection of [[`--stack=${parseUrn(urn).stack}`], []]) {
      const objects = await this.#export([...selection, ...flags]);
      if (objects.some((each) => each.urn.startsWith(prefix) && (each.id === id || each.urn === urn))) return objects;
    }
    return undefined;
  }
}
