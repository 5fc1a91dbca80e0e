// The fewest `moved` blocks or aliases that make some moves, and their text.

import type { Address } from "../../policy/address.js";
import { isKey, stepsOf } from "../../text/address.js";
import { isUrn, parseUrn } from "../../text/urn.js";
import { groupBy } from "../group.js";
import type { Plan } from "../plan.js";
import type { Move } from "./pair.js";

/** One block or alias. It may be of a whole module, of all instances of a block, or of a component. */
export interface Statement {
  readonly from: Address;
  readonly to: Address;
}

/** What an address lies in, outermost first, each with the rest of the address. */
function containersOf(address: Address): { container: string; rest: string }[] {
  const steps = stepsOf(address);
  const ends: number[] = [];
  let at = 0;
  while (/^\.?module$/.test(steps[at] ?? "")) {
    at += 2;
    ends.push(at);
    if (isKey(steps[at])) ends.push(++at);
  }
  if (isKey(steps.at(-1))) ends.push(steps.length - 1);
  return ends.map((end) => ({ container: steps.slice(0, end).join(""), rest: steps.slice(end).join("") }));
}

const namesIn = (address: Address): string[] => containersOf(address).map(({ container }) => container);

function terraformWholes({ resource, to }: Move): Statement[] {
  const targets = new Map(containersOf(to).map(({ container, rest }) => [rest, container]));
  return containersOf(resource.change.address).flatMap(({ container: from, rest }) => {
    const target = targets.get(rest);
    return target === undefined || target === from ? [] : { from, to: target };
  });
}

function ancestorsOf(urn: Address, { componentOf }: Plan): Address[] {
  const found = new Set<Address>();
  for (let at = componentOf?.(urn); at !== undefined && !found.has(at); at = componentOf?.(at)) found.add(at);
  return [...found];
}

/** A child inherits an alias, in which its parent's old name takes the place of the new one (inheritedChildAlias). */
function pulumiWholes({ resource, to }: Move, plan: Plan): Statement[] {
  const [olds, news] = [ancestorsOf(resource.change.address, plan), ancestorsOf(to, plan)];
  const found: Statement[] = [];
  let child = { from: resource.change.address, to };
  for (const [depth, from] of olds.entries()) {
    const parent = { from, to: news[depth] ?? "" };
    const [old, now, oldParent, newParent] = [child.from, child.to, parent.from, parent.to].map(parseUrn);
    if (!old || !now || !oldParent || !newParent || old.token !== now.token || oldParent.token !== newParent.token)
      break;
    const inherited = now.name.startsWith(newParent.name)
      ? oldParent.name + now.name.slice(newParent.name.length)
      : now.name;
    if (inherited !== old.name) break;
    found.unshift(parent);
    child = parent;
  }
  return found;
}

/**
 * One statement stands for many only if it moves exactly those: all that the old container holds goes to the new one,
 * which gets nothing else. The engine also refuses a move from what is still declared (refactoring/move_validate.go).
 */
export function statementsOf(moves: readonly Move[], plan: Plan): Statement[] {
  if (moves.length === 0) return [];
  const isPulumi = plan.engine === "pulumi";
  const around = (address: Address): string[] => (isPulumi ? ancestorsOf(address, plan) : namesIn(address));
  const keyOf = ({ from, to }: Statement): string => JSON.stringify([from, to]);
  const wholes = new Map(moves.map((move) => [move, isPulumi ? pulumiWholes(move, plan) : terraformWholes(move)]));
  const shares = groupBy(moves, (move) => wholes.get(move)?.map(keyOf) ?? []);
  const stored = groupBy(new Set(plan.resources.map(({ change }) => change.address)), (address) => [
    address,
    ...around(address),
  ]);
  const arriving = groupBy(moves, ({ to }) => around(to));
  const isWhole = (whole: Statement): boolean => {
    const count = shares.get(keyOf(whole))?.length;
    const isFree = !stored.has(whole.to) && arriving.get(whole.to)?.length === count;
    return isFree && stored.get(whole.from)?.length === count && plan.declares?.(whole.from) !== true;
  };
  const statements = moves.map(
    (move) => wholes.get(move)?.find(isWhole) ?? { from: move.resource.change.address, to: move.to },
  );
  return [...new Map(statements.map((each) => [keyOf(each), each])).values()];
}

/** JSON leaves the separators of lines and paragraphs as they are, and in JavaScript they end a comment. */
const quoted = (text: string): string =>
  JSON.stringify(text).replace(/[\u2028\u2029]/g, (char) => `\\u${char.charCodeAt(0).toString(16)}`);

function aliasOf({ from, to }: Statement): string[] {
  const [{ name }, { name: newName, token }] = [parseUrn(from), parseUrn(to)];
  const isSamePlace = from.slice(0, -name.length) === to.slice(0, -newName.length);
  return [
    `// ${quoted(newName)} (${quoted(token).slice(1, -1)})`,
    `aliases: [${isSamePlace ? `{ name: ${quoted(name)} }` : quoted(from)}]`,
  ];
}

/** An engine writes an address as HCL reads it, with `$${` in a key for `${`. */
export const linesOf = (statement: Statement): string[] =>
  isUrn(statement.from)
    ? aliasOf(statement)
    : ["moved {", `  from = ${statement.from}`, `  to   = ${statement.to}`, "}"];
