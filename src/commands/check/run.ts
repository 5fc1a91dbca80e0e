// `spandrel check`: one plan or several, in the format that was asked for.
import { reportToJson } from "../../check/json.js";
import { renderMarkdown } from "../../check/markdown.js";
import { movesCommand } from "../../check/moves/command.js";
import { classifyBytes, readPlanBytes } from "../../check/plan-file.js";
import { isChecked, type StackReport, warningsOf, worstStackFirst } from "../../check/stacks.js";
import { renderStacksMarkdown } from "../../check/stacks-markdown.js";
import { renderStacksText } from "../../check/stacks-text.js";
import { renderText } from "../../check/text.js";
import type { AllowCommand } from "../../check/ways-forward.js";
import { EXIT } from "../../process/exit-status.js";
import { checkFile } from "./check-file.js";
import { checkStacks, type StacksRequest, statusOfStacks } from "./check-stacks.js";
import { findPlans, isFolder } from "./find-plans.js";

export type Format = "text" | "json" | "markdown";

type Request = Omit<StacksRequest, "plans" | "top" | "rulesTop">;

interface Printed {
  readonly output: string;
  readonly warnings: readonly string[];
  readonly status: number;
}

async function checkOne(plan: string, request: Request, format: Format, command: AllowCommand): Promise<Printed> {
  const [name, path] = plan === "-" ? ["standard input", undefined] : [plan, plan];
  const result = await checkFile({
    ...request,
    file: classifyBytes(await readPlanBytes(plan, name), name),
    name,
    path,
  });
  const { report, engine } = result;
  const moves = path === undefined ? undefined : [movesCommand(path, report.engine)];
  const output = {
    text: () => renderText(report, { ...command, moves, skip: "new-plan" }, engine),
    json: () => JSON.stringify(reportToJson(report, engine), null, 2),
    markdown: () => renderMarkdown(result, command),
  }[format]();
  return { output, warnings: report.warnings, status: report.denials.length > 0 ? EXIT.failed : EXIT.success };
}

const stackToJson = (stack: StackReport): unknown =>
  isChecked(stack) ? { stack: stack.stack, plan: stack.plan, ...reportToJson(stack.report, stack.engine) } : stack;

/** `command` is the command line, for the advice that repeats it. */
export async function runCheck(
  names: readonly string[],
  request: Request,
  format: Format,
  command: AllowCommand,
): Promise<Printed> {
  const [first = ""] = names;
  if (names.length === 1 && (first === "-" || !isFolder(first))) return checkOne(first, request, format, command);
  const top = process.cwd();
  const stacks = await checkStacks({ ...request, plans: findPlans(names, top), top, rulesTop: top });
  const output = {
    text: () => renderStacksText(stacks, command),
    json: () => JSON.stringify({ stacks: worstStackFirst(stacks).map(stackToJson) }, null, 2),
    markdown: () => renderStacksMarkdown(stacks, command),
  }[format]();
  const unchecked = stacks.flatMap((stack) =>
    isChecked(stack) ? [] : `${stack.plan} was not checked: ${stack.error}`,
  );
  const warnings = [...warningsOf(stacks), ...(format === "text" ? [] : unchecked)];
  return { output, warnings, status: statusOfStacks(stacks) };
}
