// What the check finds. It holds the plan's values, so only its renderers may turn it into output.
import type { CitedRule, Reason } from "../lifecycle/reason.js";
import type { Address } from "../policy/address.js";
import type { MaxDeletes } from "../rules/rule-set.js";
import type { Shift } from "./moves/shifts.js";
import type { Statement } from "./moves/statements.js";
import type { Cause, Plan, PlannedResource } from "./plan.js";
import type { LeftOut } from "./skip/leave-out.js";
import type { UnknownRoots } from "./unknown-roots.js";

export type DeleteOutcome = "denied" | "warned" | "allowed" | "forgotten" | "unguarded";

/** A create in the same plan that looks like the deleted object. */
export interface Rename {
  readonly to: Address;
  /** The rules whose `address` covers the old address and not the new. */
  readonly outOf: readonly CitedRule[];
  /** What keeps every renamed object of the plan, whether or not a rule guards it. */
  readonly all: readonly Statement[];
}

export interface Delete {
  readonly resource: PlannedResource;
  readonly cause: Cause;
  readonly outcome: DeleteOutcome;
  /** The one that accounts for the outcome comes first. None for a delete that only `--allow` speaks of. */
  readonly reasons: readonly Reason[];
  /** `--allow` has taken it out of the count of a `max-deletes`. */
  readonly isUncounted?: boolean | undefined;
  readonly rename?: Rename | undefined;
  readonly shift?: Shift | undefined;
  /** Set if only values that are not known yet force the replacement. */
  readonly unknown?: UnknownRoots | undefined;
}

/** What the rules did to a resource that the plan does not delete, or to a new one. */
export interface InPlace {
  readonly resource: PlannedResource;
  readonly outcome: "kept" | "ignored" | "forgotten" | "warned" | "allowed";
  readonly reasons: readonly Reason[];
}

export type Denial =
  | {
      readonly kind: "delete" | "change" | "create" | "move";
      readonly resource: PlannedResource;
      readonly reasons: readonly Reason[];
    }
  | { readonly kind: "max-deletes"; readonly limit: MaxDeletes; readonly counted: readonly PlannedResource[] };

export interface Report {
  readonly engine: Plan["engine"];
  readonly deletes: readonly Delete[];
  readonly changes: readonly InPlace[];
  /** The run may go on only if there is none. */
  readonly denials: readonly Denial[];
  readonly warnings: readonly string[];
  /** Set on the report of the smaller plan that `--skip-denied` has made. */
  readonly skipped?: Skipped | undefined;
}

/** A report of `spandrel check`, with what its wording needs. */
export interface CheckResult {
  readonly report: Report;
  /** The command that would import a forgotten object. */
  readonly engine: string;
  /** Where an exception to a rule that is not final would go. */
  readonly rulesFile: string;
}

export interface Skipped {
  readonly left: LeftOut;
  /** The report of the whole plan, with its denials. */
  readonly whole: Report;
}

/** The objects whose delete is left out. */
export const forgottenIn = ({ deletes }: Report): PlannedResource[] =>
  deletes.filter(({ outcome }) => outcome === "forgotten").map(({ resource }) => resource);
