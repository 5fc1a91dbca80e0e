// HCP Terraform's redacted plan, which is all that a user without admin rights can have. It is the `Plan` of
// internal/command/jsonformat/plan.go: the changes and the schemas, with no state and no configuration.
import { isJsonObject, jsonAt } from "../../check/json-input.js";
import type { PlannedResource } from "../../check/plan.js";
import type { Path } from "../../values/path.js";
import { mapChildren } from "../../values/transform.js";
import { UNKNOWN, type Value } from "../../values/value.js";
import { withoutKeys } from "./configuration.js";

export const isRedacted = (json: unknown): boolean => jsonAt(json, "plan_format_version") !== undefined;

const entriesOf = (json: unknown): [string, unknown][] => (isJsonObject(json) ? Object.entries(json) : []);

/**
 * Stands in for a resource's block: whatever the schema lets a configuration set may be set. So an `arn` that becomes
 * unknown is no change, and a `kms_key_id` that does is one.
 */
function possibleBlock(schemas: unknown, shown: unknown): unknown[] {
  const provider = jsonAt(schemas, String(jsonAt(shown, "provider_name")));
  const block = jsonAt(jsonAt(jsonAt(provider, "resource_schemas"), String(jsonAt(shown, "type"))), "block");
  if (block === undefined) return [];
  const settable = [
    ...entriesOf(jsonAt(block, "attributes")).filter(([, it]) => jsonAt(it, "optional") || jsonAt(it, "required")),
    ...entriesOf(jsonAt(block, "block_types")),
  ];
  // An expression that refers to nothing is never taken for the cause of an unknown in a replacement.
  const expressions = Object.fromEntries(settable.map(([name]) => [name, { references: [] }]));
  return [{ address: withoutKeys(String(jsonAt(shown, "address"))), expressions }];
}

/** The same plan in the form of `show -json`. */
export function asShown(json: unknown): unknown {
  const changes = jsonAt(json, "resource_changes") ?? [];
  const schemas = jsonAt(json, "provider_schemas");
  const resources = Array.isArray(changes) ? changes.flatMap((shown) => possibleBlock(schemas, shown)) : [];
  return {
    ...(isJsonObject(json) && json),
    format_version: jsonAt(json, "plan_format_version"),
    resource_changes: changes,
    configuration: { root_module: { resources } },
  };
}

/** A value that is not set stays null. */
function hidden(value: Value, paths: readonly Path[]): Value {
  if (value === null || paths.length === 0) return value;
  if (paths.some((path) => path.length === 0)) return UNKNOWN;
  return mapChildren(value, (child, step) =>
    hidden(
      child,
      paths.flatMap(([first, ...rest]) => (first === step ? [rest] : [])),
    ),
  );
}

/**
 * What stands in a sensitive value's place tells whether it changes, as the engine's own display takes it to
 * (CalculateAction in jsonformat/structured/change.go), and no more. A condition that reads it is never given the value.
 */
export function withSecretsHidden(resource: PlannedResource): PlannedResource {
  const { change, sensitive: masked } = resource;
  const stored = change.stored && hidden(change.stored, masked);
  return {
    ...resource,
    change: { ...change, old: hidden(change.old, masked), new: hidden(change.new, masked), stored, masked },
  };
}
