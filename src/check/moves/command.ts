import { join } from "node:path";
import { shellLine } from "../../text/shell.js";
import type { Plan } from "../plan.js";

/** The line for a shell. Blocks can be appended to a file of the root module in `dir`, and aliases cannot. */
export function movesCommand(plan: string, engine: Plan["engine"], dir = "."): string {
  const command = shellLine(["spandrel", "moves", /^-./.test(plan) ? `./${plan}` : plan]);
  return engine === "pulumi" ? command : `${command} >> ${shellLine([join(dir, "moved.tf")])}`;
}
