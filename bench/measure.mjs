// Runs a command, and says what it cost.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { text } from "node:stream/consumers";
import { CLI, TEST_ENV } from "../scripts/tools/locations.mjs";

const SAMPLE_MS = 25;
/** Linux reports CPU time in these, whatever the kernel's own rate. */
const TICKS_PER_SECOND = 100;

// Logging, or a Node option, would change what is measured. Node parses its extra authorities at every start.
export const ENV = Object.fromEntries(
  Object.entries(TEST_ENV).filter(([name]) => !/^(TF_LOG|NODE_OPTIONS|NODE_EXTRA_CA_CERTS)/.test(name)),
);

/** A process and all below it, as they are now. */
function treeOf(pid) {
  try {
    const status = readFileSync(`/proc/${pid}/status`, "utf8");
    const megabytes = (key) => Number(new RegExp(`^${key}:\\s*(\\d+)`, "m").exec(status)?.[1] ?? 0) / 1024;
    const [user, system] = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ").at(-1).split(" ").slice(11, 13);
    const children = readdirSync(`/proc/${pid}/task`).flatMap(
      (thread) => readFileSync(`/proc/${pid}/task/${thread}/children`, "utf8").match(/\d+/g) ?? [],
    );
    const self = {
      command: readFileSync(`/proc/${pid}/cmdline`, "utf8"),
      resident: megabytes("VmRSS"),
      peak: megabytes("VmHWM"),
      cpu: (Number(user) + Number(system)) / TICKS_PER_SECOND,
    };
    return [self, ...children.flatMap(treeOf)];
  } catch (error) {
    if (error.code === "ENOENT" || error.code === "ESRCH") return [];
    throw error;
  }
}

/** Follows the processes whose command line matches: the most memory they held together, and the CPU time of the first. */
function follow(pid, pattern) {
  const usage = { megabytes: 0, cpu: 0 };
  const timer = setInterval(() => {
    const found = treeOf(pid).filter(({ command }) => pattern.test(command));
    const together = found.reduce((sum, { resident }) => sum + resident, 0);
    usage.megabytes = Math.max(usage.megabytes, together, ...found.map(({ peak }) => peak));
    usage.cpu = Math.max(usage.cpu, found[0]?.cpu ?? 0);
  }, SAMPLE_MS);
  return () => {
    clearInterval(timer);
    return usage;
  };
}

/**
 * Resolves with `{ seconds, output }`, and with `watch` also `{ megabytes, cpu }`. It throws unless the command succeeds
 * and prints something that matches `proof`: a side that did no work must not win.
 */
export async function measure([program, ...args], { cwd, env, proof = /^/, watch }) {
  const start = performance.now();
  const child = spawn(program, args, { cwd, env: { ...ENV, ...env }, stdio: ["ignore", "pipe", "pipe"] });
  const usage = watch && follow(child.pid, watch);
  const ended = once(child, "exit").then(([status]) => ({ status, seconds: (performance.now() - start) / 1000 }));
  const [{ status, seconds }, ...streams] = await Promise.all([ended, text(child.stdout), text(child.stderr)]);
  const [output, used] = [streams.join(""), usage?.()];
  if (status !== 0 || !proof.test(output)) {
    const fault = status === 0 ? `did not print ${proof}` : "failed";
    throw new Error(`\`${[program, ...args].join(" ")}\` ${fault}:\n${output.slice(-3000)}`);
  }
  if (used?.megabytes === 0)
    throw new Error(`no process of ${program} matched ${watch} in /proc, which only Linux has`);
  return { seconds, output, ...used };
}

export const spandrel = (args, options) => measure([process.execPath, CLI, ...args], options);
