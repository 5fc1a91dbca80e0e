// The report of several plans as one comment on a pull request.
import { count } from "../text/numbers.js";
import { headline } from "./headline.js";
import { code, fitted, MOST_BYTES, reportBlocks, sentence, sizeOf, warningItem } from "./markdown.js";
import {
  isChecked,
  isQuiet,
  namesOf,
  type StackReport,
  stacksHeadline,
  warningsOf,
  worstStackFirst,
} from "./stacks.js";
import type { AllowCommand } from "./ways-forward.js";

const QUIET_BYTES = 6000;
const WARNING_BYTES = 4000;

/** Where room is short, a stack takes this share of what is left, so that several of the worst are shown in full. */
const SHARE = 1 / 4;

const IN_TEXT = "`--format text` has them all.";

function quietLine(names: readonly string[]): string[] {
  if (names.length === 0) return [];
  const shown = fitted(names, QUIET_BYTES, code);
  const rest = names.length > shown.length ? ` and ${names.length - shown.length} more` : "";
  return [`Nothing to report: ${shown.join(", ")}${rest}`];
}

function warningBlocks(warnings: readonly string[]): string[] {
  if (warnings.length === 0) return [];
  const shown = fitted(warnings, WARNING_BYTES, warningItem);
  const left = warnings.length - shown.length;
  return [
    `### Warnings (${warnings.length})`,
    ...shown,
    ...(left > 0 ? [`${left} more would not fit. ${IN_TEXT}`] : []),
  ];
}

/** Every stack keeps its heading and its headline for as long as those fit. The details go to the worst. */
export function renderStacksMarkdown(
  stacks: readonly StackReport[],
  command: AllowCommand,
  title = "Spandrel check",
): string {
  const nameOf = namesOf(stacks);
  const start = [`## ${sentence(title)}`, `**${stacksHeadline(stacks)}**`];
  const end = [...quietLine(stacks.filter(isQuiet).map(nameOf)), ...warningBlocks(warningsOf(stacks))];
  const loud = worstStackFirst(stacks.filter((stack) => !isQuiet(stack)));
  const headOf = (stack: StackReport): string =>
    `### ${code(nameOf(stack))}\n\n${isChecked(stack) ? headline(stack.report) : `**Not checked:** ${sentence(stack.error)}`}`;
  const detailsOf = (stack: StackReport, room: number): string =>
    isChecked(stack)
      ? reportBlocks({ ...stack, report: { ...stack.report, warnings: [] } }, command, "####", room).join("\n\n")
      : "";

  let room = MOST_BYTES - sizeOf([...start, ...end].join("\n\n"));
  const heads = fitted(loud, room, headOf);
  room -= sizeOf(heads.join("\n\n"));
  const whole = loud.map((stack) => detailsOf(stack, MOST_BYTES));
  const isShort = sizeOf(whole.join("\n\n")) > room;
  let cut = loud.length - heads.length;
  const parts = loud.slice(0, heads.length).flatMap((stack, index) => {
    const details = isShort ? detailsOf(stack, room * SHARE) : (whole[index] ?? "");
    const fits = !isShort || sizeOf(details) <= room * 2 * SHARE;
    if (fits) room -= sizeOf(details);
    else if (details) cut++;
    return [heads[index] ?? "", fits ? details : ""];
  });
  const left = cut > 0 ? [`The details of ${count(cut, "stack")} would not fit. ${IN_TEXT}`] : [];
  return [...start, ...parts, ...left, ...end].filter(Boolean).join("\n\n");
}
