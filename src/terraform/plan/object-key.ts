import { createHash } from "node:crypto";
import { isObject, itemsOf, unwrap, type Value } from "../../values/value.js";

/**
 * A plan's JSON has no sets and no types, and SDKv2 (normalizeNullValues in helper/schema/grpc_provider.go) swaps
 * null and empty whenever it reads a state. So order and emptiness do not count.
 */
function canonical(value: Value): string {
  const bare = unwrap(value);
  if (typeof bare !== "object" || bare === null) return bare === null || bare === "" ? "" : JSON.stringify(bare);
  if (bare.kind === "number") return String(Number(bare.text));
  const parts = isObject(bare)
    ? [...bare.entries].map(([name, child]) => canonical(child).replace(/^(?=.)/s, () => `${JSON.stringify(name)}:`))
    : itemsOf(bare).map(canonical);
  const text = parts.filter(Boolean).sort().join();
  return text && `(${text})`;
}

/** What `exec` and the proxy both call a stored object, since a provider is told no address. It holds no value. */
export const objectKey = (type: string, state: Value): string =>
  createHash("sha256")
    .update(`${type} ${canonical(state)}`)
    .digest("base64");
