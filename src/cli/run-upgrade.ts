import { isDeepStrictEqual } from "node:util";
import { UserError } from "../errors/user-error.js";
import { pulumiProjectOf } from "../layout/workspace.js";
import { note, print, styled } from "../process/terminal.js";
import { holdProviders } from "../project/files/hold.js";
import { readExport } from "../pulumi/state/export.js";
import { renderForecast } from "../report/forecast.js";
import { renderImpact } from "../report/upgrade.js";
import { isAdmitted } from "../schema/glob.js";
import { count } from "../text/numbers.js";
import { forecast } from "../upgrade/forecast/forecast.js";
import { impactOf } from "../upgrade/impact.js";
import { planUpgrade, type UpgradeRequest } from "../upgrade/plan-upgrade.js";
import { inUseOf } from "../upgrade/types-in-use.js";
import { carryOut } from "./carry-out.js";
import type { UpgradeOptions } from "./commands/upgrade.js";
import { showProgress } from "./progress.js";

export async function runUpgrade(request: UpgradeRequest & UpgradeOptions): Promise<void> {
  const project = await holdProviders(process.cwd(), showProgress());
  const resources = request.state === undefined ? undefined : await readExport(request.state);
  const upgrade = await planUpgrade(project, request, showProgress());
  const { previous, before, after } = upgrade;
  const { spec, entry } = after;
  const isListed = (type: string): boolean => isAdmitted(spec.only, type);
  const diffCommand = `spandrel diff ${previous.source}@${previous.version} ${entry.source}@${entry.version}`;
  const isSame = previous.version === entry.version && isDeepStrictEqual(previous.hashes, entry.hashes);
  if (isSame) print(`${spec.name} is already at ${entry.version}.\n`);
  else print(styled("bold", `${spec.name} ${previous.version} → ${entry.version}`), "\n");
  const forecasts = resources && (await forecast(pulumiProjectOf(project.dir, process.cwd()), upgrade, resources));
  if (forecasts) print(renderForecast(forecasts), "\n");
  const types = new Set(resources?.flatMap(({ type }) => before.resources.get(type)?.type ?? []));
  const inUse = types.size > 0 ? inUseOf(types) : undefined;
  if (!isSame) print(renderImpact(impactOf(before, after.pkg, isListed), diffCommand, inUse), "\n");
  if (request.dryRun) return note("This was a dry run: nothing was written.");
  const lost = forecasts?.filter(({ kind }) => kind === "unreadable") ?? [];
  if (lost.length > 0) {
    throw new UserError(
      `${spec.name} ${entry.version} could not read the stored state of ${count(lost.length, "resource")}, so nothing was written.\n` +
        `  Stay at ${previous.version} until each is deleted, or taken out with \`pulumi state delete\` to be imported later.`,
    );
  }
  carryOut(project, await upgrade.plan());
}
