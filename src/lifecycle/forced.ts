import type { Block } from "../schema/model.js";
import { fieldsAlong } from "../schema/walk.js";
import { equal } from "../values/equality.js";
import type { Path } from "../values/path.js";
import { type Value, valueAt } from "../values/value.js";

/**
 * The paths of a plan's `requiresReplace` that do force a replacement. The SDK marks a path even when its
 * value is unchanged, while a write-only value has no prior to compare with.
 */
export function forcedPaths(block: Block, prior: Value, planned: Value, requiresReplace: readonly Path[]): Path[] {
  if (prior === null) return [];
  return requiresReplace.filter(
    (path) =>
      !equal(valueAt(prior, path), valueAt(planned, path)) || fieldsAlong(block, path).some((field) => field.writeOnly),
  );
}
