// The last words of a run, and its exit status. Every run under rules ends here.

import { warnedEntries } from "../../check/entries.js";
import { lostChildren } from "../../check/lost-children.js";
import { renderSkipped } from "../../check/skip/text.js";
import { renderDenials, renderSummary } from "../../check/text.js";
import { accountOf } from "../../gate/account.js";
import type { Finished } from "../../gate/result.js";
import { EXIT } from "../../process/exit-status.js";
import { note, printError, warn } from "../../process/terminal.js";

const UNFINISHED = "The run did not finish, so some of this may only have been planned.";

export function conclude({ result, wording: { program, denial }, refusals }: Finished): number {
  const { ending } = result;
  const account = accountOf(result);
  switch (ending.kind) {
    case "error":
      throw ending.error;
    case "declined":
      return EXIT.failed;
    case "interrupted":
      warn("the run was interrupted. Nothing was applied.");
      return ending.status;
    case "denied":
      if (denial) {
        const text = renderDenials(account, denial.allowCommand(), warnedEntries(account));
        denial.emit?.(text);
        note(`\n${text}\n`);
        printError(denial.headline);
      }
      return EXIT.failed;
    default: {
      for (const warning of account.warnings) warn(warning);
      const summary = renderSummary(account, program);
      const isFailed = ending.kind === "plan-failed" || ending.kind === "apply-failed";
      if (summary) note(`\n${summary}${isFailed ? `\n${UNFINISHED}` : ""}`);
      if (account.skipped) note(`\n${renderSkipped(account.skipped, ending.kind === "planned" ? "before" : "after")}`);
      const applied = ending.kind === "applied" ? result.checked : undefined;
      for (const warning of applied ? lostChildren(applied.planned.plan, applied.report) : []) warn(warning);
      const refused = refusals ?? account;
      const command = denial && refused.denials.length > 0 ? denial.allowCommand() : undefined;
      // What a backstop refused after a plan that passed is not in that plan, so it could not be left out.
      if (command) note(`\n${renderDenials(refused, refusals ? command : { ...command, skip: undefined })}`);
      return ending.status;
    }
  }
}
