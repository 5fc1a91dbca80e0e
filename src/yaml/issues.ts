import type { $ZodIssue, $ZodRawIssue } from "zod/v4/core";
import { didYouMean } from "../errors/suggest.js";
import type { YamlPath } from "./document.js";

const KINDS: Readonly<Record<string, string>> = {
  string: "text",
  boolean: "true or false",
  array: "a list",
  object: "a mapping",
  record: "a mapping",
};

const quoted = (values: readonly unknown[]): string => values.map((value) => `\`${String(value)}\``).join(", ");

function kindOf(value: unknown): string {
  if (value === null) return "empty";
  if (typeof value === "object") return Array.isArray(value) ? "a list" : "a mapping";
  return quoted([String(value).slice(0, 80)]);
}

/** Ends a sentence that starts with the place that is wrong. A message that the schema gives takes its place. */
export function predicateFor(issue: $ZodRawIssue): string {
  if (issue.input === undefined) return "is missing.";
  switch (issue.code) {
    case "unrecognized_keys": {
      const known = Object.keys((issue.inst?._zod.def as { shape?: object } | undefined)?.shape ?? {});
      return `is not a known key.${didYouMean(issue.keys[0] ?? "", known) || ` The keys here are ${quoted(known)}.`}`;
    }
    case "invalid_type":
      return `must be ${KINDS[issue.expected] ?? issue.expected}, but is ${kindOf(issue.input)}.`;
    case "invalid_value": {
      const guess = typeof issue.input === "string" ? didYouMean(issue.input, issue.values.map(String)) : "";
      return `must be one of ${quoted(issue.values)}, but is ${kindOf(issue.input)}.${guess}`;
    }
    case "invalid_union": {
      const kinds = issue.errors.flat().flatMap((each) => (each.code === "invalid_type" ? each.expected : []));
      const wanted = kinds.map((kind) => KINDS[kind] ?? kind).join(" or ");
      return wanted ? `must be ${wanted}, but is ${kindOf(issue.input)}.` : `cannot be ${kindOf(issue.input)}.`;
    }
    case "too_small":
      return issue.minimum === 1 ? "must not be empty." : `is too short: the least is ${issue.minimum}.`;
    case "too_big":
      return `is too long: the limit is ${issue.maximum}.`;
    default:
      return `cannot be ${kindOf(issue.input)}.`;
  }
}

export interface Issue {
  readonly path: YamlPath;
  readonly message: string;
}

function placeOf(path: YamlPath): string {
  const steps = path.map((step, at) => (typeof step === "number" ? `[${step}]` : at === 0 ? step : `.${step}`));
  return path.length === 0 ? "the file" : `\`${steps.join("")}\``;
}

/** The issue to show. An unknown key comes first, since a misspelt key is also a missing one. */
export function firstIssue(issues: readonly $ZodIssue[], above: YamlPath = []): Issue {
  const issue = (issues.find(({ code }) => code === "unrecognized_keys") ?? issues[0]) as $ZodIssue;
  const path = [...above, ...(issue.path as YamlPath)];
  if (issue.code === "unrecognized_keys") path.push(...issue.keys.slice(0, 1));
  if (issue.code === "invalid_union") {
    const meant = issue.errors.find((branch) =>
      branch.some((each) => each.code !== "invalid_type" || each.path.length),
    );
    if (meant) return firstIssue(meant, path);
  }
  return { path, message: `${placeOf(path)} ${issue.message}` };
}
