// The ways forward from a refusal that delete nothing. ways-forward.ts puts them first.

import { type CitedRule, cite } from "../lifecycle/reason.js";
import { type Address, exactPattern } from "../policy/address.js";
import { ofKind } from "../policy/reasons.js";
import { count } from "../text/numbers.js";
import { nameOrAddress } from "../text/urn.js";
import { commandWith } from "./command-with.js";
import type { Part } from "./entries.js";
import { groupBy } from "./group.js";
import { shiftInWords } from "./moves/shifts.js";
import { linesOf } from "./moves/statements.js";
import type { Delete, Report } from "./report.js";
import { canSkip } from "./skip/leave-out.js";
import { waitingRules } from "./unknown-roots.js";
import type { AllowCommand } from "./ways-forward.js";

/** More `moved` blocks than this are left to `spandrel moves`. */
const MOST_STATEMENTS = 6;
const MOST_SHIFTS = 3;

/** The deletes that a rule denies, or that are too many. */
function refusedIn({ deletes, denials }: Report): Delete[] {
  const refused = new Set(
    denials.flatMap((denial) => (denial.kind === "max-deletes" ? denial.counted : denial.resource)),
  );
  return deletes.filter(({ resource }) => refused.has(resource));
}

/** The lines for each rule whose `address` must follow an object. */
function addressesToAdd(moves: readonly { rule: CitedRule; to: Address }[]): Part[] {
  const patternOf = (to: Address): string => exactPattern(nameOrAddress(to));
  return [...groupBy(moves, ({ rule }) => [`${cite(rule)} (${rule.action})`])].flatMap(([rule, own]) => [
    `The \`address\` of ${rule} covers only the old address. Add to it:`,
    { code: own.map(({ to }) => `- '${patternOf(to).replaceAll("'", "''")}'`) },
  ]);
}

/** It gives the moves of the whole plan, or the objects that no rule guards would still be deleted. */
export function keepRenamed(report: Report, { moves }: AllowCommand): Part[] {
  const renamed = report.deletes.flatMap(({ resource, rename }) =>
    rename ? { ...rename, from: resource.change.address } : [],
  );
  const [first] = renamed;
  if (!first || !refusedIn(report).some(({ rename }) => rename)) return [];
  const isPulumi = report.engine === "pulumi";
  const [what, them] =
    renamed.length === 1
      ? [`\`${first.from}\` looks renamed to \`${first.to}\``, "the object"]
      : [`${count(renamed.length, "object")} look renamed`, "them"];
  const command: Part[] = moves ? [{ code: moves }] : [];
  const run = moves ? "run:" : "give the plan to `spandrel moves`.";
  const statements: Part[] =
    first.all.length > MOST_STATEMENTS
      ? [`${what}. For the ${isPulumi ? "aliases" : "`moved` blocks"} that keep them, ${run}`, ...command]
      : [
          `${what}. To keep ${them}, add${isPulumi ? " to the options" : ""}:`,
          { code: first.all.flatMap(linesOf) },
          `To have that written for you, and see what is still deleted, ${run}`,
          ...command,
        ];
  return [...statements, ...addressesToAdd(renamed.flatMap(({ to, outOf }) => outOf.map((rule) => ({ rule, to }))))];
}

export const extendAddress = ({ denials }: Report): Part[] =>
  addressesToAdd(
    denials.flatMap((denial) =>
      denial.kind === "move"
        ? ofKind(denial.reasons, "move").map(({ rule }) => ({ rule, to: denial.resource.change.address }))
        : [],
    ),
  );

export const undoShift = (report: Report): Part[] =>
  [...new Set(refusedIn(report).flatMap(({ shift }) => (shift ? shiftInWords(shift) : [])))].slice(0, MOST_SHIFTS);

export function waitForUnknown({ deletes }: Report): Part[] {
  const code = deletes.flatMap(({ resource, unknown }) => (unknown ? waitingRules(resource, unknown) : []));
  const sentence =
    "To wait for the unknown value, and leave the object alone if that comes out the same, add at the top of `rules`:";
  return code.length > 0 ? [sentence, { code }] : [];
}

export function skipDenied(report: Report, command: AllowCommand): Part[] {
  const { skip } = command;
  if (skip === undefined || !canSkip(report)) return [];
  const lead = "To do the rest and leave what is denied";
  if (skip === "new-plan") return [`${lead}, make the plan with \`spandrel exec --skip-denied\`.`];
  return [`${lead}:`, { code: [commandWith(command, { skipsDenied: true })] }];
}
