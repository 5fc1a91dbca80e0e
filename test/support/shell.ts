// Commands as a shell starts them: each leads a process group, and may be sent signals.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { constants } from "node:os";
import { onTestFinished } from "vitest";
import { CLI, TEST_ENV } from "./tools.js";

/** The words that put `spandrel exec` in front of a command. */
export const EXEC = [process.execPath, CLI, "exec", "--"];

/** `ended` resolves with the status that a shell would report, once all that the command started has closed its output. */
export function startJob(cwd: string, [program, ...args]: string[], env: NodeJS.ProcessEnv = {}) {
  const child = spawn(program, args, { cwd, env: { ...TEST_ENV, ...env }, detached: true });
  const output = { text: "" };
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (chunk) => (output.text += chunk));
  // A command that asks nothing may end before its answer is written.
  child.stdin.on("error", () => {});
  onTestFinished(() => void ((child.exitCode ?? child.signalCode) === null && process.kill(-child.pid, "SIGKILL")));
  const ended = once(child, "close").then(([code, signal]) => code ?? 128 + constants.signals[signal]);
  return { child, output, ended };
}
