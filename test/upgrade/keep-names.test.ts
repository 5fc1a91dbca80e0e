import { expect, test } from "vitest";
import { withEveryName } from "../../src/project/install/next-entry.js";
import { keepNames } from "../../src/projection/carry-names.js";
import { projectPackage } from "../../src/projection/package.js";
import { keptNamesOf } from "../../src/projection/places.js";
import { readSchema } from "../../src/schema/read-schema.js";
import { packageSchema } from "../../src/sdk/package-schema.js";
import { impactOf } from "../../src/upgrade/impact.js";

const text = { type: "string", optional: true };
const many = (block = { attributes: { text } }) => ({ nesting_mode: "list", block });
const one = (block) => ({ ...many(block), max_items: 1 });
const thing = (blocks, attributes = {}) => ({ p_thing: { block: { block_types: blocks, attributes } } });

/** The lock's names and the package after going through these versions of a provider's resources. */
function through(versions, shapes = {}) {
  let [names, last] = [{}, undefined];
  for (const resources of versions) {
    const source = { name: "p", version: "1.0.0", schema: readSchema({ resource_schemas: resources }) };
    if (last) names = keepNames(withEveryName({ name: "p", shapes }, { names }, last.schema), projectPackage(source));
    last = source;
  }
  const pkg = projectPackage({ ...last, kept: keptNamesOf(names, shapes) });
  const schema = packageSchema(pkg);
  return { names, pkg, schema, inputs: schema.resources["p:index/thing:Thing"]?.inputProperties };
}

test.each([
  ["widening", [thing({ rule: one() }), thing({ rule: many() })], { rule: { rule: "single", rules: "many" } }],
  ["narrowing", [thing({ rule: many() }), thing({ rule: one() })], { rule: { rules: "many", rule: "single" } }],
  ["no plural", [thing({ units: one() }), thing({ units: many() })], { units: { units: "single", unitsList: "many" } }],
  [
    "no singular",
    [thing({ units: many() }), thing({ units: one() })],
    { units: { units: "many", unitsItem: "single" } },
  ],
  [
    "a sibling that has the plural",
    [thing({ config: one(), configs: many() }), thing({ config: many(), configs: many() })],
    { config: { config: "single", configList: "many" } },
  ],
  [
    "an added field that would take the plural",
    [thing({ rule: many() }), thing({ rule: many() }, { rules: text })],
    { rule: { rules: "many" }, rules: { rulesItem: "single" } },
  ],
  [
    "a removed sibling that frees the plural",
    [thing({ rule: many() }, { rules: text }), thing({ rule: many() })],
    { rule: { rule: "many" } },
  ],
  [
    "a string that becomes a list",
    [thing({}, { zone: text }), thing({}, { zone: { ...text, type: ["list", "string"] } })],
    { zone: { zone: "single", zones: "many" } },
  ],
  ["a string that becomes a block", [thing({}, { rule: text }), thing({ rule: many() })], {}],
  ["a flipped field that is removed", [thing({ rule: one() }), thing({ rule: many() }), thing({})], {}],
])("%s", (_, versions, names) => {
  const places = Object.entries(names).map(([field, forms]) => [`p_thing.${field}`, forms]);
  // As text, since the order tells which name is the older.
  expect(JSON.stringify(through(versions).names)).toBe(JSON.stringify(Object.fromEntries(places)));
});

test("the deprecation follows the provider through a flip back, and the type keeps its name", () => {
  const [single, plural] = [thing({ settings: one() }), thing({ settings: many() })];
  const runs = [
    [single, plural],
    [single, plural, single],
  ].map((versions) => through(versions));
  expect(
    runs.map(({ inputs }) => [inputs.settings.deprecationMessage, inputs.settingsList.deprecationMessage]),
  ).toEqual([
    [expect.stringContaining("Use `settingsList`"), undefined],
    [undefined, expect.stringContaining("Use `settings`")],
  ]);
  const retired = through([single, plural], { "p_thing.settings": "many" });
  for (const { schema } of [through([single]), ...runs, retired]) {
    expect(Object.keys(schema.types)).toEqual(["p:index/ThingSettings:ThingSettings"]);
  }
});

test.each([
  ["single", { rule: undefined }],
  ["many", { rules: "array" }],
  ["both", { rule: undefined, rules: "array" }],
])("`shapes` says %s, with or without a flip, and deprecates nothing", (choice, types) => {
  const [single, plural] = [thing({ rule: one() }), thing({ rule: many() })];
  for (const versions of [[single], [plural], [single, plural], [plural, single]]) {
    const inputs = Object.entries(through(versions, { "p_thing.rule": choice }).inputs);
    expect(Object.fromEntries(inputs.map(([name, { type }]) => [name, type]))).toStrictEqual(types);
    expect(inputs.filter(([, input]) => input.deprecationMessage)).toEqual([]);
  }
});

test("an added field takes no name that `shapes` made or retired", () => {
  const versions = [thing({ rule: one() }), thing({ rule: one() }, { rules: text })];
  expect(through(versions, { "p_thing.rule": "many" }).inputs).toMatchObject({
    rules: { type: "array" },
    rulesItem: { type: "string" },
  });
});

test("the report says what an added property is called when an older one has its name", () => {
  const versions = [thing({ region: many() }), thing({ region: many(), regions: many() })];
  const { kept, harmless, toEdit } = impactOf(through(versions.slice(0, 1)).pkg, through(versions).pkg, () => true);
  expect([...kept, ...harmless, ...toEdit].map(({ summary }) => summary)).toEqual([
    "`regions` keeps its name and its shape",
    "new optional block, named `regionsList`",
  ]);
});

test("an added type does not take the token of another", () => {
  const type = { block: {} };
  const { pkg } = through([{ p_foobar: type }, { p_foo_bar: type, p_foobar: type }]);
  expect(pkg.resources.get("p:index/foobar:Foobar").type).toBe("p_foobar");
  expect(pkg.resources.size).toBe(2);
});

test("a flip inside a repeated structure leaves its types shared", () => {
  const tree = (depth, leaf) => ({
    block_types: { leaf, ...(depth > 0 && { left: one(tree(depth - 1, leaf)), right: one(tree(depth - 1, leaf)) }) },
  });
  const [single, plural] = [one(), many()].map((leaf) => ({ p_thing: { block: tree(8, leaf) } }));
  const { names, schema } = through([single, plural]);
  expect(Object.keys(names)).toHaveLength(511);
  expect(Object.keys(schema.types)).toEqual(Object.keys(through([single]).schema.types));
});

test("a member's name may have a dot in it", () => {
  const holding = (type) => thing({}, { body: { ...text, type: ["object", { "a.b": type }] } });
  const item = ["object", { c: "string" }];
  const { schema } = through([holding(item), holding(["list", item])]);
  expect(Object.keys(schema.types["p:index/ThingBody:ThingBody"].properties)).toHaveLength(2);
});
