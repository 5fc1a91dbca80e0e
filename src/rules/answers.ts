import type { PlanRequest, PlanResponse } from "../lifecycle/provider.js";
import { resourceSchema } from "../lifecycle/provider.js";
import type { Ruling } from "../lifecycle/ruling.js";
import type { Block, ProviderSchema } from "../schema/model.js";
import { fieldsAlong } from "../schema/walk.js";
import { toMsgpack } from "../values/msgpack.js";
import type { Path } from "../values/path.js";
import type { Value } from "../values/value.js";
import { stopFor } from "./explain.js";
import { distinct } from "./judge.js";
import { type Marker, marked } from "./marker.js";

/** What the rules and the provider come to, before it is put in the terms that Terraform allows a provider. */
export type Decision =
  | { readonly kind: "provider"; readonly response: PlanResponse; readonly rulings: readonly Ruling[] }
  | { readonly kind: "stop"; readonly rulings: readonly Ruling[] }
  /** `response` plans a create. */
  | { readonly kind: "replace" | "forget"; readonly response: PlanResponse; readonly rulings: readonly Ruling[] }
  | { readonly kind: "wait" | "record"; readonly response: PlanResponse; readonly rulings: readonly Ruling[] }
  | {
      readonly kind: "rebase";
      readonly response: PlanResponse;
      readonly base: Value;
      readonly rulings: readonly Ruling[];
    };

/** The keys of a sensitive map are as secret as its values. */
function showable(block: Block, path: Path): Path {
  const end = path.findIndex((_, index) => fieldsAlong(block, path.slice(0, index + 1)).at(-1)?.sensitive);
  return end < 0 ? path : path.slice(0, end + 1);
}

export function withoutSecretKeys(block: Block, ruling: Ruling): Ruling {
  const cut = (paths: readonly Path[]): Path[] => distinct(paths.map((path) => showable(block, path)));
  const paths = cut(ruling.paths);
  return ruling.kind === "undecided" ? { ...ruling, paths, waitingFor: cut(ruling.waitingFor) } : { ...ruling, paths };
}

export function stopped({ prior }: PlanRequest, rulings: readonly Ruling[]): PlanResponse {
  return { diagnostics: rulings.map(stopFor), planned: prior, requiresReplace: [], legacy: false };
}

export function answer(schema: ProviderSchema, request: PlanRequest, decision: Decision): PlanResponse {
  const { block } = resourceSchema(schema, request.type);
  const rulings = decision.rulings.map((ruling) => withoutSecretKeys(block, ruling));
  if (decision.kind === "stop") return stopped(request, rulings);
  const { response } = decision;
  if (decision.kind === "provider") return rulings.length > 0 ? { ...response, rulings } : response;

  // To its host this is still the old object, whose identity may neither change nor be unknown.
  const planned = { ...response.planned, identity: request.prior.identity };
  const update = (marker: Marker): PlanResponse => ({
    ...response,
    planned: marked(planned, marker),
    requiresReplace: [],
    rulings,
  });
  switch (decision.kind) {
    case "replace": {
      // The protocol cannot point into a set or a dynamic value; the rulings have the full paths.
      const requiresReplace = distinct(rulings.flatMap(({ paths }) => paths.map((path) => path.slice(0, 1))));
      return { ...response, planned, requiresReplace, rulings };
    }
    case "forget": {
      const { identity } = response.planned;
      const type = identity === null ? undefined : schema.identities.get(request.type)?.type;
      return update({ kind: "forget", payload: type ? toMsgpack(identity, type) : new Uint8Array() });
    }
    case "rebase": {
      const payload = toMsgpack(decision.base, block.type);
      return {
        ...response,
        planned: marked(response.planned, { kind: "rebase", payload }),
        requiresReplace: [],
        rulings,
      };
    }
    default:
      return update({ kind: decision.kind });
  }
}
