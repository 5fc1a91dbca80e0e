// The two calls that rules concern. Most are told from their bytes to need no rule, and load none of the rules' code.
import * as pb from "../../gen/tfplugin_pb.js";
import { NO_INSTANCE } from "../../lifecycle/provider.js";
import { unmarked } from "../../planning/marker.js";
import { decode, encode } from "../../rpc/codec.js";
import type { Interceptor } from "../../rpc/proxy.js";
import { matchesGlob } from "../../schema/glob.js";
import type { Purpose } from "../exec/command-line.js";
import type { Mode, Proxied } from "../exec/session.js";
import type { StoredRule } from "../exec/stored-rules.js";

export interface Target extends Proxied {
  readonly rules: readonly StoredRule[];
  readonly purpose: Purpose;
  readonly mode: Mode;
  /** The session's. */
  readonly folder: string;
  /** The user's own. */
  readonly env: NodeJS.ProcessEnv;
}

export type Interceptors = Readonly<Record<"plan" | "apply", Interceptor>>;

const isSame = (a: pb.DynamicValue | undefined, b: pb.DynamicValue | undefined): boolean =>
  a !== undefined && b !== undefined && a.msgpack.length > 0 && Buffer.compare(a.msgpack, b.msgpack) === 0;

const MSGPACK_NIL = 0xc0;
const isNull = (value: pb.DynamicValue | undefined): boolean => value?.msgpack[0] === MSGPACK_NIL;

export const hasErrors = ({ diagnostics }: { readonly diagnostics: readonly pb.Diagnostic[] }): boolean =>
  diagnostics.some(({ severity }) => severity !== pb.Diagnostic_Severity.WARNING);

const isMarked = (privateBytes: Uint8Array): boolean => unmarked({ ...NO_INSTANCE, privateBytes }) !== undefined;

export function ruleInterceptors(target: Target): Interceptors {
  let loading: Promise<Interceptors> | undefined;
  const ruled = (): Promise<Interceptors> =>
    (loading ??= import("./ruled-calls.js").then(({ ruledCalls }) => ruledCalls(target)));
  const hasRule = (type: string, about: "change" | "object"): boolean =>
    target.rules.some(
      ({ changes, resources }) =>
        changes.length > 0 === (about === "change") &&
        (resources.length === 0 || resources.some(({ value }) => matchesGlob(value, type))),
    );

  const plan: Interceptor = async (bytes, forward) => {
    const request = decode(pb.PlanRequestSchema, bytes);
    const { typeName, priorState, proposedNewState, priorPrivate } = request;
    // At the apply Terraform 1.16 sends the earlier plan's private bytes, and the marker in them is not for the provider.
    const earlier = unmarked({ ...NO_INSTANCE, privateBytes: request.plannedPrivate })?.planned;
    if (earlier)
      return plan(encode(pb.PlanRequestSchema, { ...request, plannedPrivate: earlier.privateBytes }), forward);
    if (!hasRule(typeName, "change")) return forward(bytes);
    let own: Buffer | undefined;
    // To refresh before a destroy, the engine plans the pending changes and throws them away. So there is nothing to
    // deny, and no object is kept. A rule is of use only where the provider's refusal would stop the destroy.
    if (target.purpose === "destroy" && !isMarked(priorPrivate)) {
      own = await forward(bytes);
      if (!hasErrors(decode(pb.PlanResponseSchema, own))) return own;
    }
    // A faulty rule stops every plan of its types, changed or not.
    const isPlain = !target.mayHaveFaultyRules && !isMarked(priorPrivate);
    if (isPlain && (isNull(priorState) || isNull(proposedNewState))) return own ?? forward(bytes);
    if (isPlain && isSame(priorState, proposedNewState)) {
      own ??= await forward(bytes);
      const { plannedState, requiresReplace } = decode(pb.PlanResponseSchema, own);
      if (isSame(priorState, plannedState) && requiresReplace.length === 0) return own;
    }
    return (await ruled()).plan(bytes, async (asked) => (asked === bytes && own) || forward(asked));
  };

  const apply: Interceptor = async (bytes, forward) => {
    const { typeName, plannedState, plannedPrivate } = decode(pb.ApplyRequestSchema, bytes);
    // Under the gate every delete is written to the journal, whether or not a rule is about it.
    const isWatched = target.mode.kind === "checked" || hasRule(typeName, "object");
    const isRuled = (isNull(plannedState) && isWatched) || isMarked(plannedPrivate);
    return isRuled ? (await ruled()).apply(bytes, forward) : forward(bytes);
  };
  return { plan, apply };
}
