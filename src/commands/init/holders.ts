// What in a state holds data, and what the rules guard it against.

import type { RuleReason } from "../../lifecycle/reason.js";
import { decide } from "../../policy/decide.js";
import type { Policy, ResourceChange } from "../../policy/model.js";
import { ofKind } from "../../policy/reasons.js";
import { Scope } from "../../policy/scope.js";
import { covers } from "../../rules/cover.js";
import { isIncluded, type Rule } from "../../rules/rule.js";
import { formatPath, type Pattern } from "../../values/path.js";
import { isObject } from "../../values/value.js";
import type { Stored } from "./folder.js";

export interface DataHolder {
  readonly address: string;
  /** Whether a delete of it would be stopped or left out. For a setting, such as a lifecycle, whether a change would. */
  readonly isGuarded: boolean;
  /** What decides a delete, if any rule does. */
  readonly reason: RuleReason | undefined;
  /** Each way to lose its data, such as `a delete`, by whether the rules stop it. */
  readonly stopped: readonly string[];
  readonly open: readonly string[];
}

/** The paths at which a `forbid` stands, with no `allow` in front of it. */
function forbiddenPaths(policy: Policy, change: ResourceChange): Pattern[] {
  const scope = new Scope(policy, change);
  const pathsOf = ({ changes }: Rule): Pattern[] => changes.map(({ value }) => value);
  const allowed: Pattern[] = [];
  return scope.rules.flatMap((rule) => {
    if (rule.action === "allow" && scope.holds(rule).kind === "true") allowed.push(...pathsOf(rule));
    if (rule.action !== "forbid" || isIncluded(rule, policy.workspace).kind === "false") return [];
    return pathsOf(rule).filter((path) => !allowed.some((pattern) => covers(pattern, path)));
  });
}

/** `holding` are the rules that deny the delete of what holds data, and `losing` those that forbid its loss in place. */
export function holdersIn(
  { deletes, workspace }: Stored,
  { holding, losing, rules }: Readonly<Record<"holding" | "losing" | "rules", readonly Rule[]>>,
): DataHolder[] {
  return deletes.flatMap((change) => {
    const holdsData = decide({ rules: holding, workspace }, change).kind === "deny";
    // A rule for several types names the attributes of them all.
    const { old } = change.terraform ?? change;
    const has = ([name]: Pattern): boolean => isObject(old) && old.entries.has(String(name));
    const losses = forbiddenPaths({ rules: losing, workspace }, change).filter(has);
    if (!holdsData && losses.length === 0) return [];

    const { kind, reasons } = decide({ rules, workspace }, change);
    const isKept = kind === "deny" || kind === "forget";
    const forbidden = forbiddenPaths({ rules, workspace }, change);
    const ways = (areStopped: boolean): string[] => {
      const paths = losses.filter((path) => forbidden.some((pattern) => covers(pattern, path)) === areStopped);
      const names = [...new Set(paths.map((path) => formatPath(path.slice(0, 1))))];
      return [
        ...(holdsData && isKept === areStopped ? ["a delete"] : []),
        ...(names.length > 0 ? [`a change to ${names.join(" or ")} that loses data`] : []),
      ];
    };
    const [stopped, open] = [ways(true), ways(false)];
    const reason = ofKind(reasons, "deny", "forget", "unknown", "failed", "lifted", "warn").at(-1);
    return { address: change.address, isGuarded: holdsData ? isKept : open.length === 0, reason, stopped, open };
  });
}
