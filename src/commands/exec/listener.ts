// What a run says while it can still be stopped.

import { renderAllowances, renderWarned } from "../../check/allowances.js";
import { renderSkipped } from "../../check/skip/text.js";

import type { Listener } from "../../gate/request.js";
import { note, warn } from "../../process/terminal.js";

export const TERMINAL: Omit<Listener, "passedOn"> = {
  warn,
  checked(report, goal) {
    for (const warning of report.warnings) warn(warning);
    if (report.skipped && goal === "apply") note(`\n${renderSkipped(report.skipped, "before")}`);
    if (goal !== "apply" || report.denials.length > 0) return;
    for (const text of [renderAllowances(report), renderWarned(report)]) if (text) warn(text);
  },
};
