// A condition's work is counted, and not timed, so that the same input gives the same answer on a busy machine.

export const MOST_STEPS = 10_000_000;

/** What one round of a loop counts. Each of 3,000 items can then be looked for in another list of 3,000. */
export const STEPS_IN_A_ROUND = 2;

/** What the condition that is being evaluated may still spend. `countingSteps` sets it anew for each. */
let left = Number.POSITIVE_INFINITY;

const SPENT = new Error("no steps are left");

/** Once it has thrown it throws on every call, so that `||` and `exists`, which absorb an error, come to an end too. */
export function spend(steps: number): void {
  left -= steps;
  if (left < 0) throw SPENT;
}

export function countingSteps<T>(work: () => T): { result: T; isSpent: boolean } {
  left = MOST_STEPS;
  try {
    return { result: work(), isSpent: left < 0 };
  } finally {
    left = Number.POSITIVE_INFINITY;
  }
}
