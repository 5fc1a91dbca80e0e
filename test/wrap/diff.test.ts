import { join } from "node:path";
import { expect, test } from "vitest";
import { DiffRequestSchema, DiffResponseSchema, PropertyDiff_Kind as Kind } from "../../src/gen/pulumi_pb.js";
import { fromStruct } from "../../src/pulumi/protocol/struct.js";
import { DELTA_KEY, recover } from "../../src/pulumi/state/raw-state-delta.js";
import { respondToDiff } from "../../src/pulumi/wrap/diff.js";
import { editIn } from "../../src/pulumi/wrap/edit.js";
import { TypeRules } from "../../src/pulumi/wrap/type-rules.js";
import { decode, encode } from "../../src/rpc/codec.js";
import { statusError } from "../../src/rpc/http2-call.js";
import { readRuleSet } from "../../src/rules/load.js";
import { folderWith } from "../support/cli.js";
import { secret, struct, UNKNOWN, urnOf } from "./engine.js";

const REFUSAL = statusError(2, "no");
const says = (response) => encode(DiffResponseSchema, { changes: 2, ...response });
const asset = (hash) => ({ "4dabf18193072939515e22adb298388d": "c44067f5952c0a294b673a41bacd8c17", hash });

async function ask({
  rules = [],
  old,
  now,
  outputs = old,
  reply = REFUSAL,
  purpose = "change",
  ignoreChanges = [],
  again = says({ changes: 1 }),
  showsValues = true,
  shape = undefined,
  isFront = false,
}) {
  const text = JSON.stringify({
    rules: rules.map(([then, change, more]) => ({ resource: "depot:*", change, then, ...more })),
  });
  const loaded = await readRuleSet(join(folderWith({ "spandrel.yaml": text }), "spandrel.yaml"));
  const request = { urn: urnOf("db"), olds: struct(outputs), oldInputs: struct(old), news: struct(now), ignoreChanges };
  const probes = [];
  const decoded = decode(DiffRequestSchema, encode(DiffRequestSchema, request));
  const outcome = await respondToDiff({
    ...{ request: decoded, edit: editIn(decoded), rules: new TypeRules(loaded.rules), purpose, reply, showsValues },
    shape,
    isFront,
    ask: async (probe) => probes.push(decode(DiffRequestSchema, probe)) && again,
  });
  const response = decode(DiffResponseSchema, outcome.response);
  const leaves = Object.fromEntries(
    Object.entries(response.detailedDiff).map(([path, { kind }]) => [path, Kind[kind]]),
  );
  return { ...outcome, ...response, leaves, probes, isUntouched: outcome.response === reply };
}

test.each([
  [{ a: { b: 1, c: 1 } }, { a: { b: 2, c: 1 } }, { "a.b": "UPDATE" }],
  [{ a: { b: [1] } }, { t: { "x.y": "1" } }, { "a.b[0]": "DELETE", 't["x.y"]': "ADD" }],
  [{ a: { b: 1 } }, { a: UNKNOWN }, { "a.b": "UPDATE" }],
  [{ a: secret({ key: 1 }) }, { a: secret({ other: 1 }) }, { a: "UPDATE" }],
  [{ a: asset("1"), b: asset("1") }, { a: asset("2"), b: asset("1") }, { a: "UPDATE" }],
  [
    { a: 1, s: "x", n: { __defaults: ["k"] } },
    { a: 2, s: secret("x"), n: { __defaults: [] }, e: [], __meta: 1 },
    { a: "UPDATE" },
  ],
])("a refusal of %j to %j is reported as %j", async (old, now, leaves) => {
  expect(await ask({ old, now })).toMatchObject({ leaves, replaces: [], refusal: { error: REFUSAL } });
});

test("a refusal stands where no input that counts has changed, and for a dependent", async () => {
  const change = { old: { a: 1 }, now: { a: UNKNOWN }, rules: [["replace", "a"]] };
  await expect(ask({ ...change, ignoreChanges: ["a"] })).rejects.toBe(REFUSAL);
  await expect(ask({ ...change, purpose: "dependent" })).rejects.toBe(REFUSAL);
});

test("a rule replaces only for a change that the plugin sees", async () => {
  const change = { old: { a: "x", b: 1 }, now: { a: "X", b: 2 }, rules: [["replace", "a", { order: "delete-first" }]] };
  expect((await ask({ ...change, reply: says({ changes: 1 }) })).isUntouched).toBe(true);
  expect((await ask({ ...change, reply: says({ diffs: ["b"] }) })).isUntouched).toBe(true);
  expect((await ask({ ...change, reply: says({ diffs: ["a"] }), purpose: "comparison" })).isUntouched).toBe(true);
  expect(await ask({ ...change, reply: says({ changes: 0 }) })).toMatchObject({ changes: 2, replaces: ["a"] });
  const detailed = says({
    hasDetailedDiff: true,
    detailedDiff: { a: { kind: Kind.UPDATE }, b: { kind: Kind.UPDATE } },
  });
  expect(await ask({ ...change, reply: detailed })).toMatchObject({
    leaves: { a: "UPDATE_REPLACE", b: "UPDATE" },
    deleteBeforeReplace: true,
  });
});

