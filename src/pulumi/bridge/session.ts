import { join } from "node:path";
import { UserError } from "../../errors/user-error.js";
import { Deadlines } from "../../lifecycle/deadlines.js";
import type { Provider } from "../../lifecycle/provider.js";
import { openProvider, type RunningProvider } from "../../plugin/open.js";
import { isTrace, readableLine } from "../../plugin/output.js";
import { CONFIG_FILE } from "../../project/files/layout.js";
import type { loadInstalled } from "../../project/install/installed.js";
import { type Package, projectPackage } from "../../projection/package.js";
import { isNearMiss, misspeltTypes, strayPaths } from "../../rules/lint/check.js";
import { loadRules } from "../../rules/load.js";
import type { Rule } from "../../rules/rule.js";
import type { Value } from "../../values/value.js";
import { EngineLog } from "../protocol/engine-log.js";
import { Redactor } from "../protocol/redactor.js";
import { History } from "./history.js";

export type Installed = Awaited<ReturnType<typeof loadInstalled>>;

/** A provider that has started, with its Pulumi face. */
export interface Bridge {
  readonly pkg: Package;
  readonly provider: Provider;
  readonly rules: readonly Rule[];
  readonly deadlines: Deadlines;
}

/** The life of one plugin process, which serves one provider instance of one run. */
export class Session {
  readonly redactor = new Redactor();
  readonly history = new History();
  readonly log: EngineLog;
  readonly rules: Promise<readonly Rule[]>;
  /** Its failure is reported by whichever call first needs the provider. */
  readonly started: Promise<Bridge>;
  /** The locked one, known long before the provider has started. Empty if it is not installed. */
  readonly version: Promise<string>;
  /** The settings that the provider has found valid, if it has been asked. */
  validSettings: Value = null;
  #configured: Promise<Bridge> | undefined;
  #running: RunningProvider | undefined;

  /** Starts the provider at once, while the engine is still connecting. */
  constructor(projectDir: string, installed: Promise<Installed>, engineAddress: string | undefined) {
    this.log = new EngineLog(engineAddress, this.redactor);
    this.rules = loadRules(join(projectDir, CONFIG_FILE));
    this.rules.catch(() => {});
    this.version = installed.then(({ version }) => version).catch(() => "");
    this.started = installed.then((found) => this.#start(projectDir, found));
    this.started.catch(() => {});
  }

  async #start(cwd: string, installed: Installed): Promise<Bridge> {
    const tracing = /^(trace|json)$/i.test(process.env.TF_LOG ?? "");
    const onOutput = (line: string): void => {
      if (tracing || !isTrace(line)) this.log.debug(readableLine(line));
    };
    // The SDKs log each step of each call, which takes much of a small provider's time. Its own entries still come.
    const logging = tracing || process.env.TF_LOG_SDK ? {} : { TF_LOG_SDK: process.env.TF_LOG ? "debug" : "warn" };
    // Providers make much garbage. Collecting it half as often saves aws a sixth of its time, for a tenth more memory.
    const env = { ...logging, GOGC: process.env.GOGC ?? "200" };
    this.#running = await openProvider(installed.binary, { cwd, env, onOutput });
    const { provider } = this.#running;
    const rules = await this.rules;
    const { schema } = provider;
    const slips = [...misspeltTypes(rules, schema.resources.names), ...strayPaths(rules, [schema]).filter(isNearMiss)];
    for (const { message } of slips) this.log.warn(message);
    return {
      pkg: projectPackage({ ...installed, schema: provider.schema }),
      provider,
      rules,
      deadlines: new Deadlines(provider),
    };
  }

  /** Runs the configuration in the background: checks and provider functions need not wait for a sign-in. */
  configure(configure: (bridge: Bridge) => Promise<void>): void {
    this.#configured = this.started.then((bridge) => configure(bridge).then(() => bridge));
    this.#configured.catch(() => {});
  }

  get configured(): Promise<Bridge> {
    return this.#configured ?? Promise.reject(new UserError("the provider has not been configured"));
  }

  async cancel(): Promise<void> {
    await this.#running?.provider.stop();
  }

  async close(): Promise<void> {
    await this.#running?.close();
  }
}
