import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Ajv } from "ajv";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { EXAMPLE, readExamples } from "../../src/commands/rules-test/read.js";
import { runExample } from "../../src/commands/rules-test/run.js";
import { shippedPacks } from "../../src/distribution/packs.js";
import { readRuleSet } from "../../src/rules/load.js";
import { folderWith } from "../support/cli.js";
import { ROOT } from "../support/tools.js";

const rulesOf = async (yaml) => (await readRuleSet(join(folderWith({ "rules.yaml": yaml }), "rules.yaml"))).rules;
const examplesOf = (yaml) => readExamples(join(folderWith({ "t.yaml": yaml }), "t.yaml"));
const one = (fields) => `tests:\n  - { ${fields} }`;

const RULES = `rules:
  - { address: module.audit, then: forget }
  - { resource: db, if: 'workspace.startsWith("dev")', then: allow }
  - { resource: db, then: deny }
  - { resource: table, change: protected, if: old.protected, then: forbid }
  - { resource: disk, change: size, if: new.size / old.size < 0.7, then: replace }
  - { resource: disk, change: script, then: keep }
  - { resource: disk, change: name, then: forget }
  - { resource: disk, change: zone, then: deny }
  - { resource: disk, change: blocks.kind, then: warn }
  - { resource: disk, change: serial, if: 'new.serial == 9007199254740993 && new.label == "2"', then: keep }
  - { resource: expiry, create: true, if: '!(new.bucket in created.bucket.name)', then: forbid }
  - { resource: expiry, change: days, then: forbid, only-warn: true }
  - { resource: broken, if: 'old.tags["a"] == 1', then: deny }`;

test.each([
  ["resource: db, workspace: prod", "deny"],
  ["resource: db, workspace: dev-1", "allow"],
  ["resource: db", "deny"],
  ["resource: db, address: 'module.audit.db.this[0]'", "forget"],
  ["resource: other", "none"],
  ["resource: expiry, new: { bucket: logs }", "forbid"],
  ["resource: expiry, new: { bucket: logs }, created: { bucket: [{ name: logs }] }", "none"],
  ["resource: expiry, old: { days: 7 }, new: { days: 1 }, forces: []", "warn"],
  ["resource: table, create: true, new: { protected: false }", "none"],
  ["resource: db, workspace: prod, old: { a: 1 }, new: { a: 2 }", "deny"],
  ["resource: db, workspace: prod, old: { a: 1 }, new: { a: 2 }, forces: []", "none"],
  ["resource: db, workspace: prod, old: { a: 1 }, new: { a: 1.0 }", "none"],
  ["resource: table, old: { protected: true }, new: { protected: false }, forces: []", "forbid"],
  ["resource: disk, old: { size: 8 }, new: { size: 5 }, forces: []", "replace"],
  ["resource: disk, old: { size: 8 }, new: { size: 7 }, forces: []", "none"],
  ["resource: disk, old: { script: a }, new: { script: b }", "keep"],
  ["resource: disk, old: { script: a, x: 1 }, new: { script: b, x: 2 }, forces: script", "keep"],
  ["resource: disk, old: { script: a, x: 1 }, new: { script: b, x: 2 }", "none"],
  ["resource: disk, old: { name: a }, new: { name: b }", "forget"],
  ["resource: disk, old: { zone: a }, new: { zone: b }", "deny"],
  ["resource: disk, old: { zone: a, x: 1 }, new: { zone: b, x: 2 }, forces: [x]", "none"],
  ["resource: disk, old: { blocks: [{ kind: a }] }, new: { blocks: [{ kind: b }] }, forces: [blocks.kind]", "warn"],
  ['resource: disk, old: { label: "2" }, new: { serial: 9007199254740993, label: "2" }', "keep"],
  ["resource: disk, old: { label: 2 }, new: { serial: 9007199254740993, label: 2 }", "none"],
  ["resource: broken, old: { tags: {} }", "error"],
])("%s: %s", async (fields, action) => {
  const [example] = examplesOf(one(`${fields}, expect: deny`));
  const { actions, passed } = runExample(await rulesOf(RULES), example);
  expect([actions, passed]).toEqual([[action], action === "deny"]);
});

