import { matchesParts } from "../schema/glob.js";
import { isUrn, parseUrn } from "../text/urn.js";

/** An instance's address under Terraform and OpenTofu, or a URN under Pulumi. */
export type Address = string;

/** `*` is the only wildcard, and `\*` is a star. */
function matchesPattern(pattern: string, text: string): boolean {
  const parts = pattern.split(/(?<!\\)\*/).map((part) => part.replaceAll("\\*", "*"));
  return matchesParts(parts, text);
}

/** `module.a["x"].b` gives `module`, `module.a`, `module.a["x"]` and itself. A key is never cut. */
function prefixesOf(address: Address): string[] {
  const steps = [...address.matchAll(/\["(?:[^"\\]|\\.)*"\]|\[[^\]]*\]|\.?[^.[]+/g)];
  return steps.map((step) => address.slice(0, step.index + step[0].length));
}

/** Whether a rule's `address`, or a pattern given to `--allow`, covers this address. */
export function coversAddress(pattern: string, address: Address): boolean {
  if (isUrn(address)) return matchesPattern(pattern, isUrn(pattern) ? address : parseUrn(address).name);
  const start = pattern.slice(0, pattern.search(/[*\\]|$/));
  return address.startsWith(start) && prefixesOf(address).some((prefix) => matchesPattern(pattern, prefix));
}

/** The pattern that covers this address and no other. */
export const exactPattern = (address: Address): string => address.replaceAll("*", "\\*");
