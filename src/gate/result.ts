// How a run ended. The summary and the exit status follow from this alone.

import type { Report } from "../check/report.js";
import type { AllowCommand } from "../check/ways-forward.js";
import type { Checked, Planned } from "./engine.js";
import type { JournalEvent } from "./journal.js";
import type { Goal } from "./request.js";

export type Ending =
  /** The engine's last step has run, and this is its exit status. */
  | { readonly kind: "planned" | "plan-failed" | "applied" | "apply-failed"; readonly status: number }
  /** A signal came between two steps. Nothing was applied. */
  | { readonly kind: "interrupted"; readonly status: number }
  | { readonly kind: "denied" | "declined" }
  | { readonly kind: "error"; readonly error: unknown };

export interface RunResult<P extends Planned = Planned> {
  readonly ending: Ending;
  /** Undefined if no whole plan was checked. */
  readonly checked: Checked<P> | undefined;
  readonly events: readonly JournalEvent[];
}

/** The ending of a run in which the engine takes all steps by itself, and only the backstops hold the rules. */
export function endingOf(goal: Goal, status: number, isFailed = status !== 0): Ending {
  if (goal === "plan") return { kind: isFailed ? "plan-failed" : "planned", status };
  return { kind: isFailed ? "apply-failed" : "applied", status };
}

/** The engine's own part in a run's last words. */
export interface Wording {
  /** `tofu`, `terraform` or `pulumi`. */
  readonly program: string;
  /** Undefined for a run that `--allow` cannot reach, such as that of an engine which a wrapper starts by its full path. */
  readonly denial?: DenialWording | undefined;
}

export interface DenialWording {
  /** The error line of a denied run. */
  readonly headline: string;
  allowCommand(): AllowCommand;
  /** Gives the denials to a program that reads the engine's events, to which the run would otherwise seem to end well. */
  emit?(text: string): void;
}

/** What a run under rules hands back to `exec`. A run that no rule concerns hands back only its exit status. */
export interface Finished {
  readonly result: RunResult;
  readonly wording: Wording;
  /** What the backstops refused, as a check of the whole plan shows it: with addresses and values. */
  readonly refusals?: Report | undefined;
}
