import { expect, test } from "vitest";
import { FAILING, stackWith } from "../support/stack.js";

const DEBUG = { args: ["--debug", "--diff"] };

test("no secret reaches the state, the display or the debug log, at any depth", async () => {
  const stack = await stackWith({ providers: ["spandrel/fixture"] });
  const program =
    (round) =>
    ({ fixture, pulumi }) => {
      const hidden = (name) => pulumi.secret(`hush-${name}-${round}`);
      const provider = new fixture.Provider("explicit", {
        token: "hush-token",
        assumeRole: { roleName: hidden("role") },
      });
      const args = {
        password: `hush-password-${round}`,
        secretWo: "hush-write-only",
        warn: hidden("warning"),
        payload: { deep: [hidden("payload")] },
      };
      const thing = new fixture.Thing(
        "thing",
        { name: "thing", tags: { open: "visible", key: hidden("tag") }, ...args },
        { provider },
      );
      const member = (key) => ({ key, note: hidden(key), secret: `hush-sensitive-${round}` });
      new fixture.Nested("nested", {
        sets: [member("b"), member("a")],
        map: { m: member("m") },
        listBlocks: [member("l")],
        singleBlock: member("s"),
      });
      return { tags: thing.tagsAll, isSecret: pulumi.isSecret(thing.tagsAll) };
    };

  const runs = [
    await stack.up(program(1), DEBUG),
    await stack.preview(program(2), DEBUG),
    await stack.up(program(2), DEBUG),
    await stack.refresh(DEBUG),
  ];
  expect(runs[2].outputs).toEqual({ tags: { open: "visible", key: "hush-tag-2" }, isSecret: true });
  // The Node SDK's own debug lines are beyond a plugin's reach.
  const fromPlugin = (text) =>
    text.split("\n").filter((line) => !/debug: .*(Register|Serialize|resolve|Registering)/.test(line));
  for (const { text } of runs) expect(fromPlugin(text).filter((line) => line.includes("hush-"))).toEqual([]);
  expect(runs[0].text).toMatch(/warning: .*\[secret\]/);
  expect(runs[0].text).toMatch(/\[DEBUG\].*\[secret\]/);
  expect(stack.stateText()).not.toContain("hush-");
  expect(stack.resources().thing.outputs.tags.open).toBe("visible");
});

test("a nested input that becomes secret is hidden in the state without a call to the provider", async () => {
  const stack = await stackWith({ providers: ["spandrel/fixture"] });
  const program = (hide) => (sdks) =>
    void new sdks.fixture.Thing(
      "it",
      { name: "it", tags: { key: hide(sdks.pulumi, "hush-later") } },
      { replaceOnChanges: ["*"] },
    );
  const hidden = program((pulumi, text) => pulumi.secret(text));
  await stack.up(program((_, text) => text));
  stack.takeCalls();

  expect((await stack.up(hidden)).actions).toEqual({ it: "update" });
  expect(stack.takeCalls()).toEqual([]);
  expect(stack.stateText()).not.toContain("hush-");
  expect((await stack.preview(hidden)).actions).toEqual({ it: "same" });
});

test("a secret setting and the keys of a secret map stay secret wherever the provider repeats them", async () => {
  const stack = await stackWith({ providers: ["spandrel/fixture"] });
  const program =
    (hide) =>
    ({ fixture, pulumi }) => {
      const provider = new fixture.Provider("p", { endpoint: hide(pulumi, "hush-endpoint") });
      // `payload` stands for an output that the provider fills from its settings.
      new fixture.Thing("echo", { name: "echo", payload: { at: "hush-endpoint" } }, { provider });
      const tags = pulumi.secret({ "hush-key": "v" });
      const { id } = new fixture.Thing("map", { name: "map", tags }, { provider });
      return { id, isSecret: pulumi.isSecret(fixture.getSettingsOutput({ provider }).endpoint) };
    };
  await stack.up(program((_, text) => text));
  const { outputs } = await stack.up(program((pulumi, text) => pulumi.secret(text)));
  expect(outputs.isSecret).toBe(true);
  expect(JSON.stringify(stack.resources().echo.outputs)).not.toContain("hush-");

  const drifted = { "hush-key": "v", "hush-added": "hush-too" };
  stack.drift(outputs.id, { tags: drifted, tags_all: drifted });
  await stack.refresh();
  expect(JSON.stringify(stack.resources().map)).not.toContain("hush-");
});

test("a secret number stays secret where it is repeated, as a number or as text, unless it is short", async () => {
  const stack = await stackWith({ providers: ["spandrel/fixture"] });
  await stack.up(({ fixture, pulumi }) => {
    const payload = { pin: pulumi.secret(48151623), again: 48151623, tries: pulumi.secret(3), others: 3 };
    new fixture.Thing("it", { name: "it", payload, tags: { pin: "48151623" } });
  });
  const { outputs } = stack.resources().it;
  expect(outputs.payload.others).toBe(3);
  expect(JSON.stringify(outputs)).not.toContain("48151623");
});

test("a write-only value reaches the provider and no output; an invalid secret is not quoted", async () => {
  const stack = await stackWith({ providers: ["spandrel/fixture", "hashicorp/local 2.9.0"] });
  const program = (secretWo, secretWoVersion) => (sdks) =>
    void new sdks.fixture.Thing("it", { name: "it", secretWo, secretWoVersion });
  await stack.up(program("one", 1));
  expect((await stack.up(program("two", 1))).actions).toEqual({ it: "same" });
  await stack.up(program("two", 2));
  expect(stack.takeCalls().map(({ values }) => values.secret_wo)).toEqual(["one", "two"]);
  expect(stack.resources().it.outputs).not.toHaveProperty("secretWo");

  const invalid = ({ local, pulumi }) =>
    void new local.File("file", { filename: "x", content: "x", filePermission: pulumi.secret("hush-mode") });
  const { text } = await stack.preview(invalid, FAILING);
  expect(text).toContain("filePermission: ");
  expect(text).not.toContain("hush-");
});
