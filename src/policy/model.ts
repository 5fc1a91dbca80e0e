// What a host tells the policy, and what it gets back.
import type { Order, Reason } from "../lifecycle/reason.js";
import type { Others, Rule } from "../rules/rule.js";
import type { Path } from "../values/path.js";
import type { Value } from "../values/value.js";
import type { Address } from "./address.js";
import type { RunOptions } from "./options.js";

/** The rules, and what one run adds to them. */
export interface Policy extends Partial<RunOptions> {
  readonly rules: readonly Rule[];
  /** Terraform's workspace or Pulumi's stack, if it is known. */
  readonly workspace?: string | undefined;
  /**
   * For the Terraform proxy while it plans under the gate. It is not told addresses, so it leaves `deny`, `forbid`,
   * `warn` and the object rules to the check of the whole plan, and lets that see each delete that they would stop.
   */
  readonly defersDenials?: boolean;
  /** For a Pulumi preview that is made only to list all denials: the flags lift `final` rules too. */
  readonly liftsFinal?: boolean;
}

/** One resource in one vocabulary. */
export interface View {
  readonly type: string;
  readonly old: Value;
  /** Null for a delete. */
  readonly new: Value;
  /** The object as the state has it, where a refresh has found `old` to be otherwise. */
  readonly stored?: Value | undefined;
}

/** One stored object, and what would become of it without rules. */
export interface ResourceChange extends View {
  /** Undefined in a Terraform provider, which is never told. */
  readonly address: Address | undefined;
  /** Where a `moved` block or an alias takes it from. */
  readonly previousAddress?: Address | undefined;
  /** The type that it had there, if the move changes that. */
  readonly previousType?: string | undefined;
  /**
   * - `change`: the provider updates it, or replaces it if anything is `forcing`.
   * - `refused`: the provider will not plan the update, so any change may be the cause.
   * - `requested`: the engine replaces it by itself, as for `-replace` and `replaceOnChanges`.
   * - `dependent`: Pulumi asks whether to delete it ahead of its turn. `changed` is all that may change.
   * - `delete`: it goes for no change: removed, destroyed, tainted or deposed.
   * - `create`: it is new, so `old` is null. A backstop asks only about one that the checked plan lacked.
   */
  readonly action: "change" | "refused" | "requested" | "dependent" | "delete" | "create";
  /**
   * - `plan`: the host makes the plan, so it can keep, forget, replace or wait.
   * - `check`: the plan is made, and can only be refused.
   * - `delete`: the delete is about to be sent, and can be refused or left out.
   */
  readonly stage: "plan" | "check" | "delete";
  /** The leaves that differ, as `changesBetween` gives them. */
  readonly changed: readonly Path[];
  /** The paths for which the provider replaces, as it names them. */
  readonly forcing: readonly Path[];

  /** Where `new` is only proposed: the same with the provider's defaults, once a plan has shown them. */
  readonly defaulted?: Value | undefined;
  /** Of `changed`, what the provider worked out rather than the configuration. */
  readonly computed?: readonly Path[];
  /** Of `computed`, what follows from a kept value, as `tags_all` does from `tags`. */
  readonly followsKept?: readonly Path[];
  /** Of `changed`, what the provider was not shown when it gave `forcing`. */
  readonly unplanned?: readonly Path[];
  /** Where `new` is unknown because the plan hides a secret. Such a value never arrives. */
  readonly masked?: readonly Path[];
  /** For a create: the rest of the same plan. */
  readonly others?: Others | undefined;
  /** For `check`: Spandrel will stand in front of the provider when the plan is applied. */
  readonly isBehindSpandrel?: boolean;
  /** For a published Pulumi plugin, whose resource is in Pulumi's names above: the same under Terraform's. */
  readonly terraform?: (View & { path(path: Path): Path }) | undefined;
}

/** Where a resource is, as far as its host knows. */
export type Place = Pick<ResourceChange, "address" | "previousAddress" | "stored">;

export type Decision = {
  readonly reasons: readonly Reason[];
} /** The change in place, or the create, goes ahead. */ & (
  | { readonly kind: "update" }
  /** The old object goes. For a replacement, `order` is the one that its rules ask for. */
  | { readonly kind: "delete"; readonly order?: Order | undefined }
  /** By a rule with `change`, the host shows an update and creates. By an object rule, it leaves the delete out. */
  | { readonly kind: "forget"; readonly by: "change" | "object"; readonly order?: Order | undefined }
  /** A replacement is held back until a value is known. Only stage `plan` gives this. */
  | { readonly kind: "undecided" }
  | { readonly kind: "deny" }
);
