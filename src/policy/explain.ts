import type { CitedRule, Reason, RuledDiagnostic } from "../lifecycle/reason.js";
import { formatPath, type Path } from "../values/path.js";

/** Writes a path in the names that the reader uses. */
export type PathFormat = (path: Path) => string;

const MOST_PATHS_SHOWN = 50;

export function listed(paths: readonly Path[], format: PathFormat): string {
  const names = [...new Set(paths.map((path) => `\`${format(path)}\``))];
  const shown = names.slice(0, MOST_PATHS_SHOWN);
  const last = names.length > shown.length ? `${names.length - shown.length} more` : shown.pop();
  return shown.length > 0 ? `${shown.join(", ")} and ${last}` : (last ?? "");
}

export const cite = ({ file, line }: CitedRule): string => `the rule at ${file}:${line}`;

const HEADLINES: Readonly<Record<Reason["kind"], string>> = {
  forced: "Replaced by the provider",
  replace: "Replaced by a rule",
  keep: "Kept by a rule",
  forget: "Forgotten by a rule",
  deny: "Replacement denied by a rule",
  undecided: "Undecided",
  failed: "A rule cannot be applied",
};

export const headline = (reason: Reason): string => HEADLINES[reason.kind];

/** What was decided about which paths, by whom and why: the sentences that follow `headline`. */
export function detail(reason: Reason, format: PathFormat): string {
  const change = `the change to ${listed(reason.paths, format)}`;
  if (reason.kind === "forced") return `${change} forces a replacement.`;
  const rule = cite(reason.rule);
  const because = reason.rule.because === undefined ? "" : ` Because: ${reason.rule.because}`;
  switch (reason.kind) {
    case "replace":
      return `${rule} replaces the resource for ${change}.${because}`;
    case "keep":
      return `${rule} keeps the object: ${change} is recorded, and nothing is sent for it.${because}`;
    case "forget":
      return `${rule} forgets the old object: ${change} creates a new one, and the old one is not deleted.${because}`;
    case "deny":
      return `${change} would replace the resource, which ${rule} denies.${because}`;
    case "undecided":
      return (
        `whether ${rule} (${reason.rule.action}) applies to ${change} is undecided until the value of ` +
        `${listed(reason.waitingFor, format)} is known. The resource may yet be replaced.${because}`
      );
    case "failed":
      return `${rule} ${reason.paths.length > 0 ? `cannot decide ${change}` : "is faulty"}: ${reason.reason}`;
  }
}

/** A reason in one line. */
export const explain = (reason: Reason, format: PathFormat): string => `${headline(reason)}: ${detail(reason, format)}`;

/** A reason as the error that stops a plan, in Terraform's names. */
export const stopFor = (reason: Reason): RuledDiagnostic => ({
  severity: "error",
  summary: headline(reason),
  detail: detail(reason, formatPath),
  path: [],
  reason,
});
