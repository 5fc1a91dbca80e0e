import { type Captured, capture } from "../../process/capture.js";
import { ownSession } from "../gate/session.js";

/** Runs the `pulumi` that the gate runs, or else the one on PATH. */
export const runPulumi = (args: readonly string[], cwd: string): Promise<Captured> =>
  capture({
    program: ownSession()?.program ?? "pulumi",
    args: [...args, "--non-interactive"],
    cwd,
    env: { ...process.env, PULUMI_SKIP_UPDATE_CHECK: "true" },
  });
