// One call of the engine, as the rules see it. What they leave alone keeps its bytes, and fields newer than Spandrel.
import { create } from "@bufbuild/protobuf";
import * as pb from "../../gen/tfplugin_pb.js";
import type { ApplyRequest, ApplyResponse, Planner, PlanRequest, PlanResponse } from "../../lifecycle/provider.js";
import { decode, encode } from "../../rpc/codec.js";
import type { ProviderSchema } from "../../schema/model.js";
import { WireForms } from "./wire-forms.js";

type Send = (request: Uint8Array) => Promise<Buffer>;

/** A request, the provider to put it to, and the way back to the engine. */
export interface Relay<Request, Response> {
  readonly request: Request;
  readonly provider: Planner;
  reply(response: Response): Uint8Array;
}

/** The provider's message behind a response. The rules make theirs by spreading one, which carries this along. */
const SOURCE = Symbol("source");
type Sourced = PlanResponse & {
  readonly [SOURCE]?: { readonly read: PlanResponse; readonly message: pb.PlanResponse; readonly bytes: Buffer };
};

const outOfTurn = (): never => {
  throw new Error("the rules planned during an apply, or applied during a plan");
};

export function planRelay(schema: ProviderSchema, bytes: Buffer, send: Send): Relay<PlanRequest, PlanResponse> {
  const wire = decode(pb.PlanRequestSchema, bytes);
  const forms = new WireForms(schema, wire.typeName);
  const request: PlanRequest = {
    type: wire.typeName,
    prior: forms.readInstance(wire.priorState, wire.priorPrivate, wire.priorIdentity),
    proposed: forms.readValue(wire.proposedNewState),
    config: forms.readValue(wire.config),
  };
  const write = ({ prior, proposed, config }: PlanRequest): Buffer =>
    encode(pb.PlanRequestSchema, {
      ...wire,
      priorState: forms.writeValue(prior.state),
      priorPrivate: prior.privateBytes,
      priorIdentity: forms.writeIdentity(prior),
      // The bytes of a planned update are not for the create that a rule plans in its place.
      plannedPrivate: prior.state === null && request.prior.state !== null ? new Uint8Array() : wire.plannedPrivate,
      proposedNewState: forms.writeValue(proposed),
      config: forms.writeValue(config),
    });

  async function plan(asked: PlanRequest): Promise<PlanResponse> {
    const received = await send(asked === request ? bytes : write(asked));
    const message = decode(pb.PlanResponseSchema, received);
    const read = {
      diagnostics: forms.readDiagnostics(message.diagnostics),
      planned: forms.readInstance(message.plannedState, message.plannedPrivate, message.plannedIdentity),
      requiresReplace: message.requiresReplace.map((path) => forms.readPath(path)),
      legacy: message.legacyTypeSystem,
    };
    return Object.assign(read, { [SOURCE]: { read, message, bytes: received } });
  }

  function reply(response: Sourced): Buffer {
    const source = response[SOURCE];
    if (source?.read === response) return source.bytes;
    return encode(pb.PlanResponseSchema, {
      ...(source?.message ?? create(pb.PlanResponseSchema)),
      diagnostics: forms.writeDiagnostics(response.diagnostics),
      plannedState: forms.writeValue(response.planned.state),
      plannedPrivate: response.planned.privateBytes,
      plannedIdentity: forms.writeIdentity(response.planned),
      requiresReplace: response.requiresReplace.map((path) => forms.writePath(path)),
      legacyTypeSystem: response.legacy,
    });
  }
  return { request, provider: { schema, plan, apply: outOfTurn }, reply };
}

export function applyRelay(schema: ProviderSchema, bytes: Buffer, send: Send): Relay<ApplyRequest, ApplyResponse> {
  const wire = decode(pb.ApplyRequestSchema, bytes);
  const forms = new WireForms(schema, wire.typeName);
  const request: ApplyRequest = {
    type: wire.typeName,
    prior: forms.readValue(wire.priorState),
    planned: forms.readInstance(wire.plannedState, wire.plannedPrivate, wire.plannedIdentity),
    config: forms.readValue(wire.config),
  };
  // The rules send one apply at most.
  let message = create(pb.ApplyResponseSchema);

  async function apply({ prior, planned, config }: ApplyRequest): Promise<ApplyResponse> {
    const asked = encode(pb.ApplyRequestSchema, {
      ...wire,
      priorState: forms.writeValue(prior),
      plannedState: forms.writeValue(planned.state),
      plannedPrivate: planned.privateBytes,
      plannedIdentity: forms.writeIdentity(planned),
      config: forms.writeValue(config),
    });
    message = decode(pb.ApplyResponseSchema, await send(asked));
    return {
      diagnostics: forms.readDiagnostics(message.diagnostics),
      result: forms.readInstance(message.newState, message.private, message.newIdentity),
      legacy: message.legacyTypeSystem,
    };
  }

  const reply = ({ diagnostics, result, legacy }: ApplyResponse): Buffer =>
    encode(pb.ApplyResponseSchema, {
      ...message,
      diagnostics: forms.writeDiagnostics(diagnostics),
      newState: forms.writeValue(result.state),
      private: result.privateBytes,
      newIdentity: forms.writeIdentity(result),
      legacyTypeSystem: legacy,
    });
  return { request, provider: { schema, plan: outOfTurn, apply }, reply };
}
