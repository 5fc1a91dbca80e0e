// Where the values that a plan does not know yet will come from. Each engine's reader tells what its plan shows of that.
import type { Address } from "../policy/address.js";

/** A resource whose own change leaves a value unknown. */
export interface Source {
  /** Every instance that the reference may mean. Under Pulumi it is one URN. */
  readonly instances: ReadonlySet<Address>;
  /** The one among them that is meant, as in `a.b["x"].id`, or seems to be, as in `a.b[count.index].id`. */
  readonly meant?: Address | undefined;
}

/** A data source that is read only during the apply. */
export interface DeferredRead {
  readonly address: Address;
  /** The `module` block whose `depends_on` holds the read back, if one does. */
  readonly heldBy?: string | undefined;
  /** What it waits for: the entries of a `depends_on`, or what its arguments refer to. */
  readonly waitsFor: readonly string[];
}

export interface Origin {
  /** Those behind a deferred read are among them. */
  readonly sources: readonly Source[];
  readonly reads: readonly DeferredRead[];
  /** There may be more, behind something that the plan does not describe, such as a local value. */
  readonly isOpen: boolean;
}

/**
 * By top-level attribute, for those that the configuration sets and that are not settled. A name that Pulumi has made up
 * for a new resource looks known, and is among them: with an alias, the old name would stay.
 */
export type Origins = ReadonlyMap<string, Origin>;

export const UNTOLD: Origin = { sources: [], reads: [], isOpen: true };
