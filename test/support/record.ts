import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Ajv } from "ajv";
import { expect } from "vitest";
import { ROOT } from "./tools.js";

const schema = JSON.parse(readFileSync(join(ROOT, "schemas/spandrel.record.schema.json"), "utf8"));
// The schema leaves room for later fields. Today's lines must have none that it does not describe.
const validate = new Ajv({ allowUnionTypes: true }).compile({ ...schema, additionalProperties: false });

/** The lines of a record, each of which must fit the schema. */
export function recordIn(path: string) {
  const lines = readFileSync(path, "utf8")
    .split("\n")
    .slice(0, -1)
    .map((line) => JSON.parse(line));
  for (const line of lines) expect(validate(line) || validate.errors).toBe(true);
  return lines;
}
