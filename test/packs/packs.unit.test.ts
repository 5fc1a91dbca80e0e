// What the data packs say where no pinned provider can show it, and where a plan's values are not as they expect.
import { join } from "node:path";
import { expect, test } from "vitest";
import { parsePack } from "../../scripts/packs.mjs";
import { check } from "../../src/check/check.js";
import { warnedEntries } from "../../src/check/entries.js";
import { valueOfJson } from "../../src/check/json-input.js";
import { renderDenials } from "../../src/check/text.js";
import { lineIn, readPack, shippedPacks } from "../../src/distribution/packs.js";
import { decide } from "../../src/policy/decide.js";
import { readPulumiPreview } from "../../src/pulumi/preview/read-preview.js";
import { readRuleSet } from "../../src/rules/load.js";
import { shippedPack } from "../../src/rules/locate.js";
import { ANY } from "../../src/values/path.js";
import { created, planOf, read, removed, replaced, unchanged, updated } from "../check/plans.js";
import { folderWith } from "../support/cli.js";

const packSet = () =>
  readRuleSet(join(folderWith({ "a.yaml": "include: spandrel/packs/never-lose-data.yaml" }), "a.yaml"));
const checked = async (entry, options = {}) =>
  check(read(planOf(...[entry].flat())), { ruleSets: [await packSet()], ...options });

const PERSISTENT = { values: ["server:\n  persistentVolume:\n    enabled: true\n"] };
const setting = (value) => ({ set: [{ name: "primary.persistence.enabled", value }] });
const claims = (when_deleted) => ({ spec: [{ persistent_volume_claim_retention_policy: [{ when_deleted }] }] });

/** A type, values with which its delete is denied, and values with which it is not. */
const DELETES = [
  ["postgresql_database", {}],
  ["postgresql_schema", { drop_cascade: true }, { drop_cascade: false }],
  ["github_repository", { archive_on_destroy: null }, { archive_on_destroy: true }],
  ["kubernetes_manifest", { manifest: { kind: "Namespace" } }, { manifest: { kind: "Service", spec: "x" } }],
  ["kubernetes_stateful_set_v1", claims("Delete"), claims("Retain")],
  ["helm_release", PERSISTENT, { values: ["replicas: 2", "not: [yaml"], metadata: null }],
  ["helm_release", setting("true"), setting("false")],
  ["helm_release", { metadata: [{ values: '{"persistence":{"enabled":true}}' }] }, { metadata: { values: "null" } }],
  ["helm_release", { manifest: '{"a":{"kind":"PersistentVolumeClaim"}}' }, { manifest: '{"a":{"kind":"Service"}}' }],
  ["databricks_sql_table", { table_type: "MANAGED" }, { table_type: "VIEW" }],
  ["snowflake_stage", { url: "" }, { url: "s3://a" }],
  ["kubernetes:core/v1:PersistentVolumeClaim", {}],
  ["kubernetes:helm.sh/v3:Release", { resourceNames: { "PersistentVolumeClaim/v1": ["a"] } }, { resourceNames: {} }],
  ["aws-native:rds:DbInstance", {}, { dbClusterIdentifier: "a" }],
  ["azure-native:sql/v20211101:Server", {}],
  ["any_thing", { deletion_protection: true }, { deletion_protection: false }],
  ["any_thing", { deletion_protection: "PROTECTED" }, { deletion_protection: "UNPROTECTED" }],
  ["any_thing", { delete_protection: true }, { delete_protection: true, skip_destroy: true }],
  ["any_thing", { termination_protection: true }, { termination_protection: { odd: true } }],
  ["any:index:Thing", { deletionProtection: true }, { deletionProtection: true, deletionPolicy: "ABANDON" }],
  ["oci_mysql_replica", { is_delete_protected: true }, {}],
];

test("a delete is denied where the values say that data goes with it", async () => {
  const { rules } = await packSet();
  const change = { address: "a.a", new: null, action: "delete", stage: "delete", changed: [], forcing: [] };
  const said = (type, old) =>
    decide({ rules }, { ...change, type, old: valueOfJson(old) }).reasons.map(({ kind }) => kind);
  for (const [type, guarded, harmless] of DELETES) {
    expect([type, said(type, guarded)]).toEqual([type, ["deny"]]);
    if (harmless) expect([type, said(type, harmless)]).toEqual([type, []]);
  }
});

