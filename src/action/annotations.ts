// The report in the job's log. A plan's author chose its text, and the runner obeys any line that looks like a command.
import { randomUUID } from "node:crypto";
import * as core from "@actions/core";
import { risksIn } from "../check/headline.js";
import { reportToJson } from "../check/json.js";
import { isChecked, namesOf, type StackReport, worstStackFirst } from "../check/stacks.js";
import { neutral } from "../text/neutral.js";

/** GitHub shows no more than this of each level for one step. */
const MOST_ANNOTATIONS = 10;

export function logAsText(text: string): void {
  const token = randomUUID();
  core.info(`::stop-commands::${token}\n${neutral(text)}\n::${token}::`);
}

interface Annotation {
  readonly level: "error" | "warning";
  readonly title: string;
  readonly message: string;
}

function annotationsOf(stack: StackReport, name: string): Annotation[] {
  if (!isChecked(stack)) return [{ level: "error", title: `${name}: not checked`, message: stack.error }];
  const { denials, deletes, changes, allowed } = reportToJson(stack.report, stack.engine);
  const messages = new Map([...changes, ...allowed, ...deletes].map(({ address, message }) => [address, message]));
  const passing = risksIn(stack.report).filter(({ outcome }) => outcome !== "denied");
  return [
    ...denials.map(({ message = "", ...denial }): Annotation => {
      const title = `${name}: ${"address" in denial ? denial.address : denial.kind} is denied`;
      return { level: "error", title, message };
    }),
    ...passing.map(({ resource: { change }, outcome, kind }): Annotation => {
      const title = `${name}: ${outcome} ${kind} of ${change.address}`;
      return { level: "warning", title, message: messages.get(change.address) ?? "" };
    }),
  ];
}

/** The toolkit escapes the line breaks, colons and commas of a title and a message. */
export function annotate(stacks: readonly StackReport[]): void {
  const nameOf = namesOf(stacks);
  const all = worstStackFirst(stacks).flatMap((stack) => annotationsOf(stack, nameOf(stack)));
  for (const level of ["error", "warning"] as const)
    for (const { title, message } of all.filter((each) => each.level === level).slice(0, MOST_ANNOTATIONS))
      (level === "error" ? core.error : core.warning)(neutral(message), { title: neutral(title) });
}
