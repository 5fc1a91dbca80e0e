import type { PropertyMap } from "../../projection/property-value.js";
import type { Session } from "../../pulumi/bridge/session.js";
import { applySettings } from "../../pulumi/bridge/settings.js";
import { RECORD_KEY } from "../../pulumi/state/record.js";
import { failure, type Planned, planResource, type Stored } from "./plan-resource.js";

/** A provider that cannot reach its cloud may retry for an hour. */
const PATIENCE_SECONDS = 120;

async function patiently<T>(response: Promise<T>): Promise<T | Planned> {
  let timer: NodeJS.Timeout | undefined;
  const reason = `the provider did not respond in ${PATIENCE_SECONDS} seconds`;
  const silence = new Promise<Planned>((resolve) => {
    timer = setTimeout(() => resolve({ forecast: { kind: "unknown", reason } }), PATIENCE_SECONDS * 1000);
  });
  return Promise.race([response, silence]).finally(() => clearTimeout(timer));
}

/** One provider instance, in a process configured as it was. That starts at the first plan, and ends after the last. */
export class Instance {
  #running: { session: Session; signIn: Promise<Planned | undefined> } | undefined;
  readonly waiting = new Set<Stored>();

  constructor(
    readonly open: () => Session,
    readonly settings: PropertyMap,
  ) {}

  #start(): { session: Session; signIn: Promise<Planned | undefined> } {
    const session = this.open();
    for (const { inputs, outputs } of this.waiting)
      for (const [name, value] of [...inputs, ...outputs]) if (name !== RECORD_KEY) session.redactor.learn(value);
    session.configure((bridge) => applySettings(session, bridge, this.settings));
    const failed = (error: unknown): Planned => ({ forecast: failure("unknown", error) });
    return { session, signIn: patiently(session.configured.then(() => undefined, failed)) };
  }

  async plan(stored: Stored, inputs: PropertyMap): Promise<Planned> {
    this.#running ??= this.#start();
    const { session, signIn } = this.#running;
    const { forecast, outputs } = (await signIn) ?? (await patiently(planResource(session, stored, inputs)));
    this.waiting.delete(stored);
    if (this.waiting.size === 0) await this.close();
    return { forecast: { ...forecast, reason: session.redactor.redact(forecast.reason) }, ...(outputs && { outputs }) };
  }

  async close(): Promise<void> {
    const running = this.#running;
    this.#running = undefined;
    await running?.session.close();
  }
}