test.each([
  [PERSISTENT, { values: [PERSISTENT.values[0].replace("true", "false")] }, 1],
  [PERSISTENT, { values: [...PERSISTENT.values, "replicas: 2"] }, 0],
  [setting("true"), setting("false"), 1],
  [setting("false"), setting("true"), 0],
])("a release from %j to %j has %i denials", async (before, after, count) => {
  expect((await checked(updated("helm_release.a", before, after))).denials).toHaveLength(count);
});

test("no condition fails on a null, a missing attribute, an empty block or malformed text", async () => {
  const { rules } = await packSet();
  const failures = rules.flatMap(({ file, line, condition, changes }) => {
    const paths = [...(condition?.reads ?? []), ...changes.map(({ value }) => value)];
    const names = [...new Set(paths.flatMap(([name]) => (name === ANY ? [] : name)))];
    const filled = (value, which) => Object.fromEntries(names.filter(which).map((name) => [name, value]));
    const isText = (name) => /^(policy|schema|template_body|gc_rules|archive_policy|manifest)$/.test(name);
    const states = [
      {},
      filled(null, Boolean),
      ...["", "{", "[1]", '{"rules":[{}],"Resources":{"a":1}}'].map((text) => filled(text, isText)),
    ].map((each) => valueOfJson(each));
    return states
      .flatMap((old) => states.map((now) => condition?.evaluate(old, now, "a")))
      .flatMap((truth) => (truth?.kind === "failed" ? `${file}:${line}: ${truth.reason}` : []));
  });
  expect([...new Set(failures)]).toEqual([]);
});

const UNKNOWN_RETENTION = updated(
  "aws_cloudwatch_log_group.a",
  { retention_in_days: 30 },
  {},
  { after_unknown: { retention_in_days: true } },
);

test("an unknown stops nothing: it waits for the apply where it can, and is a warning where it cannot", async () => {
  const policy = replaced("aws_ecr_lifecycle_policy.a", { policy: "{}" }, {}, [["policy"]], {
    after_unknown: { policy: true },
  });
  const behind = { isBehindSpandrel: () => true };
  const said = async (...args) => {
    const { denials, changes, deletes } = await checked(...args);
    return [denials, ...[...changes, ...deletes].flatMap(({ reasons }) => reasons.map(({ kind }) => kind))];
  };
  expect(await said(UNKNOWN_RETENTION, behind)).toEqual([[], "undecided"]);
  expect(await said(UNKNOWN_RETENTION)).toEqual([[], "warn"]);
  expect(await said(policy, behind)).toEqual([[], "warn"]);
  expect(
    await said(created("aws_ecr_lifecycle_policy.a", { repository: "a" }, { after_unknown: { policy: true } })),
  ).toEqual([[]]);
});

const versions = (newer_noncurrent_versions) => ({
  bucket: "a",
  rule: [{ status: "Enabled", noncurrent_version_expiration: [{ noncurrent_days: 30, newer_noncurrent_versions }] }],
});
const renamedExpiry = (count) => [
  unchanged("aws_s3_bucket.a", {
    bucket: "a",
    lifecycle_rule: [{ enabled: true, noncurrent_version_expiration: [{ days: 30 }] }],
  }),
  removed("aws_s3_bucket_lifecycle_configuration.a", versions(5)),
  created("aws_s3_bucket_lifecycle_configuration.b", versions(count)),
];
const images = (countNumber) => ({
  repository: "a",
  policy: JSON.stringify({ rules: [{ action: { type: "expire" }, selection: { countNumber } }] }),
});
const renamedPolicy = (count) => [
  removed("aws_ecr_lifecycle_policy.a", images(30)),
  created("aws_ecr_lifecycle_policy.b", images(count)),
];
const unknownAt = (name, marks = true) => ({ after_unknown: { [name]: marks } });
const templateOf = (Type) => ({ template_body: JSON.stringify({ Resources: { a: { Type } } }) });
const deletingBackups = (before) =>
  updated("aws_rds_cluster.a", { delete_automated_backups: before }, { delete_automated_backups: true });

