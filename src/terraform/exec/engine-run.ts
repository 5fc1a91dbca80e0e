// One command of an engine in a folder that has rules: what is known of it, and how each of its steps is started.

import type { GateRequest, Goal } from "../../gate/request.js";
import { locate } from "../../process/locate.js";
import { type Command, wasSignalled } from "../../process/run.js";
import type { RuleSet } from "../../rules/rule-set.js";
import type { UserConfig } from "./cli-config.js";
import { argsOf, type Operation, optionValue, type Purpose, purposeOf, withoutCliArgs } from "./command-line.js";
import type { Covered } from "./coverage.js";
import { type Guard, guardOptions } from "./guard.js";
import type { Folder } from "./installed.js";
import { withShims } from "./nested.js";
import { overriding, refuseUnreadConfig, type Stage } from "./prepare.js";
import type { Mode } from "./session.js";
import { storeRules } from "./stored-rules.js";

export interface EngineRun extends Folder {
  readonly stage: Stage;
  readonly program: string;
  readonly user: UserConfig;
  readonly ruleSet: RuleSet;
  /** Those that the rules concern. */
  readonly providers: readonly Covered[];
  /** A whole plan is checked before anything is applied. */
  readonly isGated: boolean;
  readonly guard: Guard | undefined;
}

/** The environment in which the engine reaches these providers through Spandrel. */
export async function proxiedEnv(run: EngineRun, mode: Mode, purpose: Purpose): Promise<NodeJS.ProcessEnv> {
  const { stage, engine, providers, user, dir } = run;
  if (providers.length === 0) return run.env;
  const checkedFor = { dir, dataDir: run.env.TF_DATA_DIR };
  const rules = storeRules(run.ruleSet.rules);
  const env = await overriding({ ...stage, env: run.env }, user, {
    engine,
    purpose,
    mode,
    providers,
    rules,
    checkedFor,
  });
  await refuseUnreadConfig(run.program, user, env);
  return env;
}

export const planningMode = ({ stage }: EngineRun): Mode & { kind: "planning" } => ({
  kind: "planning",
  options: stage.options,
});

export const aloneMode = ({ program, env }: EngineRun, operation: Operation): Mode => ({
  kind: "alone",
  program: locate(program, env),
  stateFile: optionValue(operation, "state"),
});

/** Runs exactly this operation, whatever `TF_CLI_ARGS` says. */
export async function commandFor(run: EngineRun, operation: Operation, mode: Mode): Promise<Command> {
  const env = withoutCliArgs(await proxiedEnv(run, mode, purposeOf(operation)));
  // A saved plan holds the values of all other variables, and older engines refuse to be given one again.
  const isStored = optionValue(operation, "") !== undefined && !run.guard?.isEphemeral;
  const options = [...(isStored ? [] : guardOptions(run.guard)), ...operation.options];
  return withShims(run.stage, { program: run.program, args: argsOf({ ...operation, options }), env });
}

export const requestFor = ({ ruleSet, stage }: EngineRun, goal: Goal): GateRequest => ({
  ruleSet,
  options: stage.options,
  goal,
  listener: stage.listener,
});

/** An engine that is interrupted ends with 1, whatever the signal. */
export const interruption = (): number | undefined => (wasSignalled() ? 1 : undefined);
