// Node.js resets SIGHUP as it starts, and again for each child, so it can neither see `nohup` nor pass it on.
// But `nohup` also takes the terminal away. So a process that has no terminal is taken to run under `nohup`.
import { closeSync } from "node:fs";
import { isatty } from "node:tty";
import { locate } from "./locate.js";

const TERMINALS = [0, 1, 2].filter((descriptor) => isatty(descriptor));

/** BSD's `nohup` leaves stdin as it is. */
export const IGNORES_HANG_UP: boolean =
  process.platform !== "win32" && TERMINALS.every((descriptor) => descriptor === 0 && process.platform !== "linux");

/** A terminal that has been closed is no longer one. */
const closedTerminals = (): number[] => TERMINALS.filter((descriptor) => !isatty(descriptor));

export const hasLostTerminal = (): boolean => closedTerminals().length > 0;

/** Call it as early as can be: until then a hang-up ends the process. */
export function prepareForHangUp(): void {
  if (IGNORES_HANG_UP) process.on("SIGHUP", () => {});
  // Node.js restores a terminal's settings as it exits, and aborts if that fails (ResetStdio in src/node.cc).
  process.on("exit", () => {
    for (const descriptor of closedTerminals()) closeSync(descriptor);
  });
}

/** What to spawn so that the child takes a hang-up as this process does. The program keeps the child's process ID. */
export function inheritingHangUp(program: string, args: readonly string[], env: NodeJS.ProcessEnv): [string, string[]] {
  if (!IGNORES_HANG_UP || !locate(program, env)) return [program, [...args]];
  // Debian's `sh` drops a variable such as `TF_VAR_my-name`, and macOS's `nohup` fails where there is no console.
  const nohup = process.platform === "linux" && locate("nohup", { PATH: `/usr/bin:/bin:${env.PATH}` });
  return nohup ? [nohup, [program, ...args]] : ["/bin/sh", ["-c", 'trap "" HUP; exec "$0" "$@"', program, ...args]];
}
