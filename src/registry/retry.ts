import { setTimeout as sleep } from "node:timers/promises";
import { UserError } from "../errors/user-error.js";
import { LIMITS } from "./limits.js";
import type { Report } from "./progress.js";

const FIRST_DELAY_MS = 250;
const LONGEST_DELAY_MS = 30_000;

/** A failure that may pass. Its message is a reason, without a subject. */
export class Transient extends Error {
  /** How long the server asked us to stay away. */
  readonly waitMs: number;

  constructor(reason: string, waitMs = 0) {
    super(reason);
    this.waitMs = waitMs;
  }
}

/** Runs `attempt` until it succeeds, fails for good, or has used up its attempts. */
export async function retrying<Result>(label: string, report: Report, attempt: () => Promise<Result>): Promise<Result> {
  const { attempts } = LIMITS;
  for (let made = 1; ; made++) {
    try {
      return await attempt();
    } catch (error) {
      if (!(error instanceof Transient)) throw error;
      if (made === attempts) {
        throw new UserError(
          `cannot fetch ${label} after ${attempts} attempts: ${error.message}.\n` +
            "  Check the network and HTTPS_PROXY, or name a mirror in SPANDREL_MIRROR.",
        );
      }
      const delayMs = Math.min(Math.max(FIRST_DELAY_MS * 2 ** (made - 1), error.waitMs), LONGEST_DELAY_MS);
      report({ kind: "retry", label, attempt: made + 1, attempts, delayMs, reason: error.message });
      await sleep(delayMs);
    }
  }
}
