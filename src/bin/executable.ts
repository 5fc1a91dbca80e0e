// The single executable's own entry point. It is CommonJS there, so none of these programs may await at its top level.
import { ENTRY_OPTION, type Entry } from "../distribution/self-command.js";

const PROGRAMS: Record<Entry, () => Promise<unknown>> = {
  cli: () => import("./cli.js"),
  "front-plugin": () => import("./front-plugin.js"),
  "pulumi-parameterized": () => import("./pulumi-parameterized.js"),
  "pulumi-plugin": () => import("./pulumi-plugin.js"),
  "terraform-plugin": () => import("./terraform-plugin.js"),
  "wrap-plugin": () => import("./wrap-plugin.js"),
};

const chosen = Object.entries(PROGRAMS).find(([entry]) => process.argv[2] === ENTRY_OPTION + entry)?.[1];
if (chosen) process.argv.splice(2, 1);
void (chosen ?? PROGRAMS.cli)();
