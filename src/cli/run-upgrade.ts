import { openProject } from "../project/project.js";
import { renderOutcome } from "../report/upgrade.js";
import { matchesGlob } from "../schema/glob.js";
import { outcomeOf } from "../upgrade/outcome.js";
import { planUpgrade, type UpgradeRequest } from "../upgrade/plan-upgrade.js";
import { carryOut } from "./carry-out.js";
import type { UpgradeOptions } from "./commands/upgrade.js";
import { showProgress } from "./progress.js";
import { note, print, styled } from "./terminal.js";

export async function runUpgrade(request: UpgradeRequest & UpgradeOptions): Promise<void> {
  const project = openProject(process.cwd());
  const upgrade = await planUpgrade(project, request, showProgress());
  const { previous, before, after } = upgrade;
  const { spec, entry } = after;
  const isListed = (type: string): boolean =>
    spec.only.length === 0 || spec.only.some((glob) => matchesGlob(glob, type));
  const diffCommand = `spandrel diff ${previous.source}@${previous.version} ${entry.source}@${entry.version}`;
  print(styled("bold", `${spec.name} ${previous.version} → ${entry.version}`), "\n");
  print(renderOutcome(outcomeOf(before, after.pkg, isListed), diffCommand), "\n");
  if (request.dryRun) note("This was a dry run: nothing was written.");
  else carryOut(project, await upgrade.plan());
}
