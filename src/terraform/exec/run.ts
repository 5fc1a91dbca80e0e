import { type ChildProcess, spawn } from "node:child_process";
import { constants } from "node:os";
import { codeOf, messageOf, UserError } from "../../errors/user-error.js";

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"] as const;

export interface Command {
  readonly program: string;
  readonly args: readonly string[];
  readonly env: NodeJS.ProcessEnv;
}

/** The status that a shell would report. */
export const statusOf = (code: number | null, signal: NodeJS.Signals | null): number =>
  code ?? 128 + (signal ? constants.signals[signal] : 0);

/** An idle member of this process group. The function returned ends it, and tells whether a signal did so first. */
function startWitness(): () => Promise<boolean> {
  const witness = spawn("/bin/sh", ["-c", "read -r _ || exit 0"], { stdio: ["pipe", "ignore", "ignore"] });
  const wasSignalled = new Promise<boolean>((resolve) => {
    witness.on("error", () => resolve(false)).on("exit", (code) => resolve(code !== 0));
  });
  return () => {
    witness.stdin.on("error", () => {}).end();
    return wasSignalled;
  };
}

/**
 * Lets each signal reach the child once. Ctrl-C goes to the whole group, and a second one makes the engine quit
 * without saving its state; but a signal to this process alone must be passed on.
 */
function relaySignals(child: () => ChildProcess): () => void {
  let askWitness = startWitness();
  const relay = async (signal: NodeJS.Signals): Promise<void> => {
    const reachedGroup = askWitness();
    askWitness = startWitness();
    if (!(await reachedGroup)) child().kill(signal);
  };
  for (const signal of SIGNALS) process.on(signal, relay);
  return () => {
    // What is left to do is short, and a saved plan must not stay half done.
    for (const signal of SIGNALS) process.on(signal, () => {}).off(signal, relay);
    void askWitness();
  };
}

/** Runs a command on this process's own terminal, and resolves with its exit status. */
export async function runAttached({ program, args, env }: Command): Promise<number> {
  let child: ChildProcess;
  const stop = relaySignals(() => child);
  try {
    return await new Promise((resolve, reject) => {
      child = spawn(program, args, { env, stdio: "inherit" });
      child.on("error", reject).on("exit", (code, signal) => resolve(statusOf(code, signal)));
    });
  } catch (error) {
    const causes: Record<string, string> = { ENOENT: "there is no such command", EACCES: "it is not executable" };
    throw new UserError(`cannot run \`${program}\`: ${causes[codeOf(error) ?? ""] ?? messageOf(error)}.`);
  } finally {
    stop();
  }
}

/** Asks the engine something on the side, without the options that the environment adds to the user's commands. */
export function runAside({ program, args, env }: Command): Promise<{ ok: boolean; stdout: string; stderr: string }> {
  const own = Object.entries(env).filter(([name]) => !/^TF_(CLI_ARGS|LOG)/.test(name));
  const child = spawn(program, args, {
    env: { ...Object.fromEntries(own), CHECKPOINT_DISABLE: "1" },
    stdio: ["ignore", "pipe", "pipe"],
  });
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"] as const)
    child[name].setEncoding("utf8").on("data", (text: string) => (output[name] += text));
  return new Promise((resolve) => {
    child.on("error", (error) => resolve({ ok: false, stdout: "", stderr: error.message }));
    child.on("close", (code) => resolve({ ok: code === 0, ...output }));
  });
}
