import type { TypeKind } from "../schema/compare.js";

export type ChangeKind =
  | "widened"
  | "narrowed"
  | "added"
  | "removed"
  | "retyped"
  | "renamed"
  | "now-required"
  | "now-optional"
  | "now-read-only"
  | "now-configurable"
  | "now-sensitive"
  | "no-longer-sensitive"
  | "now-write-only"
  | "limits-changed"
  | "deprecated"
  | "schema-version";

/** What happened to one field or type, wherever it stands. */
export interface Difference {
  readonly change: ChangeKind;
  /** Whether something that uses it may stop working. `pulumi` speaks of a plain bridge, without kept names. */
  readonly breaks: { readonly terraform: boolean; readonly pulumi: boolean };
  readonly summary: string;
}

/** Whether a state has a value there. A Terraform state does not record the settings of providers. */
export type Use = "used" | "unused" | "unrecorded";

/** One entry of `spandrel diff --format json`. */
export interface Change extends Difference {
  readonly kind: TypeKind;
  /** Empty for the provider's configuration. */
  readonly type: string;
  /** Dotted, without indexes; empty for a whole type. */
  readonly path: string;
  /** Only where a state is given. */
  readonly use?: Use;
}

export const BREAKS_NOBODY = { terraform: false, pulumi: false } as const;
export const BREAKS_BOTH = { terraform: true, pulumi: true } as const;
export const BREAKS_PULUMI = { terraform: false, pulumi: true } as const;

export const isBreaking = ({ breaks }: Difference): boolean => breaks.terraform || breaks.pulumi;

/** Without a state, every change may. */
export const concernsUser = ({ use = "used" }: Change): boolean => use === "used";
