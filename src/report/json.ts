import { isBreaking } from "../upgrade/change.js";
import type { Comparison } from "./entries.js";

/** Every path of every change, the breaking ones first, one to a line. */
export function renderJson({ from, to, changes }: Comparison): string {
  const ordered = [...changes.filter(isBreaking), ...changes.filter((change) => !isBreaking(change))];
  const lines = ordered.map((change) => `\n  ${JSON.stringify(change)}`);
  return `{"from":${JSON.stringify(from)},"to":${JSON.stringify(to)},"changes":[${lines.join(",")}\n]}`;
}
