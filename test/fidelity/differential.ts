// The differential test of one protocol. `npm run fidelity` sets a seed and a number of steps, for both together.
import { expect, test } from "vitest";
import { newTally, runBatch } from "./batch.js";
import { generateCase } from "./cases.js";

const { FIDELITY_SEED: seed = "1", FIDELITY_STEPS: steps } = process.env;
const SHORT = { steps: 120, rounds: 3 };
const LONG = { steps: steps / 2, rounds: 8 };
const MOST_CASES_IN_A_STACK = 320;
/** Some cases leave early, as OpenTofu refuses them. */
const SPARE = 1.15;
/** Rare cases of seed 1 for the short run: SDKv2 stores more than `MaxItems`, or leaves given members out of its plan. */
const RARE = { 5: [115, 117, 260], 6: [] };

/** Each protocol has a file that calls this, since Pulumi runs one program at a time in a process. */
export function testAgainstOpenTofu(protocol) {
  const wanted = steps ? LONG : SHORT;
  test(
    `over protocol ${protocol}, seed ${seed}, Spandrel does what OpenTofu does`,
    steps ? { timeout: 0 } : {},
    async () => {
      const tally = newTally(steps ? console.log : () => {});
      let next = 0;
      while (tally.steps < wanted.steps) {
        const length = Math.min(
          MOST_CASES_IN_A_STACK,
          Math.ceil((SPARE * (wanted.steps - tally.steps)) / (wanted.rounds + 1)),
        );
        const rare = steps || next > 0 ? [] : RARE[protocol];
        const numbers = [...Array.from({ length }, () => next++), ...rare];
        await runBatch(
          numbers.map((number) => generateCase(seed, protocol, number, wanted.rounds)),
          tally,
        );
      }
      if (steps) console.log(`${tally.steps} steps of ${next} cases`, tally.counts);
      expect(tally.disagreements.length, tally.disagreements.join("\n\n")).toBe(0);
    },
  );
}
