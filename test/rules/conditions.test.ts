import { expect, test } from "vitest";
import { compileCondition } from "../../src/rules/cel/condition.js";
import { setOf } from "../../src/values/equality.js";
import { parseNumber } from "../../src/values/number.js";
import { formatPath } from "../../src/values/path.js";
import { withEntry } from "../../src/values/value.js";
import { literal } from "../support/values.js";

const extend = (plain, values) =>
  Object.entries(values).reduce((object, [key, value]) => withEntry(object, key, value), literal(plain));
const shared = { word: "a-b", none: null, password: "hunter2", long: `${"a".repeat(40)}!` };
const old = extend(
  { ...shared, size: 2, block: [{ a: null, b: 1 }], tags: { constructor: "x" }, mixed: ["x", "y"] },
  { big: parseNumber("9007199254740992"), set: setOf(["a", "b"]), fine: parseNumber("0.1000000000000000000001") },
);
const now = extend(
  { ...shared, size: 2.5, block: [{ a: "x", b: 1 }], tags: { a: "?", b: "2" }, later: "?", mixed: ["x", "?"] },
  { big: parseNumber("9007199254740993"), set: setOf(["b", "a"]) },
);

function outcome(text) {
  const found = compileCondition(text, 1).evaluate(old, now);
  return found.reason ?? (found.waitingFor ? `waits for ${formatPath(found.waitingFor[0])}` : found.kind);
}

test.each([
  ['new.word.split("-")[1].upperAscii() == "B" && new.word.replace("-", "$&") == "a$&b"', "true"],
  ['"aaa".replace("a", "b", 2) == "bba" && new.word.charAt(1) == "-" && new.word.reverse() == "b-a"', "true"],
  ["new.big > old.big && new.big - old.big == 1 && new.big == 9007199254740993", "true"],
  ["new.size > old.size && new.size < old.size * 1.5 && old.size == 2.0", "true"],
  ['new.none == null && new.word != null && new.none != "" && new.block != null && new.word != new.none', "true"],
  ["has(new.word) && !has(new.none) && !has(old.tags.a) && has(old.tags.constructor)", "true"],
  ['old.tags[?"a"].orValue("none") == "none" && "b" in new.tags', "true"],
  ["old.set == new.set && old.block != new.block && old.block[0] != new.block[0]", "true"],
  ['new.none in ["a", null] && !(new.none in ["a"])', "true"],
  ['false && new.later == "x"', "false"],
  ['new.later == "x" && false', "false"],
  ['new.later == "x" || new.tags.b == "2"', "true"],
  ['new.mixed.exists(item, item == "x")', "true"],
  ['new.later == "x" && true', "waits for later"],
  ["new.later == new.later", "waits for later"],
  ["has(new.later)", "waits for later"],
  ["new.later.inside == 1 && new.none.size() == 1", "waits for later"],
  ["new.mixed == old.mixed", "waits for mixed[1]"],
  ['new.tags == {"a": "1", "b": "2"}', "waits for tags.a"],
  ['{"a": "1", "b": "2"} == new.tags', "waits for tags.a"],
  ["new.none.size() == 1", "`new.none.size()` is given null, or a value of the wrong type"],
  ["old.tags[new.password] == 1", "`old.tags[new.password]` reads a key that is not there, or reads inside null"],
  ["new.word", "its result is neither true nor false"],
  ["old.fine > 0.1", "`fine` holds a fraction with more digits than CEL can compare"],
  ['new.long.matches("^(a+)+$")', "it ran for more than 2 seconds"],
])("%s: %s", (text, expected) => {
  expect(outcome(text)).toBe(expected);
});

test.each(["int(new.password) > 0", 'new.word.matches(new.password + "(")', "duration(new.password) > duration('1s')"])(
  "the failure of %s quotes no value",
  (text) => {
    expect(compileCondition(text, 1).evaluate(old, now)).toEqual({
      kind: "failed",
      reason: expect.not.stringContaining("hunter2"),
    });
  },
);

test.each([
  ["new.a ==", /not valid CEL/],
  ['when == "x"', /`old.NAME` or `new.NAME`/],
  ["new.a.nothing()", /not valid CEL.*nothing/],
  ["1 + 1", /must be true or false/],
  ['new.a.matches("(")', /JavaScript's syntax/],
  [`${"new.a.all(x, ".repeat(5)}true${")".repeat(5)}`, /more than 4 loops/],
  [`${"true && ".repeat(600)}true`, /longer than 4096/],
])("a condition is refused when it is read (%#)", (text, message) => {
  expect(() => compileCondition(text, 1)).toThrow(message);
});

test.each([
  ['workspace.startsWith("dev")', "dev-1", "true"],
  ['workspace.startsWith("dev")', undefined, "unavailable"],
  ['workspace == "dev" || old.size == 2', undefined, "true"],
  ['workspace == "dev" && old.size == 3', undefined, "false"],
  ['old.secret == "x"', "dev", "unavailable"],
  ["has(old.secret)", "dev", "unavailable"],
  ['old.secret == "x" || old.size == 2', "dev", "true"],
  ['new.later == "x" && old.secret == "x"', "dev", "unavailable"],
])("%s in the workspace %s is %s", (text, workspace, kind) => {
  expect(compileCondition(text, 1).evaluate(literal({ size: 2, secret: "?" }), now, workspace)).toEqual({ kind });
});

test("a condition tells what it reads and compares", () => {
  const { readsNew, comparisons } = compileCondition('old.a == "2" && old.b.all(x, 1 < x.c) && old.d in [true]', 1);
  expect(readsNew).toBe(false);
  expect(comparisons.map(({ path, literal, text }) => [formatPath(path), literal, text])).toEqual([
    ["a", "string", 'old.a == "2"'],
    ["b.*.c", "number", "1 < x.c"],
    ["d", "bool", "old.d in [true]"],
  ]);
  expect(compileCondition("old == new", 1).readsNew).toBe(true);
});
