// A `deny` with `change` stops only a replacement. No schema says what forces one, so a few safety switches are listed.
import { formatPath } from "../../values/path.js";
import type { Rule } from "../rule.js";
import type { RuleDiagnostic } from "./known.js";

/** They exist to be turned off on a living object just before its delete, so they are updated in place. */
const SWITCHES = new Set([
  "deletion_protection",
  "deletion_protection_enabled",
  "enable_deletion_protection",
  "disable_api_termination",
  "force_destroy",
  "skip_final_snapshot",
]);

export function inPlaceDiagnostics({ action, onlyWarns, changes }: Rule): RuleDiagnostic[] {
  if ((onlyWarns ?? action) !== "deny") return [];
  return changes
    .filter(({ value }) => SWITCHES.has(String(value.at(-1)).replaceAll(/[A-Z]/g, "_$&").toLowerCase()))
    .map(({ value, line }) => ({
      line,
      text:
        `\`${formatPath(value)}\` is changed in place, and \`deny\` stops only a replacement. ` +
        "To stop the change itself, use `then: forbid`.",
      severity: "warning",
    }));
}
