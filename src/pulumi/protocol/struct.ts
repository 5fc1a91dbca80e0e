import { UserError } from "../../errors/user-error.js";
import type * as pb from "../../gen/pulumi_pb.js";
import {
  COMPUTED,
  ESCAPED_PROTO_KEY,
  isArray,
  isMap,
  type PropertyMap,
  type PropertyValue,
  secret,
} from "../../projection/property-value.js";
import { MAX_DEPTH } from "../../values/type.js";

export const SIGNATURE_KEY = "4dabf18193072939515e22adb298388d";
export const SECRET = "1b47061264138c4ac30d75fd1eb44270";
const ASSET = "c44067f5952c0a294b673a41bacd8c17";
const ARCHIVE = "0def7320c3a5731c473e5ecbe6d01bc7";
const RESOURCE_REFERENCE = "5cf8f73096256a8f31e491e813e4eb8e";
const OUTPUT = "d0e6a833031e9bbcd3f4e8bde6ca49a4";

/** It stands in for a value of any type. */
const UNKNOWN_STRING = "04da6b54-80e4-46f7-96ec-b56ff0331ba9";
const UNKNOWNS = new Set([
  UNKNOWN_STRING,
  "1c4a061d-8072-4f0a-a4cb-0ff528b18fe7",
  "3eeb2bf0-c639-47a8-9e75-3b44932eb421",
  "6a19a0b0-7e62-4c92-b797-7f8e31da9cc2",
  "dd056dcd-154b-4c76-9bd3-c8f88648b5ff",
  "030794c1-ac77-496b-92df-f27374a8bd58",
  "e48ece36-62e2-4504-bad9-02848725956a",
]);

/** A quick test of an encoded `Struct`, which spares decoding most. */
export const mayHoldUnknown = ({ buffer, byteOffset, byteLength }: Uint8Array): boolean =>
  Buffer.from(buffer, byteOffset, byteLength).includes(UNKNOWN_STRING);

/** An object as it is, or the special value that its signature makes of it. */
export function interpretObject(fields: PropertyMap): PropertyValue {
  switch (fields.get(SIGNATURE_KEY)) {
    case SECRET:
      return secret(fields.get("value") ?? null);
    case ASSET:
    case ARCHIVE:
      return { special: "asset", hash: fields.get("hash") ?? null, isArchive: fields.get(SIGNATURE_KEY) === ARCHIVE };
    case RESOURCE_REFERENCE:
      return fields.get("id") ?? fields.get("urn") ?? null;
    case OUTPUT: {
      const value = fields.has("value") ? (fields.get("value") ?? null) : COMPUTED;
      return fields.get("secret") === true ? secret(value) : value;
    }
    default:
      return fields;
  }
}

function fromValue(value: pb.Value | undefined, depth: number): PropertyValue {
  if (depth > MAX_DEPTH) throw new UserError(`a property is nested more than ${MAX_DEPTH} deep`);
  const kind = value?.kind;
  switch (kind?.case) {
    case "string":
      return UNKNOWNS.has(kind.value) ? COMPUTED : kind.value;
    case "number":
    case "bool":
      return kind.value;
    case "list":
      return kind.value.values.map((item) => fromValue(item, depth + 1));
    case "struct":
      return interpretObject(fromStruct(kind.value, depth));
    default:
      return null;
  }
}

export function fromStruct(struct: pb.Struct | undefined, depth = 0): PropertyMap {
  return new Map(
    struct?.fields.map(({ key, value }) => [
      key === ESCAPED_PROTO_KEY ? "__proto__" : key,
      fromValue(value, depth + 1),
    ]),
  );
}

function toKind(value: PropertyValue): pb.Value["kind"] {
  if (value === null) return { case: "null", value: 0 };
  if (typeof value === "string") return { case: "string", value };
  if (typeof value === "number") return { case: "number", value };
  if (typeof value === "boolean") return { case: "bool", value };
  if (isArray(value)) return { case: "list", value: { $typeName: "pulumirpc.Value.List", values: value.map(toValue) } };
  if (isMap(value)) return { case: "struct", value: toStruct(value) };
  if (value.special === "unknown") return toKind(UNKNOWN_STRING);
  const fields = new Map<string, PropertyValue>();
  if (value.special === "secret") return toKind(fields.set(SIGNATURE_KEY, SECRET).set("value", value.value));
  // Only an asset's hash is kept, by which it is compared.
  return toKind(fields.set(SIGNATURE_KEY, value.isArchive ? ARCHIVE : ASSET).set("hash", value.hash ?? ""));
}

const toValue = (value: PropertyValue): pb.Value => ({ $typeName: "pulumirpc.Value", kind: toKind(value) });

export function toStruct(properties: PropertyMap): pb.Struct {
  const fields = [...properties].map(
    ([key, value]): pb.Struct_Field => ({ $typeName: "pulumirpc.Struct.Field", key, value: toValue(value) }),
  );
  return { $typeName: "pulumirpc.Struct", fields };
}
