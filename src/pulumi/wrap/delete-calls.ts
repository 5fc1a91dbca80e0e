// A wrapper's part in a `Delete`. The sequence is in protocol/delete-sequence.ts.
import { messageOf } from "../../errors/user-error.js";
import { type DeleteRequest, DeleteRequestSchema, StructSchema } from "../../gen/pulumi_pb.js";
import { sameProperties } from "../../projection/property-value.js";
import { decode } from "../../rpc/codec.js";
import type { Interceptor } from "../../rpc/proxy.js";
import { backstopFor } from "../gate/backstop.js";
import { DeleteSequence, type Disposal, type ProgramView } from "../protocol/delete-sequence.js";
import { Peers } from "../protocol/peers.js";
import { fromStruct } from "../protocol/struct.js";
import { type DeleteCall, type Review, reviewReplaced, reviewUnchecked } from "./deletes.js";
import { identityOf, tokenOf } from "./edit.js";
import { previousAddressOf } from "./moves.js";
import type { Wrapper } from "./resources.js";
import { Survivors } from "./survivors.js";

export interface DeleteCalls {
  readonly Delete: Interceptor;
  /** From now on, this process is asked about the deletes that the others get. */
  listen(): Promise<void>;
}

export function deleteCalls(wrapper: Wrapper): DeleteCalls {
  const { plugin, rulebook, history, redactor, state, tell } = wrapper;
  const peers = new Peers("wrap", wrapper.engineAddress);
  const survivors = new Survivors(plugin, history);
  let hasProgram = false;

  /** A replaced object is deleted under its old URN. With no `Diff`, only its old inputs tie it to the new one. */
  const aliasedTo = ({ urn, oldInputs }: DeleteRequest): string | undefined =>
    history
      .replacedUndiffed()
      .find(
        ([other, olds]) =>
          tokenOf(other) === tokenOf(urn) &&
          sameProperties(fromStruct(decode(StructSchema, olds)), fromStruct(oldInputs)),
      )?.[0];

  /** Under the gate there is no need to guess: the preview has shown the alias. */
  function movedIn(request: DeleteRequest): Pick<DeleteCall, "request" | "previousAddress"> | undefined {
    const { address: urn, previousAddress } = backstopFor(request.urn)?.foreseen(request.urn, request.id) ?? {};
    return urn && previousAddress ? { request: { ...request, urn }, previousAddress } : undefined;
  }

  /** A destroy under `--run-program` deletes an object under the URN that an alias gives it. */
  async function unchecked(request: DeleteRequest): Promise<DeleteCall> {
    const rules = await rulebook.forDelete(request.urn);
    const moved = movedIn(request);
    if (moved) return { ...moved, rules, showsValues: false };
    const previousAddress = await previousAddressOf(wrapper, request.urn, request.id, rules);
    return { request, rules, previousAddress, showsValues: false };
  }

  async function reviewChecked(request: DeleteRequest): Promise<Review | undefined> {
    if (history.forgotten.has(identityOf(request.id, request.properties))) return { isLeftOut: true, warnings: [] };
    const moved = movedIn(request);
    if (moved) {
      const calls = history.of(moved.request.urn);
      const rules = calls.check && (await rulebook.forChange(moved.request.urn));
      return rules && reviewReplaced({ ...moved, rules, showsValues: plugin.acceptsSecrets }, calls);
    }
    const urn = history.of(request.urn).check ? request.urn : aliasedTo(request);
    if (urn === undefined) return undefined;
    const call = { request, rules: await rulebook.forChange(urn), showsValues: plugin.acceptsSecrets };
    const own = reviewReplaced(call, history.of(urn));
    // Equal inputs do not prove an alias, so the new URN may stop the delete but never permit it.
    if (urn === request.urn || own.isLeftOut) return own;
    return reviewReplaced({ ...call, request: { ...request, urn }, previousAddress: request.urn }, history.of(urn));
  }

  async function disposalBy({ isLeftOut, warnings }: Review, urn: string): Promise<Disposal> {
    for (const message of warnings) await tell("warn", message, urn);
    return isLeftOut ? "forget" : "delete";
  }

  function read(bytes: Buffer): DeleteRequest {
    const request = decode(DeleteRequestSchema, bytes);
    for (const properties of [request.properties, request.oldInputs]) redactor.learn(fromStruct(properties));
    return request;
  }

  const program: ProgramView = {
    async review(bytes) {
      const request = read(bytes);
      const review = await reviewChecked(request);
      return review && disposalBy(review, request.urn);
    },
    near(bytes) {
      const request = decode(DeleteRequestSchema, bytes);
      return { urn: request.urn, survivors: survivors.near(request) };
    },
    survivorAt: (urn) => survivors.at(urn),
    warn: (message, urn) => tell("warn", message, urn),
    describe: (error) => redactor.redact(messageOf(error)),
  };
  const sequence = new DeleteSequence(program, peers);

  return {
    listen() {
      hasProgram = true;
      return peers.listen(sequence.handlers);
    },
    async Delete(bytes, forward) {
      const request = read(bytes);
      let response: Buffer = Buffer.alloc(0);
      await sequence.run(bytes, {
        urn: request.urn,
        id: request.id,
        shown: { type: tokenOf(request.urn), id: redactor.redact(request.id) === request.id ? request.id : undefined },
        async review(hasPeers) {
          const occasion = hasProgram || hasPeers ? "up" : "destroy";
          return disposalBy(await reviewUnchecked(await unchecked(request), state, occasion), request.urn);
        },
        isHeld: () => survivors.isHeld(request),
        isGone: () => survivors.isGone(request),
        async delete() {
          response = await forward(bytes);
        },
      });
      return response;
    },
  };
}
