import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Ajv } from "ajv";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { INCLUDE, PROJECT_FILE, PROVIDER, RULE } from "../../src/rules/file-format.js";
import { needsGate, readRuleSet } from "../../src/rules/load.js";
import { formatPath } from "../../src/values/path.js";
import { folderWith } from "../support/cli.js";
import { ROOT } from "../support/tools.js";

const load = (files) => readRuleSet(join(folderWith(files), "spandrel.yaml"));
const read = async (content, others = {}) =>
  (await load({ "spandrel.yaml": content, ...others })).rules.map(
    ({ action, resources, changes }) =>
      `${action} ${resources.map(({ value }) => value)} ${changes.map(({ value }) => formatPath(value))}`,
  );

const PLAIN = "rules:\n  - resource: a_b\n    change: [c]\n    then: keep\n";
const one = (resource) => `rules: [{ resource: ${resource}, change: c, then: deny }]\n`;

test.each([
  ["plain", PLAIN],
  ["a byte order mark", `\ufeff${PLAIN}`],
  ["CRLF", PLAIN.replaceAll("\n", "\r\n")],
  ["UTF-16", Buffer.from(`\ufeff${PLAIN}`, "utf16le")],
  ["one path for a list", PLAIN.replace("[c]", "c")],
  ["JSON", JSON.stringify(parse(PLAIN))],
  ["a merge key", "rules:\n  - <<: &base { resource: a_b, then: keep }\n    change: c\n"],
])("a file reads alike with %s", async (_, content) => {
  expect(await read(content)).toEqual(["keep a_b c"]);
});

test("an empty file has no rules, and an anchor repeats one", async () => {
  for (const content of ["", "# nothing yet\n", "rules:\n", "rules: []\ninclude:\n"])
    expect(await read(content)).toEqual([]);
  expect(await read("rules:\n  - &a { resource: a_b, change: c, then: keep }\n  - { <<: *a, then: deny }\n")).toEqual([
    "keep a_b c",
    "deny a_b c",
  ]);
});

const object = (action) => `rules:\n  - resource: a_b\n    then: ${action}\n`;

const BAD_SHAPES = [
  [PLAIN.replace("rules", "rule"), /:1: `rule` is not a known key. Did you mean `rules`/],
  [PLAIN.replace("change", "changes"), /:3: .* Did you mean `change`/],
  [PLAIN.replace("keep", "kept"), /:4: .* Did you mean `keep`/],
  [PLAIN.replace("[c]", "[]"), /:3: .* must not be empty/],
  [`${PLAIN}    if:\n`, /:5: /],
  [`${PLAIN}    order: create-first\n`, /:5: `order` goes only with `then: replace`/],
  ...["replace", "keep", "forbid"].map((action) => [object(action), /:3: `then: \w+` needs `change`/]),
  [`${object("deny")}    unknown: deny\n`, /:4: `unknown` goes only with `change`/],
  [`${PLAIN}    unknown: allow\n`, /:5: .*must be one of `deny`/],
  ["rules: [{ then: deny }]", /:1: `resource` is missing/],
  [`${object("deny")}    change:\n`, /:4: .*but is empty/],
  ...["-1", "1.5", "many", "[1]"].map((value) => [`max-deletes: ${value}`, /:1: `max-deletes` must be a whole number/]),
  ["max-deletes:", /:1: `max-deletes` has no value/],
  ["inherited: yes", /:1: `inherited` must be true or false/],
  ["providers:\n  rules:\n    - a", /:2: `providers.rules` is indented under `providers`/],
  ["providers:\n  a:\n    source: a/a\n    include: b", /:4: `providers.a.include` is indented/],
];

