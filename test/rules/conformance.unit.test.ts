// The conformance cases of CEL's specification, each run as a condition.
import { getConformanceSuite } from "@bufbuild/cel-spec/testdata/tests.js";
import { expect, test } from "vitest";
import { UserError } from "../../src/errors/user-error.js";
import { compileCondition } from "../../src/rules/cel/condition.js";

/** A state holds no protobuf message, and conditions have none of these extensions. */
const LEFT_OUT = /^(proto[23].*|enums|dynamic|wrappers|namespace|unknowns|macros2|(block|math|encoders)_ext)$/;
const MESSAGE = /TestAllTypes|google\.protobuf\.\w+\{|cel\.expr/;

function literalOf({ kind }) {
  const spell = {
    nullValue: () => "null",
    boolValue: String,
    int64Value: String,
    typeValue: String,
    uint64Value: (value) => `${value}u`,
    doubleValue: (value) => `double("${value}")`,
    stringValue: JSON.stringify,
    bytesValue: (value) => `b"${Buffer.from(value).toString("hex").replaceAll(/../g, "\\x$&")}"`,
    listValue: ({ values }) => `[${values.map(literalOf)}]`,
    mapValue: ({ entries }) => `{${entries.map(({ key, value }) => `${literalOf(key)}: ${literalOf(value)}`)}}`,
  };
  return spell[kind.case]?.(kind.value) ?? "cel.expr";
}

/** The case as a condition that is true if it gives the expected value, and the outcome that it should have. */
function conditionOf({ expr, bindings, resultMatcher: { case: kind, value } }) {
  const result = kind === "value" ? literalOf(value) : kind === "typedResult" ? literalOf(value.result) : "true";
  const fails = kind === "evalError" || kind === "anyEvalErrors";
  const text = Object.entries(bindings).reduce(
    (body, [name, bound]) => `cel.bind(${name}, ${literalOf(bound.kind.value)}, ${body})`,
    `cel.bind(got, dyn(${expr}\n), got == ${result} && type(got) == type(${result}))`,
  );
  return { text, expected: fails ? "failed" : "true" };
}

function outcomeOf(text) {
  try {
    return compileCondition(text, 1).evaluate(null, null).kind;
  } catch (error) {
    if (error instanceof UserError) return "refused";
    throw error;
  }
}

const results = getConformanceSuite()
  .suites.filter(({ name }) => !LEFT_OUT.test(name))
  .flatMap((file) => file.suites.flatMap(({ tests }) => tests.map(({ original }) => ({ file: file.name, original }))))
  .filter(({ original }) => !original.checkOnly && !original.container)
  .map(({ file, original }) => ({ file, expr: original.expr, ...conditionOf(original) }))
  .filter(({ text }) => !MESSAGE.test(text))
  .map((each) => ({ ...each, outcome: outcomeOf(each.text) }));

/** A case that should fail may as well be refused when the rule is read. */
const differing = results.filter(
  ({ outcome, expected }) => outcome !== expected && !(outcome === "refused" && expected === "failed"),
);

test("more than 1,250 cases give the specification's result", () => {
  expect(results.length - differing.length).toBeGreaterThan(1250);
});

test("only these give another result", () => {
  expect(differing.filter(({ outcome }) => outcome !== "refused").map(({ expr }) => expr)).toEqual([
    // A whole number is not rounded to be compared.
    "dyn(9223372036854775807) < 9223372036854775808.0",
    "dyn(9223372036854775808.0) > 9223372036854775807",
    "dyn(9223372036854775808.0) <= 9223372036854775807",
    "dyn(9223372036854775807) >= 9223372036854775808.0",
    // The specification has an error for the repeated key.
    "{0: 1, 0u: 2}[0.0]",
    // Null is absent, and so is a field of what has no fields.
    "{'null_key': dyn(null)}.?null_key.hasValue()",
    "{'null_key': dyn(null)}.?null_key.invalid.hasValue()",
    "{true: dyn(0)}[?true].absent.hasValue()",
  ]);
});

test("only these are refused", () => {
  const refusable = [
    /b'[ÿá]'|^b[rR]['"]|^\.99|\.`/, // spellings that the parser lacks
    /ofNonZeroValue|optMap|optFlatMap|optional_type|[[{]\?/, // the rest of the optionals' extension
    /^(x|f_unknown\(17\)|a\.\w+\(\)) \|\| true$|32$|^'horses'/, // errors of name or type that `||` or `&&` would hide
    /^(a\.b\.c|true|false|null)$/, // variables of these names
  ];
  const refused = differing.filter(({ outcome }) => outcome === "refused").map(({ expr }) => expr);
  expect(refused.filter((expr) => !refusable.some((pattern) => pattern.test(expr)))).toEqual([]);
});
