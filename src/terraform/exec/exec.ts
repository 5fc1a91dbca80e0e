import { existsSync, mkdtempSync, realpathSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { UserError } from "../../errors/user-error.js";
import { CONFIG_FILE } from "../../project/files/layout.js";
import { loadRules } from "../../rules/load.js";
import type { Rule } from "../../rules/rule.js";
import { readUserConfig } from "./cli-config.js";
import {
  chdirIn,
  type Engine,
  engineOf,
  globalOptions,
  isScript,
  locate,
  mayPlan,
  planInput,
  planInputsIn,
  planOutput,
  purposeOf,
} from "./command-line.js";
import { findRulesFile, ruledProviders } from "./coverage.js";
import { isModule, likelyEngine } from "./installed.js";
import { overriding, refuseUnreadConfig, type Stage, shimmedPath, writeSession } from "./prepare.js";
import { type Command, runAttached } from "./run.js";
import {
  GUARD_VARIABLE,
  NO_LOCK_CHANGES,
  NO_PLANS,
  type Proxying,
  readSession,
  ruledFile,
  SESSION_VARIABLE,
  withOptions,
  withoutSession,
} from "./session.js";

type Warn = (message: string) => void;

/** A root module and its rules. */
interface Module {
  readonly dir: string;
  readonly rulesFile: string | undefined;
  readonly rules: readonly Rule[];
}

function findModule({ startDir }: Stage, chdir: string): Omit<Module, "rules"> {
  const dir = existsSync(chdir) ? realpathSync.native(chdir) : resolve(chdir);
  return { dir, rulesFile: findRulesFile(dir, startDir) };
}

async function openModule({ dir, rulesFile }: Omit<Module, "rules">): Promise<Module> {
  return { dir, rulesFile, rules: rulesFile === undefined ? [] : await loadRules(rulesFile) };
}

/** The environment that puts a module's rules in force, or undefined if they concern none of its providers. */
async function enforcing(
  stage: Stage,
  { dir, rulesFile, rules }: Module,
  { program, ...run }: Pick<Proxying, "engine" | "purpose" | "checkedFor"> & { readonly program: string },
  warn: Warn,
): Promise<NodeJS.ProcessEnv | undefined> {
  if (rulesFile === undefined || rules.length === 0) return undefined;
  const { engine } = run;
  const user = readUserConfig(engine, stage.env);
  const providers = await ruledProviders({ dir, engine, env: stage.env, overrides: user.overrides }, rules, warn);
  if (providers.length === 0) return undefined;
  const identity = await (await import("../../plugin/certificate.js")).createTlsIdentity();
  const userOverrides = [...user.overrides];
  const env = overriding(stage, user, { ...run, providers, rulesFile, userOverrides, identity });
  await refuseUnreadConfig(program, user, env);
  return env;
}

const isFile = (path: string): boolean => existsSync(path) && statSync(path).isFile();

async function runEngine(stage: Stage, engine: Engine, command: Command, warn: Warn): Promise<number> {
  const { program, args } = command;
  const found = findModule(stage, chdirIn(globalOptions(args)));
  const guard = found.rulesFile === undefined ? {} : { [GUARD_VARIABLE]: "rules-in-force" };
  if (!mayPlan(args)) return runAttached({ ...command, env: { ...stage.env, ...guard } });

  const module = await openModule(found);
  const checkedFor = { dir: module.dir, dataDir: stage.env.TF_DATA_DIR };
  const enforced = await enforcing(stage, module, { engine, program, purpose: purposeOf(args), checkedFor }, warn);
  if (module.rulesFile === undefined)
    warn(`there is no ${CONFIG_FILE} in ${module.dir} or above it, so no rules apply.`);
  else if (!enforced && module.rules.length > 0)
    warn(`no rule in ${module.rulesFile} matches a resource type of this folder's providers.`);
  const ruled = { ...command, env: { ...(enforced ?? stage.env), ...guard } };

  const [input, output] = [planInput(args), planOutput(args, stage.env)].map(
    (path) => path && resolve(module.dir, path),
  );
  for (const path of planInputsIn(args, stage.env).map((word) => resolve(module.dir, word)))
    if (isFile(path))
      await (await import("../plan/saved-plan.js")).planToApply(path, stage.folder, module.rules, command);
  if (input && isFile(input) && module.rulesFile !== undefined) {
    const { planToApply } = await import("../plan/saved-plan.js");
    const plan = await planToApply(input, stage.folder, module.rules, command);
    return runAttached(plan === input ? ruled : { ...ruled, args: args.with(-1, plan) });
  }
  if (!output || !enforced) return runAttached(ruled);

  const writtenAt = (): bigint | undefined => statSync(output, { bigint: true, throwIfNoEntry: false })?.mtimeNs;
  const before = writtenAt();
  const status = await runAttached(ruled);
  if (isFile(output) && writtenAt() !== before) {
    const { stampPlan } = await import("../plan/saved-plan.js");
    await stampPlan(output, module.rules, existsSync(ruledFile(stage.folder)) ? "ruled" : "checked");
  }
  return status;
}

/**
 * A wrapper that finds the engine on PATH comes back to `runEngine`. One that has its full path gets the rules of
 * the folder as it is now, or else an engine that will not plan.
 */
async function runWrapper(stage: Stage, command: Command, warn: Warn): Promise<number> {
  const module = await openModule(findModule(stage, chdirIn(command.args)));
  const engine = command.args.map(engineOf).find(Boolean) ?? likelyEngine(module.dir, stage.env);
  const run = { engine, program: engine, purpose: "change", checkedFor: undefined } as const;
  const enforced = command.args.includes("init")
    ? undefined
    : await enforcing(stage, module, run, warn).catch((error) => {
        // The wrapper may be about to put it right, or to go elsewhere.
        if (!(error instanceof UserError)) throw error;
        warn(error.message);
      });
  const env = enforced ? withOptions(enforced, NO_LOCK_CHANGES) : withOptions(writeSession(stage, undefined), NO_PLANS);
  return runAttached({ ...command, env: { ...env, PATH: shimmedPath(stage) } });
}

function runAny(stage: Stage, command: Command, warn: Warn): Promise<number> {
  const { program, args, env } = command;
  const path = locate(program, env);
  const engine = engineOf(program) ?? (path && !isScript(path) ? engineOf(realpathSync(path)) : undefined);
  if (!engine) return runWrapper(stage, command, warn);
  // A script of that name mostly picks a version. But where there is no module, it is about to go to one.
  if (!path || !mayPlan(args) || isModule(chdirIn(globalOptions(args))) || !isScript(path))
    return runEngine(stage, engine, command, warn);
  if (path !== locate(engine, env)) return runWrapper(stage, command, warn);
  throw new UserError(`${path} is a script, and there is no module here. Run this in the folder of the .tf files.`);
}

function openStage(folder: string): Stage {
  const outer = process.env[SESSION_VARIABLE];
  if (!outer) return { folder, startDir: process.cwd(), env: process.env };
  if (!existsSync(outer)) throw new UserError("the `spandrel exec` that this command was started under has ended.");
  const session = readSession(outer);
  return { folder, startDir: session.startDir, env: withoutSession(process.env, outer, session) };
}

/** Runs an engine, or a wrapper of one, with the rules in force. It resolves with the command's exit status. */
export async function exec(program: string, args: readonly string[], warn: Warn): Promise<number> {
  if (process.platform === "win32") throw new UserError("`spandrel exec` does not run on Windows. Use it under WSL.");
  const folder = mkdtempSync(join(resolve(tmpdir()), "spandrel-"));
  try {
    const stage = openStage(folder);
    const command = { program, args, env: stage.env };
    return await runAny(stage, command, warn);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
