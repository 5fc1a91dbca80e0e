import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { classifyJson } from "../../src/check/plan-file.js";
import { checked, planOf, removed, replaced, rules, updated } from "./plans.js";

const PROVIDER = "registry.terraform.io/x/x";
const ATTRIBUTES = { arn: { computed: true }, key: { optional: true }, password: { optional: true, sensitive: true } };

/** As HCP Terraform gives it: no state, no configuration, and the schemas. */
const redactedPlan = (...entries) => ({
  plan_format_version: "1.1",
  resource_changes: planOf(...entries).resource_changes.map((each) => ({ ...each, provider_name: PROVIDER })),
  provider_format_version: "1.0",
  provider_schemas: { [PROVIDER]: { resource_schemas: { x_db: { block: { attributes: ATTRIBUTES } } } } },
});

const SECRET = { before_sensitive: { password: true }, after_sensitive: { password: true } };

test("a redacted plan is checked, and one with no changes passes", async () => {
  const plan = redactedPlan(removed("x_db.a", { id: "a" }));
  expect(classifyJson(plan, "plan.json").kind).toBe("terraform");
  expect((await checked(plan, rules("resource: x_db, then: deny"))).outcomes).toEqual(["denied"]);
  expect((await checked({ plan_format_version: "1.1" }, rules("resource: x_db, then: deny"))).denials).toEqual([]);
  await expect(checked({ ...plan, plan_format_version: "2.0" })).rejects.toThrow(/newer format/);
});

test("a hidden value is never given: a guard that reads it holds, and an exemption does not", async () => {
  const plan = redactedPlan(removed("x_db.a", { password: "stand-in" }, SECRET));
  const outcomes = async (...lines) => (await checked(plan, rules(...lines))).outcomes;
  expect(await outcomes('resource: x_db, if: old.password == "real", then: deny')).toEqual(["denied"]);
  expect(
    await outcomes('resource: x_db, if: old.password == "stand-in", then: allow', "resource: x_db, then: deny"),
  ).toEqual(["denied"]);
});

test("a hidden value changes only if what stands in its place does", async () => {
  const denials = async (password) => {
    const plan = redactedPlan(updated("x_db.a", { key: "a", password: "1" }, { key: "b", password }, SECRET));
    return (await checked(plan, rules("resource: x_db, change: password, then: forbid"))).denials.length;
  };
  expect([await denials("1"), await denials("2")]).toEqual([0, 1]);
});

test("the schema tells an unknown that the provider computes from one that a configuration may give", async () => {
  const forbidden = async (entry, name) => {
    const plan = redactedPlan(entry({ after_unknown: { arn: true, key: true } }));
    return (await checked(plan, rules(`resource: x_db, change: ${name}, unknown: deny, then: forbid`))).denials.length;
  };
  const update = (more) => updated("x_db.a", { arn: "a", key: "k" }, {}, more);
  const replacement = (more) => replaced("x_db.a", { arn: "a", key: "k", size: 1 }, { size: 2 }, [["size"]], more);
  expect([await forbidden(update, "arn"), await forbidden(update, "key")]).toEqual([0, 1]);
  expect(await forbidden(replacement, "key")).toBe(0);
});

test("the bookmark of a remote plan is refused with commands that fetch the plan, whatever it holds", () => {
  const refusalOf = (json) => {
    try {
      return classifyJson(json, "tfplan");
    } catch (error) {
      return error.message;
    }
  };
  const message = refusalOf({ remote_plan_format: 1, run_id: "run-1$(exit 9)", hostname: "app.terraform.io" });
  expect(message).toContain("terraform show -json tfplan > plan.json");
  const commands = message.split("\n").slice(-2).join("\n").replace(" > plan.json", "");
  const standIns = 'curl() { echo "$4"; }; jq() { cat >&2; echo plan-7; }';
  expect(execFileSync("sh", ["-c", `exec 2>&1; ${standIns}\n${commands}`], { encoding: "utf8" }).split("\n")).toEqual([
    "https://app.terraform.io/api/v2/runs/run-1$(exit 9)",
    "https://app.terraform.io/api/v2/plans/plan-7/json-output-redacted",
    "",
  ]);
});
