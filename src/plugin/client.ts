import type { DescMessage, MessageInitShape, MessageShape } from "@bufbuild/protobuf";
import { UserError } from "../errors/user-error.js";
import * as pb from "../gen/tfplugin_pb.js";
import type { Diagnosed } from "../lifecycle/diagnostics.js";
import { dataSchema, type Instance, type Provider, resourceSchema, type Versioned } from "../lifecycle/provider.js";
import { decode, encode } from "../rpc/codec.js";
import type { ProviderSchema } from "../schema/model.js";
import { DYNAMIC, type Type } from "../values/type.js";
import type { Connection } from "./connection.js";
import {
  diagnosticsFromWire,
  identityFromWire,
  identityToWire,
  pathFromWire,
  valueFromWire,
  valueToWire,
} from "./wire.js";

/** Some providers enable features by the version of their caller. This one has write-only attributes and identities. */
const TERRAFORM_VERSION = "1.12.0";
const clientCapabilities = { writeOnlyAttributesAllowed: true };

const diagnosed = ({ diagnostics }: { diagnostics: pb.Diagnostic[] }): Diagnosed => ({
  diagnostics: diagnosticsFromWire(diagnostics),
});

const upgradeRequest = (
  typeName: string,
  { version, json }: Versioned,
): MessageInitShape<typeof pb.UpgradeRequestSchema> => ({
  typeName,
  version: BigInt(version),
  raw: { json: Buffer.from(json) },
});

