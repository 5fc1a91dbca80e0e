import { expect, test } from "vitest";
import { checkRules } from "../../src/rules/lint/check.js";
import { runDiagnostics } from "../../src/rules/lint/run.js";
import { memberBlock } from "../../src/schema/walk.js";
import { typeFromJson } from "../../src/values/type.js";
import { rulesFrom } from "../support/rules.js";

const attributes = { length: "number", name: "string", upper: "bool", tags: ["map", "string"], body: "dynamic" };
const block = memberBlock(typeFromJson(["object", { ...attributes, force_destroy: "bool" }]));
const catalog = (...names) => ({ names, get: (name) => (names.includes(name) ? { block } : undefined) });
const schemas = [{ resources: catalog("random_id", "random_pet"), dataSources: catalog("random_fact") }];
const HOSTS = {
  terraform: { engine: "terraform", schemas },
  bridge: { engine: "pulumi", schemas, bridged: ["random"] },
};

const load = (...rules) => rulesFrom(`rules:\n${rules.map((rule) => `  - { ${rule} }\n`).join("")}`);
const ifRule = (condition) => `resource: random_pet, change: name, if: '${condition}', then: deny`;

async function atRun(host, rule, more = {}) {
  const { error, warning } = runDiagnostics(
    (await load(rule)).map((each) => ({ ...each, ...more })),
    [HOSTS[host]],
  );
  return [...error.map((text) => `error ${text}`), ...warning.map((text) => `warning ${text}`)].join("\n");
}

test.each([
  [ifRule('old.length == "2"'), /^error .*`length` of random_pet is a number. Write `old.length == 2`/],
  [ifRule('new.length in ["1", "2"]'), /^error .*Write `new.length in \[1, 2\]`/],
  [ifRule("old.name != 7"), /^error .*Write `old.name != "7"`/],
  [ifRule('old.upper == "true"'), /^error .*Write `old.upper == true`/],
  [ifRule('old.tags["env"] == true'), /^error .*is text/],
  [ifRule('old.length == 2 && old.body.a == "2" && old.name == "a"'), /^$/],
  ["resource: random_pet, if: has(old.nmae), then: deny", /^error .*Did you mean `name`/],
  ["resource: 'random:index/randomPet:RandomPet', then: deny", /^error .*Pulumi token.*Write `random_pet`/],
  ["resource: 'random:index/pet:Pet', then: deny", /^error .*Write `random_pet`/],
  ["resource: 'random:*', then: deny", /^error .*Write `random_\*`/],
  ["resource: [random_pet, 'random:index/pet:Pet'], then: deny", /^$/],
  ["resource: RandomPet, then: deny", /^error .*Did you mean `random_pet`/],
  ["resource: random_something_else, then: deny", /^warning .*no resource type/],
  ["resource: 'random_zzzzzzzz*', then: deny", /^warning .*no resource type/],
  ["resource: random_fact, then: deny", /^warning .*data source/],
  ["resource: pet, then: deny", /^warning .*Did you mean `random_pet`/],
  ["resource: random_pet, change: force_destroy, then: deny", /^warning .*`then: forbid`/],
  ["resource: random_pet, change: force_destroy, then: forbid", /^$/],
  [`resource: [random_pet, aws_vpc], change: '["zzzzzz Did you mean y"]', then: deny`, /^$/],
  ["resource: aws_db_instance, then: deny", /^$/],
  ["address: main, if: old.length > 1, then: deny", /^$/],
])("every host says the same of { %s }", async (rule, said) => {
  for (const host of Object.keys(HOSTS)) expect(await atRun(host, rule)).toMatch(said);
});

test.each([
  ["address: a.b, change: name, then: keep", /^$/, /^$/],
  ["address: a.b, change: name, then: forbid", /^$/, /^$/],
  ["address: 'a.b[x]', then: deny", /^error .*Write `a.b\["x"\]`/, /^$/],
  [`address: ['a.b["[x]"]', 'a.b[0]', 'a.b[*]'], then: deny`, /^$/, /^$/],
  ["address: 'urn:*::db', then: deny", /^error .*is a URN/, /^$/],
  ["address: random_pet.main, then: deny", /^$/, /^warning .*looks like a Terraform address/],
  ["resource: 'aws:s3/bucket:Bucket', then: deny", /^error .*Pulumi token/, /^$/],
  ["resource: random_pett, then: deny", /^error .*Did you mean/, /^warning .*Did you mean/],
  ["resource: terraform_data, then: deny", /^$/, /^$/],
])("{ %s } depends on the engine", async (rule, terraform, bridge) => {
  expect([await atRun("terraform", rule), await atRun("bridge", rule)]).toEqual(
    [terraform, bridge].map((said) => expect.stringMatching(said)),
  );
});

test("an inherited policy may hold rules for the other engine", async () => {
  for (const rule of ["resource: 'aws:s3/bucket:Bucket', then: deny", "address: 'urn:*::db', change: a, then: keep"])
    expect(await atRun("terraform", rule, { depth: 1 })).not.toContain("error");
});

const PET = "resource: random_pet";

test.each([
  [true, `${PET}, then: deny`, `${PET}, then: forget`],
  [true, `${PET}, then: deny`, `${PET}, if: workspace == "dev", then: allow`],
  [true, "resource: 'random_*', then: allow", `${PET}, change: name, then: deny`],
  [true, `${PET}, then: allow`, `${PET}, address: a.b, then: warn`],
  [true, "address: a.b, then: forget", `${PET}, address: a.b, then: deny`],
  [true, `${PET}, change: tags, then: allow`, `${PET}, change: tags.a, then: forbid`],
  [
    true,
    "resource: [random_id, random_pet], change: '*', then: deny",
    "resource: 'random_*', change: name, then: keep",
  ],
  [false, `${PET}, then: warn`, `${PET}, then: deny`],
  [false, `${PET}, change: name, then: warn`, `${PET}, change: name, then: keep`],
  [false, `${PET}, then: deny`, `${PET}, change: name, then: keep`],
  [false, `${PET}, change: '*', then: deny`, `${PET}, then: deny`],
  [false, `${PET}, then: allow`, `${PET}, then: forget`],
  [false, `${PET}, then: allow`, `${PET}, change: name, then: forbid`],
  [false, `${PET}, address: a.b, then: allow`, `${PET}, then: deny`],
  [false, "address: a.b, then: deny", "address: [a.b, a.c], then: forget"],
  [false, `${PET}, then: deny`, "address: a.b, then: deny"],
  [false, "address: a.b, then: allow", `${PET}, then: deny`, `${PET}, then: forget`],
])("shadowed is %s: { %s } before { %s }", async (isShadowed, ...rules) => {
  const { findings } = checkRules(await load(...rules), [{ schemas }]);
  expect(findings).toEqual(isShadowed ? [{ message: expect.stringMatching(/:3: the rule is shadowed by .*:2,/) }] : []);
});

test("overruling an inherited rule is no shadow", async () => {
  const [own, root] = await load(`${PET}, then: allow`, `${PET}, then: deny`);
  expect(checkRules([own, { ...root, depth: 1 }], [{ schemas }]).findings).toEqual([]);
});

test("as many rules as there may be, through one anchor, are read and checked", async () => {
  const more = Array.from({ length: 9999 }, (_, n) => `  - { <<: *a, change: tags.k${n % 9998} }\n`);
  const rules = await rulesFrom(`rules:\n  - &a { ${PET}, change: name, then: deny }\n${more.join("")}`);
  expect(checkRules(rules, [{ schemas }]).findings).toEqual([{ message: expect.stringMatching(/:10001: .*:3,/) }]);
});
