import { expect, test } from "vitest";
import { FAILING, stackWith } from "../support/stack.js";

const thing =
  (args, options = {}) =>
  ({ fixture }) => {
    const it = new fixture.Thing("it", args, options);
    return { name: it.name, id: it.id };
  };

const writesOf = (stack) =>
  stack
    .takeCalls()
    .filter(({ operation }) => operation !== "read")
    .map(({ operation, values }) => `${operation} ${values.name}`);

test("a refused update becomes a replacement only where replaceOnChanges names a value that changed", async () => {
  const stack = await stackWith({ providers: ["spandrel/fixture"] });
  await stack.up(thing({ name: "db", locked: "a", value: "v" }));
  stack.takeCalls();

  const other = await stack.up(
    thing({ name: "db", locked: "b", value: "v" }, { replaceOnChanges: ["value", "tagsAll", "id"] }),
    FAILING,
  );
  expect([other.ok, other.text]).toEqual([false, expect.stringContaining("locked: ")]);

  const impossible = await stack.up(
    thing({ name: "db", locked: "b", uncreatable: true }, { replaceOnChanges: ["locked"] }),
    FAILING,
  );
  expect(impossible.text).toContain("A replacement could not be created either");
  expect(writesOf(stack)).toEqual([]);

  await stack.up(thing({ name: "db", locked: "b", value: "v" }, { replaceOnChanges: ["locked"] }));
  expect(writesOf(stack)).toEqual(["delete db", "create db"]);
});

test("nothing is deleted when the replacement could not be created, whoever asked for it", async () => {
  const stack = await stackWith({ providers: ["spandrel/fixture"] });
  await stack.up(thing({ name: "db", value: "a" }));
  stack.takeCalls();
  const { urn } = stack.resources().it;

  const attempts = [
    await stack.up(thing({ name: "db", value: "a", zone: "b", uncreatable: true }), FAILING),
    await stack.up(thing({ name: "db", value: "b", uncreatable: true }, { replaceOnChanges: ["value"] }), FAILING),
    await stack.up(thing({ name: "db", uncreatable: true }, { deleteBeforeReplace: true }), {
      ...FAILING,
      args: ["--replace", urn],
    }),
  ];
  expect(attempts.map(({ ok }) => ok)).toEqual([false, false, false]);
  expect(writesOf(stack)).toEqual([]);
});

test("a difference that the provider overlooks does not turn a refused update into a replacement", async () => {
  const stack = await stackWith({ providers: ["spandrel/legacy"] });
  const legacy = (args) => (sdks) =>
    void new sdks.legacy.Thing("it", { name: "db", ...args }, { replaceOnChanges: ["policy", "size", "region"] });
  await stack.up(legacy({ policy: "allow", locked: "a" }));
  expect((await stack.up(legacy({ policy: "ALLOW", locked: "a" }))).actions).toEqual({ it: "same" });
  stack.takeCalls();

  expect((await stack.up(legacy({ policy: "ALLOW", locked: "b" }), FAILING)).ok).toBe(false);
  expect(writesOf(stack)).toEqual([]);
});

test("drift that the provider refuses to undo is replaced when asked for", async () => {
  const stack = await stackWith({ providers: ["spandrel/fixture"] });
  const program = thing({ name: "db", locked: "a" }, { replaceOnChanges: ["locked"] });
  const { outputs } = await stack.up(program);
  stack.drift(outputs.id, { locked: "b" });

  expect((await stack.refresh()).actions).toEqual({ it: "update" });
  expect((await stack.up(program)).actions).toEqual({ it: "replace" });
});

test("a generated name lasts until a replacement, which creates first; a given name deletes first", async () => {
  const stack = await stackWith({ providers: ["spandrel/fixture"] });
  const first = (await stack.up(thing({ zone: "a" }))).outputs.name;
  expect(first).toMatch(/^it-[0-9a-f]{7}$/);
  expect((await stack.up(thing({ zone: "a", value: "x" }))).outputs.name).toBe(first);
  stack.takeCalls();

  const replaced = await stack.up(thing({ zone: "b", value: "x" }));
  const second = replaced.outputs.name;
  expect(replaced.diffs.it).toEqual({ zone: "update-replace" });
  expect(second).not.toBe(first);
  expect(writesOf(stack)).toEqual([`create ${second}`, `delete ${first}`]);

  await stack.up(thing({ name: "given", zone: "b" }));
  expect(writesOf(stack)).toEqual([`delete ${second}`, "create given"]);

  await stack.up(thing({ name: "given", zone: "c" }, { deleteBeforeReplace: false }));
  expect(writesOf(stack)).toEqual(["create given", "delete given"]);
});

test("a dependent goes with its parent only if the value that it takes from it forces that", async () => {
  const stack = await stackWith({ providers: ["spandrel/fixture"] });
  const family =
    (zone) =>
    ({ fixture }) => {
      const parent = new fixture.Thing("parent", { name: "parent", zone });
      new fixture.Thing("bound", { name: "bound", zone: parent.id });
      return new fixture.Thing("loose", { name: "loose", value: parent.id, zone: "a" }, { ignoreChanges: ["zone"] }).id;
    };
  const { outputs: loose } = await stack.up(family("a"));
  stack.drift(loose, { zone: "moved" });
  await stack.refresh();

  expect((await stack.preview(family("b"))).actions).toEqual({ parent: "replace", bound: "replace", loose: "update" });
  stack.takeCalls();
  await stack.up(family("b"));
  expect(writesOf(stack).filter((call) => call.startsWith("delete"))).toEqual(["delete bound", "delete parent"]);
});

test("a create that fails halfway is recorded, and replaced on the next run even after a refresh", async () => {
  const stack = await stackWith({ providers: ["spandrel/fixture", "spandrel/legacy"] });
  const both = (fault) => (sdks) => {
    new sdks.fixture.Thing("new", { name: "new", fault });
    new sdks.legacy.Thing("old", { name: "old", fault });
  };
  await stack.up(both("create-halfway"), { ...FAILING, args: ["--continue-on-error"] });
  expect(Object.keys(stack.resources()).sort()).toEqual(["new", "old"]);
  await stack.refresh();

  const next = await stack.up(both(undefined));
  expect(next.actions).toEqual({ new: "replace", old: "replace" });
  expect(next.text).toContain("failed halfway");
  expect((await stack.preview(both(undefined))).steps).toEqual([]);
});

test("an update that fails halfway keeps what it reached, and is not replaced", async () => {
  const stack = await stackWith({ providers: ["spandrel/fixture"] });
  await stack.up(thing({ name: "db", value: "a" }));
  expect(
    (await stack.up(thing({ name: "db", value: "b", tags: { a: "b" }, fault: "update-halfway" }), FAILING)).ok,
  ).toBe(false);
  expect(stack.resources().it.outputs).toMatchObject({ value: "b", tags: null });

  const next = await stack.up(thing({ name: "db", value: "b", tags: { a: "b" } }));
  expect([next.actions.it, next.diffs.it]).toEqual(["update", { "tags.a": "add" }]);
});
