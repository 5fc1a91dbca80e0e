import { type ChildProcess, spawn } from "node:child_process";
import { constants } from "node:os";
import { createInterface } from "node:readline";
import { codeOf, messageOf, UserError } from "../errors/user-error.js";
import { type Stdio, withNamedDescriptors } from "./descriptors.js";
import { type Command, pastShims } from "./hand-on.js";
import { IGNORES_HANG_UP, inheritingHangUp } from "./hang-up.js";

const SIGNALS: readonly NodeJS.Signals[] = [
  "SIGINT",
  "SIGTERM",
  "SIGQUIT",
  ...(IGNORES_HANG_UP ? [] : ["SIGHUP" as const]),
];

export type { Command };

/** The status that a shell would report. */
export const statusOf = (code: number | null, signal: NodeJS.Signals | null): number =>
  code ?? 128 + (signal ? constants.signals[signal] : 0);

/** The first signal since `holdSignals`. It is never cleared: a run that was interrupted starts no next step. */
let signalled: NodeJS.Signals | undefined;
function noteSignal(signal: NodeJS.Signals): void {
  signalled ??= signal;
}

/** From here on a signal is noted, and does not end this process: a saved plan must not stay half done. */
export function holdSignals(): void {
  for (const signal of SIGNALS) if (!process.listeners(signal).includes(noteSignal)) process.on(signal, noteSignal);
}

export const wasSignalled = (): NodeJS.Signals | undefined => signalled;

/** An idle member of this process group. The function returned ends it, and tells whether a signal did so first. */
function startWitness(): () => Promise<boolean> {
  const script = `${IGNORES_HANG_UP ? 'trap "" HUP; ' : ""}read -r _ || exit 0`;
  const witness = spawn("/bin/sh", ["-c", script], { stdio: ["pipe", "ignore", "ignore"] });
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
  let endWitness = startWitness();
  const relay = async (signal: NodeJS.Signals): Promise<void> => {
    const reachedGroup = endWitness();
    endWitness = startWitness();
    if (!(await reachedGroup)) child().kill(signal);
  };
  holdSignals();
  for (const signal of SIGNALS) process.on(signal, relay);
  return () => {
    for (const signal of SIGNALS) process.off(signal, relay);
    void endWitness();
  };
}

/** What ended the last command of `runAttached`, if a signal did. */
let fatalSignal: NodeJS.Signals | null = null;

/** If `status` stands for the signal that ended the last command, this process dies of it too, once it has cleaned up. */
export function dieAsLastCommand(status: number): void {
  const signal = fatalSignal;
  if (signal === null || status !== statusOf(null, signal)) return;
  process.on("exit", () => {
    // Node.js ignores SIGPIPE. To remove a signal's last listener gives it its default action back.
    if (signal !== "SIGKILL") process.on(signal, noteSignal).removeAllListeners(signal);
    process.kill(process.pid, signal);
  });
}

/** Runs a command on this process's own terminal, and resolves with its exit status. */
export async function runAttached(
  command: Command,
  stdio: Stdio = ["inherit", "inherit", "inherit"],
  onStart?: (child: ChildProcess) => void,
): Promise<number> {
  let child: ChildProcess;
  const stop = relaySignals(() => child);
  try {
    return await new Promise((resolve, reject) => {
      const { program, args, env } = pastShims(command);
      child = spawn(...inheritingHangUp(program, args, env), { env, stdio: withNamedDescriptors(stdio, args, env) });
      onStart?.(child);
      child.on("error", reject).on("close", (code, signal) => {
        fatalSignal = signal;
        resolve(statusOf(code, signal));
      });
    });
  } catch (error) {
    if (error instanceof UserError) throw error;
    const causes: Record<string, string> = { ENOENT: "there is no such command", EACCES: "it is not executable" };
    throw new UserError(`cannot run \`${command.program}\`: ${causes[codeOf(error) ?? ""] ?? messageOf(error)}.`);
  } finally {
    stop();
  }
}

/** One line of input, after a prompt on stdout. Undefined at the end of input and on a signal. */
export async function readLine(prompt: string, echo: "shown" | "hidden" = "shown"): Promise<string | undefined> {
  if (signalled || process.stdin.readableEnded) return undefined;
  // On a terminal readline does the echoing, and it has no output here.
  const lines = createInterface({ input: process.stdin, terminal: echo === "hidden" && process.stdin.isTTY === true });
  const cancel = (): void => lines.close();
  lines.on("SIGINT", () => process.kill(process.pid, "SIGINT"));
  // Reading from a terminal that has been closed is an error.
  lines.on("error", cancel);
  holdSignals();
  for (const signal of SIGNALS) process.on(signal, cancel);
  process.stdout.write(prompt);
  const line = await new Promise<string | undefined>((resolve) => lines.once("line", resolve).once("close", resolve));
  for (const signal of SIGNALS) process.off(signal, cancel);
  lines.close();
  process.stdout.write("\n");
  return line?.trimEnd();
}
