// `only-warn`, the long form of `include`, and `until`.
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { checkPlan, loadRules } from "../../src/api/index.js";
import { readRuleSet } from "../../src/rules/load.js";
import { restoreRules, storeRules } from "../../src/terraform/exec/stored-rules.js";
import { folderWith } from "../support/cli.js";
import { checked, planOf, removed, replaced, rules, updated } from "./plans.js";

const DENY = "resource: x_db, then: deny";
const FORBID = "resource: x_db, change: days, if: new.days < old.days, then: forbid";
const DELETE = planOf(removed("x_db.a"));
const SHORTER = planOf(updated("x_db.a", { days: 7 }, { days: 1 }));

const fileWith = (yaml, pack = rules(DENY, FORBID)) =>
  join(folderWith({ "spandrel.yaml": yaml, "pack.yaml": pack, "outer.yaml": "include: ./pack.yaml" }), "spandrel.yaml");

test("a rule that only warns says what it would stop, and the later rules decide", async () => {
  const warned = await checked(SHORTER, rules(`${FORBID}, only-warn: true`));
  expect(warned).toMatchObject({ denials: [], changes: [{ outcome: "warned", paths: ["days"] }] });
  expect(warned.text).toContain(
    "Without `only-warn`, the rule at a.yaml:2 would stop this run. `days` goes from 7 to 1.",
  );
  expect((await checked(SHORTER, rules(`${FORBID}, only-warn: true`, FORBID))).denials).toMatchObject([
    { rule: "a.yaml:3" },
  ]);
  expect((await checked(DELETE, rules(`${DENY}, only-warn: true`))).outcomes).toEqual(["warned"]);
  expect((await checked(DELETE, rules(`${DENY}, only-warn: true`, DENY))).outcomes).toEqual(["denied"]);
  expect((await checked(DELETE, rules(`${DENY}, only-warn: false`))).outcomes).toEqual(["denied"]);
});

test("only a forbid warns of a change in place, also behind a deny, and a faulty condition stops nothing", async () => {
  const onDays = "resource: x_db, change: days, then: deny";
  const outcomes = async (plan, ...lines) => {
    const { changes, outcomes, denials } = await checked(plan, rules(...lines));
    return [...changes.map(({ outcome }) => outcome), ...outcomes, ...denials];
  };
  expect(await outcomes(SHORTER, `${onDays}, only-warn: true`)).toEqual([]);
  expect(await outcomes(SHORTER, onDays, `${FORBID}, only-warn: true`)).toEqual(["warned"]);
  expect(await outcomes(planOf(updated("x_db.a", { days: 1 }, { days: 7 })), `${FORBID}, only-warn: true`)).toEqual([]);
  expect(await outcomes(planOf(updated("x_db.a", { days: 1 }, { days: null })), `${FORBID}, only-warn: true`)).toEqual([
    "warned",
  ]);
  const both = replaced("x_db.a", { days: 7, name: "a" }, { days: 1, name: "b" }, [["name"]]);
  expect(await outcomes(planOf(both), `${FORBID}, only-warn: true`)).toEqual(["warned"]);
});

const NOT_PR = `if: '!workspace.startsWith("pr-")'`;

test.each([
  ["[{ file: ./pack.yaml }]", undefined, "denied"],
  ["{ file: ./pack.yaml, only-warn: true }", undefined, "warned"],
  ["[{ file: ./outer.yaml, only-warn: true }]", undefined, "warned"],
  ["[{ file: ./outer.yaml, only-warn: true }, ./pack.yaml]", undefined, "denied"],
  [`[{ file: ./outer.yaml, ${NOT_PR} }]`, "prod", "denied"],
  [`[{ file: ./outer.yaml, ${NOT_PR} }]`, "pr-1", "unguarded"],
  [`[{ file: ./outer.yaml, ${NOT_PR} }]`, undefined, "denied"],
  [`[{ file: ./outer.yaml, ${NOT_PR} }, ./pack.yaml]`, "pr-1", "denied"],
  [`[{ file: ./pack.yaml, ${NOT_PR}, only-warn: true }]`, "prod", "warned"],
])("with `include: %s` in the workspace %s, a delete is %s", async (include, workspace, outcome) => {
  const options = { rules: [fileWith(`include: ${include}`)], workspace };
  expect((await checkPlan(DELETE, options)).deletes).toMatchObject([{ outcome }]);
  expect((await checkPlan(SHORTER, options)).denials).toHaveLength(outcome === "denied" ? 1 : 0);
  const limited = await checkPlan(DELETE, { rules: [fileWith(`include: ${include}`, "max-deletes: 0")], workspace });
  expect(limited.denials).toHaveLength(outcome === "denied" ? 1 : 0);
  if (outcome !== "denied") expect(limited.warnings).toHaveLength(outcome === "warned" ? 1 : 0);
});

