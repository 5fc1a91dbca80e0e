// The calls about one resource. Each goes through as it came, unless the plugin refuses a diff or a rule speaks.
import { UserError } from "../../errors/user-error.js";
import { CheckResponseSchema, StructSchema } from "../../gen/pulumi_pb.js";
import * as wire from "../../gen/wrap_pb.js";
import { createInstead } from "../../lifecycle/deferral.js";
import { isSwitchedOn } from "../../project/wrap/search.js";
import { decode, encode } from "../../rpc/codec.js";
import { StatusError, statusError } from "../../rpc/http2-call.js";
import type { Forward, Interceptor } from "../../rpc/proxy.js";
import { type Rule, rulesFor } from "../../rules/rule.js";
import { History } from "../bridge/history.js";
import { Redactor } from "../protocol/redactor.js";
import { fromStruct } from "../protocol/struct.js";
import { type PublishedPlugin, SERVICE } from "../published/plugin.js";
import { answerDiff, guardDelete, type Pending, type Purpose, readEdit } from "./diff.js";
import { type Edit, nameOf, tokenOf } from "./edit.js";

export interface Surroundings {
  readonly wrapped: PublishedPlugin;
  readonly rules: readonly Rule[];
  /** Rejects if a rule on this type's package cannot be honoured. */
  checkRules(token: string): Promise<void>;
  tell(level: "info" | "warn", message: string, urn: string): Promise<void>;
}

/**
 * The statuses by which a plugin says no: unknown, invalid argument, failed precondition, out of range and internal.
 * The others tell of a call that got no answer, or of the caller's standing.
 */
const REFUSALS = new Set([2, 3, 9, 11, 13]);

const isRefusal = (error: unknown): error is StatusError => error instanceof StatusError && REFUSALS.has(error.code);

export function resourceCalls({ wrapped, rules, checkRules, tell }: Surroundings): Record<string, Interceptor> {
  const history = new History();
  const redactor = new Redactor();
  const pending = new Map<string, Pending>();
  /** The answer to `Check` for each resource under a `deny` rule. */
  const guarded = new Map<string, Buffer>();
  const diffed = new Set<string>();
  const [imported, refreshed] = [new Set<string>(), new Set<string>()];

  function withoutSecrets(error: StatusError): StatusError {
    const message = redactor.redact(error.message);
    return message === error.message ? error : statusError(error.code, message);
  }

  /** The engine checks again once it has decided to replace, and this is its last call before any delete. */
  async function checkReplacement(
    urn: string,
    { refusal, denial }: Pending,
    request: Buffer,
    forward: Forward,
  ): Promise<Buffer> {
    if (denial) throw new UserError(denial);
    const create = async (): Promise<Buffer> => {
      const response = await forward(request);
      const { inputs, failures } = decode(CheckResponseSchema, response);
      if (failures.length > 0 || !wrapped.previews || isSwitchedOn("PULUMI_DISABLE_PROVIDER_PREVIEW")) return response;
      redactor.learn(fromStruct(inputs));
      const properties = encode(StructSchema, inputs ?? {});
      const trial = { urn, name: nameOf(urn), type: tokenOf(urn), properties, preview: true };
      await forward(encode(wire.CreateSchema, trial), `${SERVICE}Create`);
      return response;
    };
    const attempt = (): Promise<Buffer> =>
      create().catch((error: unknown) => Promise.reject(error instanceof StatusError ? withoutSecrets(error) : error));
    return refusal ? createInstead(refusal, { create: attempt, isRefusal }) : attempt();
  }

  function purposeOf(urn: string, edit: Edit): Purpose {
    if (history.wasChecked(urn)) return imported.has(urn) ? "comparison" : "change";
    return edit.hasUnknownInput ? "dependent" : refreshed.has(urn) ? "comparison" : "change";
  }

  return {
    async Diff(request, forward) {
      const { urn } = decode(wire.DiffSchema, request);
      if (history.wasChecked(urn)) diffed.add(urn);
      const reply = await forward(request).catch((error: unknown) =>
        isRefusal(error) ? error : Promise.reject(error),
      );
      if (!isRefusal(reply) && rulesFor(rules, tokenOf(urn)).length === 0) return reply;
      const edit = readEdit(request);
      for (const properties of edit.properties) redactor.learn(properties);
      const outcome = answerDiff(rules, purposeOf(urn, edit), edit, isRefusal(reply) ? withoutSecrets(reply) : reply);
      if (outcome.pending) pending.set(urn, outcome.pending);
      for (const { level, message } of outcome.notes ?? []) await tell(level, message, urn);
      return outcome.response;
    },
    async Check(request, forward) {
      const { urn, olds } = decode(wire.CheckSchema, request);
      await checkRules(tokenOf(urn));
      history.noteCheck(urn);
      const left = pending.get(urn);
      const response = await (left && olds.length === 0
        ? checkReplacement(urn, left, request, forward)
        : forward(request));
      if (rulesFor(rules, tokenOf(urn)).some(({ action }) => action === "deny")) guarded.set(urn, response);
      return response;
    },
    async Delete(request, forward) {
      const { urn } = decode(wire.DeleteSchema, request);
      const checked = guarded.get(urn);
      if (checked && !diffed.has(urn)) guardDelete(rules, request, checked);
      return forward(request);
    },
    async Read(request, forward) {
      const { urn, properties, inputs } = decode(wire.ReadSchema, request);
      (properties || inputs ? refreshed : imported).add(urn);
      return forward(request);
    },
    // For a plugin that takes no previews, these two answer as the engine would have by itself: with the inputs.
    async Create(request, forward) {
      const { properties, preview } = decode(wire.CreateSchema, request);
      return preview && !wrapped.previews ? encode(wire.CreatedSchema, { properties }) : forward(request);
    },
    async Update(request, forward) {
      const { urn, news, preview } = decode(wire.UpdateSchema, request);
      const { refusal, changed = [] } = pending.get(urn) ?? {};
      if (refusal) {
        const names = changed.map((name) => `\`${name}\``).join(", ");
        await tell(
          "info",
          `The plugin refuses this update. To replace instead, name a changed input in replaceOnChanges: ${names}.`,
          urn,
        );
        throw refusal;
      }
      return preview && !wrapped.previews ? encode(wire.UpdatedSchema, { properties: news }) : forward(request);
    },
  };
}
