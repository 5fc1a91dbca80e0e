// One `Delete`, across the wrappers of a run. The process that gets it may never have heard of the successor.
import { messageOf, UserError } from "../../errors/user-error.js";
import { type DeleteRequest, DeleteRequestSchema, StructSchema } from "../../gen/pulumi_pb.js";
import { sameProperties } from "../../projection/property-value.js";
import { decode } from "../../rpc/codec.js";
import type { Interceptor } from "../../rpc/proxy.js";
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

  /** A destroy under `--run-program` deletes an object under the URN that an alias gives it. */
  async function unchecked(request: DeleteRequest): Promise<DeleteCall> {
    const rules = await rulebook.forDelete(request.urn);
    const previousAddress = await previousAddressOf(wrapper, request.urn, request.id, rules);
    return { request, rules, previousAddress, showsValues: false };
  }

  /** The steps in which every process has a part. Each result crosses to the others as JSON. */
  const steps = {
    async review(request: DeleteRequest): Promise<Review[]> {
      if (history.forgotten.has(identityOf(request.id, request.properties))) return [{ isLeftOut: true, warnings: [] }];
      const urn = history.of(request.urn).check ? request.urn : aliasedTo(request);
      if (urn === undefined) return [];
      const call = { request, rules: await rulebook.forChange(urn), showsValues: plugin.acceptsSecrets };
      const own = reviewReplaced(call, history.of(urn));
      // Equal inputs do not prove an alias, so the new URN may stop the delete but never permit it.
      if (urn === request.urn || own.isLeftOut) return [own];
      return [reviewReplaced({ ...call, request: { ...request, urn }, previousAddress: request.urn }, history.of(urn))];
    },
    watch: (request: DeleteRequest): Promise<never[]> => survivors.watch(request).then(() => []),
    restore: (request: DeleteRequest): Promise<string[]> =>
      survivors.restore(request).catch((error) => Promise.reject(new UserError(redactor.redact(messageOf(error))))),
  };
  type Steps = typeof steps;

  /** The result of each process, this one's first. */
  async function everywhere<Step extends keyof Steps>(
    step: Step,
    bytes: Buffer,
  ): Promise<Awaited<ReturnType<Steps[Step]>>[]> {
    const own = await steps[step](decode(DeleteRequestSchema, bytes));
    return [own, ...(await peers.call(step, bytes)).map((json) => JSON.parse(json.toString()))];
  }

  return {
    listen() {
      hasProgram = true;
      const handlers = Object.entries(steps).map(([name, step]) => [
        name,
        async (bytes: Buffer) => Buffer.from(JSON.stringify(await step(decode(DeleteRequestSchema, bytes)))),
      ]);
      return peers.listen(Object.fromEntries(handlers));
    },
    async Delete(bytes, forward) {
      const request = decode(DeleteRequestSchema, bytes);
      const { urn } = request;
      const warn = (messages: readonly string[]) => Promise.all(messages.map((message) => tell("warn", message, urn)));
      for (const properties of [request.properties, request.oldInputs]) redactor.learn(fromStruct(properties));
      const reviews = await everywhere("review", bytes);
      const occasion = hasProgram || reviews.length > 1 ? "up" : "destroy";
      const { isLeftOut, warnings } =
        reviews.flat()[0] ?? (await reviewUnchecked(await unchecked(request), state, occasion));
      await warn(warnings);
      if (isLeftOut) return Buffer.alloc(0);

      const holder = await survivors.holderOf(request);
      if (holder) {
        await warn([`No delete is sent: the old object is the one that ${holder} now has.`]);
        return Buffer.alloc(0);
      }
      await everywhere("watch", bytes);
      const response = await forward(bytes);
      await warn((await everywhere("restore", bytes)).flat());
      return response;
    },
  };
}
