// Which changes the `ignore` rules take, as `rules test` and the check of a plan see it.
import { expect, test } from "vitest";
import { overwrites } from "../../src/check/overwrites.js";
import { runExample } from "../../src/commands/rules-test/run.js";
import { changesBetween } from "../../src/values/changes.js";
import { inShort, rulesFrom, rulesYaml } from "../support/rules.js";
import { literal } from "../support/values.js";

const OLD = { size: 5, zone: "a", tags: { a: "1", owner: "x" }, settings: [{ tier: "basic" }] };
const rulesOf = (rules) => rulesFrom(rulesYaml("thing", ...rules));

test.each([
  [["ignore size"], { size: 1 }, "ignore", ["ignore size"]],
  [["ignore size if new.size < old.size"], { size: 9 }, "none", []],
  [["ignore size", "forbid size"], { size: 1 }, "ignore", ["ignore size"]],
  [["forbid size", "ignore size"], { size: 1 }, "forbid", ["forbid size"]],
  [["ignore zone", "deny *"], { zone: "b" }, "ignore", ["ignore zone"]],
  [["ignore size", "deny zone"], { size: 1, zone: "b" }, "deny", ["deny zone"]],
  [["allow tags.owner", "ignore tags"], { tags: { a: "2", owner: "y" } }, "ignore", ["ignore tags.a"]],
  [["ignore size", "forbid zone if new.size != 5"], { size: 1, zone: "b" }, "none", []],
  [["ignore size if old.tags.none == 1"], { size: 1 }, "error", ["failed size"]],
])("%j on %j gives %s", async (rules, edit, action, reasons) => {
  const example = { type: "thing", old: literal(OLD), new: literal({ ...OLD, ...edit }), forces: [["zone"]] };
  const result = runExample(await rulesOf(rules), example);
  expect([result.actions[0], inShort(result.reasons)]).toEqual([action, reasons]);
});

test.each([
  ["an update", "size", { size: 1 }, [], ["unhonoured size"]],
  ["another path", "size", { tags: {} }, [], []],
  ["a path inside a block", "settings.tier", { settings: [{ tier: "gold" }] }, [], ["unhonoured settings[0].tier"]],
  ["the same where the block goes", "settings.tier", { settings: [] }, [], []],
  ["a replacement for the ignored change", "zone", { zone: "b", size: 1 }, [["zone"]], ["unhonoured zone"]],
  ["a replacement for another", "size", { zone: "b", size: 1 }, [["zone"]], []],
])("a plan that was made without the rule: %s", async (_, path, edit, forcing, reasons) => {
  const [old, now] = [literal(OLD), literal({ ...OLD, ...edit })];
  const changed = changesBetween(old, now).map((each) => each.path);
  const change = { type: "thing", address: "thing.it", old, new: now, action: "change", changed, forcing };
  const resource = { change, cause: forcing.length > 0 ? "change" : undefined };
  expect(inShort(overwrites({ rules: await rulesOf([`ignore ${path}`]) }, resource))).toEqual(reasons);
});
