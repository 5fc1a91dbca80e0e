// Node.js resets SIGHUP as it starts, and again for each child, so it can neither see `nohup` nor pass it on.
// But `nohup` also takes the terminal away, so a process that has none is taken to ignore a hang-up.

import { closeSync, readFileSync } from "node:fs";
import { isatty } from "node:tty";
import { locate } from "./locate.js";
import { SHELL } from "./shell.js";

const TERMINALS = [0, 1, 2].filter((descriptor) => isatty(descriptor));

/** As after `trap "" HUP` in a script. Only Linux tells: SIGHUP is the lowest bit of this mask. */
function isIgnoredByParent(): boolean {
  try {
    return /^SigIgn:\s*\w*[13579bdf]$/m.test(readFileSync(`/proc/${process.ppid}/status`, "utf8"));
  } catch {
    return false;
  }
}

/** BSD's `nohup` leaves stdin as it is. */
const hasTerminal = TERMINALS.some((descriptor) => descriptor > 0 || process.platform === "linux");

export const IGNORES_HANG_UP: boolean = process.platform !== "win32" && (!hasTerminal || isIgnoredByParent());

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
  // `nohup` changes no variable, as a shell does. But it would take a terminal away, and macOS's fails without a console.
  const nohup = process.platform === "linux" && !hasTerminal && locate("nohup", { PATH: `/usr/bin:/bin:${env.PATH}` });
  const [first, ...rest] = nohup ? [nohup] : [...SHELL, "-c", 'trap "" HUP; exec "$0" "$@"'];
  return [first, [...rest, program, ...args]];
}
