// The report of several plans for a terminal. Its warnings are left to the caller.
import { isChecked, isQuiet, merged, namesOf, type StackReport, stacksHeadline, worstStackFirst } from "./stacks.js";
import { linesOf, paragraphs, renderText } from "./text.js";
import { type AllowCommand, allowByFlag, waysWithoutFlags } from "./ways-forward.js";

const EVERY_STACK = "A flag holds in every stack that has the address.";

/** `command` is the whole command line, so it is given once, at the end. */
export function renderStacksText(stacks: readonly StackReport[], command: AllowCommand): string {
  const nameOf = namesOf(stacks);
  const parts = worstStackFirst(stacks.filter((stack) => !isQuiet(stack))).map((stack) => {
    const body = isChecked(stack)
      ? renderText(stack.report, command, stack.engine, waysWithoutFlags)
      : `Not checked: ${stack.error}`;
    return `${paragraphs([`== ${nameOf(stack)}`])}\n${body}`;
  });
  const quiet = stacks.filter(isQuiet).map(nameOf);
  const ending = paragraphs(
    quiet.length > 0 ? [`Nothing to report: ${quiet.join(", ")}`] : [],
    allowByFlag(merged(stacks), { ...command, caution: EVERY_STACK }).flatMap(linesOf),
  );
  return [stacksHeadline(stacks), ...parts, ending].filter(Boolean).join("\n\n");
}