const BAD = [
  ["", /t.yaml:1: `tests` is missing/],
  ["tests: []", /`tests` must not be empty/],
  [one("resource: db"), /t.yaml:2: `tests\[0\].expect` is missing/],
  [one("resource: db, expect: denied"), /must be one of .*`none`/],
  [one("resource: db, expect: deny, force: [a]"), /Did you mean `forces`/],
  [one("resource: db, expect: deny, forces: [a]"), /`forces` needs `new`/],
  [one("resource: db, expect: deny, new: "), /`tests\[0\].new` must be a mapping, but is empty/],
];

test.each([...BAD, [one("resource: db, expect: deny, new: {}, forces: 'a..b'"), /t.yaml:2: `a..b` is not a path/]])(
  "%j is refused",
  (yaml, message) => {
    expect(() => examplesOf(yaml)).toThrow(message);
  },
);

const examplesFor = (pack, name) => join(ROOT, "packs/examples", pack.replace(".yaml", ""), name);

test.each(shippedPacks().filter((name) => !name.includes("/")))(
  "the examples of %s pass, and its file fits the editor's schema",
  async (pack) => {
    const { rules } = await readRuleSet(examplesFor(pack, "spandrel.yaml"));
    const path = examplesFor(pack, "spandrel.test.yaml");
    expect(readExamples(path).filter((example) => !runExample(rules, example).passed)).toEqual([]);
    expect(validate(parse(readFileSync(path, "utf8"), { merge: true }))).toBe(true);
  },
);

const schema = JSON.parse(readFileSync(join(ROOT, "schemas/spandrel.test.schema.json"), "utf8"));
const validate = new Ajv({ strictTypes: false }).compile(schema);

test("the editor's schema has the keys that are read, and refuses the same shapes", () => {
  const { properties } = schema.definitions.example;
  expect(Object.keys(properties)).toEqual(Object.keys(EXAMPLE.shape));
  expect(properties.expect.enum).toEqual(EXAMPLE.shape.expect.options);
  expect(BAD.filter(([yaml]) => validate(parse(yaml)))).toEqual([]);
});

test("never-delete-data denies all that protect-data names, and none of what the configuration can make again", async () => {
  const rules = await rulesOf("include: spandrel/packs/never-delete-data.yaml");
  const isDenied = (type) => runExample(rules, examplesOf(one(`resource: ${type}, expect: deny`))[0]).passed;
  const older = await rulesOf("include: spandrel/packs/protect-data.yaml");
  const more = `aws_s3_directory_bucket aws_ecr_repository aws_cognito_user_pool aws_route53_zone aws_kinesis_stream
    aws_msk_cluster aws_fsx_lustre_file_system aws_fsx_ontap_volume aws_cloudwatch_log_group azurerm_dns_zone
    azurerm_resource_group azurerm_data_protection_backup_instance_disk google_dns_managed_zone google_project`;
  const parts = `aws_s3_bucket_policy aws_s3_bucket_versioning aws_s3_object aws_kms_alias aws_kms_grant
    aws_secretsmanager_secret_version aws_route53_record aws_cognito_user_pool_client aws_efs_mount_target
    aws_volume_attachment azurerm_key_vault_access_policy azurerm_mssql_firewall_rule google_sql_user
    google_storage_bucket_iam_member google_kms_crypto_key_iam_member`;

  const guarded = [...older.flatMap(({ resources }) => resources.map(({ value }) => value)), ...more.split(/\s+/)];
  expect(guarded.filter((type) => !isDenied(type))).toEqual([]);
  expect(parts.split(/\s+/).filter(isDenied)).toEqual([]);
});
