import { withStaticType } from "./dynamic.js";
import { setOf } from "./equality.js";
import { numberOf, parseNumber } from "./number.js";
import type { Step } from "./path.js";
import { DYNAMIC, MAX_DEPTH, type Type } from "./type.js";
import { listOf, objectOf, UNKNOWN, type Value } from "./value.js";
import { ValueError } from "./value-error.js";

/** Splits the encoding of a dynamic value into its type and its content; undefined if it is malformed. */
export type DynamicReader = (raw: unknown) => readonly [Type, unknown] | undefined;

function primitive(raw: unknown, kind: Type["kind"]): Value | undefined {
  // Terraform keeps all text in this normal form, and so compares it in it.
  if (kind === "string") return typeof raw === "string" ? raw.normalize("NFC") : undefined;
  if (kind === "bool") return typeof raw === "boolean" ? raw : undefined;
  if (typeof raw === "string") return parseNumber(raw);
  return typeof raw === "bigint" || (typeof raw === "number" && !Number.isNaN(raw)) ? numberOf(raw) : undefined;
}

/** Gives types to a parsed msgpack or JSON tree, in which maps are `Map`s and `undefined` is the unknown. */
export function decodeTree(tree: unknown, rootType: Type, readDynamic: DynamicReader): Value {
  const path: Step[] = [];
  const fail = (reason: string): never => {
    throw new ValueError([...path], reason);
  };
  const child = (step: Step, raw: unknown, type: Type): Value => {
    if (path.push(step) > MAX_DEPTH) fail(`nested more than ${MAX_DEPTH} deep`);
    const value = decode(raw, type);
    path.pop();
    return value;
  };

  function decode(raw: unknown, type: Type): Value {
    if (raw === null) return null;
    if (raw === undefined) return UNKNOWN;
    if ("mixed" in type) return withStaticType(decode(raw, DYNAMIC), DYNAMIC, type);
    switch (type.kind) {
      case "list":
      case "set": {
        if (!Array.isArray(raw)) return fail(`expected a ${type.kind}`);
        const items = raw.map((item, index) => child(index, item, type.element));
        return type.kind === "set" ? setOf(items) : listOf(items);
      }
      case "tuple":
        if (!Array.isArray(raw) || raw.length !== type.elements.length) return fail("expected a tuple of its length");
        return listOf(type.elements.map((element, index) => child(index, raw[index], element)));
      case "map":
        if (!(raw instanceof Map)) return fail("expected a map");
        return objectOf([...raw].map(([key, item]) => [String(key).normalize("NFC"), child(key, item, type.element)]));
      case "object": {
        if (!(raw instanceof Map)) return fail("expected an object");
        for (const key of raw.keys()) if (!type.attributes.has(key)) fail(`unexpected attribute \`${key}\``);
        const entries = new Map<string, Value>();
        for (const [name, item] of type.attributes) {
          entries.set(name, raw.has(name) ? child(name, raw.get(name), item) : null);
        }
        return { kind: "object", entries };
      }
      case "dynamic": {
        const [actual, content] = readDynamic(raw) ?? fail("expected a value with its type");
        if (actual.kind === "dynamic") return content === undefined ? UNKNOWN : null;
        return { kind: "dynamic", type: actual, value: decode(content, actual) };
      }
      default:
        return primitive(raw, type.kind) ?? fail(`expected a ${type.kind}`);
    }
  }
  return decode(tree, rootType);
}
