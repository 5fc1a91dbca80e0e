// test/pulumi tells its stories under the oldest CLI. These are the ones in which the engine has the most say.
import { createRequire } from "node:module";
import { join } from "node:path";
import { expect, test } from "vitest";
import { CURRENT_PULUMI } from "../../scripts/tools/pins.mjs";
import { FAILING, stackWith } from "../support/stack.js";
import { currentPulumi } from "../support/tools.js";

const currentStack = (options = {}) =>
  stackWith({ providers: ["spandrel/fixture"], binary: currentPulumi(), ...options });

const writesOf = (stack) =>
  stack
    .takeCalls()
    .filter(({ operation }) => operation !== "read")
    .map(({ operation, values }) => `${operation} ${values.name}`);

test("the current CLI creates, updates, stops at a refusal, and replaces in Terraform's order", async () => {
  const stack = await currentStack();
  expect((await stack.pulumi(["version"])).stdout.trim()).toBe(`v${CURRENT_PULUMI}`);
  const family =
    (args, options = {}) =>
    ({ fixture }) => {
      const parent = new fixture.Thing("parent", { name: "parent", password: "hush-password", ...args }, options);
      new fixture.Thing("bound", { name: "bound", zone: parent.id });
      new fixture.Thing("loose", { name: "loose", value: parent.id });
    };

  await stack.up(family({ locked: "a", value: "1" }));
  expect(writesOf(stack).sort()).toEqual(["create bound", "create loose", "create parent"]);

  const updated = await stack.up(family({ locked: "a", value: "2" }));
  expect([updated.diffs.parent, writesOf(stack)]).toEqual([{ value: "update" }, ["update parent"]]);

  const refused = await stack.up(family({ locked: "b", value: "2" }), FAILING);
  expect([refused.ok, refused.text, writesOf(stack)]).toEqual([false, expect.stringContaining("locked: "), []]);

  const asked = family({ locked: "b", value: "2" }, { replaceOnChanges: ["locked"] });
  const preview = await stack.preview(asked);
  expect(preview.actions).toEqual({ parent: "replace", bound: "replace", loose: "update" });
  await stack.up(asked);
  const writes = writesOf(stack);
  expect(writes.slice(0, 3)).toEqual(["delete bound", "delete parent", "create parent"]);
  expect(writes.slice(3).sort()).toEqual(["create bound", "update loose"]);
  expect(stack.stateText() + updated.text + refused.text + preview.text).not.toContain("hush-");
});

test("the current CLI imports, refreshes, and changes a provider's settings without replacing anything", async () => {
  const stack = await currentStack();
  stack.drift("found", { id: "found", name: "found", value: "a", password: "hush-imported" });
  const program =
    (endpoint) =>
    ({ fixture }) => {
      const provider = new fixture.Provider("own", { endpoint, token: "hush-token", retries: 2 });
      const args = { name: "found", value: "a", password: "hush-imported" };
      new fixture.Thing("found", args, { provider, import: "found" });
      return new fixture.Thing("made", { name: "made", value: "a" }, { provider }).id;
    };

  const first = await stack.up(program("one"));
  expect([first.actions, writesOf(stack)]).toEqual([{ found: "import", made: "create" }, ["create made"]]);

  stack.drift(first.outputs, { value: "drifted" });
  expect((await stack.refresh()).actions).toEqual({ found: "same", made: "update" });
  expect(stack.resources().made.outputs.value).toBe("drifted");

  expect((await stack.up(program("two"))).actions).toEqual({ found: "same", made: "update" });
  expect(stack.stateText()).not.toContain("hush-");
  stack.takeCalls();

  await stack.destroy();
  expect(stack.takeCalls().map(({ operation, endpoint }) => `${operation} ${endpoint}`)).toEqual([
    "delete two",
    "delete two",
  ]);
});

test("under the current CLI, a refresh in the same run as the program is not mistaken for the program's change", async () => {
  const stack = await currentStack();
  const program = (value) => (sdks) => new sdks.fixture.Thing("it", { name: "it", value, zone: "a" }).id;
  const { outputs: id } = await stack.up(program("a"));
  stack.takeCalls();

  stack.drift(id, { zone: "moved" });
  const sdks = { fixture: createRequire(import.meta.url)(join(stack.dir, "sdks", "fixture")) };
  const refresh = ["refresh", "--run-program", "--yes", "--skip-preview"];
  const { status, text } = await stack.pulumi(refresh, { program: async () => void program("a")(sdks) });
  expect(status, text).toBe(0);
  expect([stack.resources().it.outputs.zone, writesOf(stack)]).toEqual(["moved", []]);

  stack.drift(id, { zone: "a", value: "drifted" });
  await stack.up(program("a"), { args: ["--refresh", "--run-program"] });
  expect([stack.resources().it.outputs.value, writesOf(stack)]).toEqual(["a", ["update it"]]);
});
