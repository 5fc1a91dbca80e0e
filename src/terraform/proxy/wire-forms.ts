import { create } from "@bufbuild/protobuf";
import * as pb from "../../gen/tfplugin_pb.js";
import type { Diagnostic } from "../../lifecycle/diagnostics.js";
import { type Instance, resourceSchema } from "../../lifecycle/provider.js";
import {
  diagnosticsFromWire,
  identityFromWire,
  identityToWire,
  pathFromWire,
  valueFromWire,
  valueToWire,
} from "../../plugin/wire.js";
import type { ProviderSchema } from "../../schema/model.js";
import type { Path } from "../../values/path.js";
import type { Type } from "../../values/type.js";
import type { Value } from "../../values/value.js";

/**
 * Reads and writes the parts of one call, and lasts as long as that. Reading loses something: what the engine knew of
 * an unknown, such as that it is not null, and whether a step of a path is an attribute or a key. So what is written
 * as the very object that was read gets its wire form back.
 */
export class WireForms {
  readonly #values = new Map<Value, pb.DynamicValue>();
  readonly #paths = new Map<Path, pb.AttributePath>();
  readonly #type: Type;
  readonly #identityType: Type | undefined;

  constructor(schema: ProviderSchema, typeName: string) {
    this.#type = resourceSchema(schema, typeName).block.type;
    this.#identityType = schema.identities.get(typeName)?.type;
  }

  readValue(wire: pb.DynamicValue | undefined): Value {
    const value = valueFromWire(wire, this.#type);
    if (wire && value !== null) this.#values.set(value, wire);
    return value;
  }

  writeValue(value: Value): pb.DynamicValue {
    return this.#values.get(value) ?? create(pb.DynamicValueSchema, valueToWire(value, this.#type));
  }

  readInstance(
    state: pb.DynamicValue | undefined,
    privateBytes: Uint8Array,
    identity: pb.Identity | undefined,
  ): Instance {
    return { state: this.readValue(state), privateBytes, identity: identityFromWire(identity, this.#identityType) };
  }

  writeIdentity({ identity }: Instance): pb.Identity | undefined {
    const wire = identityToWire(identity, this.#identityType);
    return wire && create(pb.IdentitySchema, wire);
  }

  readPath(wire: pb.AttributePath | undefined): Path {
    const path = pathFromWire(wire);
    if (wire) this.#paths.set(path, wire);
    return path;
  }

  /** A path of the rules' own is cut down to its attribute. */
  writePath(path: Path): pb.AttributePath {
    const steps = path
      .slice(0, 1)
      .map((name) => ({ selector: { case: "attributeName", value: String(name) } as const }));
    return this.#paths.get(path) ?? create(pb.AttributePathSchema, { steps });
  }

  readDiagnostics(wire: readonly pb.Diagnostic[]): Diagnostic[] {
    return diagnosticsFromWire(wire).map((diagnostic, at) => ({
      ...diagnostic,
      path: this.readPath(wire[at]?.attribute),
    }));
  }

  writeDiagnostics(all: readonly Diagnostic[]): pb.Diagnostic[] {
    return all.map(({ severity, summary, detail, path }) =>
      create(pb.DiagnosticSchema, {
        severity: severity === "warning" ? pb.Diagnostic_Severity.WARNING : pb.Diagnostic_Severity.ERROR,
        summary,
        detail,
        attribute: path.length > 0 ? this.writePath(path) : undefined,
      }),
    );
  }
}
