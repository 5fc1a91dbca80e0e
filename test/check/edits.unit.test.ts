// What counts as a changed path in a plan's JSON. engines.test.ts holds the same against real plans.
import { expect, test } from "vitest";
import { formatPath } from "../../src/values/path.js";
import { checked, created, planOf, read, replaced, rules, unchanged, updated } from "./plans.js";

const changedIn = (...entries) =>
  read(planOf(...entries))
    .resources[0].change.changed.map(formatPath)
    .sort();
const constant = { constant_value: "c" };
const from = (...references) => ({ references });

test("an unknown is a change only if the configuration can be its source", () => {
  const expressions = {
    name: constant,
    by_null_variable: from("var.zone"),
    by_settled: from("x_net.same.id", "x_net.same"),
    by_new: from("x_net.fresh.id", "x_net.fresh"),
    by_local: from("local.x"),
    by_function: {},
    block: [{ key: constant, by_new: from("x_net.fresh") }],
  };
  const unknown = ["id", ...Object.keys(expressions).slice(1, -1)];
  const before = { name: "a", block: [{ key: "k", serial: "1", by_new: "1" }] };
  const after_unknown = { block: [{ serial: true, by_new: true }] };
  for (const name of unknown) [before[name], after_unknown[name]] = ["old", true];
  expect(
    changedIn(
      replaced("x_db.a", before, { name: "b", block: [{ key: "k" }] }, [["name"]], { after_unknown, expressions }),
      unchanged("x_net.same"),
      created("x_net.fresh", {}),
    ),
  ).toEqual(["block[0].by_new", "by_function", "by_local", "by_new", "name"]);
});

test("in a dynamic block, which the plan does not describe, an unknown in an update is a change", () => {
  const more = { after_unknown: { rule: [{ port: true }], whole: true, etag: true }, expressions: {} };
  const before = { rule: [{ port: 1 }], whole: [{ port: 1 }], etag: "1" };
  expect(changedIn(updated("x_db.a", before, { rule: [{}] }, more))).toEqual(["rule[0].port", "whole"]);
});

test("null against empty is a change only where the provider shows that it is one", () => {
  const [before, after] = [
    { name: "a", note: "", tags: {}, list: [], on: false, count: 0 },
    { name: "b", note: null, tags: null, list: null, on: null, count: null },
  ];
  expect(changedIn(replaced("x_db.a", before, after, [["name"]]))).toEqual(["name"]);
  expect(changedIn(replaced("x_db.a", before, after, [["name"], ["note"]]))).toEqual(["name", "note"]);
  expect(changedIn(updated("x_db.a", before, after))).toEqual(["name"]);
  expect(changedIn(updated("x_db.a", { on: null }, { on: false }))).toEqual(["on"]);
});

test("a member that moves in a set is not edited, and a reordered list is", () => {
  const [a, b] = [
    { port: 1, note: "a" },
    { port: 2, note: "b" },
  ];
  expect(changedIn(updated("x_db.a", { rule: [a, b] }, { rule: [{ ...b, note: "c" }, a] }))).toEqual(["rule[0].note"]);
  expect(changedIn(updated("x_db.a", { rule: [a, b] }, { rule: [b, a] }))).toHaveLength(4);
  const forced = [["rule", 0, "port"]];
  expect(changedIn(replaced("x_db.a", { rule: [a, b] }, { rule: [{ ...b, note: "c" }, a] }, forced))).toHaveLength(4);
});

test("numbers keep every digit, and odd keys are keys", async () => {
  const plan = JSON.stringify(planOf(updated("x_db.a", { big: "OLD", KEY: 1 }, { big: "NEW", KEY: 2 })))
    .replace('"OLD"', "9007199254740992")
    .replace('"NEW"', "9007199254740993")
    .replaceAll("KEY", "__proto__");
  expect(read(plan).resources[0].change.changed).toEqual([["big"], ["__proto__"]]);
  const { text } = await checked(plan, rules("resource: x_db, change: big, then: forbid"));
  expect(text).toContain("from 9007199254740992 to 9007199254740993");
});

test("a value nested too deeply is refused", () => {
  const deep = JSON.parse(`${"[".repeat(300)}${"]".repeat(300)}`);
  expect(() => read(planOf(unchanged("x_db.a", { deep })))).toThrow("nested more than 200 deep");
});

test("an empty entry is a change of the map that forces, and not of a block", () => {
  const before = { keepers: { a: "", b: "1" }, block: [{ note: "", key: "1" }] };
  const after = { keepers: { b: "2" }, block: [{ note: null, key: "2" }] };
  const changed = changedIn(replaced("x_db.a", before, after, [["keepers"], ["block"]]));
  expect(changed).toEqual(["block[0].key", "keepers.a", "keepers.b"]);
});
