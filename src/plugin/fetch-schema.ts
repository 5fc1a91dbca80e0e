import * as pb from "../gen/tfschema_pb.js";
import { checked } from "../lifecycle/diagnostics.js";
import { decode } from "../rpc/codec.js";
import { STATUS } from "../rpc/http2-call.js";
import type {
  AttributeDump,
  BlockDump,
  FunctionDump,
  IdentityDump,
  ParameterDump,
  ProviderDump,
  TypeDump,
} from "../schema/dump.js";
import { CallFailed, type Connection, connect } from "./connection.js";
import type { Protocol } from "./handshake.js";
import { startProcess, startSeconds } from "./process.js";
import type { SchemaResponses } from "./schema-responses.js";
import { diagnosticsFromWire } from "./wire.js";

const NESTING_MODES = ["invalid", "single", "list", "set", "map", "group"];

const bufferOf = (bytes: Uint8Array): Buffer => Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
const typeOf = (bytes: Uint8Array | undefined): unknown =>
  bytes?.length ? JSON.parse(bufferOf(bytes).toString()) : undefined;

const mapValues = <A, B>(record: Record<string, A>, convert: (value: A) => B): Record<string, B> =>
  Object.fromEntries(Object.entries(record).map(([name, value]) => [name, convert(value)]));

function byBytes<T>(convert: (bytes: Uint8Array) => T): (bytes: Uint8Array) => T {
  const known = new Map<string, T>();
  return (bytes) => {
    const key = bufferOf(bytes).toString("latin1");
    const result = known.get(key) ?? convert(bytes);
    known.set(key, result);
    return result;
  };
}

/** Flags that are off are left out, as in a dump that Terraform writes. */
function typeReader(protocol: Protocol): (schema: pb.TypeSchema) => TypeDump {
  const attribute = byBytes((bytes): [string, AttributeDump] => {
    const wire = protocol === 5 ? decode(pb.AttributeV5Schema, bytes) : decode(pb.AttributeV6Schema, bytes);
    const nested = "nestedType" in wire ? wire.nestedType : undefined;
    const dump = {
      type: typeOf(wire.type),
      nested_type: nested && {
        attributes: Object.fromEntries(nested.attributes.map(attribute)),
        nesting_mode: String(NESTING_MODES[nested.nesting]),
      },
      description: wire.description || undefined,
      required: wire.required || undefined,
      optional: wire.optional || undefined,
      computed: wire.computed || undefined,
      sensitive: wire.sensitive || undefined,
      write_only: wire.writeOnly || undefined,
      deprecated: wire.deprecated || undefined,
      deprecation_message: wire.deprecationMessage || undefined,
    };
    return [wire.name, dump];
  });
  const block = byBytes((bytes): BlockDump => {
    const wire = decode(pb.BlockSchema, bytes);
    const nested = wire.blockTypes.map((child) => [
      child.typeName,
      {
        nesting_mode: String(NESTING_MODES[child.nesting]),
        block: block(child.block),
        min_items: Number(child.minItems) || undefined,
        max_items: Number(child.maxItems) || undefined,
      },
    ]);
    return {
      attributes: Object.fromEntries(wire.attributes.map(attribute)),
      block_types: nested.length > 0 ? Object.fromEntries(nested) : undefined,
      description: wire.description || undefined,
      deprecated: wire.deprecated || undefined,
      deprecation_message: wire.deprecationMessage || undefined,
    };
  });
  return (schema) => ({ version: Number(schema.version), block: block(schema.block) });
}

function parameterDump({ name, type, allowNullValue, description }: pb.Signature_Parameter): ParameterDump {
  return { name, type: typeOf(type), is_nullable: allowNullValue, description };
}

function functionDump(wire: pb.Signature): FunctionDump {
  return {
    parameters: wire.parameters.map(parameterDump),
    variadic_parameter: wire.variadicParameter && parameterDump(wire.variadicParameter),
    return_type: typeOf(wire.result?.type),
    summary: wire.summary,
    description: wire.description,
    deprecation_message: wire.deprecationMessage,
  };
}

/** The schema call alone, which some providers need before any other. It gets several times as long as a start. */
export function requestSchema(connection: Connection): Promise<Buffer> {
  return connection.call("GetProviderSchema", undefined, 4000 * startSeconds());
}

async function requestResponses(connection: Connection): Promise<SchemaResponses> {
  const schema = await requestSchema(connection);
  checked({ diagnostics: diagnosticsFromWire(decode(pb.SchemaResponseSchema, schema).diagnostics) }, () => {});
  const identities = await connection.call("GetResourceIdentitySchemas").catch((error: unknown) => {
    if (error instanceof CallFailed && error.code === STATUS.unimplemented) return undefined;
    throw error;
  });
  return { protocol: connection.protocol, schema, identities };
}

/** Starts the binary, and ends it again. */
export async function responsesOfBinary(binary: string): Promise<SchemaResponses> {
  const connection = connect(binary, await startProcess(binary, { cwd: process.cwd() }));
  try {
    return await requestResponses(connection);
  } finally {
    await connection.close();
  }
}

function identitiesDump(response: Buffer): Record<string, IdentityDump> {
  return mapValues(decode(pb.IdentitiesResponseSchema, response).identitySchemas, ({ version, attributes }) => ({
    version: Number(version),
    attributes: Object.fromEntries(attributes.map(({ name, type }) => [name, { type: typeOf(type) }])),
  }));
}

export function dumpOf({ protocol, schema, identities }: SchemaResponses): ProviderDump {
  const wire = decode(pb.SchemaResponseSchema, schema);
  const typeDump = typeReader(protocol);
  return {
    provider: wire.provider && typeDump(wire.provider),
    provider_meta: wire.providerMeta && typeDump(wire.providerMeta),
    resource_schemas: mapValues(wire.resourceSchemas, typeDump),
    data_source_schemas: mapValues(wire.dataSourceSchemas, typeDump),
    resource_identity_schemas: identities ? identitiesDump(identities) : {},
    functions: mapValues(wire.functions, functionDump),
    capabilities: {
      plan_destroy: wire.serverCapabilities?.planDestroy === true,
      get_provider_schema_optional: wire.serverCapabilities?.getProviderSchemaOptional === true,
    },
  };
}

export const fetchSchema = (connection: Connection): Promise<ProviderDump> => requestResponses(connection).then(dumpOf);
