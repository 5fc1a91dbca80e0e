import { UserError } from "../../errors/user-error.js";
import { pulumiProjectOf } from "../../layout/workspace.js";
import { Deadlines } from "../../lifecycle/deadlines.js";
import type { Provider } from "../../lifecycle/provider.js";
import { openProvider, type RunningProvider } from "../../plugin/open.js";
import { isTrace, readableLine } from "../../plugin/output.js";
import { bridgedIn } from "../../project/files/config.js";
import type { loadInstalled } from "../../project/install/installed.js";
import { type Package, projectPackage } from "../../projection/package.js";
import { NO_SECRETS, type Secrecy } from "../../projection/secrecy.js";
import { binaryHash } from "../../registry/binary-hash.js";
import { findRuleSet } from "../../rules/find.js";
import { lintForRun } from "../../rules/lint/run.js";
import type { Rule } from "../../rules/rule.js";
import type { RuleSet } from "../../rules/rule-set.js";
import type { Value } from "../../values/value.js";
import { rulesDirFor } from "../gate/session.js";
import { warningsForRun } from "../protocol/advice.js";
import { EngineLog } from "../protocol/engine-log.js";
import { Peers } from "../protocol/peers.js";
import { Redactor } from "../protocol/redactor.js";
import { History } from "./history.js";

export type Installed = Awaited<ReturnType<typeof loadInstalled>>;

/** A provider that has started, with its Pulumi face. */
export interface Bridge {
  readonly pkg: Package;
  readonly provider: Provider;
  /** The start of the hash of its binary. */
  readonly build: string;
  readonly rules: readonly Rule[];
  readonly deadlines: Deadlines;
}

/** The life of one plugin process, which serves one provider instance of one run. */
export class Session {
  readonly redactor = new Redactor();
  readonly history = new History();
  readonly log: EngineLog;
  readonly peers: Peers;
  readonly ruleSet: Promise<RuleSet>;
  /** Its failure is reported by whichever call first needs the provider. */
  readonly started: Promise<Bridge>;
  /** The locked one, known long before the provider has started. Empty if it is not installed. */
  readonly version: Promise<string>;
  /** The settings that the provider has found valid, if it has been asked. */
  validSettings: Value = null;
  /** What the settings keep secret. A provider may repeat it anywhere, as aws does `default_tags` in `tags_all`. */
  secretSettings: Secrecy = NO_SECRETS;
  /** Set until the first call about a resource, which is the first to name the stack. */
  #toWarnOf: RuleSet | undefined;
  #configured: Promise<Bridge> | undefined;
  #running: RunningProvider | undefined;

  /** Starts the provider at once, while the engine is still connecting. */
  constructor(projectDir: string, installed: Promise<Installed>, engineAddress: string | undefined) {
    this.log = new EngineLog(engineAddress, this.redactor);
    this.peers = new Peers("bridge", engineAddress);
    const stackDir = pulumiProjectOf(projectDir, process.cwd());
    this.ruleSet = findRuleSet(rulesDirFor(stackDir), { engine: "pulumi" });
    this.ruleSet.catch(() => {});
    this.version = installed.then(({ version }) => version).catch(() => "");
    this.started = installed.then((found) => this.#start(stackDir, found));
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
    const ruleSet = await this.ruleSet;
    const bridged = ruleSet.rules.length > 0 ? bridgedIn(cwd) : [];
    for (const warning of lintForRun(ruleSet, { engine: "pulumi", schemas: [provider.schema], bridged }))
      this.log.warn(warning);
    this.#toWarnOf = ruleSet;
    return {
      pkg: projectPackage({ ...installed, schema: provider.schema }),
      provider,
      build: (await binaryHash(installed.binary)).slice(0, 16),
      rules: ruleSet.rules,
      deadlines: new Deadlines(provider),
    };
  }

  /** What a run without the gate must be warned of, once. `urn` is that of any resource in the stack. */
  takeWarnings(urn: string): string[] {
    const ruleSet = this.#toWarnOf;
    this.#toWarnOf = undefined;
    return ruleSet ? warningsForRun(ruleSet, urn) : [];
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
