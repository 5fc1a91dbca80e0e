// Runs in which the engine, left to itself, would delete or expose what it should not.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { rulesYaml } from "../support/rules.js";
import { FAILING, stackWith } from "../support/stack.js";

const deletesIn = (stack) =>
  stack.takeCalls().flatMap(({ operation, values }) => (operation === "delete" ? values.name : []));

test("--replace does not delete the object that its create has just overwritten", async () => {
  const stack = await stackWith({ providers: ["hashicorp/local 2.9.0"] });
  const program =
    (filename) =>
    ({ local }) => {
      new local.File("same", { filename: "same.txt", content: "x" });
      new local.File("moved", { filename, content: "x" });
    };
  await stack.up(program("old.txt"));
  const args = Object.values(stack.resources()).flatMap(({ urn }) => ["--replace", urn]);
  const { text } = await stack.up(program("new.txt"), { args });
  expect(text).toContain("The new object is the old one");
  const files = ["same.txt", "old.txt", "new.txt"];
  expect(files.filter((name) => existsSync(join(stack.dir, name)))).toEqual(["same.txt", "new.txt"]);
});

test("an object that the engine imports a second time is not deleted", async () => {
  const stack = await stackWith({ providers: ["hashicorp/random 3.9.0"] });
  const importing = (id) =>
    stack.up(
      ({ random }) => void new random.Integer("it", { min: 1, max: 50 }, { import: id, ignoreChanges: ["max"] }),
    );
  await importing("15,1,50");
  expect((await importing("15,01,50")).text).toContain("so it was not deleted");
});

test("what forget only half creates is replaced on the next run, and the old object stays", async () => {
  const stack = await stackWith({ providers: ["spandrel/fixture"], yaml: rulesYaml("fixture_thing", "forget name") });
  const thing =
    (args) =>
    ({ fixture }) =>
      void new fixture.Thing("it", args);
  await stack.up(thing({ name: "old" }));
  await stack.up(thing({ name: "new", fault: "create-halfway" }), FAILING);
  expect((await stack.up(thing({ name: "new" }))).actions).toEqual({ it: "replace" });
  expect(deletesIn(stack)).toEqual(["new"]);
});

test("ignored drift does not turn a refused update into a replacement", async () => {
  const stack = await stackWith({ providers: ["spandrel/fixture"] });
  const options = { ignoreChanges: ["tags.owner"], replaceOnChanges: ["tags"] };
  const thing =
    (locked) =>
    ({ fixture }) =>
      new fixture.Thing("it", { name: "db", locked, tags: { owner: "me" } }, options).id;
  stack.drift((await stack.up(thing("a"))).outputs, { tags: { owner: "you" } });
  await stack.refresh();
  expect([(await stack.up(thing("b"), FAILING)).ok, deletesIn(stack)]).toEqual([false, []]);
});

test("a setting that becomes secret, and a part of a secret document, leave the plain state", async () => {
  const stack = await stackWith({ providers: ["spandrel/fixture"] });
  const program =
    (mark) =>
    ({ fixture, pulumi }) => {
      const provider = new fixture.Provider("p", { assumeRole: { roleName: mark(pulumi, "hush-role") } });
      // `payload` stands for an output in which a provider repeats the parts.
      const args = { value: pulumi.secret('{ "key": "hush-part" }'), payload: '{"key":"hush-part"}' };
      new fixture.Thing("it", { name: "it", ...args }, { provider });
    };
  await stack.up(program((_, value) => value));
  await stack.up(program((pulumi, value) => pulumi.secret(value)));
  expect(stack.stateText()).not.toContain("hush-role");
  expect(JSON.stringify(stack.resources().it.outputs)).not.toContain("hush-part");
});

test("a copy of a secret stays secret when the input has moved on", async () => {
  const stack = await stackWith({ providers: ["spandrel/fixture"] });
  const thing =
    (text, fault) =>
    ({ fixture, pulumi }) =>
      void new fixture.Thing("it", { name: "it", tags: { key: pulumi.secret(text) }, fault });
  await stack.up(thing("hush-first"));
  // The failed update leaves the first value in `tagsAll`.
  await stack.up(thing("hush-second", "update-halfway"), FAILING);
  expect(stack.stateText()).not.toContain("hush");
});

test("a delete that takes an unchanged object along fails the run, and no empty one is made in its place", async () => {
  const stack = await stackWith({ providers: ["hashicorp/local 2.9.0"] });
  const program =
    (permissions) =>
    ({ local }) => {
      for (const filePermission of permissions)
        new local.File(`file-${filePermission}`, { filename: "shared.txt", content: "x", filePermission });
    };
  await stack.up(program(["0644", "0600"]));
  const { ok, text } = await stack.up(program(["0644"]), FAILING);
  expect([ok, existsSync(join(stack.dir, "shared.txt"))]).toEqual([false, false]);
  expect(text).toMatch(/also removed that of file-0644, which was not created again: this run did not create it/);

  await stack.up(program(["0644"]), { args: ["--refresh"] });
  expect([Object.keys(stack.resources()), existsSync(join(stack.dir, "shared.txt"))]).toEqual([["file-0644"], true]);
});
