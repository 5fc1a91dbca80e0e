// The report as plain data. The package's declarations include this file as it is, so it imports nothing.

/** What the rules say of one resource. */
export interface CheckedResource {
  /** Terraform's instance address, or Pulumi's URN. */
  readonly address: string;
  /** Where a `moved` block or an alias takes it from. */
  readonly previousAddress?: string;
  readonly type: string;
  readonly paths: readonly string[];
  /** `FILE:LINE` of the rule that accounts for the outcome, and that rule's `because`. */
  readonly rule?: string;
  readonly because?: string;
  /** All that the rules say, in sentences. */
  readonly message?: string;
  /** The ID of a forgotten object, unless it is sensitive, and the command that imports it again, where that is known. */
  readonly id?: string;
  readonly importCommand?: string;
}

/** `paths` are those that force a replacement. */
export interface PlannedDelete extends CheckedResource {
  readonly cause: "change" | "requested" | "tainted" | "removed" | "unknown";
  readonly outcome: "denied" | "warned" | "allowed" | "forgotten" | "unguarded";
  /** Set for an old object that an earlier replacement left. */
  readonly deposed?: string;
  /** A sentence, where the object's state shows that there will be no final snapshot or no backup. */
  readonly noBackup?: string;
  /** A create in the same plan that looks like the same object. */
  readonly renamedTo?: string;
}

/** What a rule did to a resource that is not deleted. */
export interface RuledChange extends CheckedResource {
  readonly outcome: "kept" | "ignored" | "forgotten" | "warned";
}

export type PlanDenial = {
  /** The patterns that `--allow` would need to lift it. Absent where that cannot. */
  readonly allow?: readonly string[];
  /** The same, where `--allow-change` is enough. */
  readonly allowChange?: readonly string[];
  /** For each `final` file that denies it, the YAML to add at the top of its `rules`. */
  readonly exceptions?: readonly { readonly file: string; readonly rules: string }[];
} & (
  | (CheckedResource & { readonly kind: "delete" | "change" | "create" | "move" })
  | {
      readonly kind: "max-deletes";
      readonly rule: string;
      readonly message: string;
      readonly limit: number;
      readonly count: number;
    }
);

/** What `spandrel check --format json` prints. */
export interface PlanCheck {
  /** The first line of the other formats. */
  readonly headline: string;
  /** The address of all that is denied, or that goes ahead though a rule objects. The worst comes first. */
  readonly atRisk: readonly string[];
  readonly deletes: readonly PlannedDelete[];
  readonly changes: readonly RuledChange[];
  /** Changes in place and moves that a rule would have stopped, but for an `allow`. */
  readonly allowed: readonly CheckedResource[];
  /** The plan may be applied only if this is empty. */
  readonly denials: readonly PlanDenial[];
  readonly warnings: readonly string[];
}
