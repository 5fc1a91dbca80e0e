// A condition's limit is a count, so the same input gives the same answer on any machine.
import { expect, test } from "vitest";
import { compileCondition } from "../../src/rules/cel/condition.js";
import { javaScriptPattern } from "../../src/rules/cel/patterns.js";
import { diceFor } from "../fidelity/dice.js";
import { literal } from "../support/values.js";

const TOO_LONG = { kind: "failed", reason: "it takes more than 10,000,000 steps" };
const evaluate = (text, values) => compileCondition(text, 1).evaluate(literal(values), null);

test("a condition is stopped at a fixed count, and the next one starts anew", () => {
  // Each round counts 2, its item 2, and its pattern 1 for each character. That makes 10,000 for each item.
  const b = "b".repeat(9996);
  const search = (length) => evaluate('old.a.all(x, old.b.matches("b"))', { a: Array(length).fill(1), b });
  expect(search(1001)).toEqual(TOO_LONG);
  expect(search(1000)).toEqual({ kind: "true" });
});

test("a loop counts only the rounds that it takes", () => {
  const a = Array.from({ length: 3000 }, (_, index) => index % 50);
  expect(evaluate("old.a.all(x, old.a.exists(y, x == y))", { a })).toEqual({ kind: "true" });
});

test.each([
  "Delete|Destroy|Terminate|Remove|Purge|Detach|Disable|Revoke|Cancel|Abort",
  String.raw`\"[\w\s]{1,40}:Abort`,
])("%s is found at the end of a policy of 1 MB", (pattern) => {
  const a = `${'{"Effect": "Allow", "Action": "s3:GetObject"}, '.repeat(23_000)}"s3:Abort"`;
  expect(evaluate(`old.a.matches(r'${pattern}')`, { a })).toEqual({ kind: "true" });
});

test.each([".", "\\s", "\\S", "[^\\S]", "\\W", "[\\D]"])(
  "%s matches the characters that it does in JavaScript",
  (source) => {
    const [own, ours] = [new RegExp(source, "u"), javaScriptPattern(source, "u")];
    const characters = [...Array(0x3100).keys(), 0xd800, 0xfefe, 0xfeff, 0xff00, 0x10ffff].map((code) =>
      String.fromCodePoint(code),
    );
    expect(characters.filter((each) => own.test(each) !== ours.test(each))).toEqual([]);
  },
);

test("a pattern that would run for ever is stopped", () => {
  const text = String.raw`old.a.matches(r"^(a*)*(a*)*(a*)*\1\2\3$")`;
  expect(evaluate(text, { a: `${"a".repeat(400)}!` })).toEqual(TOO_LONG);
});

test("a long text is searched to its end", () => {
  const a = `${'{"Effect": "Allow"}, '.repeat(10_000)}"Deny"`;
  expect(evaluate('old.a.matches(".*Allow.*Deny") && !old.a.matches(".*Deny.*Allow")', { a })).toEqual({
    kind: "true",
  });
});

test.each(["u", ""])("random patterns match what they match in JavaScript, with the flags %j", (flags) => {
  const dice = diceFor(`patterns/${flags}`);
  const several = (most, make) => Array.from({ length: dice.below(most + 1) }, make).join("");
  const ATOMS = ["a", "a", "b", ".", "[ab]", "[^a]", "\\w", "\\s", "\\1", "\\2", "😀", "\\x61"];
  const times = () => dice.pick(["", "", "", "*", "+", "?", "*?", "+?", "{2}", "{0,2}", "{1,}"]);
  const term = (depth) => {
    if (dice.percent(12)) return dice.pick(["^", "$", "\\b", "\\B"]);
    if (depth === 0 || dice.percent(55)) return dice.pick(ATOMS) + times();
    const opening = dice.pick(["(", "(", "(", "(?:", "(?=", "(?!", "(?<=", "(?<!"]);
    return `${opening}${pattern(depth - 1)})${/[=!]/.test(opening) ? "" : times()}`;
  };
  const pattern = (depth) => several(3, () => term(depth)) + (dice.percent(20) ? `|${term(depth)}` : "");
  const answers = { true: 0, false: 0 };
  for (let round = 0; round < 1500; round++) {
    const source = `${dice.pick(["", "^"])}${pattern(2)}${dice.pick(["", "$"])}`;
    // Under `u`, a backreference to a group that is not there is an error.
    const whole = flags === "u" ? `${source}()()` : source;
    const [own, counted] = [new RegExp(whole, `${flags}y`), javaScriptPattern(whole, flags)];
    for (let texts = 0; texts < 6; texts++) {
      const characters = [...several(5, () => dice.pick(["a", "a", "b", " ", "\n", "😀"]))];
      const text = characters.join("");
      // Left to search by itself, V8 also starts in the middle of a surrogate pair.
      const steps = flags === "u" ? characters : text.split("");
      const starts = [...steps, ""].map((_, index) => steps.slice(0, index).join("").length);
      const expected = starts.some((lastIndex) => Object.assign(own, { lastIndex }).test(text));
      expect(counted.test(text), `/${whole}/ on ${JSON.stringify(text)}`).toBe(expected);
      answers[expected]++;
    }
  }
  expect(Math.min(answers.true, answers.false)).toBeGreaterThan(1000);
});

test.each([
  ['workspace == "prod"', true],
  ["old.all.exists(name, name == workspace)", true],
  ['old.workspace_id == "workspace" && old.workspace == 1', false],
  ['old.all.exists(workspace, workspace == "a")', false],
])("`%s` reads the workspace: %s", (text, expected) => {
  expect(compileCondition(text, 1).variables.includes("workspace")).toBe(expected);
});
