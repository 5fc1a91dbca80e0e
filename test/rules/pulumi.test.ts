import type { ChildProcess } from "node:child_process";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { rulesYaml } from "../support/rules.js";
import { FAILING, stackWith } from "../support/stack.js";

/** A stack whose rules can be rewritten between runs. */
async function stackUnderRules(providers = ["spandrel/fixture"]) {
  const stack = await stackWith({ providers });
  const path = join(stack.dir, "spandrel.yaml");
  const base = readFileSync(path, "utf8");
  const setYaml = (yaml) => writeFileSync(path, base + yaml);
  const writes = () =>
    stack
      .takeCalls()
      .filter(({ operation }) => operation !== "read")
      .map(({ operation, values }) => `${operation} ${values.name}`);
  return { ...stack, setYaml, setRules: (...rules) => setYaml(rulesYaml("fixture_thing", ...rules)), writes };
}

const thing =
  (args, options = {}) =>
  ({ fixture }) =>
    void new fixture.Thing("it", args, options);

const saidOf = ({ events }, name) =>
  events
    .flatMap(({ diagnosticEvent: event }) => (event?.urn?.endsWith(`::${name}`) ? event.message : []))
    .join("")
    .replaceAll(/<\{%.*?%\}>/g, "")
    .trim();

test("the preview says why each resource is replaced, kept or forgotten, and shows no secret", async () => {
  const stack = await stackUnderRules(["spandrel/fixture", "spandrel/legacy"]);
  stack.setYaml(`rules:
  - { resource: legacy_thing, change: [size, policy], then: replace }
  - { resource: fixture_nested, change: list_block.note, then: replace, order: create-first, because: Notes are final. }
  - { resource: fixture_thing, change: [password, tags], then: replace }
  - { resource: fixture_thing, change: zone, if: old.name == "kept", then: keep }
  - { resource: fixture_thing, change: zone, then: forget }
  - { resource: legacy_thing, change: name, if: old.name == "timed1", then: forget }
  - { resource: legacy_thnig, change: name, then: deny }
  - { resource: "*_nested", change: list_blokc, then: deny }
`);
  const program =
    (v) =>
    ({ fixture, legacy, pulumi }) => {
      new legacy.Thing("forced", { name: `forced${v}`, value: v });
      new legacy.Thing("phantom", { name: "phantom", policy: v === "1" ? "ABC" : "abc", value: v });
      new legacy.Thing("timed", { name: `timed${v}` }, { customTimeouts: { update: "3m" } });
      new fixture.Nested("nested", { name: "nested", listBlocks: [{ key: v }, { key: "b", note: v }] });
      new fixture.Thing("secret", { name: "secret", password: `hush${v}`, tags: pulumi.secret({ [`key${v}`]: "x" }) });
      new fixture.Thing("kept", { name: "kept", zone: v });
      new fixture.Thing("forgotten", { name: "forgotten", zone: v });
      new fixture.Thing("asked", { name: "asked", value: v }, { replaceOnChanges: ["value"] });
    };
  await stack.up(program("1"));
  stack.takeCalls();

  const preview = await stack.preview(program("2"));
  expect(saidOf(preview, "forced")).toBe("Replaced by the provider: the change to `name` forces a replacement.");
  expect([preview.actions.phantom, saidOf(preview, "phantom")]).toEqual(["update", ""]);
  expect(saidOf(preview, "nested")).toMatch(/spandrel.yaml:\d+ replaces .* `listBlocks\[1\].note`. Because: Notes are/);
  expect(preview.diffs.nested).toEqual({ "listBlocks[0].key": "update", "listBlocks[1].note": "update-replace" });
  expect(saidOf(preview, "secret")).toMatch(/^Replaced by a rule: .* `password` and `tags`\.$/);
  expect(saidOf(preview, "kept")).toMatch(/^Kept by a rule: .*`zone`/);
  expect(saidOf(preview, "forgotten")).toMatch(/^Forgotten by a rule: .*`zone`/);
  expect(saidOf(preview, "asked")).toMatch(/^Replaced by the program: .*`value`/);
  expect(preview.text).not.toContain("hush");
  expect(preview.text).toMatch(/`legacy_thnig`.* Did you mean `legacy_thing`\?/);
  expect(preview.text).toContain("Did you mean `list_block`?");

  await stack.up(program("2"));
  // Around a delete, the bridge reads the objects that it may take too. Which those are depends on the engine's order.
  const calls = stack.takeCalls().filter(({ operation }) => operation !== "read");
  const callsOf = (name) => calls.filter(({ values }) => values.name.startsWith(name));
  const of = (name) => callsOf(name).map(({ operation }) => operation);
  expect(callsOf("timed")).toMatchObject([{ operation: "create", timeout: "3m0s" }]);
  expect(of("nested")).toEqual(["create", "delete"]);
  expect(["secret", "kept", "forgotten"].map(of)).toEqual([["delete", "create"], [], ["create"]]);
});

test("a refused update shows the option and the rule that would replace, and that rule works", async () => {
  const stack = await stackUnderRules();
  await stack.up(thing({ name: "db", locked: "a", value: "a" }));
  stack.takeCalls();
  const next = thing({ name: "db", locked: "b", value: "b" });

  const { text } = await stack.preview(next, FAILING);
  expect(text).toContain('replaceOnChanges: ["locked"]');
  const [, indent] = /^( *)rules:$/m.exec(text);
  stack.setYaml(
    /^ *rules:\n.*\n.*change: locked\n.*replace\n/m.exec(text)[0].replaceAll(RegExp(`^${indent}`, "gm"), ""),
  );
  await stack.up(next);
  expect(stack.writes()).toEqual(["delete db", "create db"]);
});

