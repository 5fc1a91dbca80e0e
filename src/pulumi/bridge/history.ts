import { type PropertyMap, sameProperties } from "../../projection/property-value.js";
import type { Value } from "../../values/value.js";
import type { DiffDetails } from "./diff-details.js";
import { ReplacedValues } from "./replaced-values.js";

/**
 * What the engine has asked so far about each resource. It calls `Diff` for three purposes and does not say
 * which: only the calls before it tell.
 */
export class History {
  readonly #checked = new Map<string, PropertyMap>();
  readonly #answers = new Map<string, Answer>();
  readonly #refreshes = new Map<string, Refresh>();
  readonly #successors = new Map<string, Successor>();
  readonly replaced = new ReplacedValues();

  noteCheck(urn: string, inputs: PropertyMap = new Map()): void {
    this.#checked.set(urn, inputs);
    this.#refreshes.delete(urn);
  }

  /** False for a resource that the program has not reached yet. */
  wasChecked(urn: string): boolean {
    return this.#checked.has(urn);
  }

  /** The inputs that the program gives a resource in this run. Empty where `check` saw no use for them. */
  checkedInputs(urn: string): PropertyMap | undefined {
    return this.#checked.get(urn);
  }

  noteAnswer(urn: string, answer: Answer): void {
    this.#answers.set(urn, answer);
  }

  answerFor(urn: string): Answer | undefined {
    return this.#answers.get(urn);
  }

  /** Whether the answer was about this object, and not another that is stored under the same URN. */
  wasAskedAbout(urn: string, outputs: PropertyMap): boolean {
    return sameProperties(this.#answers.get(urn)?.outputs ?? null, outputs);
  }

  noteSuccessor(urn: string, successor: Successor): void {
    this.#successors.set(urn, successor);
  }

  successorOf(urn: string): Successor | undefined {
    return this.#successors.get(urn);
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

/** What `Diff` said of a stored object that is to change. */
export interface Answer {
  readonly outputs: PropertyMap;
  readonly action: "update" | "replace";
  readonly details?: DiffDetails | undefined;
}

/** The object that this run has given a resource. */
export interface Successor {
  readonly id: string;
  readonly origin: "create" | "import";
}

export interface Refresh {
  readonly before: Value;
  readonly after: Value;
}
