// The reader of `pulumi preview --json`, in a folder that has no project and no plugin.
import { join } from "node:path";
import { expect, test } from "vitest";
import { check } from "../../src/check/check.js";
import { parsePlanJson } from "../../src/check/json-input.js";
import { readPulumiPreview } from "../../src/pulumi/preview/read-preview.js";
import { readRuleSet } from "../../src/rules/load.js";
import { formatPath } from "../../src/values/path.js";
import { folderWith } from "../support/cli.js";

const NATIVE = "depot:index:Server";
const BRIDGED = "aws:index/dbInstance:DbInstance";
const UNKNOWN = "04da6b54-80e4-46f7-96ec-b56ff0331ba9";

const urn = (name, type = NATIVE) => `urn:pulumi:prod::shop::${type}::${name}`;
const state = (name, { type = NATIVE, ...rest } = {}) => ({
  urn: urn(name, type),
  type,
  custom: true,
  id: "1",
  ...rest,
});
const step = (op, oldState, newState?, rest = {}) => ({
  op,
  urn: (newState ?? oldState).urn,
  oldState,
  newState,
  ...rest,
});
const replacing = (old, now, rest = {}) => [
  step("create-replacement", old, now, rest),
  step("replace", old, now, rest),
  step("delete-replaced", { ...old, urn: now.urn, delete: true }),
];
const bridged = (outputs, type = BRIDGED) => state("db", { type, outputs: { ...outputs, __spandrel: "[secret]" } });

async function read(steps, rules = "[]", { allowed = [], ...digest } = {}) {
  const dir = folderWith({ "rules.yaml": `rules: ${rules}` });
  const ruleSets = [await readRuleSet(join(dir, "rules.yaml"))];
  const json = parsePlanJson(JSON.stringify({ steps, changeSummary: { same: 0 }, ...digest }), "preview.json");
  const plan = await readPulumiPreview(json, "preview.json", { dir, ruleSets, allowed });
  const report = check(plan, { ruleSets, allowed, isBehindSpandrel: plan.isBehindSpandrel });
  const name = ({ change }) => change.address.split("::").at(-1);
  return {
    plan,
    warnings: report.warnings.join("\n"),
    deletes: report.deletes.map(({ resource, cause, outcome }) => `${name(resource)} ${cause} ${outcome}`),
    denials: report.denials.map(({ kind, resource }) => `${kind} ${name(resource)}`),
  };
}

test("each object that goes is one delete, with its cause", async () => {
  const edited = (name, rest = {}) => [
    state(name, { inputs: { zone: "a" }, ...rest }),
    state(name, { inputs: { zone: "b" }, ...rest }),
  ];
  const forced = { replaceReasons: ["zone"], detailedDiff: { zone: { kind: "update-replace" } } };
  const { deletes, plan } = await read([
    ...replacing(...edited("forced"), forced),
    step("delete-replaced", state("forced", { id: "0", delete: true })),
    ...replacing(state("asked"), state("asked"), { replaceReasons: ["id"] }),
    ...replacing(state("rehomed"), state("rehomed"), { replaceReasons: ["provider"] }),
    ...replacing(...edited("option", { replaceOnChanges: ["*"] }), forced),
    ...replacing(state("tainted", { taint: true }), state("tainted"), { replaceReasons: ["id"] }),
    step("delete", state("gone")),
    step("delete", state("child", { deletedWith: urn("gone"), retainOnDelete: true })),
    step("delete", state("retained", { retainOnDelete: true })),
    ...replacing(...edited("left", { retainOnDelete: true }), forced),
    step("replace", state("half", { pendingReplacement: true }), state("half")),
    step("discard", state("looked-up", { external: true })),
    step("replace", state("adopted", { external: true }), state("adopted")),
    step("delete", state("component", { custom: false })),
    step("delete", state("provider", { type: "pulumi:providers:depot" })),
  ]);
  expect(deletes.map((each) => each.replace(" unguarded", ""))).toEqual([
    "forced change",
    "forced unknown",
    "asked requested",
    "rehomed requested",
    "option requested",
    "tainted tainted",
    "gone removed",
    "child removed",
  ]);
  expect(plan.workspace).toBe("prod");
  expect(plan.warnings).toEqual([]);
});

test("without the replacement steps a replacement still deletes, and the reader says what it cannot know", async () => {
  const old = state("db", { pendingReplacement: true });
  const { deletes, warnings } = await read([step("replace", old, state("db"))], "[{ address: db, then: deny }]", {
    changeSummary: { same: 3, replace: 1 },
  });
  expect(deletes).toEqual(["db unknown denied"]);
  expect(warnings).toContain("hides the pending deletes");
  expect(warnings).toContain("leaves unchanged resources out");
});

test("an alias is a move, also where the resource is replaced", async () => {
  const steps = [step("same", state("db"), state("free")), ...replacing(state("db2"), state("db3"))];
  const { denials, deletes } = await read(steps, "[{ address: db*, then: deny }]");
  expect(denials).toEqual(["move free", "delete db3"]);
  expect(deletes).toHaveLength(1);
});

test.each([
  [NATIVE, ["move db"]],
  ["depot:index:*", []],
])("an alias that changes the type, under a guard on %s", async (guarded, denials) => {
  const steps = [step("same", state("db"), state("db", { type: "depot:index:Box" }))];
  expect((await read(steps, `[{ resource: "${guarded}", then: deny }]`)).denials).toEqual(denials);
});