test("deny stops a replacement that its change causes, or may", async () => {
  const change = { old: { a: { b: 1, c: 1 }, z: 1 }, now: { a: { b: 2, c: 2 }, z: 2 }, rules: [["deny", "a.b"]] };
  const detailedDiff = { "a.b": { kind: Kind.UPDATE }, "a.c": { kind: Kind.UPDATE_REPLACE } };
  const other = says({ replaces: ["a"], hasDetailedDiff: true, detailedDiff });
  expect(await ask({ ...change, reply: other })).toMatchObject({ isUntouched: true });
  for (const replaces of [["a"], ["computed"]])
    await expect(ask({ ...change, reply: says({ replaces }) })).rejects.toThrow("denies");
  await expect(ask({ ...change, rules: [["replace", "z"], ...change.rules] })).rejects.toThrow("denies");
  const drifted = { ...change, old: change.now, outputs: change.old, reply: says({ replaces: ["a"] }) };
  await expect(ask(drifted)).rejects.toThrow("`a.b` would replace");
  expect((await ask({ ...drifted, reply: says({ diffs: ["a"] }) })).ifReplaced.decision.kind).toBe("deny");
  expect((await ask(change)).ifReplaced.decision.kind).toBe("deny");
});

test("a condition reads the stored outputs, and one that fails stops the run without showing a secret", async () => {
  const change = { old: { a: secret({ hidden: 1 }) }, now: { a: secret({ hidden: 2 }) }, outputs: { tier: "dev" } };
  const rule = (condition) => [["replace", "a", { if: condition }]];
  const replaced = await ask({ ...change, rules: rule("new.tier == 'dev' && new.a.hidden > old.a.hidden") });
  expect(replaced.replaces).toEqual(["a"]);
  expect(replaced.notes[0].message).toContain("for the change to `a`.");
  expect((await ask({ ...change, rules: rule("old.tier == 'prod'") })).replaces).toEqual([]);
  await expect(ask({ ...change, rules: rule("old.a.nothing == 1") })).rejects.toThrow(
    "cannot decide the change to `a`:",
  );
});

test("an undecided deny warns in a preview, and keeps a dependent from an early delete", async () => {
  const change = { old: { a: "x" }, now: { a: UNKNOWN }, rules: [["deny", "a", { if: "new.a != 'y'" }]] };
  const reply = says({ replaces: ["a"] });
  expect(await ask({ ...change, reply })).toMatchObject({ isUntouched: true, notes: [{ level: "warn" }] });
  await expect(ask({ ...change, reply, purpose: "dependent" })).rejects.toThrow(/delete-first.*Undecided/s);
  expect(await ask({ ...change, reply: says({ diffs: ["a"] }), purpose: "dependent" })).toMatchObject({
    changes: 2,
    diffs: [],
  });
  // The engine asks with the old `b`, whatever the program now says.
  const stale = { old: { a: "x", b: 1 }, now: { a: UNKNOWN, b: 1 }, reply, purpose: "dependent" };
  await expect(ask({ ...stale, rules: [["deny", "a", { if: "new.b == 2" }]] })).rejects.toThrow("Undecided");
  expect((await ask({ ...stale, rules: [["deny", "a", { if: "old.b == 2" }]] })).isUntouched).toBe(true);
  const replace = { ...change, rules: [["replace", "a"]], reply: says({ diffs: ["a"] }), purpose: "dependent" };
  expect((await ask(replace)).isUntouched).toBe(true);
});

test("a refusal shows the values, unless they are secret or the engine has taken the marks off", async () => {
  const change = { old: { a: "x", b: secret("one") }, now: { a: "y", b: secret("two") }, rules: [["forbid", "*"]] };
  const message = (more) => ask({ ...change, reply: says({}), ...more }).catch((error) => error.message);
  expect(await message({})).toContain('`a` goes from "x" to "y".');
  expect(await message({})).toContain(`SPANDREL_ALLOW_CHANGE='${urnOf("db")}' pulumi up`);
  expect(await message({})).not.toMatch(/"one"|"two"/);
  expect(await message({ showsValues: false })).not.toContain("goes from");
});

test("keep records the new value and asks the plugin about the rest", async () => {
  const old = { t: { a: "1", b: "1" }, key: "k", only: "1" };
  const now = { t: { a: secret("2"), b: "2" }, key: UNKNOWN, only: "2" };
  const change = { old, now, outputs: { t: old.t, key: "k", arn: "x" }, rules: [["keep", ["t.a", "key", "only"]]] };
  const kept = await ask({ ...change, reply: says({ replaces: ["t", "key", "only"] }), again: says({ diffs: ["t"] }) });
  expect(kept).toMatchObject({ replaces: [], diffs: ["t", "key", "only"], kept: { isAll: false } });
  const [{ olds, news }] = kept.probes;
  expect(fromStruct(olds)).toEqual(fromStruct(struct({ t: { a: secret("2"), b: "1" }, key: "k", arn: "x" })));
  expect(fromStruct(news).get("key")).toBe("k");

  const drifted = { old: { a: "2" }, now: { a: "2" }, outputs: { a: "1" }, reply: says({ replaces: ["a"] }) };
  expect(await ask({ ...drifted, rules: [["keep", "a"]] })).toMatchObject({ replaces: [], kept: { isAll: true } });
});

