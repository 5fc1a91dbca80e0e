// One example as a host's `ResourceChange`, with `forces` in the provider's place.

import { othersAmong } from "../../check/creates.js";
import type { Action, Reason } from "../../lifecycle/reason.js";
import { rebase } from "../../planning/rebase.js";
import { decide } from "../../policy/decide.js";
import { matchIgnores, reasonsIn } from "../../policy/ignored.js";
import { matchRules } from "../../policy/match.js";
import type { Decision, Policy, ResourceChange } from "../../policy/model.js";
import { ofKind, pathsOf } from "../../policy/reasons.js";
import { touches } from "../../rules/cover.js";
import { type Rule, rulesFor } from "../../rules/rule.js";
import { changesBetween } from "../../values/changes.js";
import type { Path } from "../../values/path.js";
import { DYNAMIC } from "../../values/type.js";
import { objectOf } from "../../values/value.js";
import type { Example } from "./read.js";

export interface Result {
  readonly passed: boolean;
  /** What the rules did, the weightiest first. `error` is a rule that cannot be applied, and no example expects it. */
  readonly actions: readonly (Action | "none" | "error")[];
  readonly reasons: readonly Reason[];
}

function changeOf(policy: Policy, example: Example): ResourceChange {
  const { type, address, old = objectOf([]), new: proposed } = example;
  // With no address at all, each rule that has one would be in doubt. This one fits only a wildcard.
  const object = { type, address: address ?? `${type}.?`, old, new: proposed, changed: [], forcing: [] };
  if (proposed === null) return { ...object, action: "delete", stage: "delete" };
  const { isCreate = example.old === undefined && rulesFor(policy.rules, type).some((rule) => rule.isCreate) } =
    example;
  if (isCreate)
    return {
      ...object,
      old: null,
      action: "create",
      stage: "check",
      others: othersAmong([object, ...example.created], []),
    };
  return { ...object, changed: changesBetween(old, proposed).map(({ path }) => path), action: "change", stage: "plan" };
}

/** The change once the ignored paths are out of it, with what the provider would replace for. */
function planned(policy: Policy, whole: ResourceChange, ignored: readonly Path[], { forces }: Example): ResourceChange {
  if (whole.action !== "change") return whole;
  const changed = whole.changed.filter((path) => !ignored.includes(path));
  const change = { ...whole, changed, new: rebase(DYNAMIC, whole.new, whole.old, ignored).state };
  // A provider is not shown what is kept, so it cannot replace for that.
  const kept = new Set(pathsOf(ofKind(matchRules(policy, change), "keep")));
  const forcing = changed.filter((path) => !kept.has(path) && (forces?.some((each) => touches(each, path)) ?? true));
  return { ...change, forcing, unplanned: [...kept] };
}

function actionsOf({ kind, reasons }: Decision): Result["actions"] {
  const has = (...kinds: Parameters<typeof ofKind>[1][]): boolean => ofKind(reasons, ...kinds).length > 0;
  if (kind === "deny") return [has("failed") ? "error" : has("forbid") ? "forbid" : "deny"];
  if (kind === "forget") return ["forget"];
  const actions: Action[] = (["replace", "keep", "ignore", "warn"] as const).filter((action) => has(action));
  if (has("allow", "lifted")) actions.push("allow");
  return actions.length > 0 ? actions : ["none"];
}

export function runExample(rules: readonly Rule[], example: Example): Result {
  const policy = { rules, workspace: example.workspace };
  const whole = changeOf(policy, example);
  const ignored = reasonsIn(matchIgnores(policy, whole));
  const change = planned(policy, whole, pathsOf(ignored), example);
  const stops = ofKind(ignored, "failed", "unknown");
  const decided = stops.length > 0 ? ({ kind: "deny", reasons: stops } as const) : decide(policy, change);
  // A new object takes the configured values.
  const decision = decided.kind === "update" ? { ...decided, reasons: [...ignored, ...decided.reasons] } : decided;
  const actions = actionsOf(decision);
  return { passed: actions.includes(example.expected), actions, reasons: decision.reasons };
}
