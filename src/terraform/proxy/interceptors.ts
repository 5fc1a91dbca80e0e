import * as pb from "../../gen/tfplugin_pb.js";
import { errorsIn } from "../../lifecycle/diagnostics.js";
import { type ApplyRequest, type ApplyResponse, NO_INSTANCE } from "../../lifecycle/provider.js";
import type { Reason } from "../../lifecycle/reason.js";
import { unmarked } from "../../planning/marker.js";
import { ruleErrors, withRules } from "../../planning/with-rules.js";
import { loadSchema } from "../../plugin/schema-cache.js";
import { exactPattern } from "../../policy/address.js";
import { decide } from "../../policy/decide.js";
import type { Policy } from "../../policy/model.js";
import { decode } from "../../rpc/codec.js";
import type { Interceptor } from "../../rpc/proxy.js";
import { isObjectRule, rulesFor } from "../../rules/rule.js";
import type { Value } from "../../values/value.js";
import type { Purpose } from "../exec/command-line.js";
import { workspaceOf } from "../exec/installed.js";
import { noteEntry } from "../exec/journal.js";
import type { CheckedObject, CheckedObjects, Mode } from "../exec/session.js";
import { restoreRules, type StoredRule } from "../exec/stored-rules.js";
import { objectKey } from "../plan/object-key.js";
import { diagnosticFor, planWithRules } from "./planning.js";
import { applyRelay, planRelay } from "./relay.js";
import { type FindStored, readStoredObjects } from "./stored-objects.js";

export interface Target {
  readonly binary: string;
  readonly rules: readonly StoredRule[];
  readonly purpose: Purpose;
  readonly mode: Mode;
  /** The session's. */
  readonly folder: string;
  /** The user's own. */
  readonly env: NodeJS.ProcessEnv;
}

const isSame = (a: pb.DynamicValue | undefined, b: pb.DynamicValue | undefined): boolean =>
  a !== undefined && b !== undefined && a.msgpack.length > 0 && Buffer.compare(a.msgpack, b.msgpack) === 0;

const MSGPACK_NIL = 0xc0;
const isNull = (value: pb.DynamicValue | undefined): boolean => value?.msgpack[0] === MSGPACK_NIL;

const isError = ({ severity }: pb.Diagnostic): boolean => severity !== pb.Diagnostic_Severity.WARNING;

const isMarked = (privateBytes: Uint8Array): boolean => unmarked({ ...NO_INSTANCE, privateBytes }) !== undefined;

/** The two calls that rules concern. Values are decoded only where a rule could have something to say. */
export async function ruleInterceptors(target: Target): Promise<Record<"plan" | "apply", Interceptor>> {
  const { mode, folder, env } = target;
  const [rules, schema] = await Promise.all([restoreRules(target.rules), loadSchema(target.binary)]);
  const workspace = workspaceOf({ dir: process.cwd(), env });

  // An object that the checked plan does not have gets no address, and so is denied wherever one could matter.
  const checkedAs = (kind: keyof CheckedObjects, type: string, prior: Value): CheckedObject | undefined =>
    mode.kind === "checked" ? mode.objects[kind][objectKey(type, prior)] : undefined;
  const policyFor = (object: CheckedObject | undefined): Policy => ({
    rules,
    workspace,
    allowed: object?.isAllowed ? [exactPattern(object.address)] : [],
    defersDenials: mode.kind === "planning",
  });

  /** Read once, when a rule first has a say. */
  let stored: Promise<FindStored> | undefined;
  async function report(
    type: string,
    prior: Value,
    reasons: readonly Reason[],
    isRefused: boolean,
    object?: CheckedObject,
  ): Promise<void> {
    if (reasons.length === 0 || prior === null) return;
    if (mode.kind === "alone") stored ??= readStoredObjects(mode, env);
    const found = (await stored)?.(type, prior) ?? { address: object?.address };
    noteEntry(folder, { type, key: objectKey(type, prior), reasons, isRefused, ...found });
  }

  const plan: Interceptor = async (bytes, forward) => {
    const { typeName, priorState, proposedNewState, priorPrivate } = decode(pb.PlanRequestSchema, bytes);
    if (rulesFor(rules, typeName).every(isObjectRule)) return forward(bytes);
    let own: Buffer | undefined;
    // To refresh before a destroy, the engine plans the pending changes and throws them away. So there is nothing to
    // deny, and no object is kept. A rule is of use only where the provider's refusal would stop the destroy.
    if (target.purpose === "destroy" && !isMarked(priorPrivate)) {
      own = await forward(bytes);
      if (!decode(pb.PlanResponseSchema, own).diagnostics.some(isError)) return own;
    }
    // A faulty rule stops every plan of its types, changed or not.
    const isPlain = ruleErrors(rules, schema, typeName).length === 0 && !isMarked(priorPrivate);
    if (isPlain && (isNull(priorState) || isNull(proposedNewState))) return own ?? forward(bytes);
    if (isPlain && isSame(priorState, proposedNewState)) {
      own ??= await forward(bytes);
      const { plannedState, requiresReplace } = decode(pb.PlanResponseSchema, own);
      if (isSame(priorState, plannedState) && requiresReplace.length === 0) return own;
    }
    const relay = planRelay(schema, bytes, async (asked) => (asked === bytes && own) || forward(asked));
    const prior = relay.request.prior.state;
    const object = checkedAs("updates", typeName, prior);
    const response = await planWithRules(relay.provider, policyFor(object), object?.address, relay.request);
    if (target.purpose === "change")
      await report(typeName, prior, response.reasons ?? [], errorsIn(response).length > 0, object);
    return relay.reply(response);
  };

  /** The backstop: every delete comes by here, whatever led to it. Undefined lets it through. */
  async function withheld({ type, prior, planned }: ApplyRequest): Promise<ApplyResponse | undefined> {
    const object = checkedAs("deletes", type, prior);
    const { address, previousAddress } = object ?? {};
    const change = { type, address, previousAddress, old: prior, new: null, changed: [], forcing: [] };
    const { kind, reasons } = decide(policyFor(object), { ...change, action: "delete", stage: "delete" });
    if (kind === "delete") return undefined;
    if (kind === "forget") return { diagnostics: [], result: NO_INSTANCE, legacy: false };
    await report(type, prior, reasons, true, object);
    const diagnostics = reasons.map((reason) => diagnosticFor(reason, "error"));
    // For a null state beside an error, the engine keeps the prior object as it is (`apply` in node_resource_abstract_instance.go).
    return { diagnostics, result: { ...planned, state: null }, legacy: false };
  }

  const apply: Interceptor = async (bytes, forward) => {
    const { typeName, plannedState, plannedPrivate } = decode(pb.ApplyRequestSchema, bytes);
    const isGuardedDelete = isNull(plannedState) && rulesFor(rules, typeName).some(isObjectRule);
    if (!isGuardedDelete && !isMarked(plannedPrivate)) return forward(bytes);
    const relay = applyRelay(schema, bytes, forward);
    const response = isGuardedDelete ? await withheld(relay.request) : undefined;
    if (!response && !isMarked(plannedPrivate)) return forward(bytes);
    return relay.reply(response ?? (await withRules(relay.provider, { rules }).apply(relay.request)));
  };
  return { plan, apply };
}
