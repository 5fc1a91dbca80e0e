// Puts old values back into a resource's inputs. It works on the wire's own form, so that assets and resource
// references stay whole.
import { create } from "@bufbuild/protobuf";
import { type Struct, StructSchema, type Value, ValueSchema } from "../../gen/pulumi_pb.js";
import type { Path } from "../../values/path.js";
import { SECRET, SIGNATURE_KEY } from "../protocol/struct.js";

type Held = Value | undefined;

const structIn = (value: Held): Struct | undefined => (value?.kind.case === "struct" ? value.kind.value : undefined);
const fieldOf = (value: Held, name: string): Held => structIn(value)?.fields.find(({ key }) => key === name)?.value;
const asValue = (struct: Struct | undefined): Value =>
  create(ValueSchema, { kind: { case: "struct", value: struct ?? {} } });

function withField(value: Held, name: string, field: Held): Value {
  const others = structIn(value)?.fields.filter(({ key }) => key !== name) ?? [];
  return asValue(create(StructSchema, { fields: field ? [...others, { key: name, value: field }] : others }));
}

const isSecret = (value: Held): boolean => fieldOf(value, SIGNATURE_KEY)?.kind.value === SECRET;
const revealed = (value: Held): Held => (isSecret(value) ? fieldOf(value, "value") : value);
const isAbsent = (value: Held): boolean => value === undefined || value.kind.case === "null";

/** As under `ignore_changes`, nothing is put back inside an unknown, or in an element that only one side has. */
function restoredAt(target: Held, source: Held, path: Path): Held {
  const [step, ...rest] = path;
  if (isSecret(target) || isSecret(source)) {
    const inner = restoredAt(revealed(target), revealed(source), path);
    return inner && withField(isSecret(target) ? target : source, "value", inner);
  }
  if (step === undefined) return source;
  if (typeof step === "number") {
    if (target?.kind.case !== "list" || source?.kind.case !== "list") return target;
    const old = source.kind.value.values[step];
    const values = target.kind.value.values.map(
      (item, at) => (at === step && old && restoredAt(item, old, rest)) || item,
    );
    return create(ValueSchema, { kind: { case: "list", value: { values } } });
  }
  if (!isAbsent(target) && !structIn(target)) return target;
  const field = restoredAt(fieldOf(target, step), fieldOf(source, step), rest);
  if (isAbsent(target) && !field) return target;
  const whole = withField(target, step, field);
  // The map was there only for the key that is ignored.
  return structIn(whole)?.fields.length === 0 && isAbsent(source) ? source : whole;
}

/** `target`, with what `source` has at these paths. */
export const restored = (target: Struct | undefined, source: Struct | undefined, paths: readonly Path[]): Struct =>
  structIn(paths.reduce<Held>((value, path) => restoredAt(value, asValue(source), path), asValue(target))) ??
  create(StructSchema);
