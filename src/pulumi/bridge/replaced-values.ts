import { createHash } from "node:crypto";
import { changedLeaves } from "../../values/changes.js";
import { keyOf } from "../../values/equality.js";
import { childAt, type Value } from "../../values/value.js";

/** A shorter ID, such as `none` or `1`, may stand in another resource by chance. */
const SHORTEST_ID = 8;

/** What becomes of a value in the objects that hold it. One that may change in any of them counts as changing. */
export type Prospect = "not-held" | "stays" | "may-change";

/** Stands for a value, also between processes. */
export const digestOf = (value: Value): string => createHash("sha256").update(keyOf(value)).digest("base64");

/**
 * The values of the objects that this run replaces. The engine does not say which of them a dependent takes,
 * so its stored inputs are looked up here.
 */
export class ReplacedValues {
  readonly #ids = new Set<Value>();
  readonly #prospects = new Map<string, Prospect>();

  /** `planned` is the plan of the create that takes the object's place. */
  note(prior: Value, planned: Value): void {
    this.#ids.add(childAt(prior, "id"));
    for (const digest of changedLeaves(null, prior).map(({ after }) => digestOf(after)))
      if (!this.#prospects.has(digest)) this.#prospects.set(digest, "stays");
    for (const { before } of changedLeaves(prior, planned)) this.#prospects.set(digestOf(before), "may-change");
  }

  prospectOf(digest: string): Prospect {
    return this.#prospects.get(digest) ?? "not-held";
  }

  isChangingId(value: Value): boolean {
    const isId = typeof value === "string" && value.length >= SHORTEST_ID && this.#ids.has(value);
    return isId && this.prospectOf(digestOf(value)) === "may-change";
  }
}
