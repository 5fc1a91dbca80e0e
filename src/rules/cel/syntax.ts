import type { ASTNode } from "@marcbachmann/cel-js";
import { ANY, type Pattern } from "../../values/path.js";
import { type Comparison, VARIABLES, type Variable } from "../rule.js";

const LOOPS = new Set(["all", "exists", "exists_one", "map", "filter"]);

function childrenOf(node: ASTNode): ASTNode[] {
  if (node.op === "value" || node.op === "id") return [];
  return [node.args as unknown].flat(2).filter((part): part is ASTNode => typeof part === "object");
}

const nodesOf = (node: ASTNode): ASTNode[] => [node, ...childrenOf(node).flatMap(nodesOf)];

export const textOf = ({ input, start, end }: ASTNode): string => input.slice(start, end);

/** The variable that a loop or `cel.bind` introduces. */
function boundBy(node: ASTNode): string | undefined {
  if (node.op !== "rcall" || !(LOOPS.has(node.args[0]) || node.args[0] === "bind")) return undefined;
  const [variable] = node.args[2];
  return variable?.op === "id" ? variable.args : undefined;
}

export function loopDepth(node: ASTNode): number {
  const outside = node.op === "rcall" && boundBy(node) !== undefined ? node.args[1] : undefined;
  return Math.max(0, ...childrenOf(node).map((child) => loopDepth(child) + (outside && child !== outside ? 1 : 0)));
}

type Scope = ReadonlyMap<string, Pattern | undefined>;

/** The path that an expression such as `new.a[0].b` names. */
function pathOf(node: ASTNode, scope: Scope): Pattern | undefined {
  if (node.op === "id") return scope.get(node.args);
  if (node.op !== "." && node.op !== ".?" && node.op !== "[]" && node.op !== "[?]") return undefined;
  const [parent, key] = node.args;
  const above = pathOf(parent, scope);
  const literal = typeof key === "string" ? key : key.op === "value" ? key.args : undefined;
  return (
    above && [...above, typeof literal === "string" ? literal : typeof literal === "bigint" ? Number(literal) : ANY]
  );
}

const STATES: Scope = new Map([
  ["old", []],
  ["new", []],
]);

/** Every node, with the paths that its variables stand for. */
function scopedNodes(node: ASTNode, scope: Scope = STATES): [ASTNode, Scope][] {
  const variable = boundBy(node);
  if (node.op !== "rcall" || variable === undefined)
    return [[node, scope], ...childrenOf(node).flatMap((child) => scopedNodes(child, scope))];
  const [name, receiver, [, ...rest]] = node.args;
  const source = (name === "bind" ? rest.shift() : receiver) ?? receiver;
  const path = pathOf(source, scope);
  const inner = new Map(scope).set(variable, path && (name === "bind" ? path : [...path, ANY]));
  return [...scopedNodes(source, scope), ...rest.flatMap((child) => scopedNodes(child, inner))];
}

const TAKE_PATHS = new Set(["pluck", "lowers", "shortens", "removes", "widens"]);

/** Of `pluck(old, "ttl.enabled")` and its like, the attribute `ttl`. The rest of such a path leaves the indexes out. */
function attributesIn(node: ASTNode, scope: Scope): Pattern[] {
  if (node.op !== "call" || !TAKE_PATHS.has(node.args[0])) return [];
  const [values, paths] = [node.args[1].slice(0, -1), node.args[1].at(-1)];
  if (!paths || !values.some((value) => pathOf(value, scope)?.length === 0)) return [];
  return (paths.op === "list" ? paths.args : [paths])
    .flatMap((path) => (path.op === "value" && typeof path.args === "string" ? [path.args.split(".", 1)] : []))
    .filter(([name]) => name !== "*");
}

/** Every path below `old` and `new` that an expression names. */
export const readsOf = (root: ASTNode): Pattern[] =>
  scopedNodes(root)
    .flatMap(([node, scope]) => [pathOf(node, scope) ?? [], ...attributesIn(node, scope)])
    .filter((path) => path.length > 0);

/** The variables that an expression names. In `new.rules.exists(old, old.on)`, `old` is the loop's own. */
export function variablesOf(root: ASTNode): Variable[] {
  const names = scopedNodes(root, new Map()).map(
    ([node, bound]) => node.op === "id" && !bound.has(node.args) && node.args,
  );
  return VARIABLES.filter((name) => names.includes(name));
}

const COMPARISONS = new Set(["==", "!=", "<", "<=", ">", ">=", "in"]);
const LITERALS: Readonly<Record<string, Comparison["literal"]>> = {
  bigint: "number",
  number: "number",
  string: "string",
  boolean: "bool",
};

export function comparisonsOf(root: ASTNode): Comparison[] {
  return scopedNodes(root).flatMap(([node, scope]) => {
    const [left, right] = childrenOf(node);
    if (!COMPARISONS.has(node.op) || !left || !right) return [];
    const compared = (side: ASTNode, other: ASTNode): Comparison[] => {
      const path = pathOf(side, scope);
      const literal = other.op === "value" ? LITERALS[typeof other.args] : undefined;
      return path && literal ? [{ path, literal, text: textOf(node) }] : [];
    };
    if (node.op !== "in") return [...compared(left, right), ...compared(right, left)];
    return right.op === "list" ? right.args.flatMap((item) => compared(left, item)) : [];
  });
}

function patternOf(node: ASTNode): ASTNode | undefined {
  if (node.op === "rcall" && node.args[0] === "matches") return node.args[2][0];
  return node.op === "call" && node.args[0] === "matches" ? node.args[1][1] : undefined;
}

/** The regular expressions that are spelt out in an expression. */
export const literalPatterns = (root: ASTNode): string[] =>
  nodesOf(root)
    .map(patternOf)
    .flatMap((pattern) => (pattern?.op === "value" && typeof pattern.args === "string" ? [pattern.args] : []));
