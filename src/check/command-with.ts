// The command that was run, once more, with what would let it go ahead.
import { mergeOptions, NO_OPTIONS, optionsAsEnv, optionsAsFlags, type RunOptions } from "../policy/options.js";
import { shellLine } from "../text/shell.js";

/** A command, split where another flag would go. */
export interface SplitCommand {
  readonly before: readonly string[];
  readonly after: readonly string[];
  /** Only of a command that came through a shim, which takes no flags: what its variables have set. */
  readonly variables?: RunOptions | undefined;
}

export function commandWith({ before, after, variables }: SplitCommand, more: Partial<RunOptions> = {}): string {
  const added = { ...NO_OPTIONS, ...more };
  if (!variables) return shellLine([...before, ...optionsAsFlags(added), ...after]);
  const set = Object.entries(optionsAsEnv(mergeOptions(variables, added))).flatMap(([name, value]) =>
    value === undefined ? [] : `${name}=${shellLine([value])}`,
  );
  return [...set, shellLine([...before, ...after])].join(" ");
}
