// What `spandrel moves` prints: the statements, and beside them what is still deleted and why.

import { cite } from "../../lifecycle/reason.js";
import type { Rule } from "../../rules/rule.js";
import { firstNamesAndCount } from "../../text/list.js";
import { count } from "../../text/numbers.js";
import type { Plan, PlannedResource } from "../plan.js";
import { type Doubt, pairMoves } from "./pair.js";
import { rulesLeft } from "./renames.js";
import { findShifts, shiftInWords } from "./shifts.js";
import { isRemoved } from "./sides.js";
import { linesOf, statementsOf } from "./statements.js";

const MOST_NAMED = 3;

const some = (names: readonly string[]): string => firstNamesAndCount(names, MOST_NAMED);

/** It names top-level attributes and no value, since a value or a key may be sensitive. */
function doubtInWords(doubt: Doubt): string {
  switch (doubt.kind) {
    case "twins":
      return doubt.among.length > 1
        ? `nothing tells which of ${some(doubt.among)} it is.`
        : `${some(doubt.among)} fits it, and fits another object as well.`;
    case "waits":
      return `it is known by a reference to ${doubt.on}, which is not paired.`;
    case "differs":
      return `the nearest is ${doubt.from}, which differs in ${some(doubt.attributes.map((name) => `\`${name}\``))}.`;
    case "other-module":
      return `${doubt.from} is like it, but the objects in that module have other names or values.`;
  }
}

export interface MovesText {
  /** For a configuration file. Empty if nothing is paired. */
  readonly code: string;
  readonly notes: readonly string[];
}

export function renderMoves(plan: Plan, rules: readonly Rule[]): MovesText {
  const { moves, doubts } = pairMoves(plan);
  const statements = statementsOf(moves, plan);
  const shifts = findShifts(plan);
  const paired = new Set(moves.map(({ resource }) => resource));
  const taken = new Set(moves.map(({ to }) => to));
  const spareTypes = new Set(plan.creates.filter(({ address }) => !taken.has(address)).map(({ type }) => type));
  function whyNot(resource: PlannedResource): string {
    const [shift, doubt] = [shifts.get(resource), doubts.get(resource)];
    if (shift) return shiftInWords(shift);
    if (doubt) return doubtInWords(doubt);
    const { type } = resource.change;
    return spareTypes.has(type) ? `no new ${type} can be told to be this one.` : `no new ${type} is left for it.`;
  }
  const unpaired = plan.resources.filter((each) => !paired.has(each) && (isRemoved(each) || shifts.has(each)));
  const alike = moves.filter(({ isOnlyAlike }) => isOnlyAlike);
  const unguarded = moves.flatMap(({ resource, to }) =>
    rulesLeft(rules, resource, to).map((rule) => `  ${cite(rule)} (${rule.action}): add ${to}`),
  );
  const section = (title: string, lines: readonly string[]): string[] => (lines.length > 0 ? [title, ...lines] : []);
  const written =
    plan.engine === "pulumi"
      ? `${statements.length} ${statements.length === 1 ? "alias" : "aliases"}`
      : count(statements.length, "block");
  return {
    code: statements.map((each) => linesOf(each).join("\n")).join("\n\n"),
    notes: [
      ...section(
        "Not paired, so still deleted:",
        unpaired.map((each) => `  ${each.change.address}: ${whyNot(each)}`),
      ),
      ...section(
        "Paired only because nothing else is as like them. Make sure that they are the same objects:",
        alike.map(({ resource, to }) => `  ${resource.change.address} to ${to}`),
      ),
      ...section("The `address` of these rules covers only the old address:", unguarded),
      moves.length + unpaired.length === 0
        ? "The plan removes nothing, so there is nothing to move."
        : `Paired ${moves.length.toLocaleString("en-US")} of ${count(moves.length + unpaired.length, "object")}, in ${written}.`,
    ],
  };
}
