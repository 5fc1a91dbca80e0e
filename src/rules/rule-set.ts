import type { Rule } from "./rule.js";

export interface MaxDeletes extends Pick<Rule, "includedIf" | "finalIn"> {
  readonly value: number;
  readonly file: string;
  readonly line: number;
  /** Its file is included with `only-warn`. */
  readonly isOnlyWarning?: boolean | undefined;
}

/** All that holds in one folder: its own file, what that includes, and what it inherits. */
export interface RuleSet {
  /** In the order in which they are tried. */
  readonly rules: readonly Rule[];
  /** Those of all the files, lowest first. Each holds on its own. */
  readonly maxDeletes: readonly MaxDeletes[];
  /** The paths of the files that were found, nearest first, without their includes. None if there is no file. */
  readonly files: readonly string[];
  /** What a run must tell the user, such as that a file is empty or hidden. */
  readonly warnings: readonly string[];
}
