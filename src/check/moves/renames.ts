// The moves of a plan, as a report tells of them.
import { type Address, coversAddress } from "../../policy/address.js";
import { isAboutType, type Rule } from "../../rules/rule.js";
import type { Plan, PlannedResource } from "../plan.js";
import type { Rename } from "../report.js";
import { pairMoves } from "./pair.js";
import { statementsOf } from "./statements.js";

export function rulesLeft(rules: readonly Rule[], { change }: PlannedResource, to: Address): Rule[] {
  const covers = ({ addresses }: Rule, at: Address): boolean => addresses.some(({ value }) => coversAddress(value, at));
  const types = [change.type, change.terraform?.type ?? change.type];
  return rules.filter(
    (rule) => covers(rule, change.address) && !covers(rule, to) && types.some((type) => isAboutType(rule, type)),
  );
}

export function findRenames(plan: Plan, rules: readonly Rule[]): Map<PlannedResource, Rename> {
  const { moves } = pairMoves(plan);
  const all = statementsOf(moves, plan);
  return new Map(moves.map(({ resource, to }) => [resource, { to, outOf: rulesLeft(rules, resource, to), all }]));
}
