import { changedLeaves } from "../../values/changes.js";
import { keyOf } from "../../values/equality.js";
import { childAt, type Value } from "../../values/value.js";

/** A shorter ID, such as `none` or `1`, may stand in another resource by chance. */
const SHORTEST_ID = 8;

/**
 * The values of the objects that this run replaces. The engine does not say which of them a dependent takes,
 * so its stored inputs are looked up here.
 */
export class ReplacedValues {
  readonly #ids = new Set<Value>();
  readonly #held = new Set<string>();
  readonly #changing = new Set<string>();

  /** `planned` is the plan of the create that takes the object's place. */
  note(prior: Value, planned: Value): void {
    this.#ids.add(childAt(prior, "id"));
    for (const { after } of changedLeaves(null, prior)) this.#held.add(keyOf(after));
    for (const { before } of changedLeaves(prior, planned)) this.#changing.add(keyOf(before));
  }

  holds(value: Value): boolean {
    return this.#held.has(keyOf(value));
  }

  mayChange(value: Value): boolean {
    return this.#changing.has(keyOf(value));
  }

  isChangingId(value: Value): boolean {
    return typeof value === "string" && value.length >= SHORTEST_ID && this.#ids.has(value) && this.mayChange(value);
  }
}
