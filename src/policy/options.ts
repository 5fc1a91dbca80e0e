// What the user adds to the rules for one run. Each option is a flag and a variable, and only this file knows both.
import { resolve } from "node:path";

export interface RunOptions {
  /** The address patterns of `--allow`, which lifts `deny` and `forbid`. */
  readonly allowed: readonly string[];
  /** Those of `--allow-change`, which lifts a `forbid` where the object stays. */
  readonly allowedChanges: readonly string[];
  /** `--skip-denied` of `exec`. */
  readonly skipsDenied?: boolean | undefined;
  /** The file of `--record`, by its full path, since a wrapper goes to other folders. */
  readonly record?: string | undefined;
}

export const NO_OPTIONS: RunOptions = { allowed: [], allowedChanges: [] };

/** The variable of each flag that lifts rules. It has one pattern a line. */
export const VARIABLE_OF = { "--allow": "SPANDREL_ALLOW", "--allow-change": "SPANDREL_ALLOW_CHANGE" } as const;
export type AllowFlag = keyof typeof VARIABLE_OF;

const SKIP_VARIABLE = "SPANDREL_SKIP_DENIED";
const RECORD_VARIABLE = "SPANDREL_RECORD";

export const OPTION_VARIABLES = [...Object.values(VARIABLE_OF), SKIP_VARIABLE, RECORD_VARIABLE];

export const patternsIn = (env: NodeJS.ProcessEnv, flag: AllowFlag): string[] =>
  (env[VARIABLE_OF[flag]] ?? "").split("\n").flatMap((line) => line.trim() || []);

export const optionsIn = (env: NodeJS.ProcessEnv): RunOptions => ({
  allowed: patternsIn(env, "--allow"),
  allowedChanges: patternsIn(env, "--allow-change"),
  skipsDenied: /^(1|true|yes|on)$/i.test(env[SKIP_VARIABLE]?.trim() ?? ""),
  record: env[RECORD_VARIABLE] ? resolve(env[RECORD_VARIABLE]) : undefined,
});

/** For a plugin, or for the `spandrel exec` that a wrapper starts. */
export const optionsAsEnv = ({ allowed, allowedChanges, skipsDenied, record }: RunOptions): NodeJS.ProcessEnv => ({
  [VARIABLE_OF["--allow"]]: allowed.join("\n") || undefined,
  [VARIABLE_OF["--allow-change"]]: allowedChanges.join("\n") || undefined,
  [SKIP_VARIABLE]: skipsDenied ? "1" : undefined,
  [RECORD_VARIABLE]: record,
});

/** For a command that is printed. */
export const optionsAsFlags = ({ allowed, allowedChanges, skipsDenied, record }: RunOptions): string[] => [
  ...(record === undefined ? [] : ["--record", record]),
  ...(skipsDenied ? ["--skip-denied"] : []),
  ...allowed.flatMap((pattern) => ["--allow", pattern]),
  ...allowedChanges.flatMap((pattern) => ["--allow-change", pattern]),
];

export const mergeOptions = (first: RunOptions, second: RunOptions): RunOptions => ({
  allowed: [...new Set([...first.allowed, ...second.allowed])],
  allowedChanges: [...new Set([...first.allowedChanges, ...second.allowedChanges])],
  skipsDenied: first.skipsDenied || second.skipsDenied,
  record: second.record ?? first.record,
});

/** Only a whole plan has the addresses that these name, what is denied, and what is deleted. */
export const optionsNeedGate = ({ allowed, allowedChanges, skipsDenied, record }: RunOptions): boolean =>
  allowed.length > 0 || allowedChanges.length > 0 || skipsDenied === true || record !== undefined;
