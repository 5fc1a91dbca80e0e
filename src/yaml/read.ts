import { type $ZodType, type output, safeParse } from "zod/v4/core";
import { UserError } from "../errors/user-error.js";
import { parseYaml, type YamlPath } from "./document.js";
import { firstIssue, predicateFor } from "./issues.js";
import { readText, type TextFile } from "./text.js";

export interface Yaml<T> {
  readonly data: T;
  /** `file.name` is how messages name it. */
  readonly file: TextFile;
  /** The line of the key or item at a path, or else of the nearest one above it. */
  lineOf(path: YamlPath): number;
}

/** A section whose entries are all commented out reads as one that is not there. */
function withoutEmptySections(data: unknown): unknown {
  if (typeof data !== "object" || data === null || Array.isArray(data)) return data;
  return Object.fromEntries(Object.entries(data).map(([key, value]) => [key, value ?? undefined]));
}

/** As `readYaml`, for text that is at hand. */
export function checkYaml<S extends $ZodType>(file: TextFile, schema: S): Yaml<output<S>> {
  const { data, lineOf } = parseYaml(file);
  const result = safeParse(schema, withoutEmptySections(data), { error: predicateFor });
  if (result.success) return { data: result.data, file, lineOf };
  const { path, message } = firstIssue(result.error.issues);
  throw new UserError(`${file.name}:${lineOf(path)}: ${message}`);
}

/**
 * Reads a user's YAML file; undefined if it is missing. Numbers arrive as the text that spelt them, so that
 * `4.10` is not 4.1. Use `z.strictObject` to have unknown keys refused. A schema's own message follows the
 * place that is wrong, so it reads like "must be a name."
 */
export function readYaml<S extends $ZodType>(path: string, schema: S): Yaml<output<S>> | undefined {
  const file = readText(path);
  return file && checkYaml(file, schema);
}
