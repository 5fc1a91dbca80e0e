// The JSON of a plan or a preview. It may be hundreds of megabytes, so only the parts in use become values.
import { randomUUID } from "node:crypto";
import { UserError } from "../errors/user-error.js";
import { MAX_DIGITS, numberOf, parseNumber } from "../values/number.js";
import { MAX_DEPTH } from "../values/type.js";
import { listOf, objectOf, UNKNOWN, type Value } from "../values/value.js";

export type JsonObject = Readonly<Record<string, unknown>>;

export const isJsonObject = (json: unknown): json is JsonObject =>
  typeof json === "object" && json !== null && !Array.isArray(json);

/** An object's own entry, or an array's item. */
export const jsonAt = (json: unknown, step: string | number): unknown =>
  typeof json === "object" && json !== null && Object.hasOwn(json, step) ? (json as JsonObject)[step] : undefined;

/** The items of an array, or the values of an object. None if the entry is missing. */
export const itemsAt = (json: unknown, key: string): unknown[] => Object.values(jsonAt(json, key) ?? []);

/** A double holds 15 digits. A longer number is carried through `JSON.parse` as a string that starts with this. */
const EXACT = randomUUID();
const MAY_HAVE_LONG_NUMBER = /[:,[]\s*-?(?:[\d.]{16}|[\d.]+[eE][+-]?\d{3,}\s*[,\]}])/;
const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;

const isLongNumber = (token: string): boolean => token[0] !== '"' && (token.length > 15 || /e/i.test(token));

/** Undefined if the text is not JSON. The parser's own message is dropped, since it quotes the text. */
export function parseJson(text: string): unknown {
  try {
    if (!MAY_HAVE_LONG_NUMBER.test(text)) return JSON.parse(text);
    return JSON.parse(text.replace(STRING_OR_NUMBER, (token) => (isLongNumber(token) ? `"${EXACT}${token}"` : token)));
  } catch {
    return undefined;
  }
}

/** A version manager may print a line of its own before the JSON of the program that it runs. */
export const afterBanner = (output: string): string => output.slice(Math.max(0, output.search(/^\{/m)));

/** Only `valueOfJson` can read the long numbers in the result. */
export function parsePlanJson(text: string, name: string): unknown {
  const json = parseJson(text);
  if (json === undefined) throw new UserError(`${name} is not whole JSON.`);
  return json;
}

export function checkDepth(depth: number): void {
  if (depth > MAX_DEPTH) throw new UserError(`the plan has a value that is nested more than ${MAX_DEPTH} deep.`);
}

/** Arrays become lists. `unknown` is Terraform's `after_unknown`: the same shape, with `true` for what is unknown. */
export function valueOfJson(json: unknown, unknown?: unknown, depth = 0): Value {
  if (unknown === true) return UNKNOWN;
  if (typeof json === "number") return numberOf(json);
  if (typeof json === "boolean") return json;
  if (typeof json === "string") {
    const value = json.startsWith(EXACT) ? parseNumber(json.slice(EXACT.length)) : json;
    if (value === undefined) throw new UserError(`the plan has a number of more than ${MAX_DIGITS} digits.`);
    return value;
  }
  checkDepth(depth);
  const child = (step: string | number): Value => valueOfJson(jsonAt(json, step), jsonAt(unknown, step), depth + 1);
  if (Array.isArray(json)) return listOf(json.map((_, index) => child(index)));
  if (!isJsonObject(json)) return null;
  const keys = isJsonObject(unknown) ? new Set([...Object.keys(json), ...Object.keys(unknown)]) : Object.keys(json);
  return objectOf(Array.from(keys, (key) => [key, child(key)]));
}
