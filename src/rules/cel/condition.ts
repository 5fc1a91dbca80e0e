import { createContext, Script } from "node:vm";
import { EvaluationError, type ParseResult } from "@marcbachmann/cel-js";
import { messageOf, UserError } from "../../errors/user-error.js";
import type { Path } from "../../values/path.js";
import type { Value } from "../../values/value.js";
import type { Condition, Outcome } from "../rule.js";
import { conditionEnvironment } from "./environment.js";
import { comparisonsOf, literalPatterns, loopDepth, nodesOf, readsOf, withNullAwareHas } from "./syntax.js";
import { toCel, Unreadable } from "./values.js";

export const LONGEST_CONDITION = 4096;
export const DEEPEST_LOOPS = 4;
export const MOST_SECONDS = 2;

const environment = conditionEnvironment();

/** Only a script's timeout can interrupt a runaway loop or regular expression. No user's text is run as script. */
const CALL = new Script("work()");
const stage = createContext({ work: undefined });

function withinTimeLimit(work: () => unknown): unknown {
  stage.work = work;
  try {
    return CALL.runInContext(stage, { timeout: MOST_SECONDS * 1000 });
  } finally {
    stage.work = undefined;
  }
}

const FAULTS: Readonly<Record<string, string>> = {
  no_such_key: "reads a key that is not there, or reads inside null",
  no_such_overload: "is given null, or a value of the wrong type",
  no_matching_overload: "is given null, or a value of the wrong type",
  invalid_comprehension_range: "is null, or is not a list or a map",
  invalid_logical_operand: "is neither true nor false",
  invalid_condition_type: "is neither true nor false",
};

/** The library's own messages quote values, which may be secret. Its codes and the condition's text cannot be. */
function reasonFor(error: unknown, source: string): string {
  if (error instanceof Unreadable) return error.message;
  if (error instanceof EvaluationError) {
    const part = error.node ? `\`${source.slice(error.node.start, error.node.end)}\`` : "it";
    return `${part} ${FAULTS[error.code] ?? `fails (${error.code.replaceAll("_", " ")})`}`;
  }
  const timedOut = (error as { code?: unknown } | null)?.code === "ERR_SCRIPT_EXECUTION_TIMEOUT";
  return timedOut ? `it ran for more than ${MOST_SECONDS} seconds` : "a function in it was given a value out of range";
}

function evaluate(program: ParseResult, old: Value, proposed: Value, workspace: string | undefined): Outcome {
  const waitingFor: Path[] = [];
  let isUnavailable = false;
  const variables = {
    get old(): unknown {
      return toCel(old, [], () => {
        isUnavailable = true;
      });
    },
    get new(): unknown {
      return toCel(proposed, [], (path) => void waitingFor.push(path));
    },
    get workspace(): string {
      if (workspace !== undefined) return workspace;
      isUnavailable = true;
      throw new Unreadable("the workspace is not known");
    },
  };
  try {
    const result = withinTimeLimit(() => program(variables));
    if (typeof result === "boolean") return { kind: result ? "true" : "false" };
    return { kind: "failed", reason: "its result is neither true nor false" };
  } catch (error) {
    // Whatever else went wrong, the unknown value may yet settle the matter, as in `unknown && error`.
    if (isUnavailable) return { kind: "unavailable" };
    if (waitingFor.length > 0) return { kind: "undecided", waitingFor };
    return { kind: "failed", reason: reasonFor(error, program.ast.input) };
  }
}

function refuseInvalid(text: string): void {
  if (text.length > LONGEST_CONDITION) throw new UserError(`is longer than ${LONGEST_CONDITION} characters.`);
  const { valid, type, error } = environment.check(text);
  if (!valid) {
    const where = error?.range ? ` (at character ${error.range.start + 1})` : "";
    const hint = error?.code === "unknown_variable" ? " An attribute is read as `old.NAME` or `new.NAME`." : "";
    throw new UserError(`is not valid CEL: ${error?.summary ?? messageOf(error)}${where}.${hint}`);
  }
  if (type !== "bool" && type !== "dyn") throw new UserError(`must be true or false, but is of type ${type}.`);
}

/** Throws a `UserError` that ends the sentence "the condition ...". */
export function compileCondition(text: string, line: number): Condition {
  refuseInvalid(text);
  const { ast } = environment.parse(text);
  if (loopDepth(ast) > DEEPEST_LOOPS) throw new UserError(`nests more than ${DEEPEST_LOOPS} loops.`);
  for (const pattern of literalPatterns(ast)) {
    try {
      new RegExp(pattern);
    } catch (error) {
      throw new UserError(`has a pattern that is not in JavaScript's syntax: ${messageOf(error)}.`);
    }
  }
  const program = environment.parse(withNullAwareHas(text, ast));
  return {
    text,
    line,
    reads: readsOf(ast),
    readsNew: nodesOf(ast).some((node) => node.op === "id" && node.args === "new"),
    comparisons: comparisonsOf(ast),
    evaluate: (old, proposed, workspace) => evaluate(program, old, proposed, workspace),
  };
}
