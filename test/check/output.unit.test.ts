import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { classifyBytes } from "../../src/check/plan-file.js";
import { readTerraformPlan } from "../../src/terraform/plan/read-plan.js";
import { shellLine } from "../../src/text/shell.js";
import { checked, planOf, removed, replaced, rules, THROUGH_EXEC, updated } from "./plans.js";

const DENY = rules("resource: x_db, then: deny");

test("conditions see a sensitive value, and no format shows it, its keys or a copy of it", async () => {
  const side = (n) => ({
    id: `db/hush-${n}`,
    password: `hush-${n}`,
    env: { [`hush_key_${n}`]: "v" },
    env_all: { [`hush_key_${n}`]: "v" },
    url: `pg://u:hush-${n}@h`,
    members: [`hush-member-${n}`],
    plain: `shown-${n}`,
  });
  const marks = { password: true, env: true, members: [true] };
  const forced = [["password"], ["env", "hush_key_1"], ["members", "hush-member-2"], ["members", { k: "hush" }]];
  const plan = planOf(
    replaced("x_db.a", side(1), side(2), forced, { before_sensitive: marks, after_sensitive: marks }),
  );
  for (const path of ["*", "url", "env_all", "id"]) {
    const found = await checked(
      plan,
      rules(`resource: x_db, change: "${path}", if: old.password.endsWith("-1"), then: forbid`),
    );
    expect(found.deletes).toMatchObject([{ outcome: "denied", paths: ["password", "env", "members"] }]);
    expect(JSON.stringify(found)).not.toContain("hush");
  }
  expect(JSON.stringify(await checked(plan, rules("resource: x_db, then: forget"), THROUGH_EXEC))).not.toContain(
    "hush",
  );
  expect((await checked(plan, rules("resource: x_db, change: plain, then: forbid"))).text).toContain(
    '"shown-1" to "shown-2"',
  );
});

test("long values are shown where they differ", async () => {
  const plan = planOf(updated("x_db.a", { text: `${"x".repeat(500)}old` }, { text: `${"x".repeat(500)}new` }));
  expect((await checked(plan, rules("resource: x_db, change: text, then: forbid"))).text).toMatch(
    /…x{20}old" to …x{20}new"/,
  );
});

test("a shell reads a printed command back as the same words", () => {
  const words = ['x.y["it\'s $HOME `id` \\* !"]', "", "a\nb\u001b'\\\u202e", "é ~"];
  const printed = execFileSync("bash", ["-c", shellLine(["printf", "%s\\0", ...words])], { encoding: "utf8" });
  expect(printed.split("\0").slice(0, -1)).toEqual(words);
});

test("the pattern that a denial prints allows that one instance", async () => {
  const plan = planOf(removed('x_db.a["*"]'), removed('x_db.a["b"]'));
  const { allow } = (await checked(plan, DENY)).denials[0];
  expect((await checked(plan, DENY, { allowed: allow })).outcomes).toEqual(["allowed", "denied"]);
});

