// What a run says while it can still be stopped.
import type { Listener } from "../../gate/request.js";
import { warn } from "../../process/terminal.js";

export const TERMINAL: Listener = {
  warn,
  checked(report) {
    for (const warning of report.warnings) warn(warning);
  },
};
