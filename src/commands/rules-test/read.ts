// spandrel.test.yaml. schemas/spandrel.test.schema.json says the same to editors.
import { visit } from "yaml";
import * as z from "zod/mini";
import { UserError } from "../../errors/user-error.js";
import { ACTIONS, type Action } from "../../lifecycle/reason.js";
import { JsonNumber } from "../../values/json.js";
import { parseNumber } from "../../values/number.js";
import { type Pattern, parsePattern } from "../../values/path.js";
import { listOf, objectOf, type Value } from "../../values/value.js";
import { parseYaml } from "../../yaml/document.js";
import { readYaml } from "../../yaml/read.js";
import type { TextFile } from "../../yaml/text.js";

const text = z.string().check(z.minLength(1));
const state = z.record(z.string(), z.unknown());

export const EXAMPLE = z.strictObject({
  name: z.optional(text),
  resource: text,
  address: z.optional(text),
  workspace: z.optional(text),
  old: z.optional(state),
  new: z.optional(state),
  create: z.optional(z.boolean()),
  created: z.optional(z.record(z.string(), z.array(state))),
  forces: z.optional(z.union([text, z.array(text)])),
  expect: z.enum([...ACTIONS, "none"]),
});

const TEST_FILE = z.strictObject({ tests: z.array(EXAMPLE).check(z.minLength(1)) });

export interface Example {
  readonly name: string;
  /** `FILE:LINE` */
  readonly place: string;
  readonly type: string;
  readonly address: string | undefined;
  readonly workspace: string | undefined;
  /** Undefined if it is left out. */
  readonly old: Value | undefined;
  readonly isCreate: boolean | undefined;
  /** The other objects that the same plan creates. */
  readonly created: readonly { readonly type: string; readonly new: Value }[];
  /** Null for a delete. */
  readonly new: Value;
  /** What the provider would replace for. Undefined stands for every change. */
  readonly forces: readonly Pattern[] | undefined;
  readonly expected: Action | "none";
}

/** The file's data with its numbers. `readYaml` gives those as text, and a condition tells 2 from "2". */
function withNumbers(file: TextFile): {
  tests: { old?: unknown; new?: unknown; created?: Record<string, unknown[]> }[];
} {
  const { document } = parseYaml(file);
  visit(document, {
    Scalar(place, node) {
      const number = place !== "key" && node.type === "PLAIN" && !node.tag && parseNumber(node.source ?? "");
      if (number) node.value = new JsonNumber(number.text);
    },
  });
  return document.toJS();
}

function toValue(data: unknown): Value {
  if (data === null || typeof data === "string" || typeof data === "boolean") return data;
  if (data instanceof JsonNumber) return { kind: "number", text: data.text };
  if (Array.isArray(data)) return listOf(data.map(toValue));
  if (Object.getPrototypeOf(data) !== Object.prototype)
    throw new UserError("a state holds only text, numbers, true, false, null, lists and mappings.");
  return objectOf(Object.entries(data as object).map(([key, item]) => [key, toValue(item)]));
}

/** Undefined if there is no such file. */
export function readExamples(path: string): Example[] | undefined {
  const yaml = readYaml(path, TEST_FILE);
  if (!yaml) return undefined;
  const typed = withNumbers(yaml.file);
  return yaml.data.tests.map(({ name, resource, address, workspace, create, forces, expect }, index): Example => {
    const placeOf = (...keys: string[]): string => `${yaml.file.name}:${yaml.lineOf(["tests", index, ...keys])}`;
    const at = <T>(key: string, read: () => T): T => {
      try {
        return read();
      } catch (error) {
        throw error instanceof UserError ? new UserError(`${placeOf(key)}: ${error.message}`) : error;
      }
    };
    const { old, new: proposed = null, created = {} } = typed.tests[index] ?? {};
    if (forces !== undefined && proposed === null)
      throw new UserError(`${placeOf("forces")}: \`forces\` needs \`new\`. Without \`new\`, the example is a delete.`);
    if (create && (old !== undefined || forces !== undefined || proposed === null))
      throw new UserError(`${placeOf("create")}: a create has \`new\`, and neither \`old\` nor \`forces\`.`);
    return {
      name: name ?? address ?? resource,
      place: placeOf(),
      type: resource,
      address,
      workspace,
      old: old === undefined ? undefined : at("old", () => toValue(old)),
      isCreate: create,
      created: at("created", () =>
        Object.entries(created).flatMap(([type, all]) => all.map((each) => ({ type, new: toValue(each) }))),
      ),
      new: at("new", () => toValue(proposed)),
      forces: forces === undefined ? undefined : at("forces", () => [forces].flat().map(parsePattern)),
      expected: expect,
    };
  });
}
