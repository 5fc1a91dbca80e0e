// The file of `--record`. Runs can share it, since each adds its line with one write to a file that is open for appending.
import { openSync, writeFileSync } from "node:fs";
import { codeOf, messageOf, UserError } from "../../../errors/user-error.js";
import { holdSignals } from "../../../process/run.js";
import { lineOf, type Recorded } from "./line.js";

/** It throws before anything is run if the file cannot be opened. The function returned adds the run's line. */
export function openRecord(path: string): (run: Recorded) => void {
  let descriptor: number;
  try {
    descriptor = openSync(path, "a");
  } catch (error) {
    const cause = codeOf(error) === "ENOENT" ? "its folder does not exist" : messageOf(error);
    throw new UserError(`cannot open the record ${path}: ${cause}. Nothing was run.`);
  }
  // From here on Ctrl-C must not end this process before the line is written.
  holdSignals();
  return (run) => {
    const line = JSON.stringify(lineOf(run));
    try {
      writeFileSync(descriptor, `${line}\n`);
    } catch (error) {
      throw new UserError(
        `the run is over, but cannot be added to ${path}: ${messageOf(error)}. Its line is:\n${line}`,
      );
    }
  };
}