test("Markdown stays text whatever an address or a value holds", async () => {
  const odd = "``` <img src=x> [a](http://b) @team #1 | **b** `c`";
  const plan = planOf(replaced(`x_db.a["${odd}"]`, { name: "a" }, { name: `${odd}\n# h` }, [["name"]]));
  const { markdown } = await checked(plan, rules("resource: x_db, change: name, then: deny"), {
    allowed: [`\n${odd}`],
  });
  const [before, fenced, after] = markdown.split("\n  ````\n");
  expect(fenced.split("\n")[1]).toBe(`    address: 'x_db.a["${odd.replaceAll("*", "\\*")}"]'`);
  expect((before + after).replaceAll(/`[^`<@]*`/g, "")).not.toMatch(/<img|(?<!\\)\]\(|@team|\*\*b|\n# h/);
});

test("Markdown fits a comment, with the denials first", async () => {
  const many = (type, length) => Array.from({ length }, (_, index) => removed(`${type}.ünï["${index}"]`));
  const few = (await checked(planOf(...many("x_vm", 3000), ...many("x_db", 3)), DENY)).markdown;
  expect(few.match(/\*\*\w+\*\*/g).slice(0, 4)).toEqual([...Array(3).fill("**denied**"), "**unguarded**"]);
  const all = (await checked(planOf(removed(`x_db.${"a".repeat(70_000)}`), ...many("x_db", 3000)), DENY)).markdown;
  for (const markdown of [few, all]) {
    expect(Buffer.byteLength(markdown)).toBeLessThan(65_536);
    expect(markdown).toMatch(/[\d,]+ more lines would not fit/);
  }
});

const PLAN = JSON.stringify(planOf(removed('x_db.a["é"]')), null, 2);
const readBytes = (bytes) => readTerraformPlan(classifyBytes(Buffer.from(bytes), "f").json, "f");
const planWith = (more) => JSON.stringify({ ...JSON.parse(PLAN), ...more });

test.each([
  ["a byte order mark and CRLF", `\ufeff${PLAN.replaceAll("\n", "\r\n")}\r\n`],
  ["UTF-16", Buffer.from(`\ufeff${PLAN}`, "utf16le")],
  ["big-endian UTF-16", Buffer.from(`\ufeff${PLAN}`, "utf16le").swap16()],
])("a plan saved with %s is the same plan", (_, bytes) => {
  const dataOf = (plan) => Object.entries(plan).filter(([, part]) => typeof part !== "function");
  expect(dataOf(readBytes(bytes))).toEqual(dataOf(readBytes(PLAN)));
});

test.each([
  ["is empty", " \n"],
  ["cut short", PLAN.slice(0, -20)],
  ["one plan at a time", `${planWith({})}\n${planWith({})}`],
  ["other output before", `[command]/bin/terraform show -json\n${PLAN}`],
  ["is not JSON", "OpenTofu will perform the following actions:"],
  ["neither UTF-8 nor UTF-16", Buffer.from(PLAN, "utf16le")],
  ["events that `plan -json` prints", '{"@level":"info"}\n{"@level":"info"}\n'],
  ["events that `plan -json` prints", '{"@level":"info"}'],
  ["is a state", '{"version":4,"lineage":"l","resources":[]}'],
  ["is a state", '{"format_version":"1.0","values":{}}'],
  ["is not a plan", '{"format_version":"1.0"}'],
  ["is not a plan", '{"format_version":"1.0","provider_schemas":{}}'],
  ["neither a plan nor a preview", "[]"],
  ["neither a plan nor a preview", "null"],
  ["neither a plan nor a preview", '{"resource_changes":[]}'],
  ["a plan that failed", planWith({ errored: true })],
  ["has no `resource_changes`", '{"format_version":"1.2","planned_values":{"root_module":{"resources":[{}]}}}'],
  ["is not a list", planWith({ resource_changes: {} })],
  ["no address", planWith({ resource_changes: [null] })],
  ["an action that Spandrel does not know", PLAN.replace('"delete"', '"purge"')],
  ["lacks the values", PLAN.replace('"before"', '"was"')],
  ["a stack's state", '{"version":3,"deployment":{}}'],
  ["an update plan", '{"manifest":{},"resourcePlans":{}}'],
  ["the engine's events", '{"sequence":0}\n{"sequence":1}'],
])("a file that %s is refused, with the command that makes a right one", (cause, bytes) => {
  expect(() => readBytes(bytes)).toThrow(cause);
  expect(() => readBytes(bytes)).toThrow(/show -json tfplan|pulumi preview --json/);
});

test("a plan in a newer format is refused", () => {
  expect(() => readBytes(planWith({ format_version: "2.0" }))).toThrow("Upgrade Spandrel");
});

test("a replacement that an object rule denies shows what forces it, but no secret", async () => {
  const textOf = async (after, forced, more = {}, yaml = DENY) =>
    (await checked(planOf(replaced("x_db.a", { zone: "a", key: "hush-1" }, after, forced, more)), yaml)).text;
  const marks = { before_sensitive: { key: true }, after_sensitive: { key: true } };
  const known = await textOf({ zone: "b", key: "hush-2" }, [["zone"], ["key"]], marks);
  expect(known).toContain('`zone` goes from "a" to "b".');
  expect(known).not.toMatch(/hush|not known yet/);

  for (const yaml of [DENY, rules("resource: x_db, change: zone, then: deny")]) {
    const unknown = await textOf({ key: "hush-1" }, [["zone"]], { after_unknown: { zone: true } }, yaml);
    expect(unknown.match(/goes from|may turn out the same/g)).toEqual(["goes from", "may turn out the same"]);
  }
});
