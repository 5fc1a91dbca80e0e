// @bufbuild/cel evaluates, as it follows CEL's specification. Its parser lacks `a.?b` and `a[?b]`, so cel-js parses.

import { type CelError, type CelResult, isCelError, plan } from "@bufbuild/cel";
import { type ASTNode, Environment, ParseError } from "@marcbachmann/cel-js";
import { messageOf, UserError } from "../../errors/user-error.js";
import { count } from "../../text/numbers.js";
import type { Path } from "../../values/path.js";
import type { Value } from "../../values/value.js";
import type { Condition, Others, Truth } from "../rule.js";
import { NO_SUCH_KEY, NO_VALUE, NOT_A_RANGE, variableOf } from "./access.js";
import { ENVIRONMENT } from "./functions.js";
import { compilePattern } from "./patterns.js";
import { countingSteps, MOST_STEPS } from "./steps.js";
import { comparisonsOf, literalPatterns, loopDepth, readsOf, textOf, variablesOf } from "./syntax.js";
import { type Translation, translate } from "./translate.js";
import { createdToCel, existingToCel, TOO_FINE, toCel } from "./values.js";

export const LONGEST_CONDITION = 4096;
export const DEEPEST_LOOPS = 4;

const parser = new Environment({ enableOptionalTypes: true });

const PROBLEMS: readonly (readonly [RegExp, string])[] = [
  [
    /^(type mismatch: expected bool|found no matching overload for _\?_:_)/,
    "needs true or false, and is given neither",
  ],
  [/^found no matching overload/, "is given null, or a value of the wrong type"],
  [/^u?int (divide|modulus) by zero/, "divides by zero"],
  [/^u?int overflow/, "gives a number out of range"],
];

/** The library's own messages quote values, which may be secret. The condition's text cannot be. */
function reasonFor({ message, exprId }: CelError, { nodes }: Translation): string {
  const node = nodes[Number(exprId)];
  const problem =
    [NO_SUCH_KEY, NO_VALUE, NOT_A_RANGE, TOO_FINE].find((own) => own === message) ??
    PROBLEMS.find(([start]) => start.test(message))?.[1] ??
    "is given a value that it cannot take";
  const part = problem === NOT_A_RANGE && node?.op === "rcall" ? node.args[1] : node;
  return `${part ? `\`${textOf(part)}\`` : "it"} ${problem}`;
}

/** Thrown at every unknown, of which a plan has many, so it is made once. */
const NOT_KNOWN = new Error("a value is not known");

const NO_OTHERS: Others = { created: () => [], existing: () => [] };

function evaluatorOf(translation: Translation): Condition["evaluate"] {
  let program: ReturnType<typeof plan> | undefined;
  return (old: Value, proposed: Value, workspace?: string, others = NO_OTHERS): Truth => {
    const waitingFor: Path[] = [];
    let isUnavailable = false;
    const wait = (path: Path): never => {
      waitingFor.push(path);
      throw NOT_KNOWN;
    };
    const giveUp = (): never => {
      isUnavailable = true;
      throw NOT_KNOWN;
    };
    const run = (): CelResult => {
      program ??= plan(ENVIRONMENT, translation.expr);
      return program({
        old: variableOf(() => toCel(old, [], giveUp)),
        new: variableOf(() => toCel(proposed, [], wait)),
        workspace: variableOf(() => workspace ?? giveUp()),
        created: variableOf(() => createdToCel(others, giveUp)),
        existing: variableOf(() => existingToCel(others, giveUp)),
      });
    };
    const { result, isSpent } = countingSteps(run);
    if (typeof result === "boolean") return { kind: result ? "true" : "false" };
    if (isSpent) return { kind: "failed", reason: `it takes more than ${count(MOST_STEPS, "step")}` };
    if (!isCelError(result)) return { kind: "failed", reason: "its result is neither true nor false" };
    // Whatever else went wrong, the unknown value may yet settle the matter, as in `unknown && error`.
    if (isUnavailable) return { kind: "unavailable" };
    if (waitingFor.length > 0) return { kind: "undecided", waitingFor };
    return { kind: "failed", reason: reasonFor(result, translation) };
  };
}

function parse(text: string): ASTNode {
  if (text.length > LONGEST_CONDITION) throw new UserError(`is longer than ${LONGEST_CONDITION} characters.`);
  try {
    return parser.parse(text).ast;
  } catch (error) {
    if (!(error instanceof ParseError)) throw error;
    const where = error.range ? ` (at character ${error.range.start + 1})` : "";
    throw new UserError(`is not valid CEL: ${error.summary}${where}.`);
  }
}

/** Throws a `UserError` that ends the sentence "the condition ...". */
export function compileCondition(text: string, line: number): Condition {
  const ast = parse(text);
  const translation = translate(ast);
  if (translation.type !== "bool" && translation.type !== "dyn")
    throw new UserError(`must be true or false, but is of type ${translation.type}.`);
  if (loopDepth(ast) > DEEPEST_LOOPS) throw new UserError(`nests more than ${DEEPEST_LOOPS} loops.`);
  for (const pattern of literalPatterns(ast)) {
    try {
      compilePattern(pattern);
    } catch (error) {
      throw new UserError(`has a pattern that is neither in RE2's nor in JavaScript's syntax: ${messageOf(error)}.`);
    }
  }
  return {
    text,
    line,
    reads: readsOf(ast),
    variables: variablesOf(ast),
    comparisons: comparisonsOf(ast),
    evaluate: evaluatorOf(translation),
  };
}

/** For a text that is known to be valid. A pack has many conditions, of which a run meets few. */
export function deferCondition(text: string, line: number): Condition {
  let condition: Condition | undefined;
  const compiled = (): Condition => (condition ??= compileCondition(text, line));
  return {
    text,
    line,
    get reads() {
      return compiled().reads;
    },
    get variables() {
      return compiled().variables;
    },
    get comparisons() {
      return compiled().comparisons;
    },
    evaluate: (...args) => compiled().evaluate(...args),
  };
}
