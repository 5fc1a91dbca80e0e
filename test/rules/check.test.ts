import { expect, test } from "vitest";
import { folderWith, spandrel } from "../support/cli.js";

const check = (yaml, files = {}) =>
  spandrel(folderWith({ "Pulumi.yaml": "name: t\nruntime: nodejs\n", "spandrel.yaml": yaml, ...files }), [
    "rules",
    "check",
  ]);

const FIXTURE = "providers: { fixture: { source: spandrel/fixture } }";

test("each fault is found, with its line", async () => {
  const { status, stdout } = await check(
    `${FIXTURE}
rules:
  - { resource: fixture_thang, change: name, then: deny }
  - { resource: fixture_settings, change: endpoint, then: deny }
  - { resource: fixture_nested, change: list.nite, then: keep }
  - { resource: fixture_nested, change: "set[0]", then: keep }
  - { resource: fixture_thing, change: name, if: "new.name ==", then: keep }
  - { resource: fixture_thing, change: name, if: 'new.zoen == "a"', then: keep }
  - { resource: "fixture_*", change: [name, tags], then: deny }
  - { resource: fixture_thing, change: tags.a, if: 'new.zone == "a"', then: keep }
  - resource: fixture_thing
    change:
      - zone
      - name
    then: forget
include: shared.yaml
`,
    { "shared.yaml": "rules:\n  - { resource: [other_thing, fixture_nothing], change: name, then: deny }\n" },
  );
  expect([status, ...stdout.trimEnd().split("\n")]).toEqual([
    1,
    ...[
      /^spandrel.yaml:7: the condition is not valid CEL/,
      /^spandrel.yaml:3: .*Did you mean `fixture_thing`/,
      /^spandrel.yaml:4: .*data source/,
      /^spandrel.yaml:5: .*Did you mean `note`/,
      /^spandrel.yaml:6: .*set have no positions/,
      /^spandrel.yaml:8: the condition reads `zoen`.*Did you mean `zone`/,
      /^spandrel.yaml:10: the rule is shadowed by the rule at spandrel.yaml:9/,
      /^spandrel.yaml:14: the rule's `name` is shadowed/,
      /^shared.yaml:2: the rule names `fixture_nothing`/,
    ].map((pattern) => expect.stringMatching(pattern)),
  ]);
});

test("a narrower or conditional rule shadows nothing, and a file that cannot be read is an error", async () => {
  const sound = await check(`${FIXTURE}
include: spandrel/packs/azapi-api-version.yaml
rules:
  - { resource: fixture_thing, change: tags.a, then: keep }
  - { resource: fixture_thing, change: tags, if: has(new.zone), then: replace }
  - { resource: fixture_thing, change: [name, tags], then: forget }
  - { resource: "*", change: name, then: deny }
`);
  expect(sound).toEqual({
    status: 0,
    stdout: "ok 4 rules checked\n",
    stderr: expect.stringContaining("Not checked: 3 rules"),
  });
  expect(await check("rulez: []")).toMatchObject({ status: 2, stderr: expect.stringContaining("spandrel.yaml:1:") });
  expect((await spandrel(folderWith({}), ["rules", "check"])).status).toBe(2);
});
