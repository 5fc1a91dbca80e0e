// What the gate needs of an engine. `terraform` and `pulumi` each implement it.
import type { Plan, PlannedResource } from "../check/plan.js";
import type { Report } from "../check/report.js";
import type { Address } from "../policy/address.js";
import type { Decisions } from "./decisions.js";
import type { Entry, JournalEvent } from "./journal.js";

/** A plan to check. Each engine adds what it needs to apply it. */
export interface Planned {
  readonly plan: Plan;
  /** The engine stopped early, so the plan lacks some resources. */
  readonly isPartial?: boolean | undefined;
  /** What the backstops did while the plan was made, if that is known. */
  readonly noted: readonly Entry[] | undefined;
  /** Whether a backstop will stand in front of this resource's provider when the plan is applied. */
  isBehindSpandrel(resource: PlannedResource): boolean;
  /** Whether one did, with the rules as they are now, when it was made. Without this, the answer is the same. */
  wasBehindSpandrel?(resource: PlannedResource): boolean;
  /** What a backstop knows the stored object by. */
  keyOf(resource: PlannedResource): string;
}

export interface PlanStep<P extends Planned> {
  /** The engine's exit status. It need not be 0 for a good plan, as under `-detailed-exitcode`. */
  readonly status: number;
  readonly isFailed: boolean;
  /** A failed step may still leave a plan. It is checked, so that its denials are shown, and is never applied. */
  readonly planned?: P | undefined;
}

/** Why an engine cannot do what it was asked, as a sentence. */
export interface Obstacle {
  readonly obstacle: string;
}

export interface Checked<P extends Planned = Planned> {
  readonly planned: P;
  readonly report: Report;
}

/** One run of one engine. The gate calls the steps in this order, and an error in any of them ends the run. */
export interface Engine<P extends Planned> {
  /** Has the engine make a plan, or reads a saved one. */
  plan(): Promise<PlanStep<P>>;
  /** For `--skip-denied`: plans the same again, but leaves what is at these addresses alone. A saved plan cannot. */
  planWithout?(whole: P, left: ReadonlySet<Address>): Promise<PlanStep<P> | Obstacle>;
  /** Throws if the engine could not do as the rules have decided, as when a provisioner would run for a forgotten object. */
  admit(checked: Checked<P>): Promise<void>;
  /** Asks the user wherever a plain run would. */
  confirm(checked: Checked<P>): Promise<boolean>;
  /** Carries out what was checked, with the backstops told of the decisions, and gives the engine's exit status. */
  apply(checked: Checked<P>, decisions: Decisions): Promise<number>;
  /** What the backstops have written to the journal in all steps so far. */
  events(): readonly JournalEvent[];
  /** If a signal has come, the status with which a plain run ends for it. */
  interruption(): number | undefined;
}
