// A plan or an apply on which a rule may have something to say.

import type { CheckedUpdate } from "../../gate/decisions.js";
import { dependentsWarning, writeEvent } from "../../gate/journal.js";
import * as pb from "../../gen/tfplugin_pb.js";
import { type Diagnostic, errorsIn } from "../../lifecycle/diagnostics.js";
import {
  type ApplyRequest,
  type ApplyResponse,
  NO_INSTANCE,
  type PlanRequest,
  type PlanResponse,
} from "../../lifecycle/provider.js";
import type { Reason } from "../../lifecycle/reason.js";
import { unmarked } from "../../planning/marker.js";
import { realChanges } from "../../planning/real-changes.js";
import { withRules } from "../../planning/with-rules.js";
import { loadSchema } from "../../plugin/schema-cache.js";
import { decide } from "../../policy/decide.js";
import type { Place, Policy } from "../../policy/model.js";
import { needsAddress, rulesOnChanges } from "../../policy/placed.js";
import { mayBeForgotten } from "../../policy/possible.js";
import { pathsOf } from "../../policy/reasons.js";
import { goesByStored } from "../../policy/scope.js";
import { decode } from "../../rpc/codec.js";
import { type Rule, rulesFor } from "../../rules/rule.js";
import type { Value } from "../../values/value.js";
import { workspaceOf } from "../exec/installed.js";
import { restoreRules } from "../exec/stored-rules.js";
import { objectKey } from "../plan/object-key.js";
import { nowhere, placeOf } from "../plan/places.js";
import { hasErrors, type Interceptors, type Target } from "./interceptors.js";
import { diagnosticFor, planWithRules } from "./planning.js";
import { applyRelay, planRelay } from "./relay.js";
import { type FindStored, readStoredObjects } from "./stored-objects.js";

export async function ruledCalls(target: Target): Promise<Interceptors> {
  const { mode, folder, env } = target;
  const [rules, schema] = await Promise.all([restoreRules(target.rules), loadSchema(target.binary)]);
  const workspace = workspaceOf({ dir: process.cwd(), env });

  // An object that the checked plan does not have gets no address, and so is denied wherever one could matter.
  const decisions = mode.kind === "checked" ? mode.decisions : undefined;
  const policyFor = (object?: CheckedUpdate): Policy => ({
    rules,
    workspace,
    ...(mode.kind === "planning" ? mode.options : object && decisions?.options),
    defersDenials: mode.kind === "planning",
  });

  /** Read once, when a rule first has a say or needs it. */
  let state: Promise<FindStored> | undefined;
  function findStored(): Promise<FindStored> | undefined {
    if (mode.kind === "alone") state ??= readStoredObjects(mode, env);
    return state;
  }

  /** A provider is shown only the refreshed object. Under the gate, the check holds a guard against the stored one. */
  async function asStored({ type, prior, proposed }: PlanRequest): Promise<Place | undefined> {
    const readsOld = (rule: Rule): boolean => goesByStored(rule) && Boolean(rule.condition?.variables.includes("old"));
    if (prior.state === null || proposed === null || !rulesFor(rules, type).some(readsOld)) return undefined;
    const stored = (await findStored())?.(type, prior.state).stored;
    return stored === undefined ? undefined : { address: undefined, stored };
  }

  async function report(
    type: string,
    prior: Value,
    reasons: readonly Reason[],
    isRefused: boolean,
    object?: Place,
  ): Promise<Diagnostic[]> {
    if (reasons.length === 0 || prior === null) return [];
    const { stored: _, ...found } = (await findStored())?.(type, prior) ?? { address: object?.address };
    const isForgotten = !isRefused && reasons.some(({ kind }) => kind === "forget");
    const dependents = (isForgotten ? found.dependents : undefined)
      ?.filter((each) => !mayBeForgotten(policyFor(), each))
      .map(({ address }) => address);
    const entry = { type, key: objectKey(type, prior), reasons, isRefused, ...found, dependents };
    writeEvent(folder, { kind: "ruled", entry });
    if (!dependents?.length) return [];
    const summary = "A forgotten object may lose its parts";
    return [{ severity: "warning", summary, detail: dependentsWarning(entry), path: [] }];
  }

  /** The backstop: every delete comes by here, whatever led to it. Undefined lets it through. */
  async function withheld({ type, prior }: ApplyRequest): Promise<ApplyResponse | undefined> {
    const change = { type, address: undefined, old: prior, new: null, changed: [], forcing: [] };
    const fate = decisions?.deletes[objectKey(type, prior)]?.fate;
    const { kind, reasons } = fate
      ? { kind: fate, reasons: [] }
      : decide(policyFor(), { ...change, action: "delete", stage: "delete" });
    if (kind === "delete") return undefined;
    if (kind === "forget") return { diagnostics: [], result: NO_INSTANCE, legacy: false };
    await report(type, prior, reasons, true);
    const diagnostics = reasons.map((reason) => diagnosticFor(reason, "error"));
    // Given a null state beside an error, the engine keeps the prior object (node_resource_abstract_instance.go).
    return { diagnostics, result: NO_INSTANCE, legacy: false };
  }

  function noteDeleted({ type, prior }: ApplyRequest): void {
    const key = objectKey(type, prior);
    const { address, shownId: id } = decisions?.deletes[key] ?? {};
    writeEvent(folder, { kind: "deleted", type, key, address, id });
  }

  /** Has the gate confirm the place, if a rule that shapes plans names one of the object's changes. */
  function notePlace(policy: Policy, place: Place, request: PlanRequest, response: PlanResponse): void {
    const { type, prior, proposed } = request;
    if (proposed === null) return;
    const changes = [proposed, response.planned.state].flatMap((state) => realChanges(prior.state, state, response));
    const rules = rulesOnChanges(policy, type, [
      ...changes.map(({ path }) => path),
      ...pathsOf(response.reasons ?? []),
    ]);
    if (rules.length > 0) writeEvent(folder, { kind: "placed", type, key: objectKey(type, prior.state), place, rules });
  }

  return {
    async plan(bytes, forward) {
      const relay = planRelay(schema, bytes, forward);
      const { type, prior } = relay.request;
      const object = decisions?.updates[objectKey(type, prior.state)];
      const policy = policyFor(object);
      const places = mode.kind === "planning" && prior.state !== null && needsAddress(policy, type) && mode.places;
      const found = places ? placeOf(places, type, prior.state) : object;
      const place = places ? (found ?? nowhere(type)) : object;
      const response = await planWithRules(
        relay.provider,
        policy,
        place ?? (await asStored(relay.request)),
        relay.request,
      );
      if (places && place && target.purpose === "change") notePlace(policy, place, relay.request, response);
      const isRefused = errorsIn(response).length > 0;
      const warnings =
        target.purpose === "change" ? await report(type, prior.state, response.reasons ?? [], isRefused, found) : [];
      return relay.reply({ ...response, diagnostics: [...response.diagnostics, ...warnings] });
    },
    async apply(bytes, forward) {
      const relay = applyRelay(schema, bytes, forward);
      const { request, provider } = relay;
      const isDelete = request.planned.state === null;
      const own = isDelete ? await withheld(request) : undefined;
      if (own) return relay.reply(own);
      const response = unmarked(request.planned)
        ? relay.reply(await withRules(provider, { rules }).apply(request))
        : await forward(bytes);
      if (isDelete && !hasErrors(decode(pb.ApplyResponseSchema, response))) noteDeleted(request);
      return response;
    },
  };
}
