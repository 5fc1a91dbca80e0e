// One `Delete`, for the bridge and for a wrapper alike.
//
// The engine does not say why it deletes. It sends the call to the process of the provider that made the object, so
// only another process of the run may know what replaces it. And a create may take over an object that is there, such
// as a file of the same name: the delete that follows would remove what the state has just recorded.
import { UserError } from "../../errors/user-error.js";
import { parseUrn } from "../../text/urn.js";
import { backstopFor, type Doomed } from "../gate/backstop.js";
import type { PeerHandlers, Peers } from "./peers.js";

/** What becomes of an object whose delete no rule denies. */
export type Disposal = "delete" | "forget";

/** How an object came to be in the state: by this run's create, by its import, or before it. */
export type Origin = "create" | "import" | "state";

/** An object that the state will list when the run ends. */
export interface Survivor {
  readonly urn: string;
  readonly origin: Origin;
  /** Undefined if the provider cannot tell. */
  exists(): Promise<boolean | undefined>;
  /** Sends its create once more, and gives the ID that results. */
  createAgain(): Promise<string>;
}

/** What one process knows of the program. `request` is the bytes of a `DeleteRequest`. */
export interface ProgramView {
  /** What the rules say, if this process has the resource's new inputs. It throws if they deny the delete. */
  review(request: Buffer): Promise<Disposal | undefined>;
  /** The survivors that the service may know by the old object's name, and the URN that its resource has now. */
  near(request: Buffer): { readonly urn: string; readonly survivors: readonly Survivor[] };
  survivorAt(urn: string): Survivor | undefined;
  warn(message: string, urn: string): Promise<void>;
  /** An error in words that hold no secret of this process. */
  readonly describe: (error: unknown) => string;
}

/** The object to delete, in the process that has got the call. */
export interface OldObject extends Doomed {
  /** What the rules say where no process has new inputs. `hasPeers` shows that a program is running elsewhere. */
  review(hasPeers: boolean): Promise<Disposal>;
  /** Whether a survivor is this very object. Under another provider an equal ID proves nothing, so no peer is asked. */
  isHeld(): Promise<boolean>;
  /** Whether the provider no longer finds it, as when a file has been given another content. */
  isGone(): Promise<boolean>;
  delete(): Promise<void>;
}

/** A survivor that is there before the delete, and may not be after it. */
interface AtRisk {
  readonly urn: string;
  /** It is new, or it replaced the old object in a run that failed before this delete. So it may be made again. */
  readonly isNew: boolean;
}

interface BeforeDelete {
  readonly disposal?: Disposal | undefined;
  readonly atRisk: readonly AtRisk[];
}

const REFRESH = "`pulumi up --refresh`";

const HELD =
  "The new object is the old one, with the same ID, so it was not deleted. To have it made anew, set " +
  "`deleteBeforeReplace: true`, and no `import`.";

const GONE = "The old object is gone, or the new one has overwritten it, so no delete was sent.";

const CREATED_AGAIN =
  "The delete of the old object took this one with it, as the service knows both by one name, so it was created " +
  `again. Run ${REFRESH} for its current outputs, and for whatever the service deleted along with it. ` +
  "`deleteBeforeReplace: true` avoids this, and so does an alias for a rename.";

const toJson = (value: unknown): Buffer => Buffer.from(JSON.stringify(value ?? null));

export class DeleteSequence {
  /** The last repair of each survivor, by URN. Deletes run side by side, and two must not both create it. */
  readonly #repairs = new Map<string, Promise<void>>();

  constructor(
    private readonly program: ProgramView,
    private readonly peers: Peers,
  ) {}

