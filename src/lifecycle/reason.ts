import type { Path } from "../values/path.js";
import type { Diagnostic } from "./diagnostics.js";

export const ACTIONS = ["replace", "keep", "forget", "deny"] as const;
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
}

/** One reason why a plan is as it is. It holds paths and never values, so it is safe to show. */
export type Reason =
  | { readonly kind: "forced"; readonly paths: readonly Path[] }
  | { readonly kind: Action; readonly rule: CitedRule; readonly paths: readonly Path[] }
  | {
      readonly kind: "undecided";
      readonly rule: CitedRule;
      readonly paths: readonly Path[];
      readonly waitingFor: readonly Path[];
    }
  | { readonly kind: "failed"; readonly rule: CitedRule; readonly paths: readonly Path[]; readonly reason: string };

/** An error by which a rule, and not the provider, stops a plan. No replacement may get round it. */
export interface RuledDiagnostic extends Diagnostic {
  readonly reason: Reason;
}

export const isRuled = (diagnostic: Diagnostic): diagnostic is RuledDiagnostic => "reason" in diagnostic;
