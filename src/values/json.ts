import { decodeTree } from "./decode.js";
import { asDynamic, childType } from "./dynamic.js";
import { itemsInOrder } from "./terraform-order.js";
import { type Type, typeFromJson, typeToJson } from "./type.js";
import { isUnknown, type Value } from "./value.js";
import { ValueError } from "./value-error.js";

/** The text of a JSON number, every digit kept. */
export class JsonNumber {
  constructor(readonly text: string) {}
}

export type ExactJson = null | boolean | string | JsonNumber | ExactJson[] | Map<string, ExactJson>;

const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;

/**
 * Parses JSON without rounding a number or losing a `__proto__` key. Each string and number is first
 * turned into a tagged string, which the built-in parser then carries through untouched.
 */
export function parseExactJson(text: string): ExactJson {
  const tagged = text.replace(STRING_OR_NUMBER, (token) => (token[0] === '"' ? `"s${token.slice(1)}` : `"n${token}"`));
  const restore = (raw: unknown): ExactJson => {
    if (typeof raw === "string") return raw[0] === "s" ? raw.slice(1) : new JsonNumber(raw.slice(1));
    if (Array.isArray(raw)) return raw.map(restore);
    if (typeof raw !== "object" || raw === null) return raw as boolean | null;
    return new Map(Object.entries(raw).map(([key, item]) => [key.slice(1), restore(item)]));
  };
  try {
    return restore(JSON.parse(tagged));
  } catch {
    throw new ValueError([], "malformed or too deeply nested JSON");
  }
}

export function stringifyExactJson(json: ExactJson): string {
  if (json instanceof JsonNumber) return json.text;
  if (Array.isArray(json)) return `[${json.map(stringifyExactJson).join()}]`;
  if (!(json instanceof Map)) return JSON.stringify(json);
  return `{${[...json].map(([key, item]) => `${JSON.stringify(key)}:${stringifyExactJson(item)}`).join()}}`;
}

/** Writes a value as Terraform's state files hold it. */
export function toJson(value: Value, type: Type): string {
  if (value === null) return "null";
  if (isUnknown(value)) throw new ValueError([], "an unknown value cannot be stored");
  if (type.kind === "dynamic" || "mixed" in type) {
    const dynamic = asDynamic(value, type);
    return `{"value":${toJson(dynamic.value, dynamic.type)},"type":${JSON.stringify(typeToJson(dynamic.type))}}`;
  }
  if (typeof value !== "object") return JSON.stringify(value);
  switch (value.kind) {
    case "number":
      if (value.text.endsWith("Infinity")) throw new ValueError([], "an infinite number cannot be stored");
      return value.text;
    case "dynamic":
      return toJson(value.value, type);
    case "object": {
      const entries = [...value.entries].map(
        ([key, item]) => `${JSON.stringify(key)}:${toJson(item, childType(type, key))}`,
      );
      return `{${entries.sort().join()}}`;
    }
    default:
      return `[${itemsInOrder(value, type)
        .map((item, index) => toJson(item, childType(type, index)))
        .join()}]`;
  }
}

function numbersAsText(json: ExactJson): unknown {
  if (json instanceof JsonNumber) return json.text;
  if (Array.isArray(json)) return json.map(numbersAsText);
  return json instanceof Map ? new Map([...json].map(([key, item]) => [key, numbersAsText(item)])) : json;
}

function readDynamic(raw: unknown): [Type, unknown] | undefined {
  if (!(raw instanceof Map) || !raw.has("type")) return undefined;
  return [typeFromJson(JSON.parse(stringifyExactJson(raw.get("type")))), raw.get("value") ?? null];
}

export function fromJson(text: string, type: Type): Value {
  return decodeTree(numbersAsText(parseExactJson(text)), type, readDynamic);
}
