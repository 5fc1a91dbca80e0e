import type { Command } from "commander";

/** In the order of `--help`. Each file imports its heavy code only when its command runs. */
export const COMMANDS: readonly Promise<{ register(program: Command): void }>[] = [
  import("./commands/init.js"),
  import("./commands/add.js"),
  import("./commands/install.js"),
  import("./commands/remove.js"),
  import("./commands/schema.js"),
  import("./commands/diff.js"),
  import("./commands/rules.js"),
  import("./commands/check.js"),
  import("./commands/moves.js"),
  import("./commands/upgrade.js"),
  import("./commands/exec.js"),
  import("./commands/shim.js"),
  import("./commands/wrap.js"),
  import("./commands/unwrap.js"),
  import("./commands/register.js"),
  import("./commands/doctor.js"),
];
