import { spawnSync } from "node:child_process";

/** Runs a program to its end. Its output goes to stderr, which leaves stdout to the demo or the benchmark. */
export function run(program, args, options = {}) {
  const { error, status, signal } = spawnSync(program, args, { stdio: ["ignore", 2, 2], ...options });
  if (error) throw new Error(`Could not start ${program}: ${error.message}`);
  if (status !== 0) throw new Error(`\`${[program, ...args].join(" ")}\` failed (${signal ?? `status ${status}`}).`);
}

export function progress(message) {
  process.stderr.write(`set-up: ${message}\n`);
}
