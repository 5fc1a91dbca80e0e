import { writeFileSync } from "node:fs";
import { UserError } from "../../errors/user-error.js";
import * as pb from "../../gen/tfplugin_pb.js";
import { NO_INSTANCE } from "../../lifecycle/provider.js";
import { unmarked } from "../../planning/marker.js";
import { ruleErrors, withRules } from "../../planning/with-rules.js";
import { loadSchema } from "../../plugin/schema-cache.js";
import { decode } from "../../rpc/codec.js";
import type { Interceptor } from "../../rpc/proxy.js";
import { loadRules } from "../../rules/load.js";
import { rulesFor } from "../../rules/rule.js";
import type { Purpose } from "../exec/command-line.js";
import { planWithRules } from "./planning.js";
import { applyRelay, planRelay } from "./relay.js";

export interface Target {
  readonly binary: string;
  readonly rulesFile: string;
  readonly purpose: Purpose;
  /** To create once a rule has had a say. */
  readonly ruledFile: string;
}

const isSame = (a: pb.DynamicValue | undefined, b: pb.DynamicValue | undefined): boolean =>
  a !== undefined && b !== undefined && a.msgpack.length > 0 && Buffer.compare(a.msgpack, b.msgpack) === 0;

const MSGPACK_NIL = 0xc0;
const isNull = (value: pb.DynamicValue | undefined): boolean => value?.msgpack[0] === MSGPACK_NIL;

const isError = ({ severity }: pb.Diagnostic): boolean => severity !== pb.Diagnostic_Severity.WARNING;

const isMarked = (privateBytes: Uint8Array): boolean => unmarked({ ...NO_INSTANCE, privateBytes }) !== undefined;

/** The two calls that rules concern. Values are decoded only where a rule could have something to say. */
export async function ruleInterceptors(target: Target): Promise<Record<"plan" | "apply", Interceptor>> {
  const [rules, schema] = await Promise.all([loadRules(target.rulesFile), loadSchema(target.binary)]);
  if (rules.length === 0) throw new UserError(`${target.rulesFile} has no rules. Run the command again.`);
  // A faulty rule stops every plan of its types, changed or not.
  const soundness = new Map<string, boolean>();
  const isSound = (type: string): boolean => {
    if (!soundness.has(type)) soundness.set(type, ruleErrors(rules, schema, type).length === 0);
    return soundness.get(type) === true;
  };

  const plan: Interceptor = async (bytes, forward) => {
    const { typeName, priorState, proposedNewState, priorPrivate } = decode(pb.PlanRequestSchema, bytes);
    if (rulesFor(rules, typeName).length === 0) return forward(bytes);
    let own: Buffer | undefined;
    // To refresh before a destroy, the engine plans the pending changes and throws them away. So there is nothing to
    // deny, and no object is kept. A rule is of use only where the provider's refusal would stop the destroy.
    if (target.purpose === "destroy" && !isMarked(priorPrivate)) {
      own = await forward(bytes);
      if (!decode(pb.PlanResponseSchema, own).diagnostics.some(isError)) return own;
    }
    const isPlain = isSound(typeName) && !isMarked(priorPrivate);
    if (isPlain && (isNull(priorState) || isNull(proposedNewState))) return own ?? forward(bytes);
    if (isPlain && isSame(priorState, proposedNewState)) {
      own ??= await forward(bytes);
      const { plannedState, requiresReplace } = decode(pb.PlanResponseSchema, own);
      if (isSame(priorState, plannedState) && requiresReplace.length === 0) return own;
    }
    const relay = planRelay(schema, bytes, async (asked) => (asked === bytes && own) || forward(asked));
    const response = await planWithRules(relay.provider, rules, relay.request);
    if (response.reasons?.length) writeFileSync(target.ruledFile, "");
    return relay.reply(response);
  };

  const apply: Interceptor = async (bytes, forward) => {
    if (!isMarked(decode(pb.ApplyRequestSchema, bytes).plannedPrivate)) return forward(bytes);
    const relay = applyRelay(schema, bytes, forward);
    return relay.reply(await withRules(relay.provider, { rules }).apply(relay.request));
  };
  return { plan, apply };
}