/** The `Provider` behind a connection. Protocols 5 and 6 end here. */
export function providerClient(connection: Pick<Connection, "call">, schema: ProviderSchema): Provider {
  const stateType = (type: string): Type => resourceSchema(schema, type).block.type;
  const dataType = (type: string): Type => dataSchema(schema, type).block.type;
  const identityType = (type: string): Type | undefined => schema.identities.get(type)?.type;
  const providerMeta = schema.meta && valueToWire(null, schema.meta.type);

  const method =
    <In extends DescMessage, Out extends DescMessage>(name: string, input: In, output: Out) =>
    async (request: MessageInitShape<In>): Promise<MessageShape<Out>> =>
      decode(output, await connection.call(name, encode(input, request)));
  const rpc = {
    validateConfig: method("ValidateProviderConfig", pb.ValidateConfigRequestSchema, pb.ValidateConfigResponseSchema),
    configure: method("ConfigureProvider", pb.ConfigureRequestSchema, pb.DiagnosticsResponseSchema),
    validateResource: method("ValidateResourceConfig", pb.ValidateRequestSchema, pb.DiagnosticsResponseSchema),
    validateData: method("ValidateDataResourceConfig", pb.ValidateRequestSchema, pb.DiagnosticsResponseSchema),
    upgradeState: method("UpgradeResourceState", pb.UpgradeRequestSchema, pb.ValueResponseSchema),
    upgradeIdentity: method("UpgradeResourceIdentity", pb.UpgradeRequestSchema, pb.UpgradeIdentityResponseSchema),
    read: method("ReadResource", pb.ReadRequestSchema, pb.ReadResponseSchema),
    plan: method("PlanResourceChange", pb.PlanRequestSchema, pb.PlanResponseSchema),
    apply: method("ApplyResourceChange", pb.ApplyRequestSchema, pb.ApplyResponseSchema),
    import: method("ImportResourceState", pb.ImportRequestSchema, pb.ImportResponseSchema),
    readData: method("ReadDataSource", pb.ReadDataRequestSchema, pb.ValueResponseSchema),
    callFunction: method("CallFunction", pb.CallFunctionRequestSchema, pb.CallFunctionResponseSchema),
  };

  const instance = (
    type: string,
    state: pb.DynamicValue | undefined,
    privateBytes: Uint8Array,
    identity: pb.Identity | undefined,
  ): Instance => ({
    state: valueFromWire(state, stateType(type)),
    privateBytes,
    identity: identityFromWire(identity, identityType(type)),
  });

  return {
    schema,

    validateConfig: (config) => rpc.validateConfig({ config: valueToWire(config, schema.config.type) }).then(diagnosed),

    configure: (config) =>
      rpc
        .configure({
          terraformVersion: TERRAFORM_VERSION,
          config: valueToWire(config, schema.config.type),
          clientCapabilities,
        })
        .then(diagnosed),

    validateResource: (typeName, config) =>
      rpc
        .validateResource({ typeName, config: valueToWire(config, stateType(typeName)), clientCapabilities })
        .then(diagnosed),

    validateData: (typeName, config) =>
      rpc.validateData({ typeName, config: valueToWire(config, dataType(typeName)) }).then(diagnosed),

    async upgradeState(type, stored) {
      const response = await rpc.upgradeState(upgradeRequest(type, stored));
      return { ...diagnosed(response), value: valueFromWire(response.value, stateType(type)) };
    },

    async upgradeIdentity(type, stored) {
      const response = await rpc.upgradeIdentity(upgradeRequest(type, stored));
      return { ...diagnosed(response), value: identityFromWire(response.identity, identityType(type)) };
    },

    async read(type, current) {
      const response = await rpc.read({
        typeName: type,
        currentState: valueToWire(current.state, stateType(type)),
        private: current.privateBytes,
        currentIdentity: identityToWire(current.identity, identityType(type)),
        providerMeta,
        clientCapabilities,
      });
      return {
        ...diagnosed(response),
        result: instance(type, response.newState, response.private, response.newIdentity),
      };
    },

    async plan({ type, prior, proposed, config }) {
      const response = await rpc.plan({
        typeName: type,
        priorState: valueToWire(prior.state, stateType(type)),
        proposedNewState: valueToWire(proposed, stateType(type)),
        config: valueToWire(config, stateType(type)),
        priorPrivate: prior.privateBytes,
        priorIdentity: identityToWire(prior.identity, identityType(type)),
        providerMeta,
        clientCapabilities,
      });
      return {
        ...diagnosed(response),
        planned: instance(type, response.plannedState, response.plannedPrivate, response.plannedIdentity),
        requiresReplace: response.requiresReplace.map(pathFromWire),
        legacy: response.legacyTypeSystem,
      };
    },

    async apply({ type, prior, planned, config }) {
      const response = await rpc.apply({
        typeName: type,
        priorState: valueToWire(prior, stateType(type)),
        plannedState: valueToWire(planned.state, stateType(type)),
        config: valueToWire(config, stateType(type)),
        plannedPrivate: planned.privateBytes,
        plannedIdentity: identityToWire(planned.identity, identityType(type)),
        providerMeta,
      });
      const result = instance(type, response.newState, response.private, response.newIdentity);
      return { ...diagnosed(response), result, legacy: response.legacyTypeSystem };
    },

    async import(type, id) {
      const response = await rpc.import({ typeName: type, id, clientCapabilities });
      const stubs = response.stubs.filter(({ typeName }) => typeName === type);
      return {
        ...diagnosed(response),
        stubs: stubs.map((stub) => instance(type, stub.state, stub.private, stub.identity)),
      };
    },

    async readData(typeName, config) {
      const response = await rpc.readData({
        typeName,
        config: valueToWire(config, dataType(typeName)),
        providerMeta,
        clientCapabilities,
      });
      return { ...diagnosed(response), value: valueFromWire(response.value, dataType(typeName)) };
    },

    async callFunction(name, args) {
      const signature = schema.functions.get(name);
      if (!signature) throw new UserError(`this version of the provider has no function ${name}`);
      const typeAt = (index: number): Type => (signature.parameters[index] ?? signature.variadic)?.type ?? DYNAMIC;
      const { result, error } = await rpc.callFunction({
        name,
        arguments: args.map((arg, index) => valueToWire(arg, typeAt(index))),
      });
      if (!error) return { value: valueFromWire(result, signature.returns) };
      return { error: error.text, argument: error.argument === undefined ? undefined : Number(error.argument) };
    },

    async stop() {
      // A provider that cannot be told to stop has nothing running.
      await connection.call("StopProvider").catch(() => {});
    },
  };
}
