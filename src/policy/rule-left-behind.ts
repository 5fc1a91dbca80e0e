// An object can cease to be guarded by its values, as when the tag that a condition reads is changed.
import type { CitedRule } from "../lifecycle/reason.js";
import type { Policy, ResourceChange, View } from "./model.js";
import { matchObject } from "./object.js";
import { ofKind } from "./reasons.js";
import { Scope } from "./scope.js";

/** The `deny` or `forget` that holds for an object, if none would hold once its `old` or its `new` is what is stored. */
export function ruleLeftBehind(
  { rules, workspace }: Policy,
  change: ResourceChange,
  side: "old" | "new",
): CitedRule | undefined {
  const matches = (view: Partial<ResourceChange>) =>
    matchObject(new Scope({ rules, workspace }, { ...change, ...view, previousAddress: undefined }));
  const [before] = ofKind(matches({}), "deny", "forget");
  if (!before) return undefined;
  const later = <V extends View>(view: V): V => ({ ...view, old: view[side], stored: undefined });
  const after = matches({ ...later(change), terraform: change.terraform && later(change.terraform) });
  return ofKind(after, "deny", "forget", "unknown", "failed").length > 0 ? undefined : before.rule;
}
