// Does what a refusal says, as a user would: pastes its lines into a shell or a file.
import { writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { expect } from "vitest";
import { run } from "../support/cli.js";
import { CLI, scratchDir, TEST_ENV } from "../support/tools.js";

/** The indented lines below the first sentence that matches. */
export function linesAfter(text: string, sentence: RegExp): string {
  const lines = text.split("\n");
  const start = lines.findIndex((line) => !line.startsWith(" ") && sentence.test(line));
  expect(start, text).not.toBe(-1);
  const rest = lines.slice(start + 1);
  return rest
    .slice(
      0,
      rest.findIndex((line) => !line.startsWith("  ")),
    )
    .join("\n");
}

/** Runs lines in a shell that has `spandrel`. */
export function paste(dir: string, lines: string, env = {}) {
  const bin = scratchDir();
  writeFileSync(join(bin, "spandrel"), `#!/bin/sh\nexec '${process.execPath}' '${CLI}' "$@"\n`, { mode: 0o755 });
  return run(dir, "sh", ["-c", lines], { ...env, PATH: bin + delimiter + TEST_ENV.PATH });
}

export function expectInOrder(text: string, ...parts: string[]): void {
  const places = parts.map((part) => text.indexOf(part));
  expect(places, text).not.toContain(-1);
  expect(places, text).toEqual(places.toSorted((a, b) => a - b));
}
