// A program that runs an engine. If it finds the engine on PATH, that is `spandrel exec` again, with all that it does.

import { existsSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { UserError } from "../../errors/user-error.js";
import { entriesIn, readJournal } from "../../gate/journal.js";
import { endingOf, type Finished } from "../../gate/result.js";
import { optionsAsEnv } from "../../policy/options.js";
import { locate } from "../../process/locate.js";
import { type Command, runAttached, wasSignalled } from "../../process/run.js";
import { findRuleSet } from "../../rules/find.js";
import { needsGate } from "../../rules/load.js";
import { readUserConfig } from "./cli-config.js";
import { chdirAmong } from "./command-line.js";
import { ruledProviders } from "./coverage.js";
import { dataDir, isModule, likelyEngine } from "./installed.js";
import { hasComeThrough, shimmedPath } from "./nested.js";
import { overriding, refuseUnreadConfig, type Stage, writeSession } from "./prepare.js";
import { engineOf } from "./programs.js";
import { NO_LOCK_CHANGES, NO_PLANS, NO_UNGATED_RUNS, TYPED_VARIABLE, withOptions } from "./session.js";
import { storeRules } from "./stored-rules.js";

/** For an engine that is started by its full path: the rules of the folder as it is now, if they concern a provider. */
async function proxyingHere(stage: Stage, { args }: Command): Promise<NodeJS.ProcessEnv | undefined> {
  const dir = resolve(chdirAmong(args));
  // Terragrunt copies the lock back to a unit, and initialises only its cache.
  if (args.includes("init") || !isModule(dir) || !existsSync(dataDir({ dir, env: stage.env }))) return undefined;
  const ruleSet = await findRuleSet(dir, { engine: "terraform", startDir: stage.startDir });
  if (ruleSet.rules.length === 0) return undefined;
  const engine = args.map(engineOf).find(Boolean) ?? likelyEngine(dir, stage.env);
  const user = readUserConfig(engine, stage.env);
  // Each engine that the wrapper finds on PATH gives its own warnings.
  const providers = await ruledProviders({ dir, engine, env: stage.env, overrides: user.overrides }, ruleSet, () => {});
  if (providers.length === 0) return undefined;
  const mode = { kind: "alone", program: locate(engine, stage.env) } as const;
  const rules = storeRules(ruleSet.rules);
  const env = await overriding(stage, user, {
    engine,
    purpose: "change",
    mode,
    providers,
    rules,
    checkedFor: undefined,
  });
  await refuseUnreadConfig(engine, user, env);
  // Nothing can come between the plan and the apply of such an engine, so where the gate is needed it may do neither.
  return withOptions(env, { ...NO_LOCK_CHANGES, ...(needsGate(ruleSet) && NO_UNGATED_RUNS) });
}

/** Terragrunt's own words for what to run and in which units. None of them can be a secret. */
const TERRAGRUNT_WORDS =
  /^(run|run-all|stack|plan|apply|destroy|--|--all|-a|--graph|--non-interactive|-auto-approve|-destroy)$/;

/**
 * The command as a denial may print it. Nothing tells which of a wrapper's arguments is a secret, as in
 * `deploy.sh TOKEN`, so `...` stands for them.
 */
function withoutArguments([program = "", ...args]: readonly string[]): string[] {
  const known = basename(program) === "terragrunt" ? args.filter((word) => TERRAGRUNT_WORDS.test(word)) : [];
  return [program, ...known, ...(known.length < args.length ? ["..."] : [])];
}

export async function runWrapper(stage: Stage, command: Command): Promise<Finished | number> {
  const proxying = await proxyingHere(stage, command).catch((error) => {
    // The wrapper may be about to put it right, or to go elsewhere.
    if (!(error instanceof UserError)) throw error;
    stage.listener.warn(error.message);
  });
  const env = {
    ...(proxying ?? withOptions(writeSession(stage, undefined), NO_PLANS)),
    PATH: shimmedPath(stage),
    [TYPED_VARIABLE]: JSON.stringify({
      teardownFile: join(stage.folder, "teardown"),
      ...stage.typed,
      command: withoutArguments(stage.typed.command),
    }),
    ...optionsAsEnv(stage.options),
  };
  const status = await runAttached({ ...command, env });
  const events = readJournal(stage.folder);
  if (events.length === 0 && hasComeThrough(stage.folder)) stage.listener.passedOn();
  if (events.length === 0 && !hasComeThrough(stage.folder) && !wasSignalled())
    stage.listener.warn(
      `no engine came through Spandrel while \`${command.program}\` ran, so no rule was applied to whatever it did.\n` +
        "  A wrapper must find tofu, terraform or pulumi on the PATH that it is given.",
    );
  if (entriesIn(events).length === 0) return status;
  return {
    result: { ending: endingOf("apply", status), checked: undefined, events },
    wording: { program: likelyEngine(".", stage.env) },
  };
}
