// The calls about one resource. Each goes through as it came, unless the plugin refuses a diff or a rule speaks.

import { create } from "@bufbuild/protobuf";
import {
  DiffResponse_Changes as Changes,
  CheckResponseSchema,
  DiffRequestSchema,
  DiffResponseSchema,
  StructSchema,
  UpdateRequestSchema,
  UpdateResponseSchema,
} from "../../gen/pulumi_pb.js";
import * as wire from "../../gen/wrap_pb.js";
import { createInstead } from "../../lifecycle/deferral.js";
import { isSwitchedOn } from "../../project/wrap/search.js";
import { decode, encode } from "../../rpc/codec.js";
import { StatusError, statusError } from "../../rpc/http2-call.js";
import type { Forward, Interceptor } from "../../rpc/proxy.js";
import { isDefaultPack } from "../../rules/locate.js";
import { backstopFor } from "../gate/backstop.js";
import { isAboutFormerDependent } from "../protocol/former-dependent.js";
import type { Redactor } from "../protocol/redactor.js";
import { fromStruct, mayHoldUnknown } from "../protocol/struct.js";
import { type PublishedPlugin, SERVICE } from "../published/plugin.js";
import { deleteCalls } from "./delete-calls.js";
import { type DiffResult, type Reply, respondToDiff } from "./diff.js";
import { editIn, identityOf, nameOf, tokenOf } from "./edit.js";
import type { Calls, History } from "./history.js";
import { copied, hasDelta, rebased } from "./keep.js";
import { type Note, notesOf, refusalOf } from "./messages.js";
import { previousAddressOf, reviewRefresh, reviewUndiffedMove } from "./moves.js";
import { updateOf } from "./plugin-diff.js";
import { undiffedChange } from "./resource-change.js";
import type { Rulebook } from "./rulebook.js";
import type { StackState } from "./stack-state.js";
import type { TypeRules } from "./type-rules.js";

export type Tell = (level: Note["level"], message: string, urn: string) => Promise<void>;

export type Rules = Pick<Rulebook, "ruleSet" | "forChange" | "forDelete" | "forType" | "shapeOf">;

/** What the gate tells a wrapper that it has put in place by itself. */
export interface Front {
  /** The version of a parameterized plugin that makes this package. */
  versionFor(name: string, version: string): string | undefined;
}

/** The parts of one running wrapper. */
export interface Wrapper {
  readonly plugin: PublishedPlugin;
  readonly rulebook: Rules;
  readonly front?: Front | undefined;
  readonly history: History;
  readonly redactor: Redactor;
  readonly state: StackState;
  readonly engineAddress: string | undefined;
  readonly tell: Tell;
}

/**
 * The statuses by which a plugin says no: unknown, invalid argument, failed precondition, out of range and internal.
 * The others tell of a call that got no response, or of the caller's standing.
 */
const REFUSALS = new Set([2, 3, 9, 11, 13]);

const isRefusal = (error: unknown): error is StatusError => error instanceof StatusError && REFUSALS.has(error.code);

const isSame = (response: Buffer): boolean => decode(DiffResponseSchema, response).changes === Changes.NONE;

