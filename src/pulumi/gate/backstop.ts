// The gate as a plugin of Spandrel's sees it: what was decided with the whole preview, and the journal of the run.
import { writeFileSync } from "node:fs";
import { isAbsolute, join, relative, resolve } from "node:path";
import { codeOf, UserError } from "../../errors/user-error.js";
import type { CheckedDelete } from "../../gate/decisions.js";
import { writeEvent } from "../../gate/journal.js";
import type { Reason } from "../../lifecycle/reason.js";
import { coversAddress } from "../../policy/address.js";
import { canLift, explain } from "../../policy/explain.js";
import { optionsIn, type RunOptions, VARIABLE_OF } from "../../policy/options.js";
import { ofKind } from "../../policy/reasons.js";
import { count } from "../../text/numbers.js";
import { parseUrn } from "../../text/urn.js";
import { formatPath, type Path } from "../../values/path.js";
import { howToAllow } from "../protocol/advice.js";
import { type CheckedPreview, type OpenSession, ownSession, type Quota } from "./session.js";

/** What the gate and the plugins both know an object by. An ID is needed only where others may share its URN. */
export const keyOf = (urn: string, id?: string): string => JSON.stringify(id === undefined ? [urn] : [urn, id]);

/** An object as the engine's `Delete` names it. */
export interface Doomed {
  readonly urn: string;
  readonly id: string;
  /** The type and the ID as a report gives them. The ID is undefined if it may be secret. */
  readonly shown: { readonly type: string; readonly id: string | undefined };
}

/** A delete that the check has seen. `address` is the URN that the resource has after any alias. */
export interface Foreseen extends CheckedDelete {
  readonly key: string;
  readonly previousAddress: string | undefined;
}

export class Backstop {
  readonly #checked: CheckedPreview | undefined;
  readonly #movedTo: ReadonlyMap<string, string>;
  readonly #movedFrom: ReadonlyMap<string, string>;
  readonly #retained: ReadonlySet<string>;
  readonly #previewed: ReadonlySet<string> | undefined;
  /** The first place in each quota that may still be free. */
  readonly #next = new Map<Quota, number>();
  /** The objects that have a place. An `onError` hook may have the engine send a delete again. */
  readonly #counted = new Set<string>();
  /** By URN. A wrapper says this apart from the rest, and only the last entry on a resource counts. */
  readonly #ignored = new Map<string, readonly Reason[]>();

  constructor(private readonly session: OpenSession) {
    this.#checked = session.step.kind === "update" ? session.step : undefined;
    this.#retained = new Set(session.step.kind === "ungated" ? [] : session.step.retained);
    this.#previewed = this.#checked?.previewed && new Set(this.#checked.previewed);
    this.#movedTo = new Map(this.#checked?.moves);
    this.#movedFrom = new Map(this.#checked?.moves.map(([from, to]) => [to, from]));
  }

  /** Whether this is the update that follows a checked preview. */
  get isUpdate(): boolean {
    return this.#checked !== undefined;
  }

  /** Whether this is a preview that the gate will check. */
  get isPreview(): boolean {
    return this.session.step.kind === "preview";
  }

  /** The URN that the preview showed an alias to take this resource from. */
  movedFrom(urn: string): string | undefined {
    return this.#movedFrom.get(urn);
  }

  /** The engine tells no plugin of `retainOnDelete`. */
  isRetained(urn: string): boolean {
    return this.#retained.has(urn);
  }

  /** Whether the check has seen the resource's current object deleted or forgotten. */
  isForeseenToGo(urn: string): boolean {
    return this.#checked?.decisions.deletes[keyOf(urn)] !== undefined;
  }

  /** Whether the rules with `create` have yet to see this resource, as one that is declared inside `apply`. */
  isUnpreviewed(urn: string): boolean {
    return this.#previewed?.has(urn) === false;
  }

  bystandersOf(urn: string): readonly Path[] {
    return this.#checked?.bystanders[urn] ?? [];
  }

