// `Delete`. The engine does not say why it deletes, and what replaces the object may be in another process's care.
import { destroy } from "../../lifecycle/apply.js";
import type { PropertyMap } from "../../projection/property-value.js";
import { type Disposal, guardDelete, guardReplacedObject } from "./guard.js";
import { applyContextOf, priorOf, type Resource, withResource } from "./resource.js";
import type { Session } from "./session.js";
import { atRisk, isGone, isSameObject, restore } from "./successor.js";

export interface DeleteRequest {
  readonly urn: string;
  readonly outputs: PropertyMap;
  readonly oldInputs: PropertyMap;
  readonly timeout: number;
}

/** What one process of the run knows of an object that is about to be deleted. */
export interface BeforeDelete {
  /** What the rules say, if it takes the program's new inputs to tell and this process has them. */
  readonly disposal?: Disposal | undefined;
  /** The URNs of its objects that the delete may take too. */
  readonly atRisk: readonly string[];
}

/** The same two steps in the run's other processes. */
export interface OtherProcesses {
  beforeDelete(): Promise<BeforeDelete[]>;
  restore(urns: readonly string[]): Promise<unknown>;
}

export async function beforeDelete(session: Session, request: DeleteRequest): Promise<BeforeDelete> {
  const urn = session.history.currentUrn(request.urn);
  const inputs = session.history.checkOf(urn)?.inputs;
  const disposal =
    inputs &&
    (await withResource(session, await session.configured, urn, [inputs, request.oldInputs], async (resource) => {
      const byChange = await guardReplacedObject(resource, { ...request, inputs });
      if (byChange || urn === request.urn) return byChange;
      // Only this process knows the new URN that an alias gives the object, and a rule may name that.
      return guardDelete(resource, (await priorOf(resource, request.outputs)).prior.state, request, true);
    }));
  return { disposal, atRisk: disposal === "forget" ? [] : await atRisk(session, urn, request.outputs) };
}

export async function remove(resource: Resource, request: DeleteRequest, others: OtherProcesses): Promise<void> {
  const { session, type, urn } = resource;
  const { prior } = await priorOf(resource, request.outputs);
  const [own, theirs] = await Promise.all([beforeDelete(session, request), others.beforeDelete()]);

  // 1. The rules. Only a process that runs a program listens for the others.
  const hasProgram = session.history.hasProgram || theirs.length > 0;
  const disposal =
    [own, ...theirs].find((each) => each.disposal)?.disposal ?? guardDelete(resource, prior.state, request, hasProgram);
  if (disposal === "forget") return;

  // 2. An object that the state goes on listing is not deleted. Under another provider, an equal ID proves nothing.
  for (const listed of session.history.listed.namesakesOf(session.history.currentUrn(urn), request.outputs)) {
    if (listed.type !== type || !(await isSameObject(session, prior, listed))) continue;
    const advice = "To have it made anew, set `deleteBeforeReplace: true`, and no `import`.";
    session.log.warn(`The new object is the old one, with the same ID, so it was not deleted. ${advice}`, urn);
    return;
  }
  const elsewhere = theirs.flatMap((each) => each.atRisk);
  if (own.atRisk.length + elsewhere.length > 0 && (await isGone(resource, prior))) {
    session.log.warn("The old object is gone, or the new one has overwritten it, so no delete was sent.", urn);
    return;
  }

  // 3. The delete, and the repair of what it took besides.
  await destroy(applyContextOf(resource, request.timeout), type, prior);
  await Promise.all([restore(session, own.atRisk), elsewhere.length > 0 && others.restore(elsewhere)]);
}
