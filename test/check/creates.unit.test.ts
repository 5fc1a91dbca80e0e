import { expect, test } from "vitest";
import { checked, created, planOf, replaced, rules, unchanged, updated } from "./plans.js";

const FORBID = "resource: x_expiry, create: true, then: forbid";
const ON_OLD_BUCKET = `${FORBID}, if: '!(new.bucket in created.x_bucket.name)'`;
const EXPIRY = created("x_expiry.a", { bucket: "logs", days: 1 });
const UNKNOWN_BUCKET = created("x_expiry.a", { days: 1 }, { after_unknown: { bucket: true } });
const NEW_BUCKET = created("x_bucket.b", { name: "logs" });
const ALLOW_ALL = 'resource: x_expiry, change: "*", then: allow';

test.each([
  ["a create", [FORBID], [EXPIRY], true],
  ["an update", [FORBID], [updated("x_expiry.a", { days: 2 }, { days: 1 })], false],
  ["a replacement", [FORBID], [replaced("x_expiry.a", { days: 2 }, { days: 1 }, [["days"]])], false],
  [
    "a forbid of every change",
    ['resource: x_expiry, change: "*", then: forbid', "resource: y, create: true, then: forbid"],
    [EXPIRY],
    false,
  ],
  ["a false condition", [`${FORBID}, if: new.days > 1`], [EXPIRY], false],
  ["another address", [`${FORBID}, address: x_expiry.b`], [EXPIRY], false],
  ["an old parent", [ON_OLD_BUCKET], [EXPIRY, unchanged("x_bucket.b", { name: "logs" })], true],
  ["a new parent", [ON_OLD_BUCKET], [EXPIRY, NEW_BUCKET], false],
  [
    "a replaced parent",
    [ON_OLD_BUCKET],
    [EXPIRY, replaced("x_bucket.b", { name: "a" }, { name: "logs" }, [["name"]])],
    false,
  ],
  ["another new bucket", [ON_OLD_BUCKET], [EXPIRY, created("x_bucket.c", {}, { after_unknown: { name: true } })], true],
  ["an unknown value", [ON_OLD_BUCKET], [UNKNOWN_BUCKET], false],
  ["an unknown value under `unknown: deny`", [`${ON_OLD_BUCKET}, unknown: deny`], [UNKNOWN_BUCKET], true],
  ["a workspace that is not given", [`${FORBID}, if: workspace == "prod"`], [EXPIRY], true],
  ["an allow of the create", ["resource: x_expiry, create: true, then: allow", FORBID], [EXPIRY], false],
  ["an allow of every change", [ALLOW_ALL, FORBID], [EXPIRY], false],
  ["an allow that needs `old`", [`${ALLOW_ALL}, if: old.days != 7`, FORBID], [EXPIRY], true],
  ["an allow of one path", ["resource: x_expiry, change: days, then: allow", FORBID], [EXPIRY], true],
  ["an allow of deletes", ["resource: x_expiry, then: allow", FORBID], [EXPIRY], true],
  ["a later allow", [FORBID, ALLOW_ALL], [EXPIRY], true],
])("with %s, the rules %j give a denial or none", async (_, lines, entries, isDenied) => {
  const { denials, deletes } = await checked(planOf(...entries), rules(...lines));
  expect(denials.map(({ kind }) => kind)).toEqual(isDenied ? ["create"] : []);
  expect(deletes.filter(({ outcome }) => outcome !== "unguarded")).toEqual([]);
});

test("an allow of creates lifts no denial of a delete", async () => {
  const plan = planOf(replaced("x_expiry.a", { days: 2 }, { days: 1 }, [["days"]]));
  const yaml = rules("resource: x_expiry, create: true, then: allow", "resource: x_expiry, then: deny");
  expect((await checked(plan, yaml)).outcomes).toEqual(["denied"]);
});

test("a forbidden create shows the values that the condition reads, but no secret", async () => {
  const plan = planOf(created("x_expiry.a", { days: 1, token: "hunter22" }, { after_sensitive: { token: true } }));
  const { text } = await checked(plan, rules(`${FORBID}, if: new.days < 7 && has(new.token)`));
  expect(text).toContain("`days` is 1.");
  expect(text).not.toContain("hunter22");
});

test("a create that is only warned of, or is allowed, goes ahead and is named", async () => {
  const warned = await checked(planOf(EXPIRY), rules(`${FORBID}, only-warn: true`));
  expect(warned).toMatchObject({ denials: [], changes: [{ address: "x_expiry.a", outcome: "warned" }] });
  const allowed = await checked(planOf(EXPIRY), rules(FORBID), { allowed: ["x_expiry.a"] });
  expect(allowed).toMatchObject({ denials: [], allowed: [{ address: "x_expiry.a" }], warnings: [] });
});
