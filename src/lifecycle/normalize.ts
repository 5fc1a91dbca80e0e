import type { Block } from "../schema/model.js";
import { absentValue, mapFields } from "../schema/walk.js";
import type { Value } from "../values/value.js";

/**
 * A state as it is kept: SDKv2 gives null for no blocks (see OpenTofu's objchange/normalize_obj.go), and no
 * write-only value may be stored.
 */
export function normalizeState(block: Block, state: Value): Value {
  return mapFields(block, state, (field, value) => (field.writeOnly ? null : (value ?? absentValue(field))));
}

/** A plan or a result as the provider gave it, less any write-only value. SDKv2 expects its own nulls back. */
export function withoutWriteOnly(block: Block, state: Value): Value {
  return mapFields(block, state, (field, value) => (field.writeOnly ? null : value));
}
