import type { PropertyValue } from "../../projection/property-value.js";
import { secretLeaves, spellingsOf } from "../../projection/secrecy.js";

/** A shorter secret cannot be told from the words around it. It is also the length of the index's keys. */
const SHORTEST = 4;

/** Takes the secrets that it has seen out of text. Providers quote values in their errors and logs. */
export class Redactor {
  readonly #byPrefix = new Map<string, Set<string>>();

  constructor(private readonly placeholder = "[secret]") {}

  learn(value: PropertyValue): void {
    for (const leaf of secretLeaves(value)) {
      if (typeof leaf !== "string" && typeof leaf !== "number") continue;
      for (const spelling of spellingsOf(String(leaf))) {
        if (spelling.length < SHORTEST) continue;
        const prefix = spelling.slice(0, SHORTEST);
        this.#byPrefix.set(prefix, (this.#byPrefix.get(prefix) ?? new Set<string>()).add(spelling));
      }
    }
  }

  redact(text: string): string {
    if (this.#byPrefix.size === 0) return text;
    let result = "";
    let copied = 0;
    for (let at = 0; at + SHORTEST <= text.length; at++) {
      for (const candidate of this.#byPrefix.get(text.slice(at, at + SHORTEST)) ?? []) {
        if (at + candidate.length <= copied || !text.startsWith(candidate, at)) continue;
        if (at >= copied) result += text.slice(copied, at) + this.placeholder;
        copied = at + candidate.length;
      }
    }
    return result + text.slice(copied);
  }
}
