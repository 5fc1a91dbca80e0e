import type { MessageInitShape } from "@bufbuild/protobuf";
import { UserError } from "../errors/user-error.js";
import * as pb from "../gen/tfplugin_pb.js";
import type { Diagnostic } from "../lifecycle/diagnostics.js";
import { fromJson } from "../values/json.js";
import { fromMsgpack, toMsgpack } from "../values/msgpack.js";
import type { Path } from "../values/path.js";
import type { Type } from "../values/type.js";
import type { Value } from "../values/value.js";
import { ValueError } from "../values/value-error.js";

export function valueToWire(value: Value, type: Type): MessageInitShape<typeof pb.DynamicValueSchema> {
  return { msgpack: toMsgpack(value, type) };
}

export function valueFromWire(wire: pb.DynamicValue | undefined, type: Type): Value {
  try {
    if (wire?.msgpack.length) return fromMsgpack(wire.msgpack, type);
    return wire?.json.length ? fromJson(Buffer.from(wire.json).toString(), type) : null;
  } catch (error) {
    throw error instanceof ValueError
      ? new UserError(`the provider sent a value that does not fit its schema: ${error.message}`)
      : error;
  }
}

/** `type` is undefined for a resource type without an identity. */
export function identityToWire(
  value: Value,
  type: Type | undefined,
): MessageInitShape<typeof pb.IdentitySchema> | undefined {
  return value === null || !type ? undefined : { data: valueToWire(value, type) };
}

export function identityFromWire(wire: pb.Identity | undefined, type: Type | undefined): Value {
  return type ? valueFromWire(wire?.data, type) : null;
}

export function pathFromWire(wire: pb.AttributePath | undefined): Path {
  const steps = (wire?.steps ?? []).map(({ selector: { value } }) =>
    typeof value === "bigint" ? Number(value) : value,
  );
  // The protocol has no step for a member of a set, so a path into one ends at the set.
  const end = steps.indexOf(undefined);
  return (end < 0 ? steps : steps.slice(0, end)).filter((step) => step !== undefined);
}

export function diagnosticsFromWire(wire: readonly pb.Diagnostic[]): Diagnostic[] {
  return wire.map(({ severity, summary, detail, attribute }) => ({
    severity: severity === pb.Diagnostic_Severity.WARNING ? "warning" : "error",
    summary,
    detail,
    path: pathFromWire(attribute),
  }));
}
