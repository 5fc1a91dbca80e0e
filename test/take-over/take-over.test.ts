// The states here are in the form that the any-provider bridge writes. docs/reference/take-over.md says what has met
// its binary.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { folderWith, spandrel } from "../support/cli.js";
import { FAILING, pulumi, stackWith } from "../support/stack.js";
import { currentPulumi } from "../support/tools.js";

const secret = (value) => ({
  "4dabf18193072939515e22adb298388d": "1b47061264138c4ac30d75fd1eb44270",
  plaintext: JSON.stringify(value),
});
const raw = (value) => secret({ replace: { raw: value } });
const urnOf = (type, name) => `urn:pulumi:test::story::${type}::${name}`;
const STACK = { urn: urnOf("pulumi:pulumi:Stack", "story-test"), type: "pulumi:pulumi:Stack", custom: false };

function provider(pkg, name, settings) {
  const type = `pulumi:providers:${pkg}`;
  return { urn: urnOf(type, name), type, custom: true, id: name, inputs: settings, outputs: settings };
}

const resource = (by, type, name, id, inputs, outputs) => ({
  ...{ urn: urnOf(type, name), type, custom: true, parent: STACK.urn, provider: `${by.urn}::${by.id}` },
  ...{ id, inputs, outputs: { ...inputs, ...outputs } },
});

async function load(stack, resources) {
  const [, salt] = /encryptionsalt: (.*)/.exec(readFileSync(join(stack.dir, "Pulumi.test.yaml"), "utf8"));
  const deployment = { secrets_providers: { type: "passphrase", state: { salt } } };
  const file = join(stack.dir, "old.json");
  writeFileSync(file, JSON.stringify({ version: 3, deployment: { ...deployment, resources: [STACK, ...resources] } }));
  expect(await stack.pulumi(["stack", "import", "--file", file])).toMatchObject({
    text: expect.stringContaining("Import complete"),
  });
}

const THING = "fixture:index/thing:Thing";
const thingDelta = { obj: { ps: { tags: { map: {} }, tagsAll: { map: {} }, zone: raw(null) } } };
const writes = (stack) => stack.takeCalls().filter(({ operation }) => /create|update|delete/.test(operation));

test("a stack is taken over with no change, and goes on from there", async () => {
  const stack = await stackWith({ providers: ["spandrel/fixture", "spandrel/legacy"] });
  const explicit = {
    ...provider("fixture", "explicit", { retries: "2", assumeRole: '{"roleName":"r"}' }),
    parent: STACK.urn,
  };
  const legacy = provider("legacy", "default", {});
  const tags = { aB: secret("hidden-tag") };
  const rules = [22, 80].map((port) => ({ port, description: "", ruleId: `rule-${port}` }));
  await load(stack, [
    explicit,
    legacy,
    resource(
      explicit,
      THING,
      "thing",
      "t-1",
      { name: "thing-5a096a8", tags, big: 2 ** 62 },
      {
        id: "t-1",
        tagsAll: { aB: "hidden-tag" },
        __meta: JSON.stringify({ private_state: btoa(JSON.stringify({ fixture: btoa('{"writes":7}') })) }),
        __pulumi_raw_state_delta: thingDelta,
      },
    ),
    // An older bridge wrote no delta.
    resource(
      legacy,
      "legacy:index/thing:Thing",
      "old",
      "l-1",
      { name: "old", settings: { note: "n" }, rules: [{ port: 80 }, { port: 22 }] },
      {
        ...{ thingId: "l-1", size: 1, enabled: true, region: "north", rules, settings: { note: "n", tier: "basic" } },
      },
    ),
    resource(
      legacy,
      "legacy:index/bare:Bare",
      "bare",
      "b-1",
      { name: "bare-4f9e70d" },
      {
        bareId: "b-1",
        __pulumi_raw_state_delta: { obj: { renamed: { bareId: "id" } } },
      },
    ),
  ]);
  const program =
    (value) =>
    ({ fixture, legacy }) => {
      const provider = new fixture.Provider("explicit", { retries: 2, assumeRole: { roleName: "r" } });
      new fixture.Thing("thing", { tags: { aB: pulumi.secret("hidden-tag") }, big: 2 ** 62, value }, { provider });
      new legacy.Thing("old", { name: "old", settings: { note: "n" }, rules: [{ port: 80 }, { port: 22 }] });
      return { name: new legacy.Bare("bare", { value }).name };
    };
  const { text } = await stack.up(program(undefined), { args: ["--expect-no-changes"] });
  expect(text).toContain("Run `pulumi refresh`");
  expect(writes(stack)).toEqual([]);

  for (const id of ["t-1", "l-1", "b-1"]) stack.drift(id, { id });
  const edited = await stack.up(program("v"));
  expect([edited.actions, edited.outputs]).toEqual([
    { thing: "update", old: "same", bare: "update" },
    { name: "bare-4f9e70d" },
  ]);
  expect(writes(stack).find(({ type }) => type === "fixture_thing").private).toEqual({ writes: 7 });
  expect(stack.stateText()).not.toContain("hidden-tag");
  await stack.destroy();
  expect(
    writes(stack)
      .map(({ values }) => values.id)
      .sort(),
  ).toEqual(["b-1", "l-1", "t-1"]);
});

