import { messageOf, UserError } from "../errors/user-error.js";
import { typeFromJson } from "../values/type.js";
import type { FunctionDump, IdentityDump, ParameterDump, ProviderDump, TypeDump } from "./dump.js";
import type { Catalog, FunctionSchema, IdentitySchema, Parameter, ProviderSchema, TypeSchema } from "./model.js";
import { blockReader } from "./read-block.js";

function catalog<Dump, T>(dumps: Record<string, Dump> | undefined = {}, read: (dump: Dump) => T): Catalog<T> {
  const parsed = new Map<string, T>();
  return {
    names: Object.keys(dumps).sort(),
    get(name) {
      if (!parsed.has(name) && Object.hasOwn(dumps, name)) {
        try {
          parsed.set(name, read(dumps[name] as Dump));
        } catch (error) {
          throw new UserError(`the schema of ${name} cannot be read: ${messageOf(error)}`);
        }
      }
      return parsed.get(name);
    },
  };
}

function readIdentity({ version = 0, attributes = {} }: IdentityDump): IdentitySchema {
  const types = Object.entries(attributes).map(([name, { type }]) => [name, typeFromJson(type)] as const);
  return { version, type: { kind: "object", attributes: new Map(types) } };
}

function readParameter(dump: ParameterDump): Parameter {
  const { name = "", description = "" } = dump;
  return { name, type: typeFromJson(dump.type), nullable: dump.is_nullable === true, description };
}

function readFunction(dump: FunctionDump): FunctionSchema {
  return {
    parameters: (dump.parameters ?? []).map(readParameter),
    variadic: dump.variadic_parameter && readParameter(dump.variadic_parameter),
    returns: typeFromJson(dump.return_type),
    description: dump.description || (dump.summary ?? ""),
    deprecated: dump.deprecation_message || undefined,
  };
}

/** Builds the model of a provider's schema. An entry of the dump is touched only when its type is asked for. */
export function readSchema(dump: ProviderDump): ProviderSchema {
  const readBlock = blockReader();
  const readType = ({ version = 0, block = {} }: TypeDump): TypeSchema => ({ version, block: readBlock(block) });
  return {
    config: readType(dump.provider ?? {}).block,
    meta: dump.provider_meta && readType(dump.provider_meta).block,
    resources: catalog(dump.resource_schemas, readType),
    dataSources: catalog(dump.data_source_schemas, readType),
    identities: catalog(dump.resource_identity_schemas, readIdentity),
    functions: catalog(dump.functions, readFunction),
    capabilities: {
      planDestroy: dump.capabilities?.plan_destroy === true,
      schemaOptional: dump.capabilities?.get_provider_schema_optional === true,
    },
  };
}
