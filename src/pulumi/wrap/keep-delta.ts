// Pulumi's Go bridge rebuilds Terraform's state from the outputs and a delta that describes them: see
// state/raw-state-delta.ts. A `keep` that writes `keepers: { a: "1" }` where there was null must also record that the
// new object is a map, or the plugin fails on the state. Without any delta the plugin would guess every other output
// too, and might then ask for a replacement, so only the nodes of the changed values are written anew.
import {
  isArray,
  isMap,
  isSecret,
  type PropertyMap,
  type PropertyValue,
  propertyAt,
  reveal,
  sameProperties,
  secret,
  stepsOf,
} from "../../projection/property-value.js";
import type { Shape } from "../mapping/mapping.js";
import { DELTA_KEY, Inexact } from "../state/raw-state-delta.js";

/** A value as it was stored, with its node of the delta. Null is the node of a value that needs no conversion. */
interface Stored {
  readonly value: PropertyValue;
  readonly node: PropertyValue;
}

const NOTHING: Stored = { value: null, node: null };

const object = (fields: Readonly<Record<string, PropertyValue>>): PropertyMap => new Map(Object.entries(fields));

function entriesOf(value: PropertyValue): Map<string, PropertyValue> {
  const plain = reveal(value);
  return new Map(isMap(plain) ? plain : []);
}

const unfit = (): Inexact => new Inexact([], "a value does not fit its type");

function objectNode(shape: Shape & { kind: "object" }, old: Stored, value: PropertyValue): PropertyValue {
  const body = propertyAt(old.node, "obj");
  const [nodes, renamed] = [entriesOf(propertyAt(body, "ps")), entriesOf(propertyAt(body, "renamed"))];
  for (const key of new Set([...stepsOf(old.value), ...stepsOf(value)].map(String))) {
    const [was, now] = [propertyAt(old.value, key), propertyAt(value, key)];
    if (key.startsWith("__") || (body !== null && sameProperties(was, now))) continue;
    const field = shape.fields.find(({ property }) => property === key);
    if (!field) throw unfit();
    const node = nodeOf(field.shape, { value: was, node: nodes.get(key) ?? null }, now);
    if (node === null) nodes.delete(key);
    else nodes.set(key, node);
    if (field.name !== key) renamed.set(key, field.name);
  }
  return object({ obj: entriesOf(body).set("ps", nodes).set("renamed", renamed) });
}

function collectionNode(kind: "map" | "arr", element: Shape, old: Stored, value: PropertyValue): PropertyValue {
  const body = propertyAt(old.node, kind);
  const nodes = stepsOf(value).flatMap((step): [string, PropertyValue][] => {
    const [was, now] = [propertyAt(old.value, step), propertyAt(value, step)];
    const isKnown = body !== null && sameProperties(was, now);
    const node = isKnown ? propertyAt(propertyAt(body, "el"), String(step)) : nodeOf(element, NOTHING, now);
    return node === null ? [] : [[String(step), node]];
  });
  return object({ [kind]: object({ el: new Map(nodes) }) });
}

function nodeOf(shape: Shape, old: Stored, value: PropertyValue): PropertyValue {
  // A node may name the keys of a map, and those of a secret map are secret.
  if (isSecret(value)) {
    const node = nodeOf(shape, old, reveal(value));
    return node && secret(node);
  }
  if ("isOne" in shape && shape.isOne) {
    const item = { value: old.value, node: propertyAt(propertyAt(old.node, "plu"), "i") };
    return object({ plu: object({ i: nodeOf(shape.element, item, value) ?? new Map() }) });
  }
  // Such a node holds Terraform's JSON, with a type that only the plugin can work out.
  if (shape.kind === "dynamic" && propertyAt(old.node, "replace") !== null) throw unfit();
  if (value === null) return null;
  if (shape.kind === "object" && isMap(value)) return objectNode(shape, old, value);
  if (shape.kind === "map" && isMap(value)) return collectionNode("map", shape.element, old, value);
  if ((shape.kind === "list" || shape.kind === "set") && isArray(value))
    return collectionNode("arr", shape.element, old, value);
  if (typeof value === "object" || "element" in shape || shape.kind === "object") throw unfit();
  return shape.kind === "number" && typeof value === "string" ? object({ num: new Map() }) : null;
}

/** The delta for outputs that were `before` and are now `after`. Undefined if it cannot be written. */
export function deltaFor(shape: Shape | undefined, before: PropertyMap, after: PropertyMap): PropertyValue | undefined {
  try {
    return shape && nodeOf(shape, { value: before, node: before.get(DELTA_KEY) ?? null }, after);
  } catch (error) {
    if (error instanceof Inexact) return undefined;
    throw error;
  }
}
