// A server that gives an engine a provider's schema, and can do nothing else.
import { BinaryReader } from "@bufbuild/protobuf/wire";
import { STATUS, statusError } from "../rpc/http2-call.js";
import { type Interceptor, type RunningProxy, startProxy } from "../rpc/proxy.js";
import { methodPath } from "./methods.js";
import type { SchemaResponses } from "./schema-responses.js";

/** The fields that map a type's name to its schema, as proto/tfschema.proto numbers them. */
const TYPES_IN_SCHEMA = [2, 3];
const TYPES_IN_IDENTITIES = [1];
const KEY_OF_ENTRY = 1;

function keyOf(entry: Uint8Array): string | undefined {
  const reader = new BinaryReader(entry);
  return reader.len > 0 && reader.tag()[0] === KEY_OF_ENTRY ? reader.string() : undefined;
}

function withEntries(message: Buffer, maps: readonly number[], names: ReadonlySet<string>): Buffer {
  const reader = new BinaryReader(message);
  const kept: Buffer[] = [];
  while (reader.pos < reader.len) {
    const start = reader.pos;
    const [number, wireType] = reader.tag();
    const value = reader.skip(wireType, number);
    const key = maps.includes(number) ? keyOf(new BinaryReader(value).bytes()) : undefined;
    if (key === undefined || names.has(key)) kept.push(message.subarray(start, reader.pos));
  }
  return Buffer.concat(kept);
}

/** Without the resources and data sources that have none of these names. An engine takes a second to read all of aws. */
export const narrowedTo = (names: ReadonlySet<string>, responses: SchemaResponses): SchemaResponses => ({
  protocol: responses.protocol,
  schema: withEntries(responses.schema, TYPES_IN_SCHEMA, names),
  identities: responses.identities && withEntries(responses.identities, TYPES_IN_IDENTITIES, names),
});

/** It listens on the Unix socket at `path`. */
export function startStandIn({ protocol, schema, identities }: SchemaResponses, path: string): Promise<RunningProxy> {
  const interceptors = new Map<string, Interceptor>([[methodPath(protocol, "GetProviderSchema"), async () => schema]]);
  // An apply configures a provider as soon as an output reads one of its resources, though it then has no use for it.
  for (const method of ["ValidateProviderConfig", "ConfigureProvider"])
    interceptors.set(methodPath(protocol, method), async () => Buffer.alloc(0));
  if (identities) interceptors.set(methodPath(protocol, "GetResourceIdentitySchemas"), async () => identities);
  return startProxy({
    listen: { path },
    interceptors,
    upstream: async (call) => {
      throw statusError(STATUS.unimplemented, `Spandrel stands in for this provider's schema, and cannot do ${call}`);
    },
  });
}
