// State that Pulumi's any-provider bridge wrote. An unchanged resource keeps its outputs, so this reader stays for good.
import * as z from "zod/mini";
import { UserError } from "../../errors/user-error.js";
import {
  isArray,
  isMap,
  type PropertyMap,
  type PropertyValue,
  propertyAt,
  reveal,
} from "../../projection/property-value.js";
import { type ObjectShape, propertyNamed, type Shape } from "../../projection/shape.js";
import { type ExactJson, stringifyExactJson } from "../../values/json.js";
import type { Path } from "../../values/path.js";
import { DELTA_KEY, Inexact, META_KEY, recover, scalarJson, terraformName } from "./raw-state-delta.js";
import { RECORD_KEY, readRecord, type StateRecord } from "./record.js";

/** A resource type as the current provider has it. */
export interface CurrentType {
  readonly type: string;
  readonly shape: ObjectShape;
  readonly version: number;
}

/** metaState in pkg/pf/tfbridge/resource_state.go. The bridge for SDKv2, which only published plugins use, writes others. */
const metaJson = z.strictObject({
  schema_version: z.optional(z.string().check(z.regex(/^\d{1,15}$/))),
  private_state: z.optional(z.base64()),
});

function readMeta(outputs: PropertyMap): z.infer<typeof metaJson> {
  try {
    return metaJson.parse(JSON.parse(String(reveal(outputs.get(META_KEY) ?? "{}"))));
  } catch {
    throw new Inexact([], `its \`${META_KEY}\` is not what the any-provider bridge writes`);
  }
}

function objectByShape(shape: ObjectShape, outputs: PropertyMap, path: Path): Map<string, ExactJson> {
  const json = new Map<string, ExactJson>();
  for (const [name, value] of outputs) {
    const property = propertyNamed(shape, name);
    if (property) json.set(property.field.name, byShape(property.shape, value, [...path, name]));
    else if (path.length > 0 || (name !== "id" && name !== META_KEY))
      throw new Inexact([...path, name], "has a name that this provider does not know");
    else if (name === "id" && shape.forms.get("id")?.length === 0) json.set("id", scalarJson(reveal(value), [name]));
  }
  return json;
}

/** Before the delta, the bridge itself went by the current schema. */
function byShape(shape: Shape, property: PropertyValue, path: Path): ExactJson {
  const value = reveal(property);
  if (value === null) return null;
  if (shape.kind === "dynamic") throw new Inexact(path, "may be of any type, and its type was not stored");
  if (shape.kind === "single") return [byShape(shape.element, value, path)];
  if (shape.kind === "array" && isArray(value)) return value.map((item) => byShape(shape.element, item, path));
  if (shape.kind === "tuple" && isArray(value) && value.length === shape.elements.length)
    return shape.elements.map((element, index) => byShape(element, value[index] ?? null, path));
  if (shape.kind === "map" && isMap(value))
    return new Map([...value].map(([key, item]) => [key, byShape(shape.element, item, path)]));
  if (shape.kind === "object" && isMap(value)) return objectByShape(shape, value, path);
  if (typeof value === (shape.kind === "bool" ? "boolean" : shape.kind)) return scalarJson(value, path);
  throw new Inexact(path, "has another shape than this provider gives it");
}

function rebuild(outputs: PropertyMap, { type, shape, version: current }: CurrentType): StateRecord {
  const meta = readMeta(outputs);
  const version = Number(meta.schema_version ?? 0);
  const delta = outputs.get(DELTA_KEY);
  if (delta === undefined && version !== current)
    throw new Inexact(
      [],
      `it has no \`${DELTA_KEY}\`, and its schema version is ${version} while the provider's is ${current}`,
    );
  const json = delta === undefined ? objectByShape(shape, outputs, []) : recover(delta, outputs);
  const state = { version, json: stringifyExactJson(json) };
  const privateBytes = Buffer.from(meta.private_state ?? "", "base64");
  return { type, stored: { state, privateBytes, identity: undefined }, tainted: false, drifted: [] };
}

/** Whether these outputs are still those that another bridge wrote. */
export const isTakenOver = (outputs: PropertyMap): boolean => !outputs.has(RECORD_KEY);

/** Whether these properties have what only Pulumi's Go bridge puts in a state. */
export const hasGoBridgeKeys = (outputs: PropertyMap): boolean => outputs.has(DELTA_KEY) || outputs.has(META_KEY);

/** The top-level values of a stored state by their Terraform names, as far as they can be had without a schema. */
export function storedAttributes(outputs: PropertyMap): [string, unknown][] {
  if (!isTakenOver(outputs)) return Object.entries(JSON.parse(readRecord(outputs).stored.state.json));
  const renamed = ["obj", "renamed"].reduce<PropertyValue>(propertyAt, outputs.get(DELTA_KEY) ?? null);
  return [...outputs]
    .filter(([name]) => !name.startsWith("__"))
    .map(([name, value]) => [terraformName(renamed, name), reveal(value)]);
}

/**
 * Whether the any-provider bridge made up the `name` among these inputs. It writes no `__defaults`, and names optional
 * ones too. Its suffix is seven hexadecimal digits (ComputeAutoNameDefault in pkg/tfbridge/info/autonaming.go).
 */
export const hasGoBridgeName = (inputs: PropertyMap): boolean =>
  /.-[0-9a-f]{7}$/.test(String(reveal(inputs.get("name") ?? null)));

/** Spandrel's record, or the one that it would have written for the any-provider bridge's outputs. */
export function recordOf(outputs: PropertyMap, current: CurrentType): StateRecord {
  if (!isTakenOver(outputs) || outputs.size === 0) return readRecord(outputs);
  try {
    return rebuild(outputs, current);
  } catch (error) {
    if (!(error instanceof Inexact)) throw error;
    throw new UserError(
      `the stack's state for this resource was not written by Spandrel, and cannot be rebuilt exactly: ${error.message}. ` +
        "Nothing was sent to the provider.\n" +
        "  Add the provider at the version that wrote the state, or run `pulumi refresh` with a current terraform-provider " +
        "plugin first. Failing that, take the resource out of the state with `pulumi state delete` and import it. " +
        "To keep a published plugin, use `spandrel wrap`.",
    );
  }
}