test("replaceOnChanges gets round no rule", async () => {
  const stack = await stackUnderRules();
  await stack.up(thing({ name: "db", zone: "a", locked: "a" }));
  stack.takeCalls();
  const always = { replaceOnChanges: ["*"] };

  for (const [rule, edit, message] of [
    ["deny zone", { zone: "b" }, "Replacement denied by a rule"],
    ["deny locked", { locked: "b" }, "Replacement denied by a rule"],
    ["forget zone", { zone: "b" }, "(forget) does not let the change to `zone` delete"],
    ["keep zone", { zone: "b" }, "(keep) does not let the change to `zone` delete"],
    ["keep zone if new.value.size() > 0", { zone: "b" }, "A rule cannot be applied"],
  ]) {
    stack.setRules(rule);
    const run = await stack.up(thing({ name: "db", zone: "a", locked: "a", ...edit }, always), FAILING);
    expect([run.ok, run.text, stack.writes()]).toEqual([false, expect.stringContaining(message), []]);
  }
  stack.setRules("deny zone", "forget name");
  await stack.up(thing({ name: "db", zone: "a", locked: "b" }, always));
  expect(stack.writes()).toEqual(["delete db", "create db"]);
});

test("--replace deletes no object whose change is denied or forgotten", async () => {
  const stack = await stackUnderRules();
  await stack.up(thing({ name: "a" }));
  stack.takeCalls();
  const replace = { args: ["--replace", stack.resources().it.urn] };

  stack.setRules("deny name");
  const first = await stack.up(thing({ name: "b" }, { deleteBeforeReplace: true }), { ...replace, ...FAILING });
  expect([first.text, stack.writes()]).toEqual([expect.stringContaining("Replacement denied"), []]);

  await stack.up(thing({ name: "b" }), { ...replace, ...FAILING });
  expect(stack.writes()).toEqual(["create b"]);
  // The old object is now waiting to be deleted by the next run.
  expect([(await stack.up(thing({ name: "b" }), FAILING)).ok, stack.writes()]).toEqual([false, []]);
  stack.setRules("forget name");
  await stack.up(thing({ name: "b" }));
  expect(stack.writes()).toEqual([]);

  await stack.up(thing({ name: "b" }), replace);
  expect(stack.writes()).toEqual(["create b", "delete b"]);
});

test("a dependent is not deleted ahead of its turn while a rule may spare it", async () => {
  const stack = await stackUnderRules();
  const program =
    (name, args) =>
    ({ fixture }) => {
      const root = new fixture.Thing("root", { name });
      new fixture.Thing("leaf", { name: "leaf", zone: root.name, ...args });
    };
  await stack.up(program("a", { value: "old" }));
  stack.takeCalls();

  stack.setRules("deny zone");
  const denied = await stack.up(program("b", { value: "old" }), FAILING);
  expect([denied.text, stack.writes()]).toEqual([expect.stringContaining("Replacement denied"), []]);

  // The engine asks with the old `value`, for which the condition is false.
  stack.setRules('keep zone if new.value == "new"');
  await stack.up(program("b", { value: "new" }));
  expect(stack.writes()).toEqual(["delete a", "create b", "update leaf"]);

  // Nor can it tell that another argument is about to change.
  stack.setRules('forget name if old.name == "leaf"');
  await stack.up(program("c", { name: "leaf2" }));
  expect(stack.writes()).toEqual(["delete b", "create c", "create leaf2"]);

  await stack.up(program("d", { name: "leaf2" }));
  expect(stack.writes()).toEqual(["delete leaf2", "delete c", "create d", "create leaf2"]);
});

test("forget deletes nothing when its run is killed, and destroy then takes the new object", async () => {
  const stack = await stackUnderRules();
  stack.setRules("forget name");
  await stack.up(thing({ name: "old" }));
  stack.takeCalls();

  const pause = join(stack.objects, "pause");
  writeFileSync(pause, "");
  let engine: ChildProcess | undefined;
  const options = { ...FAILING, env: { FIXTURE_PAUSE: "create" }, onStart: (child) => (engine = child) };
  const killed = stack.up(thing({ name: "new" }), options);
  await vi.waitFor(() => expect(stack.writes()).toEqual(["create new"]), { timeout: 60_000 });
  engine?.kill("SIGKILL");
  rmSync(pause);
  await killed;
  await stack.pulumi(["cancel", "--yes"]);

  await stack.up(thing({ name: "new" }));
  const [created, ...others] = stack.takeCalls();
  expect([created.operation, others]).toEqual(["create", []]);
  await stack.destroy();
  expect(stack.takeCalls()).toMatchObject([{ operation: "delete", values: { id: created.values.id } }]);
});

test("a rule file that does not load stops every run", async () => {
  const stack = await stackUnderRules();
  await stack.up(thing({ name: "a" }));
  stack.takeCalls();
  stack.setYaml("rules:\n  - { resource: other_thing, change: name, than: deny }\n");
  for (const run of [await stack.up(thing({ name: "b" }), FAILING), await stack.destroy(FAILING)])
    expect([run.ok, run.text]).toEqual([false, expect.stringMatching(/spandrel.yaml:\d+: .*Did you mean `then`/)]);
  expect(stack.writes()).toEqual([]);
});
