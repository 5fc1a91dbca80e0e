// What the rules may come to say of an object, where its change is not known. Nothing is deleted on these answers.
import { isIncluded, isObjectRule, type Rule, rulesFor } from "../rules/rule.js";
import { parseUrn } from "../text/urn.js";
import { UNKNOWN } from "../values/value.js";
import { type Address, coversAddress } from "./address.js";
import type { Place, Policy, ResourceChange, View } from "./model.js";

/** Whether some change or delete of this stored object could meet a `forget`. */
export const mayBeForgotten = ({ rules, workspace }: Policy, { type, old }: Pick<View, "type" | "old">): boolean =>
  rulesFor(rules, type).some(
    (rule) =>
      rule.action === "forget" &&
      isIncluded(rule, workspace).kind !== "false" &&
      rule.condition?.evaluate(old, UNKNOWN, workspace).kind !== "false",
  );

const addressesOf = ({ address, previousAddress }: Place): Address[] => [address ?? [], previousAddress ?? []].flat();

const reaches = ({ addresses }: Rule, place: Place): boolean =>
  addresses.length === 0 || addresses.some(({ value }) => addressesOf(place).some((at) => coversAddress(value, at)));

/** Whether some change or delete of this stored object could meet a rule that does more than warn. */
export const mayConcern = (
  { rules, workspace }: Policy,
  change: Place & Pick<ResourceChange, "type" | "terraform">,
): boolean =>
  [change.type, change.terraform?.type ?? []]
    .flat()
    .flatMap((type) => rulesFor(rules, type))
    .filter(({ action, isCreate }) => action !== "allow" && action !== "warn" && !isCreate)
    .some((rule) => isIncluded(rule, workspace).kind !== "false" && reaches(rule, change));

/** Of the rules on a resource's type, one by which an earlier run may have replaced it and forgotten the old object. */
export const forgettingRule = (rules: readonly Rule[], place: Place): Rule | undefined =>
  rules.find((rule) => rule.action === "forget" && !isObjectRule(rule) && reaches(rule, place));

/** Whether a rule could stop what is done to a resource of Pulumi's, if it were about that resource's type. */
export function couldStop(
  rule: Rule,
  change: Place & Pick<ResourceChange, "action" | "changed">,
  { isDeleted, allowed }: { readonly isDeleted: boolean; readonly allowed: readonly string[] },
): boolean {
  if (!reaches(rule, change)) return false;
  const isAllowed = allowed.some((pattern) => addressesOf(change).some((at) => coversAddress(pattern, at)));
  if ((rule.action === "deny" || rule.action === "forbid") && !rule.finalIn && isAllowed) return false;
  if (rule.isCreate || change.action === "create")
    return rule.isCreate === true && change.action === "create" && rule.action === "forbid";
  if (rule.action === "forbid" || rule.action === "ignore") return change.changed.length > 0;
  if (rule.action !== "deny" && rule.action !== "forget" && rule.action !== "keep") return false;
  if (!isObjectRule(rule)) return isDeleted && change.action !== "delete";
  if (isDeleted || change.previousAddress === undefined) return isDeleted;
  // A move, which may take the object away from the rule's `address` or from its type.
  return rule.addresses.length > 0 || new Set(addressesOf(change).map((at) => parseUrn(at).token)).size > 1;
}
