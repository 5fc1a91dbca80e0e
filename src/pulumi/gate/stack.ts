// The stack's stored resources, asked of Pulumi on the side. No secret is decrypted for it.

import { UserError } from "../../errors/user-error.js";
import { capture } from "../../process/capture.js";
import type { Command } from "../../process/run.js";
import type { State } from "../preview/preview.js";
import { parseExport } from "../state/export.js";
import { type Flag, toArgs } from "./command-line.js";

const FINDING_THE_STACK = ["cwd", "stack", "disable-integrity-checking"];

/** The resources, or why there are none to be had, as when the stack does not exist yet. */
export async function storedResources({ program, env }: Command, flags: readonly Flag[]): Promise<State[] | UserError> {
  const own = flags.filter(({ name }) => FINDING_THE_STACK.includes(name));
  const { ok, stdout, stderr } = await capture({
    program,
    args: ["stack", "export", "--non-interactive", ...toArgs(own)],
    env: Object.fromEntries(Object.entries(env).filter(([name]) => !name.startsWith("PULUMI_OPTION_"))),
  });
  if (ok) return parseExport(stdout, "the output of `pulumi stack export`");
  return new UserError(`the gate needs the stack's state, and \`pulumi stack export\` failed:\n${stderr.trim()}`);
}
