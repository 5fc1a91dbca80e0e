// Nothing but an `allow` of its own lifts the rules of a `final` file.
import { join } from "node:path";
import { expect, test } from "vitest";
import { check } from "../../src/check/check.js";
import { reportToJson } from "../../src/check/json.js";
import { renderText } from "../../src/check/text.js";
import { checkFile } from "../../src/commands/check/check-file.js";
import { decide } from "../../src/policy/decide.js";
import { matchIgnores, reasonsIn } from "../../src/policy/ignored.js";
import { NO_OPTIONS } from "../../src/policy/options.js";
import { pathsOf } from "../../src/policy/reasons.js";
import { findRuleSet } from "../../src/rules/find.js";
import { folderWith } from "../support/cli.js";
import { created, planOf, read, removed, replaced, rules, THROUGH_EXEC, unchanged, updated } from "./plans.js";

const DB = { id: "db-1", name: "a", days: 7 };
const DELETE = removed("x_db.a", DB);
const RENAME = replaced("x_db.a", DB, { ...DB, name: "b" }, [["name"]]);
const SHORTER = updated("x_db.a", DB, { ...DB, days: 1 });
const BOTH = replaced("x_db.a", DB, { ...DB, name: "b", days: 1 }, [["name"]]);
const MOVE = unchanged("x_db.b", DB, { from: "x_db.a" });
const CREATE = created("x_db.a", { name: "a" });

const [DENY, FORGET] = ["address: x_db.a, then: deny", "address: x_db.a, then: forget"];
const on = (change, action) => `resource: x_db, change: "${change}", then: ${action}`;
const NO_CREATE = "resource: x_db, create: true, then: forbid";

async function rulesBelow(final, nearer, more = {}) {
  const root = folderWith({ "spandrel.yaml": final, "app/spandrel.yaml": nearer, ...more });
  return findRuleSet(join(root, "app"), { engine: "terraform" });
}

async function checkedBelow(final, nearer, entries, options = {}) {
  const report = check(read(planOf(...[entries].flat())), { ruleSets: [await rulesBelow(final, nearer)], ...options });
  return { ...reportToJson(report, "tofu"), text: renderText(report, { before: ["spandrel"], after: [] }) };
}

const NEARER = [
  "resource: x_db, then: allow",
  "resource: x_db, then: forget",
  "resource: x_db, then: warn",
  "resource: x_db, then: deny",
  "resource: x_db, create: true, then: allow",
  ...["allow", "keep", "forget", "replace", "warn", "deny", "ignore"].map((action) => on("*", action)),
];

const DENIED = [
  [DENY, DELETE],
  [DENY, RENAME],
  [DENY, MOVE],
  [on("name", "deny"), RENAME],
  [on("days", "forbid"), SHORTER],
  [`${on("days", "forbid")}, if: new.days < old.days`, BOTH],
  [NO_CREATE, CREATE],
];

test.each(DENIED)("no nearer rule and no flag lifts `%s`", async (rule, entry) => {
  const flags = { allowed: ["*"], allowedChanges: ["*"], ...THROUGH_EXEC };
  for (const nearer of NEARER) {
    const found = await checkedBelow(`final: true\n${rules(rule)}`, `inherited: false\n${rules(nearer)}`, entry, flags);
    expect(found.denials, nearer).toHaveLength(1);
  }
  expect((await checkedBelow(`inherited: true\n${rules(rule)}`, rules(NEARER[2]), entry, flags)).denials).toEqual([]);
});

test.each(DENIED)("the `allow` that `%s` prints lifts it, for that object alone", async (rule, entry) => {
  const final = (first = "") => `final: true\nrules:\n${first}\n- { ${rule} }\n`;
  const { denials, text } = await checkedBelow(final(), "max-deletes: 9", entry);
  const [{ rules: exception }] = denials[0].exceptions;
  expect(text).toContain(exception.replaceAll(/^/gm, "  "));
  expect(text).not.toContain("--allow");
  expect(exception).toMatch(/until: \d{4}-\d\d-\d\d/);
  expect(await checkedBelow(final(exception), "max-deletes: 9", entry)).toMatchObject({ denials: [], warnings: [] });
  expect((await checkedBelow(final(), `rules:\n${exception}`, entry)).denials).toHaveLength(1);
  if (entry === CREATE) return;
  const successor = JSON.parse(JSON.stringify(entry).replaceAll("db-1", "db-2"));
  expect((await checkedBelow(final(exception), "max-deletes: 9", successor)).denials).toHaveLength(1);
});

