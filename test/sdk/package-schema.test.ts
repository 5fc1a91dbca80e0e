import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { nodeSdk } from "../../src/sdk/nodejs/index.js";
import { packageSchema } from "../../src/sdk/package-schema.js";
import { singular } from "../../src/sdk/singular.js";
import { toolPath } from "../support/tools.js";
import { many, ODD, one, packageOf, projectWith, realPackage, run, text } from "./packages.js";

const typeNames = (pkg) => Object.keys(packageSchema(pkg).types).map((token) => token.split(":")[2]);
const thingWith = (block_types) => ({ resource_schemas: { odd_thing: { block: { block_types } } } });
const leaf = { attributes: { a: text } };

test.each([
  ["policies", "policy"],
  ["addresses", "address"],
  ["statuses", "status"],
  ["aliases", "alias"],
  ["indices", "index"],
  ["databases", "database"],
  ["metadatas", "metadata"],
])("the type of %s is named %s", (name, expected) => {
  expect(singular(name)).toBe(expected);
});

test("a type gives way only to what generators derive from another name", () => {
  expect(typeNames(packageOf(ODD))).toEqual([
    "ThingRule",
    "ThingRuleArgsType",
    "ThingRuleArrayType",
    "GetThingResultType",
    "DeleteResultItem",
  ]);
});

test("a type keeps its name when its field goes from one item to many", () => {
  const forms = [
    { name: "settingsList", shape: "many" },
    { name: "settings", shape: "single", deprecated: "Use settingsList." },
  ];
  const kept = () => ({ fields: new Map([["settings", { forms }]]) });

  expect(typeNames(packageOf(thingWith({ settings: one(leaf) })))).toEqual(["ThingSettings"]);
  expect(typeNames(packageOf(thingWith({ settings: many(leaf) }), { kept }))).toEqual(["ThingSettings"]);
  expect(typeNames(packageOf(thingWith({ settings: many(leaf) })))).toEqual(["ThingSetting"]);
});

test("below three levels, a repeated structure is written once", () => {
  const tree = (depth) => (depth ? { block_types: { l: one(tree(depth - 1)), r: one(tree(depth - 1)) } } : leaf);
  expect(typeNames(packageOf(thingWith(tree(10).block_types)))).toHaveLength(2 + 4 + 8 + 7);
});

test("secrets, deprecations and `only` show in the schema and the SDK", () => {
  const pkg = packageOf(ODD, { only: ["odd_thing"] });
  const { resources } = packageSchema(pkg);
  const { inputProperties, properties } = resources["odd:index/thing:Thing"];

  expect(Object.keys(resources)).toHaveLength(1);
  expect(inputProperties).toMatchObject({ password: { secret: true }, tokenWo: { secret: true } });
  expect(properties).not.toHaveProperty("tokenWo");
  expect(properties.old.deprecationMessage).toBeTruthy();
  expect(nodeSdk(pkg).get("index.d.ts")).toMatch(/@deprecated .*\n {3}\*\/\n {2}readonly old:/);
  expect(nodeSdk(pkg).get("index.js")).not.toContain("ThingRule");
});

test("functions can be positional, with a bare result", () => {
  expect(packageSchema(packageOf(ODD), "positional").functions["odd:index/delete:delete"]).toMatchObject({
    multiArgumentInputs: ["class", "opts"],
    outputs: { type: "array" },
  });
});

test.each(["odd", "tls", "time"])("Pulumi binds the schema of %s and generates Python from it", async (name) => {
  const pkg = name === "odd" ? packageOf(ODD) : await realPackage(name);
  const dir = projectWith([], { "schema.json": JSON.stringify(packageSchema(pkg)) });
  const pulumi = join(dirname(toolPath("pulumi-language-python")), "pulumi");
  const args = ["package", "gen-sdk", "./schema.json", "--language", "python"];

  const { ok, stderr } = await run(dir, pulumi, args, { PULUMI_HOME: join(dir, "home") });
  expect(ok, stderr).toBe(true);
});
