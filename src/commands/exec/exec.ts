// `spandrel exec`: tells an engine from Pulumi and from a wrapper, and owns the session's folder.

import { existsSync, realpathSync, rmSync } from "node:fs";
import { basename } from "node:path";
import { UserError } from "../../errors/user-error.js";
import { shellDir } from "../../files/tree.js";
import type { Typed } from "../../gate/request.js";
import type { Finished } from "../../gate/result.js";
import { mergeOptions, optionsIn } from "../../policy/options.js";
import { isHandedOn, STEP_VARIABLE } from "../../process/hand-on.js";
import { isScript, locate } from "../../process/locate.js";
import { type Command, dieAsLastCommand, runAttached } from "../../process/run.js";
import { removeTripwire, withTripwire } from "../../pulumi/gate/tripwire.js";
import { makeRunFolder } from "../../registry/run-folder.js";
import { mayPlan, PLAIN_COMMANDS, parseCommandLine } from "../../terraform/exec/command-line.js";
import { guardEnv, guardOf } from "../../terraform/exec/guard.js";
import { isModule } from "../../terraform/exec/installed.js";
import { noteCameThrough } from "../../terraform/exec/nested.js";
import type { Stage } from "../../terraform/exec/prepare.js";
import { engineOf } from "../../terraform/exec/programs.js";
import {
  readSession,
  SESSION_VARIABLE,
  SHIM_VARIABLE,
  TYPED_VARIABLE,
  withoutSession,
} from "../../terraform/exec/session.js";
import { TERMINAL } from "./listener.js";
import { terragruntDir } from "./terragrunt-dir.js";

async function runAny(stage: Stage, command: Command): Promise<Finished | number> {
  const { program, args, env } = command;
  const path = locate(program, env);
  const engine = engineOf(program) ?? (path && !isScript(path) ? engineOf(realpathSync(path)) : undefined);
  const asWrapper = async (): Promise<Finished | number> => {
    const { pluginsNearby } = await import("../../pulumi/gate/plugins-nearby.js");
    const { runWrapper } = await import("../../terraform/exec/wrapper.js");
    return runWrapper({ ...stage, env: withTripwire(stage.env, pluginsNearby(process.cwd(), env)) }, command);
  };
  if (!engine) return asWrapper();
  const line = parseCommandLine(args, env);
  if (!mayPlan(line)) {
    stage.listener.passedOn();
    const isPlain = PLAIN_COMMANDS.includes(line.subcommand ?? "help") || !isModule(line.chdir);
    const guard = isPlain ? undefined : guardOf({ dir: line.chdir, engine, env });
    return runAttached({ ...command, env: { ...env, ...guardEnv(guard) } });
  }
  // A script of that name mostly picks a version. But where there is no module, it is about to go to one.
  if (!path || isModule(line.chdir) || !isScript(path))
    return (await import("../../terraform/exec/engine.js")).runEngine(stage, engine, command, line);
  if (path !== locate(engine, env)) return asWrapper();
  throw new UserError(`${path} is a script, and there is no module here. Run this in the folder of the .tf files.`);
}

/** Under a wrapper or a provisioner, what the outer `exec` was given counts. */
async function callerOf(typed: Typed): Promise<Pick<Stage, "startDir" | "env" | "typed">> {
  const { env } = process;
  const outer = env[SESSION_VARIABLE];
  if (!outer) return { startDir: (typed.isShim && (await terragruntDir())) || shellDir(), env, typed };
  if (!existsSync(outer)) throw new UserError("the `spandrel exec` that this command was started under has ended.");
  noteCameThrough(outer);
  removeTripwire(env);
  const session = readSession(outer);
  const first: Typed = JSON.parse(env[TYPED_VARIABLE] ?? JSON.stringify(typed));
  return {
    startDir: session.startDir,
    env: withoutSession(env, outer, session),
    typed: { ...first, options: mergeOptions(first.options, typed.options) },
  };
}

type Caller = Omit<Stage, "folder">;

async function run(caller: Caller, command: Command): Promise<Finished | number> {
  if (/^pulumi(\.exe)?$/.test(basename(command.program))) {
    const { execPulumi } = await import("../../pulumi/gate/exec.js");
    return execPulumi(command, caller);
  }
  if (process.platform === "win32")
    throw new UserError("on Windows, `spandrel exec` runs only `pulumi`. Use it under WSL.");
  const folder = makeRunFolder();
  try {
    return await runAny({ ...caller, folder }, command);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/**
 * Runs an engine, or a wrapper of one, with the rules in force. It resolves with the command's exit status.
 * `errorStatus` is the one with which the process will end if this throws.
 */
export async function exec(given: Typed, errorStatus: number): Promise<number> {
  const [program = "", ...args] = given.command;
  const isShim = process.env[SHIM_VARIABLE] !== undefined;
  delete process.env[SHIM_VARIABLE];
  if (isHandedOn({ program, args, env: process.env })) return runAttached({ program, args, env: process.env });
  delete process.env[STEP_VARIABLE];
  const caller = await callerOf({ ...given, isShim });
  const options = mergeOptions(optionsIn(caller.env), caller.typed.options);
  let record = options.record ? (await import("./record/file.js")).openRecord(options.record) : undefined;
  const listener = {
    ...TERMINAL,
    passedOn: () => {
      record = undefined;
    },
  };

  const start = new Date();
  let ended: Finished | number | undefined;
  let status = errorStatus;
  try {
    ended = await run({ ...caller, options, listener }, { program, args, env: caller.env });
    status = typeof ended === "number" ? ended : (await import("./conclude.js")).conclude(ended);
    if (isShim) dieAsLastCommand(status);
    return status;
  } finally {
    record?.({ start, command: given.command, status, ended });
  }
}
