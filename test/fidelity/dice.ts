// Seeded choices. Each case has dice of its own, so it is the same whatever else runs beside it.
import { createHash } from "node:crypto";

export function diceFor(seed: string) {
  let rolls = 0;
  const below = (limit) => createHash("sha256").update(`${seed}/${rolls++}`).digest().readUInt32BE() % limit;
  const pick = (choices) => choices[below(choices.length)];
  return {
    below,
    pick,
    percent: (odds) => below(100) < odds,
    /** Up to `count` different choices, in any order. */
    some: (choices, count) => [...new Set(Array.from({ length: count }, () => pick(choices)))],
  };
}
