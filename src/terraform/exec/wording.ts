// The engine's own part in a run's last words: the command to allow a denial, and the events of `-json`.

import { basename, isAbsolute, join } from "node:path";
import { movesCommand } from "../../check/moves/command.js";
import type { AllowCommand } from "../../check/text.js";
import { realPath } from "../../files/tree.js";
import { asUserRuns } from "../../gate/request.js";
import type { Finished, RunResult } from "../../gate/result.js";
import { printError } from "../../process/terminal.js";
import { workTreeOf } from "../../rules/originals.js";
import { isCopy, terragruntCopy } from "../../rules/terragrunt.js";
import { shellLine } from "../../text/shell.js";
import {
  argsOf,
  isSet,
  type Operation,
  option,
  optionsFor,
  optionValue,
  parseCommandLine,
  parseOperation,
} from "./command-line.js";
import type { EngineRun } from "./engine-run.js";
import { errorEvent, writeEventsInto } from "./events.js";
import type { PlanFile } from "./plan-step.js";
import { secretAssignments } from "./variables.js";

export const MANY_UNITS = /^(--all|-a|--graph|stack)$/;

/** Units that share a module share its addresses, so an allowance for one must not be given to a run of all. */
function inOneUnit({ dir, stage }: EngineRun): readonly string[] | undefined {
  const [program = "", ...args] = stage.typed.command;
  const { isShim } = stage.typed;
  const unit = isShim || basename(program) === "terragrunt" ? terragruntCopy(dir, stage.startDir)?.unit : undefined;
  // A work tree is gone when the run ends.
  if (unit === undefined || workTreeOf(unit)) return undefined;
  // A shim sees only what Terragrunt gave the engine.
  if (isShim) return ["terragrunt", "run", "--working-dir", unit, "--", ...args];
  const words = args.filter((word) => !MANY_UNITS.test(word)).map((word) => (word === "run-all" ? "run" : word));
  return [program, ...(unit === realPath(stage.startDir) ? [] : ["--working-dir", unit]), ...words];
}

function cautionFor({ dir, program, stage }: EngineRun): string | undefined {
  const [typed] = stage.typed.command;
  if (typed !== program)
    return `This is in ${dir}. \`--allow\` holds in every folder and workspace that ${typed} goes to, so if there are others, run this one alone.`;
  const here = process.cwd();
  return here === realPath(stage.startDir)
    ? undefined
    : `Another engine's run started this in ${here}. Go there first.`;
}

const MOVES_PLAN = "moves.tfplan";

/** A denied `plan` fails, and still saves its file. What a wrapper would need to plan is not known. */
function movesCommands({ dir, program, stage }: EngineRun, masked: (word: string) => string): string[] | undefined {
  const [typed, ...args] = stage.typed.command;
  const isOwn = typed === program && !args.includes("...") && !(stage.typed.isShim && isCopy(dir));
  const line = isOwn ? parseCommandLine(args, {}) : undefined;
  const operation = line && parseOperation(line, {});
  if (!line || !operation) return undefined;
  const saved = optionValue(operation, "") ?? optionValue(operation, "out");
  const path = saved && isAbsolute(saved) ? saved : join(line.chdir, saved ?? MOVES_PLAN);
  const moves = movesCommand(path, "terraform", line.chdir);
  if (saved) return [moves];
  const options = optionsFor(operation, "plan").filter(({ name }) => !/^(json|generate-config-out)/.test(name));
  const plan = argsOf({ ...operation, subcommand: "plan", options: [...options, option("out", MOVES_PLAN)] });
  return [
    shellLine([...(stage.typed.isShim ? [] : ["spandrel", "exec", "--"]), program, ...plan.map(masked)]),
    `${moves} && ${shellLine(["rm", path])}`,
  ];
}

/** The command as it was typed, but for the values of variables that may be secret. */
function allowCommand(run: EngineRun, operation: Operation, json: unknown): AllowCommand {
  const narrowed = inOneUnit(run);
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
    ...asUserRuns(run.stage, (narrowed ?? run.stage.typed.command).map(masked)),
    caution: narrowed ? undefined : cautionFor(run),
    moves: movesCommands(run, masked),
    skip: run.stage.options.skipsDenied ? undefined : optionValue(operation, "") ? "new-plan" : "flag",
  };
}

/** Tells the readers of `-json` and of `-json-into`. */
function emitError(run: EngineRun, operation: Operation, summary: string, detail: string): void {
  const event = errorEvent(run.engine, summary, detail);
  if (isSet(operation, "json")) process.stdout.write(event);
  writeEventsInto(run, operation, event);
}

export function finished(
  run: EngineRun,
  operation: Operation,
  result: RunResult<PlanFile>,
  headline = "the rules deny this plan.",
): Finished {
  const emit = (text: string): void => emitError(run, operation, "Denied by Spandrel's rules", text);
  const allow = () => allowCommand(run, operation, result.checked?.planned.json);
  return { result, wording: { program: run.engine, denial: { headline, allowCommand: allow, emit } } };
}

/** For what a plain run would have failed on too, with the same status. */
export function failAsEngine(run: EngineRun, operation: Operation, summary: string, detail: string): 1 {
  emitError(run, operation, summary, detail);
  if (!isSet(operation, "json")) printError(`${summary}: ${detail}`);
  return 1;
}
