import { PassThrough, type Readable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { UserError } from "../../errors/user-error.js";
import { kill, spawnSupervised } from "../../plugin/supervised.js";

/** The engine allows a plugin five seconds between its interrupt and its kill. */
const WIND_DOWN_MS = 4000;
/** How long the output of a dead program may stay open, held by something that it started. */
const OUTPUT_GRACE_MS = 250;
const LONGEST_PORT_LINE = 1024;

/** A running plugin or language host. What it writes to stderr goes to the engine. */
export interface Program {
  readonly stdout: Readable;
  /** Resolves with its exit status. */
  readonly ended: Promise<number>;
  /** Ends it as the engine would: an interrupt, then a kill. */
  stop(): Promise<void>;
}

export function runExecutable(path: string, args: readonly string[]): Program {
  const [binary, all] = path.endsWith(".cmd") ? ["cmd.exe", ["/d", "/c", path, ...args]] : [path, args];
  const child = spawnSupervised(binary, { cwd: process.cwd(), env: process.env, args: all });
  child.stderr.pipe(process.stderr, { end: false });
  const ended = new Promise<number>((resolve) => {
    child.on("error", (error) => {
      process.stderr.write(`cannot run ${path}: ${error.message}\n`);
      resolve(1);
    });
    child.once("exit", (code) => {
      // Whatever it started would have nobody left to end it.
      kill(child);
      child.once("close", () => resolve(code ?? 1));
      setTimeout(() => resolve(code ?? 1), OUTPUT_GRACE_MS);
    });
  });
  const isRunning = (): boolean => child.pid !== undefined && child.exitCode === null && child.signalCode === null;
  return {
    stdout: child.stdout,
    ended,
    async stop() {
      if (isRunning() && process.platform !== "win32") {
        process.kill(-Number(child.pid), "SIGINT");
        await Promise.race([ended, sleep(WIND_DOWN_MS)]);
      }
      if (isRunning()) kill(child);
    },
  };
}

/** What programs print after their port. It waits here until the wrapper has printed its own. */
export const laterOutput = new PassThrough();

/** The port that a program prints as its first line. Like the engine, this waits for as long as it takes. */
export function readPort({ stdout, ended }: Program, label: string): Promise<number> {
  return new Promise((resolve, reject) => {
    let seen = Buffer.alloc(0);
    const onData = (chunk: Buffer): void => {
      seen = Buffer.concat([seen, chunk]);
      const end = seen.indexOf("\n");
      if (end < 0 && seen.length <= LONGEST_PORT_LINE) return;
      stdout.off("data", onData);
      laterOutput.write(seen.subarray(end + 1));
      stdout.pipe(laterOutput, { end: false });
      const port = Number(/^\s*(\d{1,5})\s*$/.exec(seen.toString("latin1", 0, Math.max(end, 0)))?.[1]);
      if (port > 0 && port < 2 ** 16) resolve(port);
      else reject(new UserError(`${label} did not print a port first, as a Pulumi plugin does.`));
    };
    stdout.on("data", onData);
    void ended.then((status) => reject(new UserError(`${label} exited with status ${status} before it listened.`)));
  });
}
