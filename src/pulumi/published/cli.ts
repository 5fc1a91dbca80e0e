import { execFile } from "node:child_process";
import { promisify } from "node:util";

const LONGEST_OUTPUT = 500 * 1024 * 1024;

/** Runs the `pulumi` on PATH. A failure rejects with an error that has its `stderr`. */
export const runPulumi = (args: readonly string[], cwd: string): Promise<{ stdout: string }> =>
  promisify(execFile)("pulumi", [...args, "--non-interactive"], {
    cwd,
    env: { ...process.env, PULUMI_SKIP_UPDATE_CHECK: "true" },
    maxBuffer: LONGEST_OUTPUT,
  });
