// The flags that `exec` and `check` share.
import { type Command, InvalidArgumentError } from "commander";
import type { RunOptions } from "../policy/options.js";

export interface AllowFlags {
  readonly allow?: readonly string[];
  readonly allowChange?: readonly string[];
}

/** An empty value is what an unset variable in a pipeline gives. */
function withPattern(pattern: string, earlier: readonly string[] = []): string[] {
  if (pattern.trim() === "" || pattern === "--" || pattern.includes("\n"))
    throw new InvalidArgumentError("It takes one address pattern, such as `aws_db_instance.main`.");
  return [...earlier, pattern];
}

export const withAllowFlags = (command: Command): Command =>
  command
    .option("--allow <address>", "lift every deny and forbid for these resources; may be repeated", withPattern)
    .option(
      "--allow-change <address>",
      "lift a forbid for these resources, and let none be deleted; may be repeated",
      withPattern,
    );

export const optionsOf = ({ allow = [], allowChange = [] }: AllowFlags): RunOptions => ({
  allowed: allow,
  allowedChanges: allowChange,
});