test.each([
  ["an asset", { old: { a: asset("1") }, now: { a: asset("2") } }, "it holds an asset"],
  ["a transformed value", { old: { a: { b: 1 } }, now: { a: { b: 2 } }, outputs: { a: "{}" } }, "in another form"],
  ["a part of a list", { old: { a: [{ b: 1, c: 1 }] }, now: { a: [{ b: 2, c: 2 }] }, path: "a.b" }, "only as a whole"],
  ["what the plugin stores twice", { old: { a: 1 }, now: { a: 2 }, again: says({ diffs: ["a"] }) }, "still reports"],
  ["what another value follows", { old: { a: 1 }, now: { a: 2 }, again: says({ replaces: ["z"] }) }, "still replace"],
])("keep of %s is refused by name", async (_, { path = "a", ...change }, reason) => {
  const refused = ask({ ...change, rules: [["keep", path]], reply: says({ replaces: ["a"] }) });
  await expect(refused).rejects.toThrow(new RegExp(`cannot decide the change to .a.*${reason}`));
});

const TEXT = { kind: "string" };
const field = (name, shape, property = name) => ({ name, property, shape });
const ADMIN = { kind: "object", fields: [field("group_name", TEXT, "group")] };
const SHAPE = {
  kind: "object",
  fields: [
    field("keepers", { kind: "map", element: TEXT }),
    field("admin", { kind: "list", element: ADMIN, isOne: true }),
    field("guest", { kind: "set", element: ADMIN, isOne: false }, "guests"),
    field("body", { kind: "dynamic" }),
  ],
};
const raw = (json) => secret({ replace: { raw: json } });
const ADMIN_NODE = { obj: { renamed: { group: "group_name" } } };

/** Outputs as Pulumi's Go bridge stores them. Only the delta has `big`. */
const withDelta = (outputs, ps) => ({ ...outputs, [DELTA_KEY]: { obj: { ps: { big: raw("exact"), ...ps } } } });

test.each([
  ["a map appears", {}, {}, { keepers: { a: "1", __defaults: [] } }, { keepers: { a: "1" } }],
  ["a secret map appears", {}, { keepers: raw(null) }, { keepers: secret({ a: "1" }) }, { keepers: { a: "1" } }],
  ["a map goes", { keepers: { a: "1" } }, { keepers: { map: {} } }, {}, {}],
  ["a block appears", {}, { admin: { plu: { i: {} } } }, { admin: { group: "g" } }, { admin: [{ group_name: "g" }] }],
  ["a block goes", { admin: { group: "g" } }, { admin: { plu: { i: ADMIN_NODE } } }, {}, { admin: [] }],
  [
    "a set shrinks",
    { guests: [{ group: "a" }, { group: "b" }] },
    { guests: { arr: { el: { 0: ADMIN_NODE, 1: ADMIN_NODE } } } },
    { guests: [{ group: "b" }] },
    { guest: [{ group_name: "b" }] },
  ],
])("after a keep, the Go bridge can still rebuild its state: %s", async (_, old, nodes, now, state) => {
  const change = { old, now, outputs: withDelta(old, nodes), shape: SHAPE, rules: [["keep", "*"]] };
  const { probes } = await ask({ ...change, reply: says({ replaces: Object.keys({ ...old, ...now }) }) });
  const outputs = fromStruct(probes[0].olds);
  const asObjects = (_, value) => (value instanceof Map ? Object.fromEntries(value) : value);
  const rebuilt = JSON.stringify(recover(outputs.get(DELTA_KEY), outputs), asObjects);
  expect(JSON.parse(rebuilt)).toEqual({ big: "exact", ...state });
});

test("keep is refused for a value whose Terraform type only the Go bridge can work out", async () => {
  const change = { old: {}, now: { body: "x" }, outputs: withDelta({}, { body: raw(null) }), shape: SHAPE };
  const refused = ask({ ...change, rules: [["keep", "body"]], reply: says({ replaces: ["body"] }) });
  await expect(refused).rejects.toThrow("in another form");
});

test("a front passes a refusal on as it came, unless a rule replaces for the change", async () => {
  const edit = { old: { a: 1 }, now: { a: 2 }, isFront: true };
  await expect(ask({ ...edit, rules: [["deny", "b"]] })).rejects.toBe(REFUSAL);
  expect((await ask({ ...edit, rules: [["replace", "a"]] })).leaves).toEqual({ a: "UPDATE_REPLACE" });
});
