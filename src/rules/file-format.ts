import * as z from "zod/mini";
import { ORDERS } from "../lifecycle/reason.js";

const text = z.string().check(z.minLength(1));
const oneOrMore = z.union([text, z.array(text).check(z.minLength(1))]);

export const RULE = z.strictObject({
  resource: oneOrMore,
  change: oneOrMore,
  if: z.optional(z.union([text, z.boolean()])),
  // biome-ignore lint/suspicious/noThenProperty: the file's key, and never a function
  then: z.enum(["replace", "keep", "forget", "deny"]),
  order: z.optional(z.enum(ORDERS)),
  because: z.optional(z.string()),
});

const sections = {
  include: z.optional(z.union([text, z.array(text)])),
  rules: z.optional(z.array(RULE)),
};

export const INCLUDED_FILE = z.strictObject(sections);

/** `spandrel.yaml` as far as rules go. */
export const PROJECT_FILE = z.strictObject({ providers: z.optional(z.unknown()), ...sections });

export type RuleEntry = z.output<typeof RULE>;
export type RuleFile = z.output<typeof INCLUDED_FILE>;
