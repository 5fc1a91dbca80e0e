import { expect, test } from "vitest";
import { valueOfJson } from "../../src/check/json-input.js";
import { compileCondition } from "../../src/rules/cel/condition.js";

const outcomeOf = (text, old = {}, now = {}, unknown?) =>
  compileCondition(text, 1).evaluate(valueOfJson(old), valueOfJson(now, unknown)).kind;

test.each([
  ["shortens", 30, 7, true],
  ["shortens", 7, 30, false],
  ["shortens", 0, 30, true],
  ["shortens", null, 30, true],
  ["shortens", -1, 30, true],
  ["shortens", 30, 0, false],
  ["shortens", 30, null, false],
  ["shortens", "", "86400s", true],
  ["shortens", "7d", "604800s", false],
  ["shortens", "1h30m", "89m", true],
  ["shortens", "P1M", "P4W", true],
  ["shortens", "P1D", "PT24H", false],
  ["shortens", "P10675199DT2H48M5.4775807S", "PT1M", true],
  ["shortens", "2030-01-01", "2029-12-31T23:00:00Z", true],
  ["shortens", "soon", 1, false],
  ["shortens", null, "soon", false],
  ["shortens", null, { days: 1 }, false],
  ["lowers", 7, 0, true],
  ["lowers", 7, null, true],
  ["lowers", null, 0, false],
  ["lowers", "7", 8, false],
  ["lowers", true, false, true],
  ["lowers", false, true, false],
  ["lowers", "Enabled", "Suspended", true],
  ["lowers", "ACTIVE", "INACTIVE", true],
  ["lowers", "UNPROTECTED", "PROTECTED", false],
  ["lowers", "DELETE_PROTECTION_ENABLED", "DELETE_PROTECTION_DISABLED", true],
  ["lowers", "P1Y", "PT0S", true],
  ["removes", ["a", "b"], ["b"], true],
  ["removes", ["a", "b"], ["c", "b", "a"], false],
  ["removes", ["a"], null, true],
  ["removes", null, ["a"], false],
  ["widens", "logs/", "", true],
  ["widens", "logs/", "log", true],
  ["widens", "logs/", "logs/old/", false],
  ["widens", ["a"], ["a", "b"], true],
  ["widens", null, "logs/", false],
])("%s from %j to %j is %s, as a value and at a path", (name, old, now, holds) => {
  expect(outcomeOf(`${name}(old.a, new.a)`, { a: old }, { a: now })).toBe(String(holds));
  const [before, after] = [old, now].map((a) => ({ block: [{ a }] }));
  expect(outcomeOf(`${name}(old, new, ["not.there", "block.a"])`, before, after)).toBe(String(holds));
});

test.each([
  'pluck(old, "list.a") == [1, 2, 3]',
  'pluck(old, ["map.*.a", "list.a.b", "none.a"]) == [4]',
  'pluck(null, "a") == []',
  `pluck(parse('{"constructor": [{"a": 1}]}'), "constructor.a") == [1]`,
  'pluck(parse("A:\\n  b: !Ref c\\n  d: !!set {e}"), "A.b") == ["c"]',
  `[parse('{"a": '), parse("a: [b"), parse("word"), parse(""), parse(null), parse(1)].all(each, each == null)`,
])("%s", (text) => {
  expect(outcomeOf(text, { list: [{ a: 1 }, { a: null }, { a: [2, 3] }], map: { x: { a: 4 }, y: null } })).toBe("true");
});

test("only an unknown on the path leaves a comparison undecided", () => {
  const [old, now] = [{ block: [{ a: 2, b: 2 }] }, { block: [{ a: 1 }] }];
  const outcomes = ["a", "b"].map((name) =>
    outcomeOf(`lowers(old, new, "block.${name}")`, old, now, { block: [{ b: true }] }),
  );
  expect(outcomes).toEqual(["true", "undecided"]);
});
