// What a flag or a variable lifts in a run. A leftover `SPANDREL_ALLOW='*'` must be noticed before anything is deleted.

import { cite } from "../lifecycle/reason.js";
import { VARIABLE_OF } from "../policy/options.js";
import { firstNames } from "../text/list.js";
import { noBackupInWords } from "./backups.js";
import { kindsInWords, risksIn } from "./headline.js";
import type { Report } from "./report.js";

/** One line for each resource. Undefined if no rule is lifted. */
export function renderAllowances({ deletes, changes }: Report): string | undefined {
  const lines = [...deletes, ...changes].flatMap(({ resource, reasons }) => {
    const { change, cause } = resource;
    const rules = reasons.flatMap((reason) =>
      reason.kind === "lifted" && !reason.by ? `${cite(reason.rule)} (${reason.rule.action})` : [],
    );
    const fate = cause !== undefined ? "deleted" : change.action === "create" ? "created" : "changed";
    const lifted = [...new Set(rules)].join(" and ");
    if (lifted === "") return [];
    const isChange = reasons.some((reason) => reason.kind === "lifted" && reason.flag === "--allow-change");
    const variable = VARIABLE_OF[isChange ? "--allow-change" : "--allow"];
    const noBackup = cause === undefined ? undefined : noBackupInWords(resource);
    return `  ${change.address}: it will be ${fate}, since a flag or ${variable} lifts ${lifted}.${noBackup ? ` ${noBackup}` : ""}`;
  });
  return lines.length === 0 ? undefined : ["an allowance is in force for this run.", ...new Set(lines)].join("\n");
}

const MOST_NAMED = 10;

/** What a rule only warns of. The summary says more, but only when it is too late. Undefined if there is nothing. */
export function renderWarned(report: Report): string | undefined {
  const warned = risksIn(report).filter(({ outcome }) => outcome === "warned");
  const names = firstNames(
    warned.map(({ resource }) => resource.change.address),
    MOST_NAMED,
  );
  return warned.length === 0 ? undefined : `the rules warn of ${kindsInWords(warned)} in this plan: ${names}.`;
}
