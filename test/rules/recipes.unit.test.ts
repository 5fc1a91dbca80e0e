// Every rule that the manual prints, run in its own file. A new rule there needs a line here.
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { readExamples } from "../../src/commands/rules-test/read.js";
import { runExample } from "../../src/commands/rules-test/run.js";
import { readRuleSet } from "../../src/rules/load.js";
import { folderWith } from "../support/cli.js";
import { RECIPES } from "../support/manual.js";

const action = (type) => `{ when: destroy, type: "${type}" }`;
const newBucket = "resource: aws_s3_bucket_lifecycle_configuration, create: true, new: { bucket: a }";
const newRepository = "resource: aws_ecr_lifecycle_policy, create: true, new: { repository: a }";
const renamed = (type, name) => `resource: ${type}, old: { ${name}: a }, new: { ${name}: b }`;

/** By a rule's first `resource` or `address`, its `change` and its action: a case that it decides, and a near one that it does not. */
const CASES = {
  "module.audit forget": [
    "resource: x_db, address: module.audit.x_db.a",
    "resource: x_db, address: module.auditor.x_db.a",
  ],
  "module.scratch allow": [
    "resource: aws_s3_bucket, address: module.scratch.aws_s3_bucket.a",
    "resource: aws_s3_bucket, address: aws_s3_bucket.a",
  ],
  "module.scratch * allow": [
    "resource: aws_db_instance, address: module.scratch.aws_db_instance.a, old: { backup_retention_period: 7 }, new: { backup_retention_period: 0 }, forces: []",
    "resource: aws_db_instance, address: aws_db_instance.a, old: { backup_retention_period: 7 }, new: { backup_retention_period: 0 }, forces: []",
  ],
  "aws_db_instance.main deny": [
    "resource: aws_db_instance, address: aws_db_instance.main",
    "resource: aws_db_instance, address: aws_db_instance.other",
  ],
  "db-password deny": ["db-password", "other"].map(
    (name) => `resource: random_password, address: "urn:pulumi:dev::app::random:index/password:Password::${name}"`,
  ),
  "aws_db_instance warn": ["resource: aws_db_instance", "resource: aws_instance"],
  "aws_db_instance allow": [
    "resource: aws_db_instance, workspace: dev-1",
    "resource: aws_db_instance, workspace: prod",
  ],
  "aws_db_instance deny": ["resource: aws_db_instance, workspace: prod", "resource: aws_instance, workspace: prod"],
  "aws_dynamodb_table allow": ["resource: aws_dynamodb_table, old: { name: scratch }", "resource: aws_s3_bucket"],
  "aws_dynamodb_table deletion_protection_enabled forbid": [
    "resource: aws_dynamodb_table, old: { deletion_protection_enabled: true }, new: { deletion_protection_enabled: false }, forces: []",
    "resource: aws_dynamodb_table, old: { deletion_protection_enabled: false }, new: { deletion_protection_enabled: true }, forces: []",
  ],
  "aws_ebs_volume size replace": [
    "resource: aws_ebs_volume, workspace: dev, old: { size: 8 }, new: { size: 4 }, forces: []",
    "resource: aws_ebs_volume, workspace: dev, old: { size: 8 }, new: { size: 9 }, forces: []",
  ],
  "aws_s3_bucket deny": [
    "resource: aws_s3_bucket, address: aws_s3_bucket.a, old: { tags: null, tags_all: { env: prod } }",
    "resource: aws_s3_bucket, address: aws_s3_bucket.a, old: { tags: null, tags_all: null }",
  ],
  "aws_s3_bucket bucket forget": [renamed("aws_s3_bucket_policy", "bucket"), renamed("aws_s3_bucket", "acl")],
  "aws_cloudwatch_log_group name forget": [
    renamed("aws_cloudwatch_log_group", "name"),
    renamed("aws_cloudwatch_log_stream", "name"),
  ],
  "aws_cloudwatch_log_stream log_group_name forget": [
    renamed("aws_cloudwatch_log_stream", "log_group_name"),
    renamed("aws_cloudwatch_log_stream", "name"),
  ],
  "aws_s3_bucket_lifecycle_configuration forbid": [
    newBucket,
    `${newBucket}, created: { aws_s3_bucket: [{ bucket: a }] }`,
  ],
  "aws_ecr_lifecycle_policy forbid": [
    newRepository,
    `${newRepository}, created: { aws_ecr_repository: [{ name: a }] }`,
  ],
  "azapi_resource_action type keep": [
    `resource: azapi_resource_action, address: azapi_resource_action.a, old: ${action("a@1")}, new: ${action("a@2")}`,
    `resource: azapi_resource_action, address: azapi_resource_action.a, old: ${action("a@1")}, new: ${action("b@1")}`,
  ],
  "azurerm_linux_virtual_machine custom_data keep": [
    renamed("azurerm_linux_virtual_machine", "custom_data"),
    renamed("azurerm_linux_virtual_machine", "name"),
  ],
  "azurerm_mssql_server location deny": [
    "resource: azurerm_mssql_server, old: { location: a, azuread_administrator: [{}] }, new: { location: b, azuread_administrator: [{}] }",
    "resource: azurerm_mssql_server, old: { location: a, azuread_administrator: [{}] }, new: { location: a, azuread_administrator: [] }, forces: []",
  ],
  "azure:mssql/server:Server administratorLoginPassword replace": [
    'resource: "azure:mssql/server:Server", old: { administratorLoginPassword: null }, new: { administratorLoginPassword: b }, forces: []',
    'resource: "azure:mssql/server:Server", old: { administratorLoginPassword: a }, new: { administratorLoginPassword: b }, forces: []',
  ],
};

const first = (names) => [names].flat()[0];
const RULES = RECIPES.flatMap(({ page, text }) =>
  parse(text).rules.map(({ address, resource = address, change, then }) => {
    const key = [first(resource), first(change), then].filter(Boolean).join(" ");
    return [page, key, then, text];
  }),
);

test.each(RULES)("%s: %s", async (_, key, then, text) => {
  expect(Object.keys(CASES)).toContain(key);
  const tests = CASES[key].map((fields) => `  - { ${fields}, expect: ${then} }\n`).join("");
  // An exemption shows only where there is something to lift, so it gets a guard on everything behind it.
  const isExemption = then === "allow";
  const dir = folderWith({
    "spandrel.yaml": isExemption ? "include: [./recipe.yaml, ./guard.yaml]" : text,
    "recipe.yaml": text.replace(/^inherited:.*/m, ""),
    "guard.yaml": 'rules: [{ resource: "*", then: deny }]',
    "tests.yaml": `tests:\n${tests}`,
  });
  const { rules } = await readRuleSet(join(dir, "spandrel.yaml"));
  const results = readExamples(join(dir, "tests.yaml")).map((example) => runExample(rules, example).actions);
  const isDecided = (actions) =>
    isExemption ? !actions.includes("deny") && !actions.includes("forbid") : actions.includes(then);
  expect(results.flat()).not.toContain("error");
  expect(results.map(isDecided)).toEqual([true, false]);
});