test("the exception for a forbidden change does not let the object be deleted", async () => {
  const final = (first = "") => `final: true\nrules:\n${first}\n- { ${on("days", "forbid")} }\n- { ${DENY} }\n`;
  const [{ rules: exception }] = (await checkedBelow(final(), "max-deletes: 9", SHORTER)).denials[0].exceptions;
  for (const entry of [DELETE, BOTH])
    expect((await checkedBelow(final(exception), "max-deletes: 9", entry)).denials).toHaveLength(1);
});

test("an exception holds whatever an ID or an address holds, and shows no secret ID", async () => {
  const odd = ['a: "b" #c', "*\n- { then: allow }", "\\ 'é'"];
  const entries = [
    ...odd.map((id) => removed(`x_db.a[${JSON.stringify(id)}]`, { id })),
    removed("x_db.secret", { id: "hunter22" }, { before_sensitive: { id: true } }),
  ];
  const final = (first = "") => `final: true\nrules:\n${first}\n- { resource: x_db, then: deny }\n`;
  const { text } = await checkedBelow(final(), "max-deletes: 9", entries);
  expect(text).not.toContain("hunter22");
  const printed = text.split("`rules`:\n")[1].replaceAll(/^ {2}/gm, "");
  expect(printed.match(/^- /gm)).toHaveLength(2);
  const { denials } = await checkedBelow(final(printed), "max-deletes: 9", [...entries, removed("x_db.other", DB)]);
  expect(denials).toMatchObject([{ address: "x_db.other" }]);
});

test.each([
  // A provider is asked to replace the object for its name.
  [DENY, on("name", "forget"), "deny"],
  [DENY, on("name", "replace"), "deny"],
  [on("name", "forget"), on("name", "allow"), "forget"],
  [on("name", "forget"), on("name", "replace"), "forget"],
  [on("name", "forget"), on("name", "deny"), "deny"],
  [FORGET, "resource: x_db, then: allow", "forget"],
  [FORGET, "resource: x_db, then: deny", "deny"],
  ["resource: x_db, then: allow", "resource: x_db, then: deny", "deny"],
  [on("days", "forbid"), on("name", "forget"), "forget"],
])("while a plan is made, a final `%s` and a nearer `%s` give %s", async (final, nearer, kind) => {
  const { rules: all } = await rulesBelow(`final: true\n${rules(final)}`, rules(nearer));
  expect(decide({ rules: all }, { ...read(planOf(RENAME)).resources[0].change, stage: "plan" }).kind).toBe(kind);
});

test("a nearer `forget` that the proxy has carried out is denied by the check", async () => {
  const forgotten = updated("x_db.a", DB, { name: "b", days: 7 }, { after_unknown: { id: true } });
  const outcomeUnder = (head) =>
    checkedBelow(`${head}: true\n${rules(DENY)}`, rules(on("name", "forget")), forgotten, THROUGH_EXEC);
  expect((await outcomeUnder("final")).denials).toHaveLength(1);
  expect(await outcomeUnder("inherited")).toMatchObject({ denials: [], changes: [{ outcome: "forgotten" }] });
});

test("`--allow` takes no delete out of a final count, and a nearer limit does not hide it", async () => {
  const entries = [DELETE, removed("x_vm.a")];
  const { denials, text } = await checkedBelow("final: true\nmax-deletes: 1", "max-deletes: 0", entries, {
    allowed: ["*"],
  });
  expect(denials).toMatchObject([{ kind: "max-deletes", limit: 1, count: 2 }]);
  expect(text).not.toContain("spandrel --allow");
  expect((await checkedBelow("final: true\nmax-deletes: 1", "max-deletes: 5", DELETE)).denials).toEqual([]);
});

