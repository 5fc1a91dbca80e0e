// The question that a plain apply asks (opApply in internal/backend/local/backend_apply.go).

import { readLine, wasSignalled } from "../../process/run.js";
import { isSet, type Operation, purposeOf } from "./command-line.js";
import type { EngineRun } from "./engine-run.js";
import { workspaceOf } from "./installed.js";

const NO_UNDO = "There is no undo. Only 'yes' will be accepted to confirm.";

function wording(run: EngineRun, operation: Operation): [question: string, ...description: string[]] {
  const product = run.engine === "tofu" ? "OpenTofu" : "Terraform";
  const workspace = workspaceOf(run);
  const naming = (word: string): string => (workspace === "default" ? "" : ` ${word} "${workspace}"`);
  if (purposeOf(operation) === "destroy")
    return [
      `Do you really want to destroy all resources${naming("in workspace")}?`,
      `${product} will destroy all your managed infrastructure, as shown above.`,
      NO_UNDO,
    ];
  if (isSet(operation, "refresh-only"))
    return [
      `Would you like to update the ${product} state${naming("for")} to reflect these detected changes?`,
      `${product} will write these changes to the state without modifying any real infrastructure.`,
      NO_UNDO,
    ];
  return [
    `Do you want to perform these actions${naming("in workspace")}?`,
    `${product} will perform the actions described above.`,
    "Only 'yes' will be accepted to approve.",
  ];
}

export async function isApproved(run: EngineRun, operation: Operation): Promise<boolean> {
  const bold = (text: string): string => (isSet(operation, "no-color") ? text : `\x1b[1m${text}\x1b[0m`);
  const [question, ...description] = wording(run, operation);
  const answer = await readLine(`\n${bold(question)}\n  ${description.join("\n  ")}\n\n  ${bold("Enter a value:")} `);
  if (answer === undefined)
    process.stderr.write(`Error: error asking for approval: ${wasSignalled() ? "interrupted" : "EOF"}\n`);
  else if (answer !== "yes")
    process.stdout.write(`${purposeOf(operation) === "destroy" ? "Destroy" : "Apply"} cancelled.\n`);
  return answer === "yes";
}
