// The shape of spandrel.yaml, and of the files that it includes. schemas/spandrel.schema.json says the same to editors.
import * as z from "zod/mini";
import { ACTIONS, ORDERS } from "../lifecycle/reason.js";

const text = z.string().check(z.minLength(1));
const oneOrMore = z.union([text, z.array(text).check(z.minLength(1))]);

const condition = z.union([text, z.boolean()]);

export const RULE = z.strictObject({
  resource: z.optional(oneOrMore),
  address: z.optional(oneOrMore),
  change: z.optional(oneOrMore),
  create: z.optional(z.boolean()),
  if: z.optional(condition),
  // biome-ignore lint/suspicious/noThenProperty: the file's key, and never a function
  then: z.enum(ACTIONS),
  order: z.optional(z.enum(ORDERS)),
  unknown: z.optional(z.enum(["deny"])),
  "only-warn": z.optional(z.boolean()),
  until: z.optional(z.iso.date("must be a day, such as `2027-01-15`.")),
  because: z.optional(z.string()),
});

export const INCLUDE = z.strictObject({ file: text, if: z.optional(condition), "only-warn": z.optional(z.boolean()) });

const WHOLE_NUMBER = "must be a whole number, 0 or more.";

const sections = {
  inherited: z.optional(z.boolean()),
  final: z.optional(z.boolean()),
  "max-deletes": z.optional(z.string(WHOLE_NUMBER).check(z.regex(/^(0|[1-9]\d{0,14})$/, WHOLE_NUMBER))),
  include: z.optional(z.union([text, INCLUDE, z.array(z.union([text, INCLUDE]))])),
  rules: z.optional(z.array(RULE)),
};

export const PROVIDER = z.strictObject({
  source: text,
  version: z.optional(text),
  path: z.optional(text),
  only: z.nullish(z.union([z.array(text), text])),
  shapes: z.nullish(z.record(z.string(), z.enum(["single", "many", "both"]))),
});

const entriesOf = (value: unknown): [string, unknown][] => Object.entries(value ?? {});

/** A provider may be named `rules`, but then it has a `source`. */
const nothingMisplaced = z.unknown().check(({ value, issues }) => {
  const paths = entriesOf(value).flatMap(([name, entry]) => {
    const keys = typeof entry === "object" ? entriesOf(entry).map(([key]) => key) : [];
    return [...(keys.includes("source") ? [] : [[name]]), ...keys.map((key) => [name, key])];
  });
  for (const path of paths.filter((each) => Object.hasOwn(sections, each.at(-1) ?? ""))) {
    const message = `is indented under \`providers\`, where it does nothing. Start its line with \`${path.at(-1)}:\`.`;
    issues.push({ code: "custom", input: value, path, message });
  }
});

export const INCLUDED_FILE = z.strictObject(sections);

const REPLACE_WRAPPED =
  "is no longer a key. Remove it. Every `replace` rule now acts on wrapped plugins, so read the next preview: it " +
  "names the rule behind each replacement.";

export const PROJECT_FILE = z.strictObject(
  { providers: z.optional(z.pipe(nothingMisplaced, z.record(z.string(), PROVIDER))), ...sections },
  {
    error: (issue) =>
      issue.code === "unrecognized_keys" && issue.keys[0] === "replace-wrapped" ? REPLACE_WRAPPED : undefined,
  },
);

export type RuleEntry = z.output<typeof RULE>;
export type IncludeEntry = z.output<typeof INCLUDE>;
export type RuleFile = z.output<typeof PROJECT_FILE>;
