// A plan or an apply on which a rule may have something to say.
import { type Diagnostic, errorsIn } from "../../lifecycle/diagnostics.js";
import { type ApplyRequest, type ApplyResponse, NO_INSTANCE } from "../../lifecycle/provider.js";
import type { Reason } from "../../lifecycle/reason.js";
import { unmarked } from "../../planning/marker.js";
import { withRules } from "../../planning/with-rules.js";
import { loadSchema } from "../../plugin/schema-cache.js";
import { exactPattern } from "../../policy/address.js";
import { decide } from "../../policy/decide.js";
import type { Policy } from "../../policy/model.js";
import { rulesFor } from "../../rules/rule.js";
import { UNKNOWN, type Value } from "../../values/value.js";
import { workspaceOf } from "../exec/installed.js";
import { dependentsWarning, noteEntry } from "../exec/journal.js";
import type { CheckedObject, CheckedObjects } from "../exec/session.js";
import { restoreRules } from "../exec/stored-rules.js";
import { objectKey } from "../plan/object-key.js";
import type { Interceptors, Target } from "./interceptors.js";
import { diagnosticFor, planWithRules } from "./planning.js";
import { applyRelay, planRelay } from "./relay.js";
import { type FindStored, readStoredObjects } from "./stored-objects.js";

export async function ruledCalls(target: Target): Promise<Interceptors> {
  const { mode, folder, env } = target;
  const [rules, schema] = await Promise.all([restoreRules(target.rules), loadSchema(target.binary)]);
  const workspace = workspaceOf({ dir: process.cwd(), env });

  // An object that the checked plan does not have gets no address, and so is denied wherever one could matter.
  const checkedAs = (kind: keyof CheckedObjects, type: string, prior: Value): CheckedObject | undefined =>
    mode.kind === "checked" ? mode.objects[kind][objectKey(type, prior)] : undefined;
  const policyFor = (object: CheckedObject | undefined): Policy => ({
    rules,
    workspace,
    allowed: mode.kind === "planning" ? mode.allowed : object?.isAllowed ? [exactPattern(object.address)] : [],
    defersDenials: mode.kind === "planning",
  });

  const mayForget = (type: string, old: Value): boolean =>
    rulesFor(rules, type).some(
      ({ action, condition }) => action === "forget" && condition?.evaluate(old, UNKNOWN, workspace).kind !== "false",
    );

  /** Read once, when a rule first has a say. */
  let stored: Promise<FindStored> | undefined;
  async function report(
    type: string,
    prior: Value,
    reasons: readonly Reason[],
    isRefused: boolean,
    object?: CheckedObject,
  ): Promise<Diagnostic[]> {
    if (reasons.length === 0 || prior === null) return [];
    if (mode.kind === "alone") stored ??= readStoredObjects(mode, env);
    const found = (await stored)?.(type, prior) ?? { address: object?.address };
    const isForgotten = !isRefused && reasons.some(({ kind }) => kind === "forget");
    const dependents = (isForgotten ? found.dependents : undefined)
      ?.filter((each) => !mayForget(each.type, each.old))
      .map(({ address }) => address);
    const entry = { type, key: objectKey(type, prior), reasons, isRefused, ...found, dependents };
    noteEntry(folder, entry);
    if (!dependents?.length) return [];
    const summary = "A forgotten object may lose its parts";
    return [{ severity: "warning", summary, detail: dependentsWarning(entry), path: [] }];
  }

  /** The backstop: every delete comes by here, whatever led to it. Undefined lets it through. */
  async function withheld({ type, prior }: ApplyRequest): Promise<ApplyResponse | undefined> {
    const object = checkedAs("deletes", type, prior);
    const { address, previousAddress } = object ?? {};
    const change = { type, address, previousAddress, old: prior, new: null, changed: [], forcing: [] };
    const { kind, reasons } = decide(policyFor(object), { ...change, action: "delete", stage: "delete" });
    if (kind === "delete") return undefined;
    if (kind === "forget") return { diagnostics: [], result: NO_INSTANCE, legacy: false };
    await report(type, prior, reasons, true, object);
    const diagnostics = reasons.map((reason) => diagnosticFor(reason, "error"));
    // Given a null state beside an error, the engine keeps the prior object (node_resource_abstract_instance.go).
    return { diagnostics, result: NO_INSTANCE, legacy: false };
  }

  return {
    async plan(bytes, forward) {
      const relay = planRelay(schema, bytes, forward);
      const { type, prior } = relay.request;
      const object = checkedAs("updates", type, prior.state);
      const response = await planWithRules(relay.provider, policyFor(object), object, relay.request);
      const isRefused = errorsIn(response).length > 0;
      const warnings =
        target.purpose === "change" ? await report(type, prior.state, response.reasons ?? [], isRefused, object) : [];
      return relay.reply({ ...response, diagnostics: [...response.diagnostics, ...warnings] });
    },
    async apply(bytes, forward) {
      const relay = applyRelay(schema, bytes, forward);
      const { planned } = relay.request;
      const response = planned.state === null ? await withheld(relay.request) : undefined;
      if (!response && !unmarked(planned)) return forward(bytes);
      return relay.reply(response ?? (await withRules(relay.provider, { rules }).apply(relay.request)));
    },
  };
}
