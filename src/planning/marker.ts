import type { Instance } from "../lifecycle/provider.js";

/**
 * What a plan tells its apply, which may run in another process. It travels in front of the planned private
 * bytes, and is taken off before the provider sees them, so it is never stored.
 */
export type Marker =
  /** Store the planned state, and send nothing. */
  | { readonly kind: "record" }
  /** Update from this prior state, in msgpack, which has the kept values already. */
  | { readonly kind: "rebase"; readonly payload: Uint8Array }
  /** Create, with this planned identity in msgpack, if there is one. */
  | { readonly kind: "forget"; readonly payload: Uint8Array }
  /** The plan only stands in for one that needs values not yet known. */
  | { readonly kind: "wait" };

const KINDS = ["record", "rebase", "forget", "wait"] as const;
const MAGIC = Buffer.from("\0spandrel-plan-1\0");
const HEADER = MAGIC.length + 5;

export function marked(planned: Instance, marker: Marker): Instance {
  const payload = "payload" in marker ? marker.payload : new Uint8Array();
  const header = Buffer.concat([MAGIC], HEADER);
  header.writeUInt8(KINDS.indexOf(marker.kind), MAGIC.length);
  header.writeUInt32BE(payload.length, MAGIC.length + 1);
  return { ...planned, privateBytes: Buffer.concat([header, payload, planned.privateBytes]) };
}

/** Undefined for a plan that is the provider's own. */
export function unmarked(planned: Instance): { marker: Marker; planned: Instance } | undefined {
  const { buffer, byteOffset, length } = planned.privateBytes;
  const bytes = Buffer.from(buffer, byteOffset, length);
  if (length < HEADER || !bytes.subarray(0, MAGIC.length).equals(MAGIC)) return undefined;
  const end = HEADER + bytes.readUInt32BE(MAGIC.length + 1);
  const marker = { kind: KINDS[bytes.readUInt8(MAGIC.length)] ?? "wait", payload: bytes.subarray(HEADER, end) };
  return { marker, planned: { ...planned, privateBytes: bytes.subarray(end) } };
}
