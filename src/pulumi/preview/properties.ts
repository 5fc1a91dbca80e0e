// Inputs and outputs as a preview shows them, in which a secret is a value that will never be known.
import { valueOfJson } from "../../check/json-input.js";
import { UserError } from "../../errors/user-error.js";
import {
  COMPUTED,
  isArray,
  isMap,
  isSecret,
  type PropertyMap,
  type PropertyValue,
  propertyAt,
  secret,
  stepsOf,
} from "../../projection/property-value.js";
import { numberOf } from "../../values/number.js";
import type { Path } from "../../values/path.js";
import { MAX_DEPTH } from "../../values/type.js";
import { listOf, objectOf, UNKNOWN, type Value } from "../../values/value.js";
import { interpretObject } from "../protocol/struct.js";

const MASKED = secret(COMPUTED);

/** SerializePropertyValue in pkg/resource/stack/deployment.go writes this for an unknown of any type. */
export const UNKNOWN_TEXT = "04da6b54-80e4-46f7-96ec-b56ff0331ba9";

function toProperty(json: unknown, depth: number): PropertyValue {
  if (depth > MAX_DEPTH) throw new UserError(`a property in the preview is nested more than ${MAX_DEPTH} deep`);
  // An event also has `[secret]` inside a longer text (filterResourceProperties in pkg/engine/events.go).
  if (typeof json === "string") {
    if (json === UNKNOWN_TEXT || json.includes("[secret]")) return json === UNKNOWN_TEXT ? COMPUTED : MASKED;
    // `parsePlanJson` carries a long number as text. Pulumi's are all doubles.
    const value = valueOfJson(json);
    return typeof value === "object" && value?.kind === "number" ? Number(value.text) : json;
  }
  if (Array.isArray(json)) return json.map((item) => toProperty(item, depth + 1));
  if (typeof json !== "object" || json === null) return (json ?? null) as PropertyValue;
  // Pulumi's Go bridge lists under `__defaults` the keys that it filled in.
  const entries = Object.entries(json).filter(([key]) => key !== "__defaults");
  const value = interpretObject(new Map(entries.map(([key, item]) => [key, toProperty(item, depth + 1)])));
  return isSecret(value) ? MASKED : value;
}

/** Without the names that start with two underscores, which are a plugin's or an SDK's own records. */
export function visibleProperties(json: unknown): PropertyMap {
  const value = toProperty(json, 0);
  return new Map(isMap(value) ? [...value].filter(([name]) => !name.startsWith("__")) : []);
}

export const hasProperty = (json: unknown, name: string): boolean =>
  typeof json === "object" && json !== null && Object.hasOwn(json, name);

export function secretPaths(value: PropertyValue, path: Path = []): Path[] {
  if (isSecret(value)) return [path];
  return stepsOf(value).flatMap((step) => secretPaths(propertyAt(value, step), [...path, step]));
}

/** `masked` stands for each secret. */
export function toValue(property: PropertyValue, masked: Value = UNKNOWN): Value {
  if (typeof property === "number") return Number.isFinite(property) ? numberOf(property) : String(property);
  if (property === null || typeof property !== "object") return property;
  if (isArray(property)) return listOf(property.map((item) => toValue(item, masked)));
  if (isMap(property)) return objectOf([...property].map(([key, item]) => [key, toValue(item, masked)]));
  if (property.special === "asset") return toValue(property.hash ?? null, masked);
  return property.special === "secret" ? masked : UNKNOWN;
}
