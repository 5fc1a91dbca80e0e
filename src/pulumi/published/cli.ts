import { type Captured, capture } from "../../process/capture.js";

/** Runs the `pulumi` on PATH. */
export const runPulumi = (args: readonly string[], cwd: string): Promise<Captured> =>
  capture({
    program: "pulumi",
    args: [...args, "--non-interactive"],
    cwd,
    env: { ...process.env, PULUMI_SKIP_UPDATE_CHECK: "true" },
  });
