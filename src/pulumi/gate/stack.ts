// The stack's stored resources, asked of Pulumi on the side. No secret is decrypted for it.

import { UserError } from "../../errors/user-error.js";
import type { Command } from "../../process/run.js";
import type { State } from "../preview/preview.js";
import { exportStack } from "../state/export.js";
import { type Flag, toArgs } from "./command-line.js";

const FINDING_THE_STACK = ["cwd", "stack", "disable-integrity-checking"];

/** The resources, or why there are none to be had, as when the stack does not exist yet. */
export async function storedResources({ program, env }: Command, flags: readonly Flag[]): Promise<State[] | UserError> {
  const own = flags.filter(({ name }) => FINDING_THE_STACK.includes(name));
  const stored = await exportStack({ program, args: toArgs(own), env });
  return stored instanceof UserError
    ? new UserError(`the gate needs the stack's state, and ${stored.message}`)
    : stored;
}
