import type { Command } from "commander";

/** In the order of `--help`. Each file imports its heavy code only when its command runs. */
export const COMMANDS: readonly Promise<{ register(program: Command): void }>[] = [
  // One line a command.
];