test.each([
  ...BAD_SHAPES,
  [`${PLAIN}    then: deny\n`, /:5: the key `then` appears twice/],
  [`${PLAIN}    if: !has(new.c)\n`, /:5: .*quotes/],
  [`${PLAIN}    if: new.c ==\n`, /:5: the condition is not valid CEL/],
  [PLAIN.replace("[c]", "c..d"), /:3: `c..d` is not a path/],
  [`${object("deny")}    if: new.c == 1\n`, /:4: the condition reads `new`/],
  ...["a_b, a_c", "a_b a_c", "a_b|a_c", "a_b\n      a_c"].map((text) => [
    PLAIN.replace("a_b", text),
    /:2: .*Write `resource: \[a_b, a_c\]`/,
  ]),
  ...["a_b.main", "module.db", "a_b[0]", "a_b.*", "urn:pulumi:a"].map((text) => [
    PLAIN.replace("a_b", text),
    /:2: .*is an address.*Write `address: /,
  ]),
  [PLAIN.replace("a_b", "“a_b”"), /:2: .*U\+201C/],
  [PLAIN.replace("a_b", "a_?"), /:2: .*only wildcard/],
  [PLAIN.replace("[c]", "c, d"), /:3: .*Write `change: \[c, d\]`/],
  [PLAIN.replace("[c]", "c.e, d"), /:3: .*Write `change: \[c.e, d\]`/],
  [`${PLAIN}    address: a.b, a.c\n`, /:5: .*Write `address: \[a.b, a.c\]`/],
  [`${PLAIN}<<<<<<< HEAD\n    because: a\n=======\n>>>>>>> main\n`, /:5: this is a Git conflict marker/],
  [`rules:\n${"  - { resource: a, then: deny }\n".repeat(190_000)}`, /more than 10000 rules/],
  ["include: missing.yaml", /:1: cannot include `missing.yaml`/],
  ["include: spandrel.yaml", /includes itself/],
  ["include: spandrel/packs/protect-date", /Did you mean `protect-data.yaml`/],
])("a faulty file is refused with its line (%#)", async (content, message) => {
  await expect(read(content)).rejects.toThrow(message);
});

test("includes follow a file's own rules, from paths and from npm packages, each once", async () => {
  const others = {
    "rules/a.yaml": `include: ./b.yaml\n${one("a")}`,
    "rules/b.yaml": one("b"),
    "node_modules/@acme/rules/rules.yaml": one("main"),
    "node_modules/@acme/rules/more.yaml": one("more"),
  };
  const content = `include: [rules/a.yaml, "@acme/rules", "@acme/rules/more.yaml", ./rules/b.yaml]\n${one("own")}`;
  expect(await read(content, others)).toEqual(["own", "a", "b", "main", "more"].map((name) => `deny ${name} c`));
  await expect(read("include: a.yaml", { "a.yaml": "\nrulez: []" })).rejects.toThrow(/a.yaml:2: `rulez`/);
});

test("names that only look wrong are taken", async () => {
  const types = ["kubernetes:storage.k8s.io/v1:StorageClass", "*.k8s.io*"];
  const rule = { resource: types, address: 'a.b["x, y"]', change: ['tags["a, b"]', "tags.Cost Centre"] };
  expect(await read(`rules: [${JSON.stringify(rule).replace("{", "{ then: deny, ")}]`)).toHaveLength(1);
  expect(await read("providers: { rules: { source: acme/rules } }")).toEqual([]);
});

test("an object rule, an address and max-deletes need the gate", async () => {
  const contents = [PLAIN, object("warn"), `${PLAIN}    address: a\n`, "max-deletes: 0"];
  const sets = await Promise.all(contents.map((content) => load({ "spandrel.yaml": content })));
  expect(sets.map(needsGate)).toEqual([false, true, true, true]);
  await expect(read("include: a.yaml", { "a.yaml": "inherited: true" })).rejects.toThrow("does nothing in an included");
});

test("the JSON Schema has the keys that are read, and accepts and refuses the same shapes", () => {
  const schema = JSON.parse(readFileSync(join(ROOT, "schemas/spandrel.schema.json"), "utf8"));
  const keys = (object) => Object.keys(object).sort();
  expect(
    [schema, schema.definitions.rule, schema.definitions.include, schema.definitions.provider].map(({ properties }) =>
      keys(properties),
    ),
  ).toEqual([PROJECT_FILE, RULE, INCLUDE, PROVIDER].map(({ shape }) => keys(shape)));
  const validate = new Ajv({ strictTypes: false }).compile(schema);
  const good = [
    "",
    PLAIN,
    object("forget"),
    "inherited: true\nmax-deletes: 0\nrules: [{ address: a, then: allow }]",
    "final: true\ninclude: [a.yaml, { file: b.yaml, if: workspace == 'a', only-warn: true }]",
    "rules: [{ address: a, create: true, then: forbid, unknown: deny, only-warn: true }]",
    "rules: [{ address: a, then: allow, until: 2027-01-15 }]",
    "providers: { tls: { source: hashicorp/tls, version: 4.3, shapes: { a.b: both } } }",
  ];
  const pack = readFileSync(join(ROOT, "packs/protect-data.yaml"), "utf8");
  expect([...good, pack].filter((text) => !validate(parse(text)))).toEqual([]);
  expect(BAD_SHAPES.filter(([text]) => validate(parse(text)))).toEqual([]);
});
