import type { PlanRequest, PlanResponse } from "../lifecycle/provider.js";
import { resourceSchema } from "../lifecycle/provider.js";
import type { Reason } from "../lifecycle/reason.js";
import { stopFor } from "../policy/explain.js";
import type { Block, ProviderSchema } from "../schema/model.js";
import { fieldsAlong } from "../schema/walk.js";
import { toMsgpack } from "../values/msgpack.js";
import { distinct, type Path } from "../values/path.js";
import type { Value } from "../values/value.js";
import { type Marker, marked } from "./marker.js";

/** What the rules and the provider come to, before it is put in the terms that Terraform allows a provider. */
export type RuledPlan =
  | { readonly kind: "provider"; readonly response: PlanResponse; readonly reasons: readonly Reason[] }
  | { readonly kind: "stop"; readonly reasons: readonly Reason[] }
  /** `response` plans a create. */
  | { readonly kind: "replace" | "forget"; readonly response: PlanResponse; readonly reasons: readonly Reason[] }
  | { readonly kind: "wait" | "record"; readonly response: PlanResponse; readonly reasons: readonly Reason[] }
  | {
      readonly kind: "rebase";
      readonly response: PlanResponse;
      readonly base: Value;
      readonly reasons: readonly Reason[];
    };

/** The keys of a sensitive map are as secret as its values. */
function showable(block: Block, path: Path): Path {
  const end = path.findIndex((_, index) => fieldsAlong(block, path.slice(0, index + 1)).at(-1)?.sensitive);
  return end < 0 ? path : path.slice(0, end + 1);
}

export function withoutSecretKeys<R extends Reason>(block: Block, reason: R): R {
  const cut = (paths: readonly Path[]): Path[] => distinct(paths.map((path) => showable(block, path)));
  const paths = cut(reason.paths);
  return "waitingFor" in reason ? { ...reason, paths, waitingFor: cut(reason.waitingFor) } : { ...reason, paths };
}

export function stopped({ prior }: PlanRequest, reasons: readonly Reason[]): PlanResponse {
  return { diagnostics: reasons.map(stopFor), planned: prior, requiresReplace: [], legacy: false };
}

export function responseFor(schema: ProviderSchema, request: PlanRequest, plan: RuledPlan): PlanResponse {
  const { block } = resourceSchema(schema, request.type);
  const reasons = plan.reasons.map((reason) => withoutSecretKeys(block, reason));
  if (plan.kind === "stop") return stopped(request, reasons);
  const { response } = plan;
  if (plan.kind === "provider") return reasons.length > 0 ? { ...response, reasons } : response;

  // To its host this is still the old object, whose identity may neither change nor be unknown.
  const planned = { ...response.planned, identity: request.prior.identity };
  const update = (marker: Marker): PlanResponse => ({
    ...response,
    planned: marked(planned, marker),
    requiresReplace: [],
    reasons,
  });
  switch (plan.kind) {
    case "replace": {
      const causes = reasons.filter(({ kind }) => kind === "replace" || kind === "forced");
      // The protocol cannot point into a set or a dynamic value; the reasons have the full paths.
      const requiresReplace = distinct(causes.flatMap(({ paths }) => paths.map((path) => path.slice(0, 1))));
      return { ...response, planned, requiresReplace, reasons };
    }
    case "forget": {
      const { identity } = response.planned;
      const type = identity === null ? undefined : schema.identities.get(request.type)?.type;
      return update({ kind: "forget", payload: type ? toMsgpack(identity, type) : new Uint8Array() });
    }
    case "rebase": {
      const payload = toMsgpack(plan.base, block.type);
      return {
        ...response,
        planned: marked(response.planned, { kind: "rebase", payload }),
        requiresReplace: [],
        reasons,
      };
    }
    default:
      return update({ kind: plan.kind });
  }
}
