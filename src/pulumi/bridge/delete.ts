// The bridge's part in a `Delete`. The sequence is in protocol/delete-sequence.ts.
import { describeFailure } from "../../errors/user-error.js";
import { destroy } from "../../lifecycle/apply.js";
import type { PropertyMap } from "../../projection/property-value.js";
import type { Disposal, OldObject, ProgramView } from "../protocol/delete-sequence.js";
import { shownId } from "./outputs.js";
import { applyContextOf, priorOf, type Resource, withResource } from "./resource.js";
import { reviewDelete, reviewReplacedObject } from "./review.js";
import type { Session } from "./session.js";
import { exists, isSameObject, survivorOf } from "./successor.js";

export interface DeleteRequest {
  readonly urn: string;
  readonly outputs: PropertyMap;
  readonly oldInputs: PropertyMap;
  readonly timeout: number;
}

async function reviewReplaced(session: Session, request: DeleteRequest): Promise<Disposal | undefined> {
  const urn = session.history.currentUrn(request.urn);
  const inputs = session.history.checkOf(urn)?.inputs;
  if (!inputs) return undefined;
  return withResource(session, await session.configured, urn, [inputs, request.oldInputs], async (resource) => {
    const byChange = await reviewReplacedObject(resource, { ...request, inputs });
    if (byChange || urn === request.urn) return byChange;
    // Only this process knows the new URN that an alias gives the object, and a rule may name that.
    return reviewDelete(resource, (await priorOf(resource, request.outputs)).prior.state, request, true);
  });
}

export function programView(session: Session, read: (request: Buffer) => DeleteRequest): ProgramView {
  const { history, log, redactor } = session;
  return {
    review: (request) => reviewReplaced(session, read(request)).finally(() => log.flush()),
    near(request) {
      const { urn: stored, outputs } = read(request);
      const urn = history.currentUrn(stored);
      return { urn, survivors: history.listed.namesakesOf(urn, outputs).map((each) => survivorOf(session, each)) };
    },
    survivorAt(urn) {
      const listed = history.listed.get(urn);
      return listed && survivorOf(session, listed);
    },
    async warn(message, urn) {
      log.warn(message, urn);
      await log.flush();
    },
    describe: (error) => redactor.redact(describeFailure(error)),
  };
}

export async function oldObject(resource: Resource, id: string, request: DeleteRequest): Promise<OldObject> {
  const { session, type, urn } = resource;
  const { history } = session;
  const { prior } = await priorOf(resource, request.outputs);
  return {
    urn,
    id,
    shown: { type, id: shownId(resource, prior.state) },
    review: async (hasPeers) => reviewDelete(resource, prior.state, request, history.hasProgram || hasPeers),
    async isHeld() {
      for (const listed of history.listed.namesakesOf(history.currentUrn(urn), request.outputs))
        if (listed.type === type && (await isSameObject(session, prior, listed))) return true;
      return false;
    },
    isGone: async () => (await exists(resource, prior)) === false,
    delete: () => destroy(applyContextOf(resource, request.timeout), type, prior),
  };
}
