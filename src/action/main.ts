// The GitHub Action, which action.yml starts.
import { mkdtempSync, realpathSync } from "node:fs";
import { join } from "node:path";
import * as core from "@actions/core";
import { describeFailure } from "../errors/user-error.js";
import { EXIT } from "../process/exit-status.js";
import { checkPlans } from "./check-plans.js";
import { addShims, addSpandrel } from "./path.js";

export async function main(): Promise<void> {
  try {
    // The runner empties this folder after the job.
    const scratch = mkdtempSync(join(realpathSync(process.env.RUNNER_TEMP ?? ""), "spandrel-"));
    addSpandrel(scratch);
    const patterns = core.getMultilineInput("plans");
    if (patterns.length === 0) await addShims(scratch);
    else process.exitCode = await checkPlans(patterns, scratch);
  } catch (error) {
    core.error(describeFailure(error));
    process.exitCode = EXIT.error;
  }
}
