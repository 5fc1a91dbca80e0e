import type { Block } from "../schema/model.js";
import { fieldsAlong } from "../schema/walk.js";
import { equal } from "../values/equality.js";
import type { Path } from "../values/path.js";
import { childAt, isObject, itemsOf, unwrap, type Value, valueAt } from "../values/value.js";

function exists(value: Value, [step, ...rest]: Path): boolean {
  if (step === undefined) return true;
  const bare = unwrap(value);
  const isThere = typeof step === "number" ? step < itemsOf(bare).length : isObject(bare) && bare.entries.has(step);
  return isThere && exists(childAt(bare, step), rest);
}

/**
 * The paths of a plan's `requiresReplace` that do force a replacement. SDKv2 (helper/schema/grpc_provider.go)
 * marks a path even when its value is unchanged, while a write-only value has no prior to compare with. As in OpenTofu
 * (node_resource_abstract_instance.go), a path that only one side has is a change, even if it leads to null.
 */
export function forcedPaths(block: Block, prior: Value, planned: Value, requiresReplace: readonly Path[]): Path[] {
  if (prior === null) return [];
  return requiresReplace.filter(
    (path) =>
      !equal(valueAt(prior, path), valueAt(planned, path)) ||
      exists(prior, path) !== exists(planned, path) ||
      fieldsAlong(block, path).some((field) => field.writeOnly),
  );
}
