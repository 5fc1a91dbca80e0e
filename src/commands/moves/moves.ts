// `spandrel moves`: from a plan of any kind to what keeps its renamed objects.

import { type MovesText, renderMoves } from "../../check/moves/text.js";
import { classifyBytes, readPlanBytes } from "../../check/plan-file.js";
import { NO_OPTIONS } from "../../policy/options.js";
import { openPlan } from "../check/check-file.js";

/** `path` is `-` for standard input. */
export async function movesIn(path: string): Promise<MovesText> {
  const name = path === "-" ? "standard input" : path;
  const { plan, ruleSets } = await openPlan({
    file: classifyBytes(await readPlanBytes(path, name), name),
    name,
    path: path === "-" ? undefined : path,
    rules: [],
    options: NO_OPTIONS,
    workspace: undefined,
    isAppliedThroughExec: false,
  });
  return renderMoves(
    plan,
    ruleSets.flatMap(({ rules }) => rules),
  );
}
