import { type ChildProcessByStdio, spawn } from "node:child_process";
import { mkdtempSync } from "node:fs";
import type { Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Readable } from "node:stream";

export type Child = ChildProcessByStdio<null, Readable, Readable>;

/** Reads a process group, then waits for a line. If the pipe closes instead, whoever held it has died. */
const WATCHDOG = 'read -r group && { read -r done || kill -s KILL -- "-$group"; }; rm -rf -- "$1"';

/** A socket's path may have about 100 bytes. */
const LONGEST_TEMP_PATH = 60;

export const socketParent = (): string => (tmpdir().length > LONGEST_TEMP_PATH ? "/tmp" : tmpdir());

export interface Launch {
  readonly cwd: string;
  readonly env: NodeJS.ProcessEnv;
  readonly args?: readonly string[];
}

/** Ends a child at once, with whatever it has started. */
export function kill(child: Child): void {
  if (process.platform === "win32" || child.pid === undefined) return void child.kill("SIGKILL");
  try {
    process.kill(-child.pid, "SIGKILL");
  } catch {
    // The group is gone already.
  }
}

/**
 * Starts a program that cannot outlive this process, however it ends. Providers ignore signals and the death
 * of their parent, so a shell stands by to kill them. On Windows, Node's job object does the same.
 */
export function spawnSupervised(binary: string, { cwd, env, args = [] }: Launch): Child {
  const stdio = ["ignore", "pipe", "pipe"] as const;
  if (process.platform === "win32") return spawn(binary, args, { cwd, env, stdio: [...stdio], windowsHide: true });

  const sockets = mkdtempSync(join(socketParent(), "spandrel-"));
  // Both are detached: a signal to this process's group must spare the watchdog, and let a provider finish its call.
  const watchdog = spawn("/bin/sh", ["-c", WATCHDOG, "spandrel-watchdog", sockets], {
    cwd: "/",
    stdio: ["pipe", "ignore", "ignore"],
    detached: true,
  });
  watchdog.on("error", () => {}).unref();
  (watchdog.stdin as Socket).on("error", () => {}).unref();

  const child = spawn(binary, args, {
    cwd,
    env: { ...env, PLUGIN_UNIX_SOCKET_DIR: sockets },
    stdio: [...stdio],
    detached: true,
  });
  if (child.pid === undefined) watchdog.stdin.end();
  else watchdog.stdin.write(`${child.pid}\n`);
  // Left alone, the watchdog might later kill a stranger that was given the same number.
  child.once("exit", () => watchdog.stdin.end("done\n"));
  return child;
}