  /** The engine deletes an aliased resource's old object under either URN, depending on the order of the replacement. */
  foreseen(urn: string, id: string): Foreseen | undefined {
    const addresses = [urn, this.#movedTo.get(urn) ?? []].flat();
    for (const key of addresses.flatMap((address) => [keyOf(address, id), keyOf(address)])) {
      const found = this.#checked?.decisions.deletes[key];
      if (found && (found.id ?? id) === id) return { ...found, key, previousAddress: this.movedFrom(found.address) };
    }
    return undefined;
  }

  /** The key under which the journal has the end of this object. */
  keyOfDelete({ urn, id }: Pick<Doomed, "urn" | "id">): string {
    return this.foreseen(urn, id)?.key ?? keyOf(urn, id);
  }

  /** The rules have stopped a step of this resource. */
  refused(urn: string, type: string, reasons: readonly Reason[]): void {
    this.#write(urn, type, reasons, true);
  }

  /** What the rules did in the update. Of a preview, the check says as much by itself, except for what was ignored. */
  ruled(urn: string, type: string, reasons: readonly Reason[]): void {
    const ignored = [...(this.#ignored.get(urn) ?? []), ...ofKind(reasons, "ignore")];
    if (ignored.length > 0) this.#ignored.set(urn, ignored);
    const told = [...ignored, ...(this.isUpdate ? ofKind(reasons, "keep", "forget", "warn", "lifted") : [])];
    if (told.length > 0) this.#write(urn, type, told, false);
  }

  /** Throws if a delete that no rule denies of itself would take a guarded object along, or be one too many. */
  admit(object: Doomed): void {
    const { urn, id } = object;
    const foreseen = this.foreseen(urn, id);
    const along = foreseen ? undefined : this.#checked?.takesAlong[urn];
    if (along) {
      this.refused(along.address, along.type, along.reasons);
      const why = along.reasons.map((reason) => explain(reason, formatPath));
      const lead = `Delete refused: the preview did not show it, and ${along.address} would go with it.`;
      throw new UserError(
        [lead, ...why, ...(canLift(along.reasons) ? [howToAllow(along.address, "up")] : [])].join("\n"),
      );
    }
    if (this.#counted.has(keyOf(urn, id))) return;
    const addresses = [urn, foreseen?.address ?? [], foreseen?.previousAddress ?? []].flat();
    const isAllowed = optionsIn(process.env).allowed.some((pattern) =>
      addresses.some((each) => coversAddress(pattern, each)),
    );
    for (const [index, quota] of this.#checked?.quotas.entries() ?? []) {
      if ((isAllowed && quota.finalIn === undefined) || this.#takePlace(quota, index)) continue;
      const { value, file, line } = quota;
      writeEvent(this.session.folder, { kind: "over-limit", limit: { value, file, line }, address: urn });
      throw new UserError(
        `Delete refused: \`max-deletes\` at ${file}:${line} permits ${count(value, "delete")}, and the update has come ` +
          "to more than its preview showed.\nThe object was not deleted, and is still in the stack's state.",
      );
    }
    this.#counted.add(keyOf(urn, id));
  }

  /** The provider has been sent the delete and has reported no error, or the delete has been left out. */
  ended(kind: "deleted" | "left-out", object: Doomed): void {
    const address = this.foreseen(object.urn, object.id)?.address ?? object.urn;
    const id = this.#checked?.secretIds.includes(address) ? undefined : object.shown.id;
    writeEvent(this.session.folder, { kind, key: this.keyOfDelete(object), address, type: object.shown.type, id });
  }

  /** Several processes delete side by side, and only one of them can make a file of a given name. */
  #takePlace(quota: Quota, index: number): boolean {
    for (let place = this.#next.get(quota) ?? 0; place < quota.room; place++) {
      this.#next.set(quota, place + 1);
      try {
        writeFileSync(join(this.session.folder, `delete-${index}-${place}`), "", { flag: "wx" });
        return true;
      } catch (error) {
        if (codeOf(error) !== "EEXIST") throw error;
      }
    }
    return false;
  }

  #write(urn: string, type: string, reasons: readonly Reason[], isRefused: boolean): void {
    const address = this.#movedFrom.has(urn) ? urn : (this.#movedTo.get(urn) ?? urn);
    const entry = { key: keyOf(address), address, type, reasons: reasons.map((each) => this.#cited(each)), isRefused };
    writeEvent(this.session.folder, { kind: "ruled", entry });
  }

  /** A plugin runs in the program's folder, and names a rule's file from there. The journal names it as `exec` does. */
  #cited(reason: Reason): Reason {
    if (reason.kind === "forced") return reason;
    const fromStart = (name: string): string => {
      const short = relative(this.session.startDir, resolve(name));
      return short.startsWith("..") || isAbsolute(short) ? resolve(name) : short;
    };
    const { file, finalIn } = reason.rule;
    return { ...reason, rule: { ...reason.rule, file: fromStart(file), finalIn: finalIn && fromStart(finalIn) } };
  }
}

/** It is made once, and ends with the process. */
let own: Backstop | undefined;

/**
 * Undefined under a plain `pulumi`, and for a resource of another stack: a program may run a Pulumi of its own, whose
 * plugins inherit the session.
 */
export function backstopFor(urn: string): Backstop | undefined {
  const session = ownSession();
  if (!session) return undefined;
  const { stack = parseUrn(urn).stack, projects } = session;
  if (stack !== parseUrn(urn).stack || (projects.length > 0 && !projects.includes(parseUrn(urn).project)))
    return undefined;
  own ??= new Backstop(session);
  return own;
}

const LISTING_VARIABLE = "SPANDREL_PULUMI_LISTING";

/** A plugin's denial ends a preview early. With these variables it denies nothing, so that the check can list it all. */
export const LISTING: NodeJS.ProcessEnv = { [VARIABLE_OF["--allow"]]: "*", [LISTING_VARIABLE]: "1" };

/** What the run adds to a plugin's rules. A `final` rule gives way only in a preview, which the gate goes on to check. */
export const optionsFor = (urn: string): RunOptions & { readonly liftsFinal: boolean } => ({
  ...optionsIn(process.env),
  liftsFinal: process.env[LISTING_VARIABLE] !== undefined && backstopFor(urn)?.isPreview === true,
});