// biome-ignore format: a table
test.each([
  ["an expiry at a new address", renamedExpiry(5), []],
  ["the same, keeping fewer versions", renamedExpiry(1), ["forbid"]],
  ["an image policy at a new address", renamedPolicy(30), []],
  ["the same, keeping fewer images", renamedPolicy(3), ["forbid"]],
  ["unknown values of a release without volumes", updated("helm_release.a", { values: ["a: 1"] }, {}, unknownAt("values")), []],
  ["unknown values of one with volumes", updated("helm_release.a", PERSISTENT, {}, unknownAt("values")), ["warn"]],
  ["an unknown template after one without data", updated("aws_cloudformation_stack.a", templateOf("AWS::ApiGateway::Account"), {}, unknownAt("template_body")), []],
  ["an unknown template after one with data", updated("aws_cloudformation_stack.a", templateOf("AWS::S3::Bucket"), {}, unknownAt("template_body")), ["warn"]],
  ["unknown replicas where there were none", updated("aws_dynamodb_table.a", { replica: [] }, {}, unknownAt("replica")), []],
  ["an unknown protection that was off", updated("any_thing.a", { deletion_protection: false }, {}, unknownAt("deletion_protection")), []],
  ["backups of one more database", replaced("aws_backup_selection.a", { resources: ["a"] }, { resources: ["a", null] }, [["resources"]], unknownAt("resources", [false, true])), []],
  ["a default that an upgrade brings", deletingBackups(null), []],
  ["the same value as an edit", deletingBackups(false), ["warn"]],
])("%s", async (_, entries, kinds) => {
  const { denials, changes, deletes } = await checked(entries);
  const reasons = [...denials, ...changes, ...deletes].flatMap((each) => each.reasons);
  expect(reasons.map(({ kind }) => kind).filter((kind) => kind !== "forced")).toEqual(kinds);
});

test("a refusal also says what would go ahead with a warning", async () => {
  const status = (name) => ({ versioning_configuration: [{ status: name }] });
  const report = await checked([
    updated("aws_cloudwatch_log_group.a", { retention_in_days: 30 }, { retention_in_days: 1 }),
    updated("aws_s3_bucket_versioning.a", status("Enabled"), status("Suspended")),
    removed("random_id.a"),
  ]);
  const text = renderDenials(report, { before: ["spandrel", "exec"], after: [] }, warnedEntries(report));
  expect(text).toMatch(
    /^Denied: 1 change.*warned: aws_s3_bucket_versioning.a.*"Enabled" to "Suspended".*--allow-change/s,
  );
  expect(text).not.toContain("random_id");
});

test("a sensitive value is judged like any other", async () => {
  const marks = { before_sensitive: { retention_in_days: true }, after_sensitive: { retention_in_days: true } };
  const to = (days) =>
    checked(updated("aws_cloudwatch_log_group.a", { retention_in_days: 30 }, { retention_in_days: days }, marks));
  expect([(await to(7)).denials.length, (await to(60)).denials.length]).toEqual([1, 0]);
});

test("a protection that was turned off by hand no longer denies the delete", async () => {
  const plan = planOf(removed("any_thing.a", { deletion_protection: false }));
  const drift = updated("any_thing.a", { deletion_protection: true }, { deletion_protection: false });
  const { denials, warnings } = check(read({ ...plan, resource_drift: [drift] }), { ruleSets: [await packSet()] });
  expect([denials, warnings]).toEqual([[], []]);
});

test.each(shippedPacks())("a build holds %s as the loader reads it, with the same lines", (name) => {
  const [{ data, lines }, yaml] = [parsePack(readPack(name)), shippedPack(`spandrel/packs/${name}`)];
  const pathsIn = (value, path) => [
    path,
    ...Object.entries(typeof value === "object" ? value : {}).flatMap(([key, item]) =>
      pathsIn(item, [...path, Array.isArray(value) ? Number(key) : key]),
    ),
  ];
  const paths = pathsIn(data, []).flatMap((path) => [path, [...path, "file"]]);
  expect(data).toEqual(yaml.data);
  expect(paths.map((path) => lineIn(lines, path))).toEqual(paths.map(yaml.lineOf));
});

test.each([
  ["kubernetes:apps/v1:Deployment", 0],
  ["kubernetes:core/v1:Namespace", 1],
  ["aws-native:iam:Role", 0],
  ["aws-native:s3:Bucket", 1],
  ["random:index/randomId:RandomId", 0],
])("with no plugin to ask, the delete of %s has %i denials and no warning", async (type, count) => {
  const oldState = {
    urn: `urn:pulumi:prod::shop::${type}::a`,
    type,
    custom: true,
    id: "1",
    inputs: { __defaults: [] },
  };
  const json = { steps: [{ op: "delete", urn: oldState.urn, oldState }], changeSummary: { same: 0 } };
  const context = { dir: folderWith({}), ruleSets: [await packSet()], allowed: [] };
  const { denials, warnings } = check(await readPulumiPreview(json, "preview.json", context), context);
  expect([denials.length, warnings.filter((text) => !text.includes("--show-replacement-steps"))]).toEqual([count, []]);
});
