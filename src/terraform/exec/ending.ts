// The last words of a run: the summary, and for each denial its values and the way out.
import { basename } from "node:path";
import type { Report } from "../../check/report.js";
import { type AllowCommand, renderDenials } from "../../check/text.js";
import { UserError } from "../../errors/user-error.js";
import { realPath } from "../../files/tree.js";
import { runAside, wasSignalled } from "../../process/run.js";
import { note, printError } from "../../process/terminal.js";
import { terragruntCopy } from "../../rules/terragrunt.js";
import { isSet, type Operation, option, optionValue } from "./command-line.js";
import { type EngineRun, planningMode } from "./engine-run.js";
import { errorEvent } from "./events.js";
import { checkPlanFile, PLAN_FILE, planCommand } from "./plan-step.js";
import { secretFile } from "./prepare.js";
import { entriesByResource, NO_REPORT, type Outcome, summarize } from "./summary.js";
import { secretAssignments } from "./variables.js";

const MANY_UNITS = /^(--all|-a|--graph|--working-dir)(=|$)|^stack$/;

/** Units that share a module share its addresses, so an allowance for one must not be given to a run of all. */
function inOneUnit({ dir, stage }: EngineRun): readonly string[] | undefined {
  const [program = "", ...args] = stage.typed.command;
  const unit = basename(program) === "terragrunt" ? terragruntCopy(dir, stage.startDir)?.unit : undefined;
  if (unit === undefined) return undefined;
  const words = args
    .filter((word, at) => !MANY_UNITS.test(word) && args[at - 1] !== "--working-dir")
    .map((word) => (word === "run-all" ? "run" : word));
  return [program, ...(unit === realPath(stage.startDir) ? [] : ["--working-dir", unit]), ...words];
}

/** The command as it was typed, but for the values of variables that may be secret. */
function allowCommand(run: EngineRun, operation: Operation, { json }: Outcome): AllowCommand {
  const { allowed, command } = run.stage.typed;
  const narrowed = inOneUnit(run);
  const mayRunOthers = !narrowed && command[0] !== run.program;
  const hidden = secretAssignments(run, operation, json);
  const masked = (word: string): string =>
    hidden.reduce(
      (text, [name, value]) =>
        ["", '"', "'"].reduce(
          (each, quote) => each.replaceAll(`${name}=${quote}${value}${quote}`, () => `${name}=...`),
          text,
        ),
      word,
    );
  return {
    before: ["spandrel", "exec", ...allowed.flatMap((pattern) => ["--allow", pattern])],
    after: ["--", ...(narrowed ?? command).map(masked)],
    caution: mayRunOthers
      ? `This is in ${run.dir}. \`--allow\` holds in every folder and workspace that ${command[0]} goes to, so if there are others, run this one alone.`
      : undefined,
  };
}

/** The exit status of a run that the check has denied. */
export function refuse(
  run: EngineRun,
  operation: Operation,
  outcome: Outcome & { report: Report },
  headline: string,
): 1 {
  const denials = renderDenials(outcome.report, allowCommand(run, operation, outcome));
  if (isSet(operation, "json")) process.stdout.write(errorEvent(run.engine, "Denied by Spandrel's rules", denials));
  note(`\n${denials}\n`);
  printError(headline);
  return 1;
}

/** For what a plain run would have failed on too, with the same status. */
export function failAsEngine({ engine }: EngineRun, operation: Operation, summary: string, detail: string): 1 {
  if (isSet(operation, "json")) process.stdout.write(errorEvent(engine, summary, detail));
  else printError(`${summary}: ${detail}`);
  return 1;
}

/** A provider is told neither addresses nor what is sensitive. A plan in which the proxy denies nothing has both. */
async function checkAgain(run: EngineRun, operation: Operation): Promise<Outcome | undefined> {
  if (run.isGated || wasSignalled() || optionValue(operation, "") !== undefined) return undefined;
  if (!isSet(operation, "json")) note("Planning once more, only to show what was denied.");
  const quiet = operation.options.filter(({ name }) => !["json-into", "generate-config-out"].includes(name));
  const options = [...quiet, option("input", "false"), option("lock", "false"), option("detailed-exitcode", "false")];
  const path = secretFile(run.stage, `${PLAN_FILE}-again`);
  const { ok } = await runAside(await planCommand(run, { ...operation, options }, planningMode(run), path));
  if (!ok) return undefined;
  return checkPlanFile(run, operation, path, undefined).catch((error) => {
    if (error instanceof UserError) return undefined;
    throw error;
  });
}

export async function endRun(run: EngineRun, operation: Operation, outcome: Outcome, isDone: boolean): Promise<void> {
  summarize(run.engine, !isDone ? "unfinished" : operation.subcommand === "plan" ? "plan" : "apply", outcome);
  const refused = [...entriesByResource(outcome)].filter(([, { isRefused }]) => isRefused);
  if (refused.length === 0) return;
  const again = await checkAgain(run, operation);
  const denials = refused
    .filter(([, { address }]) => address !== undefined)
    .map(([resource, { reasons }]) => ({ kind: "change", resource, reasons }) as const);
  const report = again?.report?.denials.length ? again.report : { ...NO_REPORT, denials };
  if (report.denials.length > 0) note(`\n${renderDenials(report, allowCommand(run, operation, again ?? outcome))}`);
}