export function resourceCalls(wrapper: Wrapper): Record<string, Interceptor> {
  const { plugin, rulebook, front, history, redactor, tell } = wrapper;
  const deletes = deleteCalls(wrapper);

  function withoutSecrets(error: StatusError): StatusError {
    const message = redactor.redact(error.message);
    return message === error.message ? error : statusError(error.code, message);
  }

  async function say(notes: readonly Note[], urn: string): Promise<void> {
    for (const { level, message } of notes) await tell(level, message, urn);
  }

  /**
   * For `replacementTrigger`, `replaceWith` and another provider, the engine skips `Diff`. The outputs are first shown
   * with the delete, so a rule with a condition waits for that. Those of the default packs can do with the inputs.
   */
  function undiffed(urn: string, { check }: Calls, rules: TypeRules): DiffResult["ifReplaced"] {
    const needsOutputs = rules.list.some(({ condition, file }) => condition && !isDefaultPack(file));
    if (!check || check.olds.length === 0 || rules.list.length === 0 || needsOutputs) return undefined;
    // The gate has decided with the outputs, and so will the delete.
    if (backstopFor(urn)?.isForeseenToGo(urn)) return undefined;
    const [oldInputs, news] = [decode(StructSchema, check.olds), decode(CheckResponseSchema, check.response).inputs];
    const edit = editIn(create(DiffRequestSchema, { urn, oldInputs, news }));
    const decision = rules.decideRequested({ ...undiffedChange(edit), action: "requested" });
    return decision.kind === "forget" ? undefined : { decision, edit };
  }

  /** Where the plugin did not ask for the replacement, it must first show that it could create the new object. */
  async function tryCreate(urn: string, request: Buffer, forward: Forward): Promise<Buffer> {
    try {
      const response = await forward(request);
      const { inputs, failures } = decode(CheckResponseSchema, response);
      if (failures.length > 0 || !plugin.previews || isSwitchedOn("PULUMI_DISABLE_PROVIDER_PREVIEW")) return response;
      redactor.learn(fromStruct(inputs));
      const properties = encode(StructSchema, inputs ?? {});
      const trial = { urn, name: nameOf(urn), type: tokenOf(urn), properties, preview: true };
      await forward(encode(wire.CreateSchema, trial), `${SERVICE}Create`);
      return response;
    } catch (error) {
      throw error instanceof StatusError ? withoutSecrets(error) : error;
    }
  }

  /** The engine checks again, with no `olds`, once it has decided to replace. That is its last call before any delete. */
  async function checkReplacement(urn: string, rules: TypeRules, request: Buffer, forward: Forward): Promise<Buffer> {
    const calls = history.of(urn);
    const { refusal, isRewritten, ifReplaced } = calls.diff?.result ?? {};
    if (calls.check && !calls.diff) await reviewUndiffedMove(wrapper, urn, calls.check.olds);
    const { decision, edit } = (calls.diff ? ifReplaced : undiffed(urn, calls, rules)) ?? {};
    if (decision && edit) {
      if (decision.kind === "deny") throw refusalOf(decision.reasons, edit, plugin.acceptsSecrets, "up");
      await say(notesOf(decision.reasons, edit), urn);
      if (decision.kind === "forget" && calls.diff) {
        const { id, olds } = decode(DiffRequestSchema, calls.diff.request);
        history.forgotten.add(identityOf(id, olds));
      }
    }
    calls.survivor = undefined;
    calls.isReplaced = true;
    const attempt = (): Promise<Buffer> => tryCreate(urn, request, forward);
    if (refusal) return createInstead(refusal.error, { create: attempt, isRefusal });
    return isRewritten ? attempt() : forward(request);
  }

  /** An alias, too, gives a URN that the preview may lack, but its `Check` has old inputs or is followed by a `Diff`. */
  async function reviewCreate(urn: string, inputs: Uint8Array): Promise<void> {
    const { check, diff } = history.of(urn);
    if (!backstopFor(urn)?.isUnpreviewed(urn) || diff || check?.olds.length) return;
    const edit = editIn(create(DiffRequestSchema, { urn, news: decode(StructSchema, inputs) }));
    const { kind, reasons } = (await rulebook.forChange(urn)).decideCreate(undiffedChange(edit));
    if (kind === "deny") throw refusalOf(reasons, edit, false, "up");
    await say(notesOf(reasons, edit), urn);
  }

  /** A plugin that takes no previews is sent none: the response is the inputs, as the engine's own would be. */
  async function update(request: Buffer, forward: Forward): Promise<Uint8Array> {
    const { news, preview } = decode(wire.UpdateSchema, request);
    return preview && !plugin.previews ? encode(wire.UpdatedSchema, { properties: news }) : forward(request);
  }

  async function updateKept(
    bytes: Buffer,
    forward: Forward,
    kept: NonNullable<DiffResult["kept"]>,
  ): Promise<Uint8Array> {
    const request = decode(UpdateRequestSchema, bytes);
    const rest = rebased(request, kept.paths, kept.shape);
    const response = kept.isAll
      ? create(UpdateResponseSchema, { properties: rest.olds })
      : decode(UpdateResponseSchema, await update(encode(UpdateRequestSchema, rest), forward));
    // In a preview, a kept value may be unknown.
    if (request.preview) response.properties = copied(response.properties, fromStruct(request.news), kept.paths);
    return encode(UpdateResponseSchema, response);
  }

  return {
    async Check(request, forward) {
      const { urn, olds } = decode(wire.CheckSchema, request);
      const [rules] = await Promise.all([rulebook.forChange(urn), deletes.listen()]);
      const calls = history.of(urn);
      // A front adds no call around a delete, unless a rule may have brought that delete on.
      calls.isProtected = !front || rules.list.some(({ action }) => action === "replace");
      if ((calls.check || calls.diff) && olds.length === 0) return checkReplacement(urn, rules, request, forward);
      const response = await forward(request);
      calls.check = { olds, response };
      return response;
    },
    async Diff(bytes, forward) {
      const { urn, id, olds: outputs, news: inputs } = decode(wire.DiffSchema, bytes);
      const calls = history.of(urn);
      if (calls.check && mayHoldUnknown(inputs)) {
        const checked = fromStruct(decode(CheckResponseSchema, calls.check.response).inputs);
        if (isAboutFormerDependent(checked, fromStruct(decode(StructSchema, inputs))))
          return encode(DiffResponseSchema, updateOf([]));
      }
      const send = (request: Uint8Array): Promise<Reply> =>
        forward(request).catch((error: unknown) => (isRefusal(error) ? error : Promise.reject(error)));
      const [reply, rules] = [await send(bytes), await rulebook.forType(urn)];
      if (calls.check) {
        calls.diff = { request: bytes, result: undefined };
        calls.survivor = { urn, id, inputs, outputs, origin: calls.read === "import" ? "import" : "state" };
      }
      if (isRefusal(reply) && front && rules.list.length === 0) throw reply;
      if (!isRefusal(reply) && (rules.list.length === 0 || (isSame(reply) && rules.rulesWithAddress.length === 0)))
        return reply;

      const request = decode(DiffRequestSchema, bytes);
      const edit = editIn(request);
      for (const properties of edit.properties) redactor.learn(properties);
      const redact = (each: Reply): Reply => (isRefusal(each) ? withoutSecrets(each) : each);
      const purpose = history.purposeOfDiff(edit);
      const result = await respondToDiff({
        request,
        edit,
        purpose,
        rules,
        reply: redact(reply),
        previousAddress: purpose === "change" ? await previousAddressOf(wrapper, urn, id, rules) : undefined,
        showsValues: plugin.acceptsSecrets,
        shape: purpose === "change" && rules.mayKeep && hasDelta(request) ? await rulebook.shapeOf(urn) : undefined,
        isFront: front !== undefined,
        ask: (again) => send(again).then(redact),
      });
      if (purpose === "change") calls.diff = { request: bytes, result };
      await say(result.notes, urn);
      return result.response;
    },
    async Read(request, forward) {
      const { urn, properties, inputs } = decode(wire.ReadSchema, request);
      history.of(urn).read = properties || inputs ? "refresh" : "import";
      if (properties && inputs) await reviewRefresh(wrapper, request);
      return forward(request);
    },
    async Create(request, forward) {
      const { urn, properties: inputs, preview } = decode(wire.CreateSchema, request);
      if (preview) return plugin.previews ? forward(request) : encode(wire.CreatedSchema, { properties: inputs });
      await reviewCreate(urn, inputs);
      const response = await forward(request);
      const { id, properties: outputs } = decode(wire.CreatedSchema, response);
      history.of(urn).survivor = { urn, id, inputs, outputs, origin: "create" };
      return response;
    },
    async Update(request, forward) {
      const { urn } = decode(wire.UpdateSchema, request);
      const calls = history.of(urn);
      const { refusal, kept } = calls.diff?.result ?? {};
      if (refusal) {
        const names = refusal.changed.map((name) => `\`${name}\``).join(", ");
        const advice = `To replace instead, name a changed input in replaceOnChanges: ${names}.`;
        await tell("info", `The plugin refuses this update. ${advice}`, urn);
        throw refusal.error;
      }
      const response = await (kept ? updateKept(request, forward, kept) : update(request, forward));
      calls.survivor &&= { ...calls.survivor, outputs: decode(wire.UpdatedSchema, response).properties };
      return response;
    },
    Delete: deletes.Delete,
  };
}
