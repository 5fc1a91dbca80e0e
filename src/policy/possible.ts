// What the rules may come to say of an object, where its change is not known. Nothing is deleted on these answers.
import { isIncluded, rulesFor } from "../rules/rule.js";
import { UNKNOWN } from "../values/value.js";
import type { Policy, View } from "./model.js";

/** Whether some change or delete of this stored object could meet a `forget`. */
export const mayBeForgotten = ({ rules, workspace }: Policy, { type, old }: Pick<View, "type" | "old">): boolean =>
  rulesFor(rules, type).some(
    (rule) =>
      rule.action === "forget" &&
      isIncluded(rule, workspace).kind !== "false" &&
      rule.condition?.evaluate(old, UNKNOWN, workspace).kind !== "false",
  );
