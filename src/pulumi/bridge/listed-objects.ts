import type { PropertyMap } from "../../projection/property-value.js";
import { parseUrn } from "../../text/urn.js";
import { storedAttributes } from "../state/go-bridge.js";

/** An object that the state will list when the run ends. */
export interface Listed {
  readonly urn: string;
  readonly type: string;
  readonly inputs: PropertyMap;
  readonly outputs: PropertyMap;
}

/** A string that more objects of a type have in common, such as a region, does not name one. */
const MOST_NAMESAKES = 2;

/** The longest that names anything: a path, under POSIX. */
const LONGEST_NAME = 4096;

/** The stored attributes by which a service may know an object, each with its value. */
function namesOf(urn: string, outputs: PropertyMap): string[] {
  const { token } = parseUrn(urn);
  return storedAttributes(outputs).flatMap(([name, value]) =>
    typeof value === "string" && value !== "" && value.length <= LONGEST_NAME ? `${token} ${name} ${value}` : [],
  );
}

/**
 * The objects that this run has created, updated or found unchanged. One leaves when the engine turns to replace it.
 * They are indexed only when a delete comes, as most runs have none.
 */
export class ListedObjects {
  readonly #byUrn = new Map<string, Listed>();
  readonly #byName = new Map<string, Listed[]>();
  readonly #unindexed: Listed[] = [];

  add(listed: Listed): void {
    this.#byUrn.set(listed.urn, listed);
    this.#unindexed.push(listed);
  }

  remove(urn: string): void {
    this.#byUrn.delete(urn);
  }

  get(urn: string): Listed | undefined {
    return this.#byUrn.get(urn);
  }

  /** Those that may be the stored object with these outputs: the one at its URN, and any that share a name with it. */
  namesakesOf(urn: string, outputs: PropertyMap): Listed[] {
    for (const listed of this.#unindexed.splice(0))
      for (const name of namesOf(listed.urn, listed.outputs))
        if (!this.#byName.get(name)?.push(listed)) this.#byName.set(name, [listed]);
    const sharing = (this.#byName.size > 0 ? namesOf(urn, outputs) : [])
      .map((name) => this.#byName.get(name) ?? [])
      .filter(({ length }) => length <= MOST_NAMESAKES);
    const found = new Set([this.get(urn) ?? [], ...sharing].flat());
    return [...found].filter((listed) => this.get(listed.urn) === listed);
  }
}
