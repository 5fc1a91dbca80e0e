// A Terraform plan or a Pulumi preview, as the check reads it.
import type { Address } from "../policy/address.js";
import type { ResourceChange } from "../policy/model.js";
import type { Change } from "../values/changes.js";
import type { Path } from "../values/path.js";
import type { Value } from "../values/value.js";
import type { DeferredRead, Origins } from "./origins.js";

/** Why the engine says that it deletes an object. It only informs: an engine reports one cause of several. */
export type Cause = "change" | "requested" | "tainted" | "removed" | "unknown";

/** One stored object. If nothing happens to it, its `action` is `change` and nothing is `changed`. */
export interface PlannedResource {
  readonly change: Omit<ResourceChange, "stage" | "isBehindSpandrel"> & { readonly address: Address };
  /** Set exactly when a delete would be sent, so not for `retainOnDelete` or a `removed` block that forgets. */
  readonly cause: Cause | undefined;
  /** For an old object that waits beside the current one: Terraform's deposed key, or any text for a pending delete. */
  readonly deposed?: string | undefined;
  /** Terraform's provider address, or Pulumi's provider reference. */
  readonly provider?: string | undefined;
  /** What an import would take. Undefined if it is sensitive. */
  readonly id?: string | undefined;
  /** What `dependsOn` may call it, if not its address. Terraform names a whole block there. */
  readonly knownAs?: readonly string[] | undefined;
  readonly dependsOn: readonly string[];
  /** Where the old or the new value is sensitive. Nothing at or below these is printed, not even a key. */
  readonly sensitive: readonly Path[];
  /** The values at `changed`, where a path alone does not find them: a member of a set has two positions. */
  readonly edits?: readonly Change[] | undefined;
  /** An update that gives up the object's ID. That is how a plan shows a `forget` by a rule with `change`. */
  readonly losesId?: boolean | undefined;
  /** A wrapped plugin shows such a `forget` as a replacement instead, and leaves its delete out. */
  readonly forgetsAtDelete?: boolean | undefined;
}

/** An object that is created at an address that held none. */
export interface PlannedCreate {
  readonly address: Address;
  readonly type: string;
  /** In the names of a `PlannedResource`'s `old`. What is null or unknown here is not compared with that. */
  readonly new: Value;
  /** As for a `PlannedResource`. */
  readonly sensitive?: readonly Path[] | undefined;
  readonly masked?: readonly Path[] | undefined;
  readonly terraform?: ResourceChange["terraform"];
  /** It is new only to the state. */
  readonly isImport?: boolean | undefined;
}

export interface Plan {
  readonly engine: "terraform" | "pulumi";
  /** The unchanged ones too, since a delete may take them along. */
  readonly resources: readonly PlannedResource[];
  readonly creates: readonly PlannedCreate[];
  /** Pulumi's stack, which every URN names. A Terraform plan does not name its workspace. */
  readonly workspace?: string | undefined;
  /** What the reader could not tell from the file. */
  readonly warnings: readonly string[];
  /** Of what is created, updated or replaced at an address. */
  originsOf?(address: Address): Origins;
  /** The deferred reads among some names in a `dependsOn`. */
  readsAmong?(names: readonly string[]): DeferredRead[];
  /** Whether Terraform's configuration still has a module, an instance of one, or a `resource` block. */
  declares?(address: Address): boolean;
  /** The component that a new or removed resource lies in, if that is new or removed too. */
  componentOf?(urn: Address): Address | undefined;
}

export const isTouched = ({ cause, change }: PlannedResource): boolean =>
  cause !== undefined || change.changed.length > 0;
