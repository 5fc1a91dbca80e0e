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
  ["old.fine > 0.1", "`old.fine` reads a fraction with more digits than CEL can compare"],
  ['new.long.matches("^(a+)+$")', "false"],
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
  [String.raw`new.a.matches(r"\Aa(?=b)")`, /neither in RE2's nor in JavaScript's syntax/],
  [String.raw`matches(new.a, r"a\Z")`, /neither in RE2's nor in JavaScript's syntax/],
  ['size(old.a) == "2"', /compares int with string/],
  ["workspace in [1, 2]", /compares string with int/],
  ['old.?a == "x"', /compares an optional.*orValue/],
  ["old.a.startsWith(1)", /cannot be given \(dyn, int\)/],
  ['has(old.tags["a"])', /must name one field/],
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
  const { variables, comparisons } = compileCondition('old.a == "2" && old.b.all(x, 1 < x.c) && old.d in [true]', 1);
  expect(variables).toEqual(["old"]);
  expect(comparisons.map(({ path, literal, text }) => [formatPath(path), literal, text])).toEqual([
    ["a", "string", 'old.a == "2"'],
    ["b.*.c", "number", "1 < x.c"],
    ["d", "bool", "old.d in [true]"],
  ]);
  expect(compileCondition("old == new", 1).variables).toEqual(["old", "new"]);
  expect(compileCondition("new.all(old, old.on)", 1).variables).toEqual(["new"]);
});

const holds = (text) => expect(outcome(text)).toBe("true");

test.each([
  "8 / 5 == 1.6 && 8 / old.size == 4 && 5 / old.size == new.size && new.size / old.size == 1.25 && int(8 / 5) == 1",
  "new.big / 1 == new.big && new.big > 9007199254740992.0 && -99999999999999999999 < 0 && new.big % 2 == 1",
  'old.?none.orValue("d") == "d" && old.?absent.orValue("d") == "d" && old.?word.orValue(new.later) == "a-b"',
  'old.none[?"a"].b.or(optional.of(1)).value() == 1 && !old.block[?3].hasValue() && has(new.block[0].a)',
  "!(old.none in old.tags) && old.tags[?old.none].orValue(1) == 1",
  '"a" in old.block[0] && !has(old.block[0].a) && {"constructor": 1}.constructor == 1',
  '"ÀB".lowerAscii() == "Àb" && "😀a".indexOf("a") == 1 && "😀a😀a".lastIndexOf("a", 2) == 1',
  '"😀ab".substring(1, 2) == "a" && "😀a".split("") == ["😀", "a"] && "😀".replace("", "-") == "-😀-" && "～" < "😀"',
  '"a-b-c".split("-", 2) == ["a", "b-c"] && "aa".replace("a", "b", -1) == "bb"',
  `bytes('{"constructor": [1]}').json().constructor[0] == 1 && b"a".hex() == "61" && b"a".base64() == "YQ=="`,
  'timestamp(86400) == timestamp("1970-01-02T00:00:00.000+0000") && timestamp(0) == timestamp("1970-01-01 00:00:00 +0000 UTC")',
  'timestamp("2024-06-30T22:30:00Z").getDate("Europe/Paris") == 1 && timestamp("2024-07-01T00:00:00Z").getDayOfYear() == 182',
  'cel.bind(old, new.word, old == "a-b") && ["?", "x"].exists(int, int == "x")',
  '[new.mixed].exists(list, list.exists(item, item == "x")) && new.tags.all(key, key in ["a", "b"])',
])("%s", holds);

test.each([
  'int("")',
  'int(" 1")',
  'int("0x1")',
  'uint("")',
  'double("")',
  'duration("")',
  "1 / 0",
  "[1][0.5]",
  "1.5 % 1",
])("%s is an error", (text) => {
  expect(compileCondition(`dyn(${text.replace("1.5", "new.size")}) == 0`, 1).evaluate(old, now).kind).toBe("failed");
});

test.each([
  // RE2
  [String.raw`\Aab\z`, "ab", "Aabz"],
  ["^[[:alpha:]]+$", "ab", "a]"],
  [String.raw`^\p{L}\pN$`, "é1", "p{L}pN"],
  [String.raw`^\p{Greek}$`, "α", "a"],
  [String.raw`\Qa.b\E`, "a.b", "Qa-bE"],
  [String.raw`^\x{41}$`, "A", "x"],
  ["(?i)^prod", "PROD", "dev"],
  ["^(?P<x>a)[^]]$", "ab", "a]"],
  ["^.$", "😀", "ab"],
  // JavaScript
  ["^(?!dev)", "prod", "dev"],
  [String.raw`(?<=a)\-(b)\1`, "a-bb", "a-b"],
  [String.raw`^\u0041[^]\\A`, "A\n\\A", "A\nA"],
  [String.raw`^(?=\p{Lu})`, "É", "é"],
  [String.raw`[\ud800-\udbff]`, "😀", "a"],
])("the pattern %s matches %j and not %j", (pattern, yes, no) => {
  const condition = compileCondition(`old.a.matches(${JSON.stringify(pattern)})`, 1);
  expect([yes, no].map((a) => condition.evaluate(literal({ a }), null).kind)).toEqual(["true", "false"]);
});

test("a loop goes over 20,000 items, and past an unknown", () => {
  const items = literal({ all: Array.from({ length: 20_000 }, (_, index) => index), some: ["?", "x"] });
  for (const text of [
    "new.all.filter(n, true)[19999] == 19999",
    "new.all.map(n, n)[19999] == 19999",
    'new.some.exists(item, item == "x")',
  ])
    expect(compileCondition(text, 1).evaluate(null, items)).toEqual({ kind: "true" });
});
