import { closeSync, existsSync, openSync, readFileSync, rmSync } from "node:fs";
import type { Stdio } from "./descriptors.js";

/** The standard output of a step that may be taken again. A program that reads JSON there must get only the last. */
export class HeldOutput {
  /** `path` is in the run's private folder. */
  constructor(private readonly path: string) {}

  /** What an earlier step wrote is dropped. */
  async during<Result>(step: (stdio: Stdio) => Promise<Result>): Promise<Result> {
    const file = openSync(this.path, "w", 0o600);
    try {
      return await step(["inherit", file, "inherit"]);
    } finally {
      closeSync(file);
    }
  }

  /** It resolves when all is written, since the next step writes to the same stream by itself. */
  async release(): Promise<void> {
    if (!existsSync(this.path)) return;
    const bytes = readFileSync(this.path);
    rmSync(this.path);
    await new Promise((resolve) => process.stdout.write(bytes, resolve));
  }
}
