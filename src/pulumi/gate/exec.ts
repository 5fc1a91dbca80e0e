// `spandrel exec -- pulumi ...`: decides whether a run needs the gate.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, relative, resolve } from "node:path";
import { UserError } from "../../errors/user-error.js";
import { realPath } from "../../files/tree.js";
import { ALLOW_VARIABLE, allowedIn } from "../../policy/model.js";
import { type Command, runAttached, wasSignalled } from "../../process/run.js";
import { warn } from "../../process/terminal.js";
import { findRuleSet } from "../../rules/find.js";
import { needsGate } from "../../rules/load.js";
import { isAboutType, type Rule } from "../../rules/rule.js";
import { previewOf, readEvents } from "../preview/events.js";
import { orRefusal, Plugins, pulumiProjectDir } from "../preview/plugins.js";
import { isObject, packageOf, type State } from "../preview/preview.js";
import { mayMeanPackage } from "../preview/published.js";
import { flagValue, parseCommandLine, withoutOptions } from "./command-line.js";
import { passGate } from "./gate.js";
import { checkEvents, eventLogOf, type Run, runPulumi, showSummary } from "./run.js";
import { storedResources } from "./stack.js";
import { GATED_VARIABLE } from "./variable.js";

export interface ExecOptions {
  /** The patterns of `--allow`. */
  readonly allowed: readonly string[];
  /** The words after `--` as the user typed them, for the command that a refusal prints. */
  readonly typed?: readonly string[] | undefined;
}

/** Whether a rule may be about a resource that no plugin of Spandrel's sees, and that only the gate can guard. */
function hasUnwatched(dir: string, rules: readonly Rule[], stored: readonly State[]): boolean {
  const plugins = new Plugins(dir, previewOf({ steps: [], diagnostics: [] }, stored));
  const guards = rules.filter(({ action }) => action !== "replace" && action !== "allow");
  const types = new Set(
    stored.flatMap((state) => (isObject(state) && !plugins.isBehindSpandrel(state) ? state.type : [])),
  );
  return [...types].some((type) =>
    guards.some((rule) => isAboutType(rule, type) || mayMeanPackage(rule, packageOf(type))),
  );
}

/** The plugins hold the rules by themselves. What they did is read from the run's events. */
async function runUngated(run: Run, stored: readonly State[]): Promise<number> {
  const log = eventLogOf(run, run.flags, "run");
  const status = await runPulumi(run, run.operation, log.flags);
  if (!log.path || wasSignalled()) return status;
  const checked = await orRefusal(checkEvents(run, await readEvents(log.path), stored));
  if (checked instanceof UserError) return status;
  for (const warning of checked.report.warnings) warn(warning);
  showSummary(checked.report, status);
  return status;
}

/** Runs any command of Pulumi's with the rules in force, and resolves with its exit status. */
export async function execPulumi(command: Command, options: ExecOptions): Promise<number> {
  const allowed = [...new Set([...options.allowed, ...allowedIn(command.env)])];
  const env = { ...command.env, [ALLOW_VARIABLE]: allowed.join("\n") || undefined, [GATED_VARIABLE]: undefined };
  const line = parseCommandLine(command.args, env);
  if (line.kind === "harmless") return runAttached({ ...command, env });

  const given = flagValue(line.flags, "cwd") ?? "";
  const cwd = realPath(given);
  // `pulumi destroy --stack` runs without a project.
  const dir = pulumiProjectDir(cwd) ?? cwd;
  const asGiven = resolve(given, relative(cwd, dir));
  const ruleSet = await findRuleSet(realPath(asGiven) === dir ? asGiven : dir, { engine: "pulumi" });
  const isGated = needsGate(ruleSet) || allowed.length > 0;
  if (line.kind === "refresh" && !isGated) return runAttached({ ...command, env });
  if (line.kind === "uncheckable" && isGated)
    throw new UserError(`the rules need a preview to check, and this command was not run: ${line.reason}.`);
  if (line.kind === "uncheckable" || (ruleSet.rules.length === 0 && !isGated)) {
    for (const warning of ruleSet.warnings) warn(warning);
    if (line.kind === "uncheckable" && ruleSet.rules.length > 0)
      warn(`only Spandrel's own plugins on this machine hold the rules in this run: ${line.reason}.`);
    else if (ruleSet.files.length === 0) warn(`no rules hold in ${dir}, so Pulumi runs as it is.`);
    return runAttached({ ...command, env });
  }

  const scratch = mkdtempSync(join(tmpdir(), "spandrel-gate-"));
  const run: Run = {
    // Pulumi has `--event-log` only with this.
    command: { ...command, env: { ...withoutOptions(env), PULUMI_DEBUG_COMMANDS: "true" } },
    operation: line.kind,
    flags: line.flags,
    cwd,
    dir,
    ruleSet,
    allowed,
    scratch,
    allowCommand: {
      before: ["spandrel", "exec", ...options.allowed.flatMap((pattern) => ["--allow", pattern])],
      after: ["--", ...(options.typed ?? [command.program, ...command.args])],
    },
  };
  try {
    const stored = await storedResources(run.command, run.flags);
    if (!isGated && !(stored instanceof UserError) && !hasUnwatched(dir, ruleSet.rules, stored))
      return await runUngated(run, stored);
    return await passGate(
      { ...run, command: { ...run.command, env: { ...run.command.env, [GATED_VARIABLE]: "1" } } },
      stored,
    );
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}
