import type { Protocol } from "./handshake.js";

/** The calls that protocol 6 renamed, by their new names. */
const V5_NAMES = new Map([
  ["GetProviderSchema", "GetSchema"],
  ["ValidateProviderConfig", "PrepareProviderConfig"],
  ["ValidateResourceConfig", "ValidateResourceTypeConfig"],
  ["ValidateDataResourceConfig", "ValidateDataSourceConfig"],
  ["ConfigureProvider", "Configure"],
  ["StopProvider", "Stop"],
]);

/** The gRPC path of a call, given its name in protocol 6. */
export function methodPath(protocol: Protocol, method: string): string {
  return `/tfplugin${protocol}.Provider/${(protocol === 5 && V5_NAMES.get(method)) || method}`;
}
