import type { Path } from "../values/path.js";
import type { Diagnostic } from "./diagnostics.js";

export const ACTIONS = ["replace", "keep", "ignore", "forget", "deny", "forbid", "warn", "allow"] as const;
export type Action = (typeof ACTIONS)[number];

export const ORDERS = ["delete-first", "create-first"] as const;
export type Order = (typeof ORDERS)[number];

/** What a host needs to know of a rule to act on it and to cite it. */
export interface CitedRule {
  /** As messages name it. */
  readonly file: string;
  readonly line: number;
  readonly action: Action;
  readonly because: string | undefined;
  readonly order: Order | undefined;
  /** `create: true`: it is about a new object, and about no change or delete. */
  readonly isCreate?: boolean | undefined;
  /** Under `only-warn` the action is `warn`, and this is the action that was written. */
  readonly onlyWarns?: "deny" | "forbid" | undefined;
  /** The file with `final: true` that holds or includes the rule. Only an `allow` of that file lifts it. */
  readonly finalIn?: string | undefined;
}

/** What one rule says of some changed paths, or with no paths of the object itself. */
export type RuleReason = {
  readonly rule: CitedRule;
  readonly paths: readonly Path[];
  /** The inherited rule that would have decided otherwise. */
  readonly overrules?: CitedRule | undefined;
} & (
  | {
      readonly kind: Action;
      /** The paths count as changed only because their new values are not known yet. */
      readonly isOnlyUnknown?: boolean;
      /** A `warn` about a move out of the rule's reach, and not about a delete. */
      readonly isMove?: boolean;
      /** A `keep` beside other changes, whose update is sent with the kept values in it. */
      readonly isCarried?: boolean;
      /** A `forbid` that `--allow-change` would have lifted, if the object were not deleted. */
      readonly isDeleted?: boolean;
      /** A `warn` whose condition needs a value that is not known. */
      readonly isInDoubt?: boolean;
    }
  | {
      /** `unknown` is the same where the run cannot wait for the value, and so is denied. */
      readonly kind: "undecided" | "unknown";
      /** Empty for a value that will never be given. */
      readonly waitingFor: readonly Path[];
      /** `rule`, and each later rule that may come to decide if it does not. */
      readonly candidates: readonly CitedRule[];
    }
  /** The rule would have stopped the run. `by` is an `allow` rule, or else `flag` has lifted it. */
  | { readonly kind: "lifted"; readonly by: CitedRule | undefined; readonly flag?: "--allow" | "--allow-change" }
  /** A `keep` or `forget` spares the object, and it would be deleted all the same. Or an ignored value would be changed. */
  | { readonly kind: "unhonoured" }
  /** A move takes the object out of the rule's reach. */
  | { readonly kind: "move" }
  | { readonly kind: "failed"; readonly reason: string }
);

/** One reason why a plan is as it is. It holds paths and never values, so it is safe to show. */
export type Reason = RuleReason | { readonly kind: "forced"; readonly paths: readonly Path[] };

/** An error by which a rule, and not the provider, stops a plan. No replacement may get round it. */
export interface RuledDiagnostic extends Diagnostic {
  readonly reason: Reason;
}

export const isRuled = (diagnostic: Diagnostic): diagnostic is RuledDiagnostic => "reason" in diagnostic;

export const cite = ({ file, line }: CitedRule): string => `the rule at ${file}:${line}`;
