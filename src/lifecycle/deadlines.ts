import { errorAt, errorsIn } from "./diagnostics.js";
import type { ApplyResponse, Provider } from "./provider.js";

/** The longest delay that a timer takes, about 24 days. */
const MAX_TIMER_MS = 2 ** 31 - 1;

/**
 * Enforces timeouts on operations that have no setting for one. Dropping the call would lose the state that
 * it has reached, and `stop` reaches every running call, so it is sent once only overdue calls are left.
 */
export class Deadlines {
  #running = 0;
  #overdue = 0;

  constructor(private readonly provider: Pick<Provider, "stop">) {}

  /** Runs an apply. Every apply of the provider must go through here, with or without `seconds`. */
  async run(apply: () => Promise<ApplyResponse>, seconds?: number): Promise<ApplyResponse> {
    let overdue = false;
    const expire = (): void => {
      overdue = true;
      this.#overdue++;
      this.#stopIfAllOverdue();
    };
    const timer = seconds === undefined ? undefined : setTimeout(expire, Math.min(seconds * 1000, MAX_TIMER_MS));
    this.#running++;
    try {
      const response = await apply();
      if (!overdue || errorsIn(response).length === 0) return response;
      return { ...response, diagnostics: [errorAt([], `Timed out after ${seconds}s`), ...response.diagnostics] };
    } finally {
      clearTimeout(timer);
      this.#running--;
      if (overdue) this.#overdue--;
      else this.#stopIfAllOverdue();
    }
  }

  #stopIfAllOverdue(): void {
    if (this.#overdue > 0 && this.#overdue === this.#running) void this.provider.stop();
  }
}
