import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Ajv } from "ajv";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { PROJECT_FILE, PROVIDER, RULE } from "../../src/rules/file-format.js";
import { loadRules } from "../../src/rules/load.js";
import { formatPath } from "../../src/values/path.js";
import { folderWith } from "../support/cli.js";
import { ROOT } from "../support/tools.js";

const load = (files) => loadRules(join(folderWith(files), "spandrel.yaml"));
const read = async (content, others = {}) =>
  (await load({ "spandrel.yaml": content, ...others })).map(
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

const BAD_SHAPES = [
  [PLAIN.replace("rules", "rule"), /:1: `rule` is not a known key. Did you mean `rules`/],
  [PLAIN.replace("change", "changes"), /:3: .* Did you mean `change`/],
  [PLAIN.replace("keep", "kept"), /:4: .* Did you mean `keep`/],
  [PLAIN.replace("[c]", "[]"), /:3: .* must not be empty/],
  [`${PLAIN}    if:\n`, /:5: /],
  [`${PLAIN}    order: create-first\n`, /:5: `order` goes only with `then: replace`/],
];

test.each([
  ...BAD_SHAPES,
  [`${PLAIN}    then: deny\n`, /:5: the key `then` appears twice/],
  [`${PLAIN}    if: !has(new.c)\n`, /:5: .*quotes/],
  [`${PLAIN}    if: new.c ==\n`, /:5: the condition is not valid CEL/],
  [PLAIN.replace("[c]", "c..d"), /:3: `c..d` is not a path/],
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

test("the JSON Schema has the keys that are read, and accepts and refuses the same shapes", () => {
  const schema = JSON.parse(readFileSync(join(ROOT, "schemas/spandrel.schema.json"), "utf8"));
  const keys = (object) => Object.keys(object).sort();
  expect(
    [schema, schema.definitions.rule, schema.definitions.provider].map(({ properties }) => keys(properties)),
  ).toEqual([PROJECT_FILE, RULE, PROVIDER].map(({ shape }) => keys(shape)));
  const validate = new Ajv({ strictTypes: false }).compile(schema);
  const good = ["", PLAIN, "providers: { tls: { source: hashicorp/tls, version: 4.3, shapes: { a.b: both } } }"];
  const pack = readFileSync(join(ROOT, "packs/protect-data.yaml"), "utf8");
  expect([...good, pack].filter((text) => !validate(parse(text)))).toEqual([]);
  expect(BAD_SHAPES.filter(([text]) => validate(parse(text)))).toEqual([]);
});
