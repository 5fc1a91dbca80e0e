import { type PropertyMap, sameProperties } from "../../projection/property-value.js";
import type { Value } from "../../values/value.js";
import type { Origin } from "../protocol/delete-sequence.js";
import type { DiffDetails } from "./diff-details.js";
import { ListedObjects } from "./listed-objects.js";
import { ReplacedValues } from "./replaced-values.js";

/** The last `Check` of a resource. */
export interface CheckCall {
  readonly inputs: PropertyMap;
  /** From its first `Check` of the run. Empty for a new resource, and under `--replace`. */
  readonly oldInputs: PropertyMap;
  /** The failures of a validation that `Check` has left running, for `Diff` to report. */
  readonly validation?: Promise<readonly string[]>;
}

/** What `Diff` said of a stored object. */
export interface DiffCall {
  readonly outputs: PropertyMap;
  readonly action: "none" | "update" | "replace";
  readonly details?: DiffDetails | undefined;
}

export interface Refresh {
  readonly before: Value;
  readonly after: Value;
}

/**
 * The calls that the engine has made so far, by URN. It calls `Check`, `Diff` and `Delete` for several purposes and
 * does not say which (pkg/resource/deploy/step_generator.go): only the calls before them tell.
 *
 * With PULUMI_PARALLEL_DIFF, calls about different resources overlap. Those about one URN keep their order, but for
 * the one in protocol/former-dependent.ts, which is not noted.
 *
 * `Session` owns the one instance, and this is all that the bridge remembers of resources. It ends with the process,
 * and the engine starts new processes for each preview and each update. Before that, only a refresh is cleared: by
 * the `Diff` that describes it, or by a `Check`, which shows that no such `Diff` is coming.
 */
export class History {
  readonly #checks = new Map<string, CheckCall>();
  readonly #diffs = new Map<string, DiffCall>();
  readonly #refreshes = new Map<string, Refresh>();
  readonly #aliases = new Map<string, string>();
  readonly #origins = new Map<string, Origin>();
  readonly listed = new ListedObjects();
  readonly replaced = new ReplacedValues();

  /** Whether a program is running. A destroy checks and compares nothing. */
  get hasProgram(): boolean {
    return this.#checks.size + this.#diffs.size > 0;
  }

  noteCheck(urn: string, call: CheckCall): void {
    this.#checks.set(urn, call);
    this.#refreshes.delete(urn);
  }

  /** Undefined for a resource that the program has not reached, or no longer has. */
  checkOf(urn: string): CheckCall | undefined {
    return this.#checks.get(urn);
  }

  noteAlias(previous: string, urn: string): void {
    this.#aliases.set(previous, urn);
  }

  /** The URN that the program now uses. A replaced object is deleted under the one that it was stored with. */
  currentUrn(urn: string): string {
    return this.#checks.has(urn) ? urn : (this.#aliases.get(urn) ?? urn);
  }

  noteDiff(urn: string, call: DiffCall): void {
    this.#diffs.set(urn, call);
  }

  diffOf(urn: string): DiffCall | undefined {
    return this.#diffs.get(urn);
  }

  /** Whether the `Diff` was about this object, and not another that is stored under the same URN. */
  wasDiffed(urn: string, outputs: PropertyMap): boolean {
    return sameProperties(this.#diffs.get(urn)?.outputs ?? null, outputs);
  }

  noteOrigin(urn: string, origin: Origin): void {
    this.#origins.set(urn, origin);
  }

  originOf(urn: string): Origin {
    return this.#origins.get(urn) ?? "state";
  }

  noteRefresh(urn: string, refresh: Refresh): void {
    this.#refreshes.set(urn, refresh);
  }

  /** The refresh that the next `Diff` is to describe, if there has just been one. */
  takeRefresh(urn: string): Refresh | undefined {
    const refresh = this.#refreshes.get(urn);
    this.#refreshes.delete(urn);
    return refresh;
  }
}
