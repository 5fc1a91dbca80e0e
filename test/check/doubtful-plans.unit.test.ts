// Plans that say less than the check needs, or other than it expects.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { checkPlan } from "../../src/api/index.js";
import { hasErrored, readArchive } from "../../src/terraform/plan/archive.js";
import { folderWith } from "../support/cli.js";
import { ROOT } from "../support/tools.js";
import { checked, planOf, removed, replaced, rules, THROUGH_EXEC, unchanged, updated } from "./plans.js";

const OLD = join(ROOT, "test/cases/terraform-1.5");
const withRules = (text) => ({ rules: [join(folderWith({ "rules.yaml": text }), "rules.yaml")] });
const checkOld = (name, text = "max-deletes: 9") =>
  checkPlan(JSON.parse(readFileSync(join(OLD, `${name}.json`), "utf8")), withRules(text));

test.each(["failed-first", "failed-resource", "failed-output", "failed-precondition", "targeted"])(
  "the JSON of Terraform 1.5 is refused if it is not whole: %s",
  (name) => expect(checkOld(name)).rejects.toThrow(/failed.*saved plan itself/s),
);

test("a whole plan of Terraform 1.5 passes, and a saved one says whether it failed", async () => {
  for (const name of ["ok", "destroy"]) expect((await checkOld(name)).denials).toEqual([]);
  expect(hasErrored(await readArchive(join(OLD, "failed.tfplan")))).toBe(true);
  expect(hasErrored(await readArchive(join(OLD, "targeted.tfplan")))).toBe(false);
});

test.each(["", "\ufeff\r\n", "# nothing\n"])("a file given as `--rules` is refused if it is empty: %j", (text) =>
  expect(checkOld("ok", text)).rejects.toThrow("is empty"),
);

test.each([
  ["0.13.7", false],
  ["0.15.1", false],
  ["0.15.3", true],
  ["1.0.0", true],
])("of a plan of Terraform %s, values are shown: %s", async (version, isShown) => {
  const change = replaced("x_db.a", { id: "hunter1", keys: { hunter2: "hunter3" } }, { keys: {} }, [["keys"]]);
  const plan = { ...planOf(change), format_version: "0.1", terraform_version: version };
  for (const rule of ["then: deny", "change: keys, then: deny", "then: forget"]) {
    const report = await checked(plan, rules(`resource: x_db, ${rule}`), THROUGH_EXEC);
    expect(JSON.stringify(report).includes("hunter")).toBe(isShown);
  }
});

const IMPORTING = { importing: { id: "x" } };

test.each([
  ["its ARN", { arn: "arn:a", size: 1 }, { arn: "arn:a", size: 2 }, {}, true],
  ["its identity", { size: 1 }, { size: 2 }, { before_identity: { name: "a" } }, true],
  ["all its values", { name: "a" }, { name: "a" }, {}, true],
  ["another ARN", { arn: "arn:a" }, { arn: "arn:b" }, {}, false],
  ["other values", { name: "a" }, { name: "b" }, {}, false],
])("an import of an object without an `id` is compared by %s", async (_, stored, imported, more, isDenied) => {
  const plan = planOf(
    unchanged("x_db.main", stored, more),
    unchanged("x_db.copy", imported, { ...more, ...IMPORTING }),
  );
  const { denials } = await checked(plan, rules("address: x_db.main, then: deny"));
  expect(denials.map(({ kind }) => kind)).toEqual(isDenied ? ["move"] : []);
});

const drifted = (change, stored) => ({
  ...planOf(change),
  resource_drift: [updated(change.address, stored, change.change.before)],
});
const IS_PROD = 'resource: x_db, if: old.env == "prod", then: deny';

test("an exemption must hold for the stored object too, and a comparison is with the refreshed one", async () => {
  const exempt = rules('resource: x_db, if: old.env == "dev", then: allow', "resource: x_db, then: deny");
  const gone = removed("x_db.a", { env: "dev" });
  expect((await checked(drifted(gone, { env: "prod" }), exempt)).outcomes).toEqual(["denied"]);
  expect((await checked(drifted(gone, { env: "dev", size: 1 }), exempt)).outcomes).toEqual(["allowed"]);

  const grown = drifted(updated("x_db.a", { size: 50 }, { size: 80 }), { size: 100 });
  const noShrinking = rules("resource: x_db, change: size, if: new.size < old.size, then: forbid");
  expect((await checked(grown, noShrinking)).denials).toEqual([]);
});

test.each([
  ["an update", planOf(updated("x_db.a", { env: "prod" }, { env: "dev" })), [IS_PROD], 1],
  ["a refresh", drifted(unchanged("x_db.a", { env: "dev" }), { env: "prod" }), [IS_PROD], 1],
  ["another update", planOf(updated("x_db.a", { env: "prod", a: 1 }, { env: "prod", a: 2 })), [IS_PROD], 0],
  [
    "another guard",
    planOf(updated("x_db.a", { env: "prod" }, { env: "dev" })),
    [IS_PROD, "address: x_db.a, then: deny"],
    0,
  ],
])("what takes an object out of every guard is warned of: %s", async (_, plan, lines, count) => {
  expect((await checked(plan, rules(...lines))).warnings).toHaveLength(count);
});

test("after a replacement, the import is to another address", async () => {
  const change = updated("aws_s3_bucket.a", { id: "a", bucket: "a" }, { bucket: "b" }, { after_unknown: { id: true } });
  const report = await checked(
    planOf(change),
    rules("resource: aws_s3_bucket, change: bucket, then: forget"),
    THROUGH_EXEC,
  );
  expect(report.changes).toMatchObject([{ importCommand: "tofu import aws_s3_bucket.old a" }]);
});

test.each([
  ["random_password.a", { id: "none" }, undefined],
  ["aws_iam_role_policy_attachment.a", { id: "role-2027" }, undefined],
  ["aws_s3_bucket.a", { id: "my logs" }, "tofu import aws_s3_bucket.a 'my logs'"],
  ["aws_db_instance.a", { id: "db-ABC", identifier: "orders" }, "tofu import aws_db_instance.a orders"],
  ["aws_dynamodb_table.a", { id: "orders", region: "eu-west-1" }, "tofu import aws_dynamodb_table.a orders@eu-west-1"],
  ["aws_s3_bucket.a", { id: "logs", region: "eu-west-1" }, "tofu import aws_s3_bucket.a logs"],
  [
    "aws_s3_bucket.a",
    { id: "logs", region: "eu-west-1", bucket_region: "eu-west-1" },
    "tofu import aws_s3_bucket.a logs@eu-west-1",
  ],
  [
    "google_sql_database_instance.a",
    { id: "db", name: "db", project: "shop" },
    "tofu import google_sql_database_instance.a shop/db",
  ],
])("the import of a forgotten %s is offered only if it is known to be right", async (address, values, command) => {
  const report = await checked(planOf(removed(address, values)), rules('resource: "*", then: forget'), THROUGH_EXEC);
  expect([report.deletes[0].id, report.deletes[0].importCommand]).toEqual([values.id, command]);
  expect(report.summary.includes("tofu import")).toBe(command !== undefined);
});
