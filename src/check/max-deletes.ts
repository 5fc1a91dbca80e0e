// Holds the deletes of a plan against each `max-deletes`.
import { isIncluded } from "../rules/rule.js";
import type { MaxDeletes } from "../rules/rule-set.js";
import { count } from "../text/numbers.js";
import type { PlannedResource } from "./plan.js";
import type { Denial } from "./report.js";

export type TooMany = Denial & { kind: "max-deletes" };

/** The limits that hold in a workspace, lowest first. Where that is never given, they all do. */
export const limitsIn = (limits: readonly MaxDeletes[], workspace: string | undefined): MaxDeletes[] =>
  limits.filter((limit) => isIncluded(limit, workspace).kind !== "false").sort((a, b) => a.value - b.value);

/** `--allow` takes a delete out of the count, but not out of that of a `final` file. Such a limit comes first. */
export const exceededLimits = (
  limits: readonly MaxDeletes[],
  sent: readonly PlannedResource[],
  allowed: ReadonlySet<PlannedResource>,
): TooMany[] =>
  limits
    .toSorted((a, b) => Number(b.finalIn !== undefined) - Number(a.finalIn !== undefined))
    .map((limit): TooMany => {
      const counted = limit.finalIn === undefined ? sent.filter((each) => !allowed.has(each)) : sent;
      return { kind: "max-deletes", limit, counted };
    })
    .filter(({ limit, counted }) => counted.length > limit.value);

export const tooManyDeletes = ({ limit, counted }: TooMany): string =>
  `${count(counted.length, "object")} would be deleted, and \`max-deletes\` at ${limit.file}:${limit.line} permits ${limit.value}.`;