  /** This process's part in the deletes that the others get. */
  get handlers(): PeerHandlers {
    const respond = (result: Promise<unknown>): Promise<Buffer> =>
      result.then(toJson, (error: unknown) => Promise.reject(new UserError(this.program.describe(error))));
    return {
      BeforeDelete: (request) => respond(this.#beforeDelete(request)),
      AfterDelete: (atRisk) => respond(this.#afterDelete(JSON.parse(atRisk.toString()))),
    };
  }

  /** It rejects if the rules deny the delete, or if the state is left listing an object that is gone. */
  async run(request: Buffer, old: OldObject): Promise<void> {
    const backstop = backstopFor(old.urn);
    const leaveOut = async (warning?: string): Promise<void> => {
      backstop?.ended("left-out", old);
      if (warning) await this.program.warn(warning, old.urn);
    };

    // 1. The rules. What the gate has let pass is decided again, since the update may have other values than its preview.
    if (backstop?.foreseen(old.urn, old.id)?.fate === "forget") return leaveOut();
    const [own, responses] = await Promise.all([this.#beforeDelete(request), this.peers.call("BeforeDelete", request)]);
    const theirs = responses.map((json): BeforeDelete => JSON.parse(json.toString()));
    const reviewed = [own, ...theirs].find(({ disposal }) => disposal)?.disposal;
    if ((reviewed ?? (await old.review(theirs.length > 0))) === "forget") return leaveOut();

    // 2. An object that the state goes on listing is not deleted.
    if (await old.isHeld()) return leaveOut(HELD);
    const elsewhere = theirs.flatMap(({ atRisk }) => atRisk);
    if (own.atRisk.length + elsewhere.length > 0 && (await old.isGone())) return leaveOut(GONE);

    // 3. The delete, and the repair of what it took besides.
    backstop?.admit(old);
    await old.delete();
    backstop?.ended("deleted", old);
    await Promise.all([
      this.#afterDelete(own.atRisk),
      elsewhere.length > 0 && this.peers.call("AfterDelete", toJson(elsewhere)),
    ]);
  }

  async #beforeDelete(request: Buffer): Promise<BeforeDelete> {
    const disposal = await this.program.review(request);
    if (disposal === "forget") return { disposal, atRisk: [] };
    const near = this.program.near(request);
    const found = near.survivors.map(async ({ urn, origin, exists }) => {
      const isThere = await exists();
      if (isThere === false)
        await this.program.warn(`The provider does not find this object. To bring it back, run ${REFRESH}.`, urn);
      return isThere ? [{ urn, isNew: origin === "create" || (origin === "state" && urn === near.urn) }] : [];
    });
    return { disposal, atRisk: (await Promise.all(found)).flat() };
  }

  async #afterDelete(atRisk: readonly AtRisk[]): Promise<void> {
    for (const each of atRisk) {
      const repair = (): Promise<void> => this.#repair(each);
      const queued = (this.#repairs.get(each.urn) ?? Promise.resolve()).then(repair, repair);
      this.#repairs.set(each.urn, queued);
      await queued;
    }
  }

  /** A `Delete` cannot change the state of another resource, so the object is brought back to match the state. */
  async #repair({ urn, isNew }: AtRisk): Promise<void> {
    const survivor = this.program.survivorAt(urn);
    // The engine may turn to replace the survivor while it is being read.
    if (!survivor || (await survivor.exists()) !== false || !this.program.survivorAt(urn)) return;
    // An older object has held data, and an empty one in its place would hide the loss.
    const failure = isNew ? await createAgain(survivor).catch(this.program.describe) : "this run did not create it.";
    if (failure === undefined) return this.program.warn(CREATED_AGAIN, urn);
    throw new UserError(
      `the delete of the old object also removed that of ${parseUrn(urn).name}, which was not created again: ` +
        `${failure}\nThe state still lists it. To put that right, run ${REFRESH}.`,
    );
  }
}

/** Gives the reason if the new object is not the one that the state lists. */
async function createAgain(survivor: Survivor): Promise<string | undefined> {
  const id = await survivor.createAgain();
  if (await survivor.exists()) return undefined;
  return `the create made another object, with the ID ${JSON.stringify(id)}. Import that one or remove it.`;
}