test("a take-over replaces nothing, and refuses a state that it cannot rebuild", async () => {
  const stack = await stackWith({ providers: ["spandrel/fixture"] });
  const by = provider("fixture", "default", {});
  const thing = (inputs, outputs) => resource(by, THING, "it", "t-1", inputs, { id: "t-1", ...outputs });
  const delta = { __pulumi_raw_state_delta: { obj: {} } };
  const nested = resource(by, "fixture:index/nested:Nested", "it", "n-1", { name: "chosen" }, { id: "n-1", ...delta });
  const program =
    (zone) =>
    ({ fixture }) =>
      void new fixture.Thing("it", { name: "n", zone });
  for (const [stored, run, message] of [
    [thing({ name: "n", zone: "A" }, { zone: "a", ...delta }), program("A"), "with no edit of the program, for `zone`"],
    [thing({ name: "n" }, { payload: 1 }), program(), "its output `payload` may be of any type"],
    [thing({ name: "n" }, { __meta: '{"schema_version":"9"}' }), program(), "its schema version is 9"],
    [nested, ({ fixture }) => void new fixture.Nested("it", {}), "the program gives no `name`"],
  ]) {
    await load(stack, [by, stored]);
    expect((await stack.up(run, FAILING)).text).toContain(message);
  }
  expect(writes(stack)).toEqual([]);
  await load(stack, [by, thing({ name: "n", zone: "a" }, delta)]);
  expect((await stack.preview(program("b"))).actions).toEqual({ it: "replace" });
});

test("an integer that a double spells otherwise replaces nothing, before a refresh or after it", async () => {
  const stack = await stackWith({ providers: ["hashicorp/random 3.9.0"] });
  const by = provider("random", "default", {});
  const exact = String(2n ** 62n);
  const outputs = { id: "7", result: 7, max: exact, __pulumi_raw_state_delta: { obj: { ps: { max: { num: {} } } } } };
  await load(stack, [by, resource(by, "random:index/integer:Integer", "it", "7", { min: 1, max: 2 ** 62 }, outputs)]);
  const program =
    (max) =>
    ({ random }) =>
      void new random.Integer("it", { min: 1, max });
  expect((await stack.up(program(2 ** 62), FAILING)).text).toContain("with no edit of the program, for `max`");
  await stack.refresh();
  expect((await stack.up(program(2 ** 62), FAILING)).text).toContain("exact only when it is written as a string");
  expect((await stack.preview(program(exact))).actions).toEqual({ it: "same" });
});

test("a refresh leaves the old bridge's `missing ID`, which a dependent may hold", async () => {
  const resources = [{ type: "mimic_it", sdk: "framework", fields: [{ name: "id", type: "number", computed: true }] }];
  const dir = folderWith({ "schema.json": JSON.stringify({ protocol: 6, resources }) });
  const env = { MIMIC_SCHEMA: join(dir, "schema.json"), SPANDREL_CACHE_DIR: dir };
  const stack = await stackWith({ providers: ["spandrel/mimic"], env });
  const by = provider("mimic", "default", {});
  const outputs = { itId: 7, __pulumi_raw_state_delta: { obj: { renamed: { itId: "id" } } } };
  await load(stack, [by, resource(by, "mimic:index/it:It", "it", "missing ID", {}, outputs)]);
  for (const _ of ["the old outputs", "Spandrel's record"]) {
    await stack.refresh();
    expect(stack.resources().it).toMatchObject({ id: "missing ID", outputs: { terraformId: "7" } });
  }
});

test("an inline program is given the old parameters, which do for a default provider alone", async () => {
  const stack = await stackWith({ providers: ["spandrel/fixture"], binary: currentPulumi() });
  const __internal = { name: "terraform-provider", version: "1.0.0", parameterization: btoa("{}") };
  const by = provider("fixture", "default_1_0_0", { version: "1.0.0" });
  const thing = resource(by, THING, "it", "t-1", { name: "n" }, { id: "t-1" });
  await load(stack, [{ ...by, inputs: { ...by.inputs, __internal } }, thing]);
  const program = ({ fixture }) => void new fixture.Thing("it", { name: "n" });
  expect((await stack.up(program, { args: ["--expect-no-changes"] })).actions).toEqual({ it: "same" });
  const both = (sdks) => void [program(sdks), new sdks.fixture.Provider("explicit", {})];
  expect((await stack.preview(both, FAILING)).text).toContain("cannot store that beside an explicit one");
});

test("add takes the old package out of the project, and says what still loads its plugin", async () => {
  const entry = (name, source) => `  ${name}:\n    source: terraform-provider\n    parameters: [${source}]\n`;
  const sdk = { pulumi: { resource: true, name: "terraform-provider", parameterization: { version: "4.1.0" } } };
  const dir = folderWith({
    "Pulumi.yaml": `name: story\nruntime: nodejs\npackages:\n${entry("tls", "hashicorp/tls")}${entry("dice", "hashicorp/random")}`,
    "package.json": '{ "dependencies": { "@pulumi/tls": "file:sdks/tls" } }',
    "sdks/tls/package.json": `\ufeff${JSON.stringify(sdk)}\r\n`,
    "sdks/tls/index.ts": "",
    "sdks/tls/bin/index.js": "",
  });
  const { status, stderr } = await spandrel(dir, ["add", "hashicorp/tls", "4.3.0"]);
  expect([status, stderr]).toEqual([
    0,
    expect.stringMatching(/were on 4.1.0.*still loads the terraform-provider plugin/s),
  ]);
  expect(["index.ts", "bin", "index.js"].map((file) => existsSync(join(dir, "sdks/tls", file)))).toEqual([
    false,
    false,
    true,
  ]);
  expect(readFileSync(join(dir, "Pulumi.yaml"), "utf8")).toContain(`packages:\n${entry("dice", "hashicorp/random")}`);
  expect((await spandrel(dir, ["add", "hashicorp/random", "3.9.0"])).stderr).toContain("add it with `--name dice`");
});