test("a provider that names only the top of a change is held to the leaves", async () => {
  const [old, now] = [
    { a: 1, b: 1, c: "[secret]" },
    { a: 2, b: 1, c: "[secret]", d: UNKNOWN },
  ].map((spec) => state("db", { inputs: { spec, other: "[secret]", __defaults: [] } }));
  const { plan } = await read([step("update", old, now, { diffReasons: ["spec"] })]);
  expect(plan.resources[0].change.changed.map(formatPath).sort()).toEqual(["spec.a", "spec.c", "spec.d"]);
});

test.each([
  ['{ if: old.tier == "gold", then: deny }', "denied"],
  [`{ if: 'old.tier == "[secret]"', then: allow }, { address: db, then: deny }`, "denied"],
  ['{ if: old.size == 12345678901234.56 && old.id == "1", then: allow }, { address: db, then: deny }', "allowed"],
])("a secret is a value that is never given: %s", async (rules, outcome) => {
  const steps = [step("delete", state("db", { outputs: { tier: "[secret]", size: 12345678901234.56 } }))];
  const { deletes } = await read(steps, `[${rules.replace("{ if", `{ resource: "${NATIVE}", if`)}]`);
  expect(deletes).toEqual([`db removed ${outcome}`]);
});

test.each([
  [BRIDGED, "{ resource: aws_db_instance, then: deny }", "denied"],
  [BRIDGED, "{ resource: aws_db_*, if: old.multi_az, then: deny }", "denied"],
  [BRIDGED, "{ resource: aws_db_instance, if: '!old.multi_az', then: deny }", "unguarded"],
  [BRIDGED, "{ resource: aws_db_instance, if: 'old.restore[0].days > 9', then: deny }", "denied"],
  [BRIDGED, "{ resource: aws_s3_bucket, then: deny }", "unguarded"],
  ["cloud:index/dbInstance:DbInstance", "{ resource: aws_db_instance, then: deny }", "denied"],
  ["aws:index/apiV2Stage:ApiV2Stage", "{ resource: aws_apiv2_stage, then: deny }", "denied"],
])("with no lock, the bridged %s under %s is %s", async (type, rule, outcome) => {
  const old = bridged({ multiAz: true, restore: { days: 1 } }, type);
  const { deletes, warnings } = await read([step("delete", old)], `[${rule}]`);
  expect(deletes).toEqual([`db removed ${outcome}`]);
  expect(warnings).toContain("were inferred from Pulumi's");
});

const NEVER = "[{ resource: [aws_db_instance, azurerm_key_vault, google_sql_database], then: deny }]";

test.each(["aws:rds/instance:Instance", "azure:keyvault/keyVault:KeyVault", "gcp:sql/database:Database"])(
  "with no plugin to ask, a delete of %s stops the check",
  async (type) => {
    const old = state("db", { type });
    await expect(read([step("delete", old)], NEVER)).rejects.toThrow(`may be about ${old.urn}`);
    expect((await read([step("delete", old)], NEVER, { allowed: ["db"] })).deletes).toEqual(["db removed allowed"]);
    expect((await read([step("update", old, old, { diffReasons: ["tags"] })], NEVER)).denials).toEqual([]);
  },
);

test.each([
  ["kubernetes:core/v1:Pod", {}, false],
  ["pulumi-nodejs:dynamic:Resource", {}, false],
  ["aws-native:s3:Bucket", {}, true],
  ["random:index/randomPet:RandomPet", { __meta: "{}" }, true],
])("a delete of %s, which no rule could mean, passes", async (type, outputs, isWarned) => {
  const { deletes, warnings } = await read([step("delete", state("db", { type, outputs }))], NEVER);
  expect(deletes).toEqual(["db removed unguarded"]);
  expect(warnings.includes("were not held against")).toBe(isWarned);
});

test("a guarded resource that lies in a deleted one is warned of, and one that only depends on it is not", async () => {
  const warningsFor = async (outputs) => {
    const child = state("db", { dependencies: [urn("group")], outputs });
    const steps = [step("same", child, child), step("delete", state("group", { id: "server-7" }))];
    return (await read(steps, "[{ address: db, then: deny }]")).warnings;
  };
  expect(await warningsFor({ serverId: "server-7" })).toContain(urn("group"));
  expect(await warningsFor({ label: "server-7" })).not.toContain(urn("group"));
});

test.each([
  [{}, "forgotten", ""],
  [{ resourceHooks: { BeforeDelete: ["empty-it"] } }, "denied", "its `beforeDelete` hook would run"],
  [{ deletedWith: urn("group") }, "denied", "`deletedWith` says that it goes with"],
])("with %j, a delete under `forget` is %s", async (options, outcome, warning) => {
  const steps = [step("delete", { ...bridged({}), ...options }), step("delete", state("group"))];
  const { deletes, warnings } = await read(steps, "[{ address: db, then: forget }]");
  expect(deletes[0]).toBe(`db removed ${outcome}`);
  expect(warnings).toContain(warning);
});

const STACK = state("shop", { type: "pulumi:pulumi:Stack", custom: false });

test.each([
  [[], { diagnostics: [{ severity: "error", message: "hunter2" }] }, /^(?!.*hunter2).*the preview failed/s],
  [[], { changeSummary: undefined }, /did not come to its end/],
  [[], { changeSummary: { delete: 2 } }, /counts 2 to delete, and has steps for 0/],
  [[step("refresh", STACK, STACK)], {}, /preview of a refresh/],
  [[{ op: "delete" }], {}, /`steps.0.urn` is missing/],
  [[{ op: "delete", urn: urn("db") }], {}, /without its old state/],
  [[step("shred", state("db"))], {}, /does not know/],
])("what is not a whole preview is refused: %j %j", async (steps, digest, message) => {
  await expect(read(steps, "[]", digest)).rejects.toThrow(message);
});
