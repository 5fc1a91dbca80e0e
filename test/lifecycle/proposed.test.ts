import { expect, test } from "vitest";
import { ignoreChanges } from "../../src/lifecycle/ignore.js";
import { departuresFromConfig } from "../../src/lifecycle/plan-validity.js";
import { proposedState } from "../../src/lifecycle/proposed.js";
import { departuresFromPlan } from "../../src/lifecycle/result-validity.js";
import { formatPath, parsePattern } from "../../src/values/path.js";
import { blockOf, computed, objectFor, optional, plainOf } from "../support/values.js";

const attributes = {
  key: optional(),
  note: optional(),
  mode: optional("string", { computed: true }),
  serial: computed(),
};
const nested = (nesting_mode) => ({ nesting_mode, block: { attributes } });
const block = blockOf({
  attributes: {
    ...attributes,
    tags: optional(["map", "string"]),
    token: optional("string", { write_only: true }),
    auto: { optional: true, computed: true, nested_type: { nesting_mode: "single", attributes } },
  },
  block_types: { list: nested("list"), set: nested("set"), map: nested("map"), one: nested("single") },
});
const of = (plain) => objectFor(block, plain);
const NO_BLOCKS = { list: [], set: [], map: {} };
const [a, b] = ["a", "b"].map((key) => ({ key, mode: "auto", serial: key }));

test.each([
  ["computed values stay, others go", { ...a, note: "n" }, { key: "x" }, { ...a, key: "x" }],
  [
    "lists pair by index",
    { list: [a] },
    { list: [{ key: "x" }, { key: "y" }] },
    { list: [{ ...a, key: "x" }, { key: "y" }] },
  ],
  ["maps pair by key", { map: { a, b } }, { map: { b: { key: "x" } } }, { map: { b: { ...b, key: "x" } } }],
  [
    "sets pair by what is configured",
    { set: [a, b] },
    { set: [{ key: "b" }, { key: "a", mode: "manual" }] },
    { set: [b, { key: "a", mode: "manual" }] },
  ],
  ["a removed block is gone", { one: a }, {}, {}],
  ["an object that the provider made stays", { auto: { serial: "s" } }, {}, { auto: { serial: "s" } }],
  ["an object that was configured goes", { auto: a }, {}, {}],
  ["unknown blocks stay unknown", { set: [a] }, { set: "?" }, { set: "?" }],
])("proposed state: %s", (_, prior, config, expected) => {
  expect(plainOf(proposedState(block, of(prior), of(config)))).toEqual({ ...NO_BLOCKS, ...expected });
});

test.each([
  ["tags.a", { tags: { a: "1", b: "1" } }, { tags: { a: "2", b: "2" } }, { tags: { a: "1", b: "2" } }],
  ["tags.a", { tags: { a: "1" } }, {}, { tags: { a: "1" } }],
  ["tags.a", {}, { tags: { a: "1" } }, { tags: {} }],
  ["list[*].key", { list: [a] }, { list: [{ key: "x" }, { key: "y" }] }, { list: [{ key: "a" }, { key: "y" }] }],
  [
    "set[*].note",
    { set: [{ ...a, note: "old" }] },
    { set: [{ key: "c", note: "new" }, { key: "a" }] },
    {
      set: [
        { key: "c", note: "new" },
        { key: "a", note: "old" },
      ],
    },
  ],
  [
    "set[*].note",
    { set: [{ ...a, note: "old" }] },
    { set: [{ key: "c", note: "new" }] },
    { set: [{ key: "c", note: "new" }] },
  ],
  ["*", { ...a, one: b }, { key: "x", token: "t" }, { key: "a", mode: "auto", one: { key: "b", mode: "auto" } }],
  ["token", {}, { token: "t" }, {}],
  ["one", { one: b }, { one: { key: "x" } }, { one: b }],
])("ignoring %s: from %j to %j", (pattern, prior, config, expected) => {
  expect(plainOf(ignoreChanges(block, of(prior), of(config), [parsePattern(pattern)]))).toEqual({
    ...NO_BLOCKS,
    ...expected,
  });
});

test("ignoring everything leaves a computed dynamic value a null of its type, which the provider still fills", () => {
  const own = blockOf({ attributes: { made: computed("dynamic") } });
  const prior = objectFor(own, { made: "text" });
  const config = ignoreChanges(own, prior, objectFor(own, {}), [parsePattern("*")]);
  expect(config.entries.get("made")).toMatchObject({ type: { kind: "string" }, value: null });
  expect(proposedState(own, prior, config)).toEqual(prior);
  expect(departuresFromConfig(own, { prior, config, planned: objectFor(own, { made: "new" }) })).toEqual([]);
});

test("a plan may keep a prior value or fill a computed one, and nothing else", () => {
  const check = (planned) =>
    departuresFromConfig(block, {
      prior: of({ key: "A" }),
      config: of({ key: "a", token: "t", list: [{}] }),
      planned: of(planned),
    }).map(formatPath);
  expect(check({ key: "A", mode: "?", list: [{ serial: "?" }] })).toEqual([]);
  expect(check({ key: "b", note: "n", list: [] })).toEqual(["key", "list", "note"]);
});

test("a result may settle unknowns, and nothing else", () => {
  const check = (actual) =>
    departuresFromPlan(
      of({ key: "a", set: ["a", "b"].map((key) => ({ key, mode: "?", serial: "?" })) }),
      of(actual),
    ).map(formatPath);
  expect(check({ key: "a", set: [b, a] })).toEqual([]);
  expect(check({ key: "b", set: [a] })).toEqual(["key", "set"]);
});
