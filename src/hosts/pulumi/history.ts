import type { Value } from "../../values/value.js";

/**
 * What the engine has asked so far about each resource. It calls `Diff` for three purposes and does not say
 * which: only the calls before it tell.
 */
export class History {
  readonly #checked = new Set<string>();
  readonly #refreshes = new Map<string, Refresh>();

  noteCheck(urn: string): void {
    this.#checked.add(urn);
    this.#refreshes.delete(urn);
  }

  /** False for a resource that the program has not reached yet. */
  wasChecked(urn: string): boolean {
    return this.#checked.has(urn);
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

export interface Refresh {
  readonly before: Value;
  readonly after: Value;
}