test("exemptions that are included for one workspace do not hold where none is given", async () => {
  const file = fileWith(
    `include: [{ file: ./pack.yaml, if: workspace == "dev" }, spandrel/packs/never-delete-data.yaml]`,
    rules("resource: aws_db_instance, then: allow"),
  );
  const outcomeIn = async (workspace) =>
    (await checkPlan(planOf(removed("aws_db_instance.a")), { rules: [file], workspace })).deletes[0].outcome;
  expect([await outcomeIn("dev"), await outcomeIn("prod"), await outcomeIn(undefined)]).toEqual([
    "allowed",
    "denied",
    "denied",
  ]);
});

test("the API and the proxy are told the terms of an include", async () => {
  const file = fileWith(`include: [{ file: ./pack.yaml, ${NOT_PR}, only-warn: true }]`);
  expect((await loadRules(file))[0]).toMatchObject({
    action: "deny",
    onlyWarn: true,
    includedIf: ['!workspace.startsWith("pr-")'],
  });
  const [rule] = await restoreRules(JSON.parse(JSON.stringify(storeRules((await readRuleSet(file)).rules))));
  expect(rule.includedIf[0].evaluate(null, null, "pr-1")).toEqual({ kind: "false" });
});

test("an allow holds through its day in UTC, and is named afterwards", async () => {
  onTestFinished(() => void vi.useRealTimers());
  const options = { rules: [fileWith(rules("resource: x_db, then: allow, until: 2027-01-15", DENY))] };
  vi.setSystemTime("2027-01-15T23:59:59Z");
  expect(await checkPlan(DELETE, options)).toMatchObject({ denials: [], warnings: [] });
  vi.setSystemTime("2027-01-16T00:00:00Z");
  const expired = expect.stringMatching(/spandrel.yaml:2: this `allow` expired after 2027-01-15/);
  expect(await checkPlan(DELETE, options)).toMatchObject({ denials: [{ kind: "delete" }], warnings: [expired] });
});

test.each([
  [rules(`${DENY}, until: 2027-01-15`), "`until` goes only with `then: allow`"],
  [rules("resource: x, then: allow, until: 2027-02-30"), "must be a day, such as"],
  [rules("resource: x, then: allow, until: 15.01.2027"), "must be a day, such as"],
  [rules("resource: x, then: forget, only-warn: true"), "`only-warn` goes only with"],
  [rules(`${DENY}, create: true`), "`create` goes only with"],
  [rules(`${FORBID}, create: true`), "`create` does not go with `change`"],
  [rules("resource: x, create: true, if: old.a, then: forbid"), "reads `old`"],
  [rules("resource: x, change: a, if: new.a in created.y.a, then: forbid"), "reads `created`"],
  ["include: [{ file: ./pack.yaml, if: old.a }]", "sees only `workspace`"],
  ["include: [{ file: ./pack.yaml, only_warn: true }]", "Did you mean `only-warn`?"],
  ["include: [{ only-warn: true }]", "`include[0].file` is missing"],
  ["include: [{ file: ./pack.yaml, only-warn: yes please }]", "must be true or false"],
])("%j is refused", async (yaml, message) => {
  await expect(loadRules(fileWith(yaml))).rejects.toThrow(message);
});
