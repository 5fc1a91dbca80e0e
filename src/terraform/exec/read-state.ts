// Reads a state, from a file or from the engine. Each gives the state, or why there is none to be had.
import { messageOf, UserError } from "../../errors/user-error.js";
import type { Captured } from "../../process/capture.js";
import { readLargeText } from "../../schema/dump-file.js";
import { parseState, type State } from "../plan/state.js";

const NO_STATE: State = { objects: [], dataSources: [], blocks: [] };

/** The engine leaves an empty file where it has only taken the lock. */
export async function readStateFile(path: string, name = path): Promise<State | UserError> {
  const refusal = (cause: string): UserError => new UserError(`cannot read ${name}: ${cause}.`);
  try {
    const text = await readLargeText(path, refusal);
    return text.trim() === "" ? NO_STATE : parseState(text, name);
  } catch (error) {
    return error instanceof UserError ? error : refusal(messageOf(error));
  }
}

/** `ask` runs `program` with these words. The command takes no lock, and prints nothing if there is no state yet. */
export async function pullState(
  program: string,
  ask: (words: string[]) => Promise<Captured>,
): Promise<State | UserError> {
  const command = `\`${program} state pull\``;
  const { ok, stdout, stderr } = await ask(["state", "pull"]);
  if (!ok) return new UserError(`${command} failed:\n${stderr.trim()}`);
  return /^\{/m.test(stdout) ? parseState(stdout, `the output of ${command}`) : NO_STATE;
}
