import type { Reason } from "../lifecycle/reason.js";
import type { Rule } from "../rules/rule.js";
import { type Block, isConfigurable } from "../schema/model.js";
import { buildObject } from "../schema/walk.js";
import type { Path } from "../values/path.js";
import { UNKNOWN, type Value } from "../values/value.js";
import { judge, mayBe, ofKind, type Verdict } from "./match.js";

/** A replacement that is proposed before anything of the new configuration has been seen. */
export interface Prospect {
  readonly type: string;
  readonly block: Block;
  readonly old: Value;
  /** The paths that will replace the object if they turn out to change. */
  readonly forced: readonly Path[];
}

export interface Foreseen {
  /** What stops the replacement, whatever the new configuration is. */
  readonly stops: readonly Reason[];
  /** The rules that may yet spare the object. */
  readonly doubts: readonly Rule[];
}

const candidatesOf = (verdict: Verdict): readonly Rule[] =>
  "candidates" in verdict ? verdict.candidates : "rule" in verdict ? [verdict.rule] : [];

/** What the rules can say from the stored state alone. Any other argument may change too, and bring in a guard. */
export function foresee(rules: readonly Rule[], { type, block, old, forced }: Prospect): Foreseen {
  const unknown = buildObject(block, () => UNKNOWN);
  const on = (paths: readonly Path[]): Verdict[] => judge(rules, { type, old, new: unknown, paths });
  const onForced = on(forced);
  const onAny = on([...block.fields.values()].filter(isConfigurable).map(({ name }) => [name]));
  const doubts = [
    ...onForced.flatMap(candidatesOf).filter(({ action }) => action !== "replace"),
    ...onAny
      .filter((verdict) => verdict.kind === "failed" || mayBe(verdict, "forget", "deny"))
      .flatMap(candidatesOf)
      .filter(({ action }) => action !== "replace"),
  ];
  return { stops: ofKind(onForced, "deny", "failed"), doubts: [...new Set(doubts)] };
}
