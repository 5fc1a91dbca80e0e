// What `spandrel exec` is asked to do, whichever the engine, and whom a run tells of what it finds.
import type { SplitCommand } from "../check/command-with.js";
import type { Report } from "../check/report.js";
import { optionsAsFlags, type RunOptions } from "../policy/options.js";
import type { RuleSet } from "../rules/rule-set.js";

/** What the user ran. */
export interface Typed {
  /** Its flags, without what the variables add. */
  readonly options: RunOptions;
  /** The words after `--`. They may hold a secret, so they go to a wrapper in its environment and never to a file. */
  readonly command: readonly string[];
  /** The command was typed without `spandrel exec`, and reached a shim. */
  readonly isShim?: boolean | undefined;
  /** Under a wrapper: the file in which a destroy that skipped something tells the later ones (teardown.ts). */
  readonly teardownFile?: string | undefined;
}

/** How this user runs these words under the rules. `options` are the flags and the variables together. */
export const asUserRuns = (
  { typed, options }: { readonly typed: Typed; readonly options: RunOptions },
  words: readonly string[],
): SplitCommand =>
  typed.isShim
    ? { before: [], after: words, variables: options }
    : { before: ["spandrel", "exec", ...optionsAsFlags(typed.options)], after: ["--", ...words] };

/** What a plan is held against. */
export interface RulesInForce {
  readonly ruleSet: RuleSet;
  /** The flags and the variables together. */
  readonly options: RunOptions;
}

/** Whether the run ends with its plan, or goes on to apply it. */
export type Goal = "plan" | "apply";

/** What the user must hear while the run can still be stopped. All else is in its result. */
export interface Listener {
  warn(message: string): void;
  /** The plan has been checked, and nobody has been asked to confirm it yet. */
  checked(report: Report, goal: Goal): void;
  /** This is no run of its own: the command plans nothing, or each engine that it started has come through `exec`. */
  passedOn(): void;
}

export interface GateRequest extends RulesInForce {
  readonly goal: Goal;
  readonly listener: Listener;
}