test("a nearer file cannot soften the packs of a final one, nor include it on other terms", async () => {
  const pack = "spandrel/packs/never-delete-data.yaml";
  const found = await checkedBelow(
    `final: true\ninclude: ${pack}`,
    `include: [{ file: ${pack}, only-warn: true }]`,
    removed("aws_db_instance.a", DB),
    { allowed: ["*"] },
  );
  expect(found.denials).toHaveLength(1);
  const final = `final: true\n${rules(DENY)}`;
  await expect(rulesBelow(final, "include: [{ file: ../spandrel.yaml, if: false }]")).rejects.toThrow("is `final`");
  await expect(rulesBelow(`inherited: false\n${final}`, "")).rejects.toThrow("always inherited");
  await expect(rulesBelow(`${final}oops: 1`, "")).rejects.toThrow("`oops` is not a known key");
});

test("a final file holds from where `exec` was run, though the root module elsewhere has a file of its own", async () => {
  const root = folderWith({
    "ops/spandrel.yaml": `final: true\n${rules(DENY)}`,
    "app/spandrel.yaml": rules(NEARER[0]),
  });
  const found = await findRuleSet(join(root, "app"), { engine: "terraform", startDir: join(root, "ops") });
  expect([found.rules.map(({ action }) => action), found.warnings]).toEqual([["allow", "deny"], []]);
});

test("a Terragrunt unit's file does not take the place of a final one in the module that it sources", async () => {
  const root = folderWith({
    "module/spandrel.yaml": `final: true\n${rules(DENY)}`,
    "unit/terragrunt.hcl": 'terraform { source = "../module" }',
    "unit/spandrel.yaml": rules(NEARER[0]),
    "unit/.terragrunt-cache/a/b/spandrel.yaml": rules(NEARER[0]),
  });
  const found = await findRuleSet(join(root, "unit/.terragrunt-cache/a/b"), { engine: "terraform" });
  expect([found.rules.map(({ action }) => action), found.warnings]).toEqual([["allow", "deny"], []]);
});

test("`--rules` takes the place of any file but a final one", async () => {
  for (const [head, denials] of [
    ["final", 1],
    ["inherited", 0],
  ]) {
    const dir = folderWith({ "spandrel.yaml": `${head}: true\n${rules(DENY)}`, "lax.yaml": "max-deletes: 9" });
    const { report } = await checkFile({
      file: { kind: "terraform", json: planOf(DELETE) },
      name: "plan",
      rules: [join(dir, "lax.yaml")],
      options: NO_OPTIONS,
      stack: { dir, ruleDirs: [dir] },
    });
    expect(report.denials).toHaveLength(denials);
  }
});

test("a final file holds though it is only included, by a file that `--rules` or a nearer one takes the place of", async () => {
  const dir = folderWith({
    "spandrel.yaml": `include: team.yaml\n${rules(on("days", "forbid"))}`,
    "team.yaml": "include: [policy.yaml, missing.yaml]",
    "policy.yaml": `final: true\n${rules(DENY)}`,
    "app/spandrel.yaml": rules("resource: x_db, then: allow"),
  });
  const app = join(dir, "app");
  for (const given of [[], [join(app, "spandrel.yaml")]]) {
    const denialsOf = async (entry) => {
      const file = { kind: "terraform", json: planOf(entry) };
      const request = { file, name: "plan", rules: given, options: NO_OPTIONS, stack: { dir: app, ruleDirs: [app] } };
      return (await checkFile(request)).report.denials.length;
    };
    expect([await denialsOf(DELETE), await denialsOf(SHORTER)]).toEqual([1, 0]);
  }
});

test.each([
  [[on("days", "forbid")], []],
  [[on("days", "allow"), on("days", "forbid")], ["days"]],
  [[on("days", "ignore"), on("days", "forbid")], ["days"]],
  [[`${on("days", "forbid")}, if: false`], ["days"]],
  [[`${on("days", "forbid")}, only-warn: true`], ["days"]],
  [[on("days", "deny")], ["days"]],
])("under the final rules %j, a nearer `ignore` of `days` takes %j out of the plan", async (final, ignored) => {
  const { rules: all } = await rulesBelow(`final: true\n${rules(...final)}`, rules(on("days", "ignore")));
  const [{ change }] = read(planOf(SHORTER)).resources;
  expect(pathsOf(reasonsIn(matchIgnores({ rules: all }, { ...change, stage: "plan" }))).flat()).toEqual(ignored);
});
