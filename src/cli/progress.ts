import { SingleBar } from "cli-progress";
import { note, warn } from "../process/terminal.js";
import type { Report } from "../registry/progress.js";
import { neutral } from "../text/neutral.js";

const megabytes = (bytes: number): string => (bytes / 1e6).toFixed(1);

const amount = (received: number, total: number | undefined): string =>
  `${megabytes(received)}${total ? `/${megabytes(total)}` : ""} MB`;

function startBar(label: string, total: number | undefined): SingleBar {
  const format = total ? "[{bar}] {percentage}% {amount} {label}" : "{amount} {label}";
  // With `linewrap`, the library cuts long lines itself and leaves the terminal's modes alone.
  const bar = new SingleBar({ format, stream: process.stderr, barsize: 24, clearOnComplete: true, linewrap: true });
  bar.start(total ?? 0, 0, { label: neutral(label), amount: amount(0, total) });
  return bar;
}

/** Shows downloads on stderr: as a bar on a terminal, and as plain lines elsewhere. */
export function showProgress(): Report {
  let bar: SingleBar | undefined;
  return (event) => {
    switch (event.kind) {
      case "download-start":
        if (process.stderr.isTTY && process.env.TERM !== "dumb") bar = startBar(event.label, event.total);
        else note(`Downloading ${event.label}${event.total ? ` (${megabytes(event.total)} MB)` : ""}`);
        return;
      case "download-bytes":
        return bar?.update(event.received, { amount: amount(event.received, event.total) });
      case "download-end":
        bar?.stop();
        bar = undefined;
        if (event.outcome === "done") note(`Downloaded ${event.label} (${megabytes(event.received)} MB)`);
        return;
      case "retry":
        return warn(`${event.label}: ${event.reason}; trying again (${event.attempt} of ${event.attempts})`);
      case "note":
        return note(event.message);
      case "warning":
        return warn(event.message);
    }
  };
}
