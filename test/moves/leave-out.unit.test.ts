// What `--skip-denied` leaves with what is denied, and what may vanish with a replaced parent.
import { join } from "node:path";
import { expect, test } from "vitest";
import { check } from "../../src/check/check.js";
import { lostChildren } from "../../src/check/lost-children.js";
import { leaveOut } from "../../src/check/skip/leave-out.js";
import { readRuleSet } from "../../src/rules/load.js";
import { created, planOf, read, removed, replaced, rules, unchanged, updated } from "../check/plans.js";
import { folderWith } from "../support/cli.js";
import { configured, referring } from "./plans.js";

const DENY = rules("address: x_bucket.main, then: deny");

async function leftIn(entries, { yaml = DENY, resources = [] } = {}) {
  const plan = read(configured(entries, { resources }));
  const report = check(plan, { ruleSets: [await readRuleSet(join(folderWith({ "r.yaml": yaml }), "r.yaml"))] });
  return Object.fromEntries(Array.from(leaveOut(plan, report), ([address, { kind }]) => [address, kind]));
}

const on = (...dependsOn) => ({ dependsOn });

test("a teardown leaves the denied object with its dependencies and settings, and not what merely uses it", async () => {
  expect(
    await leftIn([
      removed("x_bucket.main", { id: "b", arn: "arn:b" }, on("x_key.k", "x_account.same")),
      removed("x_key.k", { id: "k" }),
      unchanged("x_account.same", { id: "s" }, on("x_group.g")),
      removed("x_group.g", { id: "/groups/g", name: "g" }),
      removed("x_vm.in_group", { id: "/groups/g/vm", group: "g" }, on("x_group.g")),
      removed("x_key_policy.p", { id: "1", key: "k" }, on("x_key.k")),
      removed("x_bucket_policy.p", { id: "2", bucket: "b" }, on("x_bucket.main", "x_role.r")),
      removed("x_role.r", { id: "r" }),
      removed("x_versioning.v", { id: "b", bucket: "b" }, on("x_bucket.main")),
      removed("x_rule.r", { id: "b:expire", bucket: "b" }, on("x_bucket.main")),
      removed("x_function.f", { id: "f", source: "arn:b", role: "r" }, on("x_bucket.main", "x_role.r")),
      removed("x_bucket_policy.other", { id: "3", bucket: "other" }, on("x_bucket.main")),
    ]),
  ).toEqual({
    "x_bucket.main": "denied",
    "x_key.k": "needed",
    "x_group.g": "needed",
    "x_role.r": "needed",
    "x_key_policy.p": "setting",
    "x_bucket_policy.p": "setting",
    "x_versioning.v": "setting",
    "x_rule.r": "setting",
  });
});

test("what is written for a replacement waits with it, and keeps what it still uses", async () => {
  const entries = [
    replaced("x_bucket.main", { zone: "a" }, { zone: "b" }, [["zone"]], on("x_key.k")),
    updated("x_key.k", { note: 1 }, { note: 2 }),
    updated("x_app.a", { size: 1 }, { size: 2 }, on("x_bucket.main", "x_queue.old")),
    removed("x_queue.old"),
    removed("x_app.gone", {}, on("x_bucket.main")),
    created("x_alarm.new", {}, { after_unknown: { target: true } }),
    created("x_other.new", {}),
  ];
  const resources = [referring("x_alarm.new", { target: ["x_bucket.main.id"] })];
  expect(await leftIn(entries, { resources })).toEqual({
    "x_bucket.main": "denied",
    "x_app.a": "follows",
    "x_alarm.new": "follows",
    "x_queue.old": "needed",
  });
});

test("an object that looks renamed is not made a second time", async () => {
  const entries = [removed("x_bucket.main", { name: "n" }), created("x_bucket.new", { name: "n" })];
  expect(await leftIn(entries)).toEqual({ "x_bucket.main": "denied", "x_bucket.new": "renamed" });
});

test("deletes that are too many are all left, unless the rest is within the limit", async () => {
  const entries = [
    removed("x_bucket.main"),
    removed("x_vm.a"),
    removed("x_vm.b"),
    updated("x_vm.c", { a: 1 }, { a: 2 }),
  ];
  expect(await leftIn(entries, { yaml: `max-deletes: 2\n${DENY}` })).toEqual({ "x_bucket.main": "denied" });
  expect(await leftIn(entries, { yaml: `max-deletes: 1\n${DENY}` })).toEqual({
    "x_bucket.main": "denied",
    "x_vm.a": "counted",
    "x_vm.b": "counted",
  });
});

test("only an unchanged part of a replaced parent may have gone with it", () => {
  const role = replaced("x_role.r", { id: "r", name: "r", path: "/" }, { name: "r", path: "/a/" }, [["path"]]);
  const lost = (...entries) => {
    const plan = read(planOf(...entries));
    return lostChildren(plan, check(plan, { ruleSets: [] }));
  };
  const policy = { id: "r:p", role: "r" };
  expect(lost(role, unchanged("x_role_policy.p", policy))).toEqual([
    expect.stringMatching(/x_role_policy.p\. Apply again/),
  ]);
  expect(lost(role, unchanged("x_function.f", { id: "f", role: "r" }))).toEqual([]);
  const bucket = { id: "b", bucket: "b" };
  expect(lost(replaced("x_bucket_acl.a", bucket, bucket, [["owner"]]), unchanged("x_bucket.b", bucket))).toEqual([]);
  expect(lost(role, replaced("x_role_policy.p", policy, { role: "s" }, [["role"]]))).toEqual([]);
  expect(lost(updated("x_role.r", { id: "r", a: 1 }, { id: "r", a: 2 }), unchanged("x_role_policy.p", policy))).toEqual(
    [],
  );
});
