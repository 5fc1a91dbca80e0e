// Pulumi's Go bridge stores, beside the outputs, what it takes to turn them back into Terraform's state without a
// schema: RawStateDelta in pkg/tfbridge/rawstate.go of pulumi-terraform-bridge.
import { isArray, isMap, type PropertyValue, propertyAt, reveal, stepsOf } from "../../projection/property-value.js";
import { type ExactJson, JsonNumber } from "../../values/json.js";
import { numberOf, parseNumber } from "../../values/number.js";
import type { Path } from "../../values/path.js";

export const DELTA_KEY = "__pulumi_raw_state_delta";
export const META_KEY = "__meta";

/** A state that cannot be rebuilt exactly. It names at most the top-level output, since keys below may be secret. */
export class Inexact extends Error {
  constructor([name]: Path, problem: string) {
    super(name === undefined ? problem : `its output \`${name}\` ${problem}`);
  }
}

const DOES_NOT_FIT = `does not fit its \`${DELTA_KEY}\``;

export function scalarJson(value: PropertyValue, path: Path): ExactJson {
  if (typeof value === "number" && Number.isFinite(value)) return new JsonNumber(numberOf(value).text);
  if (value === null || typeof value === "string" || typeof value === "boolean") return value;
  throw new Inexact(path, "is of a kind that Terraform does not have in that place");
}

/** A `replace` node holds the JSON itself. */
function plainJson(property: PropertyValue, path: Path): ExactJson {
  const value = reveal(property);
  if (isArray(value)) return value.map((item) => plainJson(item, path));
  return isMap(value)
    ? new Map([...value].map(([key, item]) => [key, plainJson(item, path)]))
    : scalarJson(value, path);
}

/** An object's node lists the names that are not simply camel case. */
export const terraformName = (renamed: PropertyValue, name: string): string =>
  String(reveal(propertyAt(renamed, name)) ?? name.replaceAll(/(?<=.)[A-Z]/g, "_$&").toLowerCase());

function recoverObject(delta: PropertyValue, value: PropertyValue, path: Path): ExactJson {
  const [children, renamed, ignored] = [
    propertyAt(delta, "ps"),
    propertyAt(delta, "renamed"),
    propertyAt(delta, "ignored"),
  ];
  const skipped = [DELTA_KEY, META_KEY, "__defaults", ...stepsOf(ignored).map((at) => reveal(propertyAt(ignored, at)))];
  const names = new Set(
    [...stepsOf(value), ...stepsOf(children)].map(String).filter((name) => !skipped.includes(name)),
  );
  return new Map(
    [...names].map((name) => [
      terraformName(renamed, name),
      recover(propertyAt(children, name), propertyAt(value, name), [...path, name]),
    ]),
  );
}

/** Terraform's JSON for an output. Its depth is bounded by that of the properties, which were limited when read. */
export function recover(delta: PropertyValue, property: PropertyValue, path: Path = []): ExactJson {
  const value = reveal(property);
  const [kind] = stepsOf(delta);
  const node = kind === undefined ? null : propertyAt(delta, kind);
  const element = (item: PropertyValue, step: string | number): ExactJson =>
    recover(propertyAt(propertyAt(node, "el"), String(step)), item, [...path, step]);
  if (kind === undefined && !isMap(value)) return isArray(value) ? value.map(element) : scalarJson(value, path);
  if (kind === "replace") return plainJson(propertyAt(node, "raw"), path);
  if (kind === "plu") return value === null ? [] : [recover(propertyAt(node, "i"), value, path)];
  if (kind === "arr" && isArray(value) && stepsOf(propertyAt(node, "el")).every((at) => Number(at) < value.length))
    return value.map(element);
  if (kind === "map" && isMap(value)) return new Map([...value].map(([key, item]) => [key, element(item, key)]));
  if (kind === "obj" && isMap(value)) return recoverObject(node, value, path);
  if (kind === "num" && typeof value === "string" && parseNumber(value)) return new JsonNumber(value);
  throw new Inexact(path, path.length > 0 ? DOES_NOT_FIT : `its state ${DOES_NOT_FIT}`);
}
