// One call of the engine, as the rules see it. What they leave alone keeps its bytes, and fields newer than Spandrel.
import { create } from "@bufbuild/protobuf";
import * as pb from "../../gen/tfplugin_pb.js";
import type { Diagnostic } from "../../lifecycle/diagnostics.js";
import {
  type ApplyRequest,
  type ApplyResponse,
  type Instance,
  type Planner,
  type PlanRequest,
  type PlanResponse,
  resourceSchema,
} from "../../lifecycle/provider.js";
import {
  diagnosticsFromWire,
  identityFromWire,
  identityToWire,
  pathFromWire,
  valueFromWire,
  valueToWire,
} from "../../plugin/wire.js";
import { decode, encode } from "../../rpc/codec.js";
import type { ProviderSchema } from "../../schema/model.js";
import type { Path } from "../../values/path.js";
import type { Value } from "../../values/value.js";

type Send = (request: Uint8Array) => Promise<Buffer>;

/** A request, the provider to put it to, and the way back to the engine. */
export interface Relay<Request, Response> {
  readonly request: Request;
  readonly provider: Planner;
  reply(response: Response): Uint8Array;
}

// A path read from the wire has lost the difference between an attribute and a key, so the original is kept.
const wirePaths = new WeakMap<Path, pb.AttributePath>();

function readPath(wire: pb.AttributePath | undefined): Path {
  const path = pathFromWire(wire);
  if (wire) wirePaths.set(path, wire);
  return path;
}

/** A path of the rules' own is cut down to its attribute. */
function writePath(path: Path): pb.AttributePath {
  const steps = path.slice(0, 1).map((name) => ({ selector: { case: "attributeName", value: String(name) } as const }));
  return wirePaths.get(path) ?? create(pb.AttributePathSchema, { steps });
}

const readDiagnostics = (wire: readonly pb.Diagnostic[]): Diagnostic[] =>
  diagnosticsFromWire(wire).map((diagnostic, at) => ({ ...diagnostic, path: readPath(wire[at]?.attribute) }));

const writeDiagnostics = (all: readonly Diagnostic[]): pb.Diagnostic[] =>
  all.map(({ severity, summary, detail, path }) =>
    create(pb.DiagnosticSchema, {
      severity: severity === "warning" ? pb.Diagnostic_Severity.WARNING : pb.Diagnostic_Severity.ERROR,
      summary,
      detail,
      attribute: path.length > 0 ? writePath(path) : undefined,
    }),
  );

interface Codec {
  read(wire: pb.DynamicValue | undefined): Value;
  write(value: Value): pb.DynamicValue;
  instance(state: pb.DynamicValue | undefined, privateBytes: Uint8Array, identity: pb.Identity | undefined): Instance;
  identity(instance: Instance): pb.Identity | undefined;
}

function codecFor(schema: ProviderSchema, typeName: string): Codec {
  const { type } = resourceSchema(schema, typeName).block;
  const identityType = schema.identities.get(typeName)?.type;
  // An unknown that is read has lost what the engine knew of it, such as that it is not null.
  const originals = new Map<Value, pb.DynamicValue>();
  const read = (wire: pb.DynamicValue | undefined): Value => {
    const value = valueFromWire(wire, type);
    if (wire && value !== null) originals.set(value, wire);
    return value;
  };
  return {
    read,
    write: (value) => originals.get(value) ?? create(pb.DynamicValueSchema, valueToWire(value, type)),
    instance: (state, privateBytes, identity) => ({
      state: read(state),
      privateBytes,
      identity: identityFromWire(identity, identityType),
    }),
    identity({ identity }) {
      const wire = identityToWire(identity, identityType);
      return wire && create(pb.IdentitySchema, wire);
    },
  };
}

const outOfTurn = (): never => {
  throw new Error("the rules planned during an apply, or applied during a plan");
};

export function planRelay(schema: ProviderSchema, bytes: Buffer, send: Send): Relay<PlanRequest, PlanResponse> {
  const wire = decode(pb.PlanRequestSchema, bytes);
  const codec = codecFor(schema, wire.typeName);
  const request: PlanRequest = {
    type: wire.typeName,
    prior: codec.instance(wire.priorState, wire.priorPrivate, wire.priorIdentity),
    proposed: codec.read(wire.proposedNewState),
    config: codec.read(wire.config),
  };
  const write = ({ prior, proposed, config }: PlanRequest): Buffer =>
    encode(pb.PlanRequestSchema, {
      ...wire,
      priorState: codec.write(prior.state),
      priorPrivate: prior.privateBytes,
      priorIdentity: codec.identity(prior),
      proposedNewState: codec.write(proposed),
      config: codec.write(config),
    });
  const originals = new Map<PlanResponse, Buffer>();
  let last = create(pb.PlanResponseSchema);

  async function plan(asked: PlanRequest): Promise<PlanResponse> {
    const answer = await send(asked === request ? bytes : write(asked));
    last = decode(pb.PlanResponseSchema, answer);
    const response = {
      diagnostics: readDiagnostics(last.diagnostics),
      planned: codec.instance(last.plannedState, last.plannedPrivate, last.plannedIdentity),
      requiresReplace: last.requiresReplace.map(readPath),
      legacy: last.legacyTypeSystem,
    };
    originals.set(response, answer);
    return response;
  }

  const reply = (response: PlanResponse): Buffer =>
    originals.get(response) ??
    encode(pb.PlanResponseSchema, {
      ...last,
      diagnostics: writeDiagnostics(response.diagnostics),
      plannedState: codec.write(response.planned.state),
      plannedPrivate: response.planned.privateBytes,
      plannedIdentity: codec.identity(response.planned),
      requiresReplace: response.requiresReplace.map(writePath),
      legacyTypeSystem: response.legacy,
    });
  return { request, provider: { schema, plan, apply: outOfTurn }, reply };
}

export function applyRelay(schema: ProviderSchema, bytes: Buffer, send: Send): Relay<ApplyRequest, ApplyResponse> {
  const wire = decode(pb.ApplyRequestSchema, bytes);
  const codec = codecFor(schema, wire.typeName);
  const request: ApplyRequest = {
    type: wire.typeName,
    prior: codec.read(wire.priorState),
    planned: codec.instance(wire.plannedState, wire.plannedPrivate, wire.plannedIdentity),
    config: codec.read(wire.config),
  };
  let last = create(pb.ApplyResponseSchema);

  async function apply({ prior, planned, config }: ApplyRequest): Promise<ApplyResponse> {
    const asked = encode(pb.ApplyRequestSchema, {
      ...wire,
      priorState: codec.write(prior),
      plannedState: codec.write(planned.state),
      plannedPrivate: planned.privateBytes,
      plannedIdentity: codec.identity(planned),
      config: codec.write(config),
    });
    last = decode(pb.ApplyResponseSchema, await send(asked));
    return {
      diagnostics: readDiagnostics(last.diagnostics),
      result: codec.instance(last.newState, last.private, last.newIdentity),
      legacy: last.legacyTypeSystem,
    };
  }

  const reply = ({ diagnostics, result, legacy }: ApplyResponse): Buffer =>
    encode(pb.ApplyResponseSchema, {
      ...last,
      diagnostics: writeDiagnostics(diagnostics),
      newState: codec.write(result.state),
      private: result.privateBytes,
      newIdentity: codec.identity(result),
      legacyTypeSystem: legacy,
    });
  return { request, provider: { schema, plan: outOfTurn, apply }, reply };
}
