// What Pulumi's engine gets wrong, or leaves to the provider, in programs of every day.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { importAndPreview } from "../support/printed-code.js";
import { FAILING, stackWith } from "../support/stack.js";
import { currentPulumi } from "../support/tools.js";

test("ignoreChanges matches the members of a set by what is not ignored, and warns where the engine comes first", async () => {
  const stack = await stackWith({ providers: ["spandrel/legacy"], binary: currentPulumi() });
  const ignoreChanges = ["rules[*].description"];
  const program =
    (rules) =>
    ({ legacy, pulumi }) => {
      new legacy.Thing("it", { name: "it", rules }, { ignoreChanges });
      // As from the SDK of another language.
      new pulumi.CustomResource("legacy:index/thing:Thing", "bare", { name: "bare", rules }, { ignoreChanges });
    };
  await stack.up(program([{ port: 80, description: "web" }]));
  const { events } = await stack.up(
    program([
      { port: 22, description: "ssh" },
      { port: 80, description: "edited" },
    ]),
  );
  expect(stack.resources().it.outputs.rules).toMatchObject([
    { port: 22, description: "ssh" },
    { port: 80, description: "web" },
  ]);
  const warnings = events.flatMap(({ diagnosticEvent: said }) => (said?.message.includes("lies in a set") ? said : []));
  expect(warnings).toMatchObject([
    { urn: expect.stringMatching(/::bare$/), message: expect.stringContaining("`__spandrel.rules[*].description`") },
  ]);
});

test("id follows an ID that an update changes, unless it was stale already", async () => {
  const stack = await stackWith({ providers: ["hashicorp/time 0.14.0", "hashicorp/local 2.9.0"] });
  const program =
    (year, offsetDays = 1) =>
    ({ time, local }) => {
      const offset = new time.Offset("offset", { baseRfc3339: `${year}-01-01T00:00:00Z`, offsetDays });
      new local.File("file", { filename: "id.txt", content: offset.id });
      return offset.terraformId;
    };
  const held = () => readFileSync(join(stack.dir, "id.txt"), "utf8");
  await stack.up(program(2020));
  expect((await stack.preview(program(2021))).actions).toEqual({ offset: "update", file: "replace" });
  const stale = JSON.parse(stack.stateText());
  expect([(await stack.up(program(2021))).outputs, held()]).toEqual(Array(2).fill("2021-01-01T00:00:00Z"));
  expect((await stack.preview(program(2021))).steps).toEqual([]);

  // The state as the release left it after that update: the file has the old ID.
  const { terraformId, __followsId, ...outputs } = stack.resources().offset.outputs;
  const offset = stale.checkpoint.latest.resources.find(({ urn }) => urn.endsWith("::offset"));
  Object.assign(offset, { inputs: stack.resources().offset.inputs, outputs });
  writeFileSync(stack.stateFile, JSON.stringify(stale));
  expect((await stack.preview(program(2021))).steps).toEqual([]);
  const updated = await stack.up(program(2021, 2));
  expect([updated.actions, updated.outputs]).toEqual([{ offset: "update", file: "same" }, terraformId]);
});

test("a dependent under another provider outlives its parent if what it takes stays the same", async () => {
  const stack = await stackWith({ providers: ["hashicorp/random 3.9.0", "hashicorp/local 2.9.0"] });
  const program =
    (content) =>
    ({ local, random, pulumi }) => {
      const file = new local.File("file", { filename: "a.txt", content });
      new random.Password("byPath", { length: 8, keepers: { path: file.filename } });
      new random.Password("byContent", { length: 8, keepers: { hash: file.contentMd5 } });
      new random.Password("derived", { length: 8, keepers: { path: pulumi.interpolate`./${file.filename}` } });
    };
  await stack.up(program("a"));
  const { actions, text } = await stack.up(program("b"));
  expect(actions).toEqual({ file: "replace", byPath: "same", byContent: "replace", derived: "replace" });
  expect(text).toContain("so it goes even if that stays the same. To avoid that");
});

test("pulumi:autonaming names new resources, optional names too, and renames none", async () => {
  const stack = await stackWith({ providers: ["spandrel/fixture"], binary: currentPulumi() });
  const program =
    (...names) =>
    ({ fixture }) =>
      names.flatMap((name) => [
        new fixture.Thing(`${name}Thing`, {}).name,
        new fixture.Nested(`${name}Nested`, {}).name,
      ]);
  const configure = (autonaming) => {
    const path = join(stack.dir, "Pulumi.test.yaml");
    const [salt] = readFileSync(path, "utf8").split("\n");
    writeFileSync(path, `${salt}\nconfig:\n  pulumi:autonaming: ${JSON.stringify(autonaming)}\n`);
  };
  const { outputs: first } = await stack.up(program("a"));
  expect(first).toEqual([expect.stringMatching(/^aThing-[0-9a-f]{7}$/), undefined]);
  // The release stored no input at all for a resource that was given none.
  const state = JSON.parse(stack.stateText());
  delete state.checkpoint.latest.resources.find(({ urn }) => urn.endsWith("::aNested")).inputs;
  writeFileSync(stack.stateFile, JSON.stringify(state));

  configure({ pattern: "\x24{stack}-\x24{name}" });
  const second = [...first, "test-bThing", "test-bNested"];
  expect((await stack.up(program("a", "b"))).outputs).toEqual(second);
  configure({ mode: "verbatim" });
  expect((await stack.up(program("a", "b", "c"))).outputs).toEqual([...second, "cThing", "cNested"]);
  configure({ mode: "disabled" });
  const { text } = await stack.preview(program("a", "b", "c", "d"), FAILING);
  expect(text.match(/`pulumi:autonaming` is disabled/g)).toHaveLength(1);
});

test("the code that an import prints changes nothing", async () => {
  const stack = await stackWith({ providers: ["hashicorp/time 0.14.0"], binary: currentPulumi() });
  const { code, text, changed } = await importAndPreview(stack, [
    { type: "time:index/rotating:Rotating", name: "rotating", id: "2020-02-12T06:36:13Z,100,0,0,0,0" },
    { type: "time:index/rotating:Rotating", name: "until", id: "2020-02-12T06:36:13Z,2120-02-12T06:36:13Z" },
    { type: "time:index/offset:Offset", name: "offset", id: "2020-02-12T06:36:13Z,0,0,7,0,0,0" },
    { type: "time:index/static:Static", name: "static", id: "2020-02-12T06:36:13Z" },
  ]);
  expect(changed, code + text).toEqual([]);
});

test("an asset or an archive is refused with what to pass instead", async () => {
  const stack = await stackWith({ providers: ["spandrel/fixture"] });
  const program = ({ fixture, pulumi: { asset } }) =>
    void new fixture.Thing("it", { value: new asset.StringAsset("x"), zone: new asset.AssetArchive({}) });
  const { text } = await stack.preview(program, FAILING);
  expect(text).toMatch(/value: .* pass the file's path as a string/);
  expect(text).toMatch(/zone: .* `spandrel add hashicorp\/archive`/);
});
