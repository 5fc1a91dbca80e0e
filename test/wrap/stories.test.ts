import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { isRunning } from "../support/processes.js";
import { FAILING, pulumi } from "../support/stack.js";
import { depotStack, server } from "./depot.js";

const ASKED = { replaceOnChanges: ["password"], deleteBeforeReplace: true };

test("the plugin gets the same calls wrapped and unwrapped, with secrets, unknowns and invokes", async () => {
  const stack = await depotStack();
  const program = (size) => async () => {
    const db = server("db", { password: pulumi.secret("hunter2"), size });
    const zoned = server("zoned", { zone: size });
    server("user", { note: zoned.address, tags: { db: db.address } });
    const echo = await pulumi.runtime.invoke("depot:index:echo", { word: "hi" }, { version: "1.0.0" });
    return { echo };
  };
  expect((await stack.up(program("s"))).outputs).toEqual({ echo: { word: "hi", version: "1.0.0" } });
  const [state, project] = [stack.stateText(), readFileSync(join(stack.dir, "Pulumi.yaml"), "utf8")];
  const observe = async () => {
    stack.takeCalls();
    const { actions, diffs } = await stack.preview(program("m"));
    // Go writes a map's keys in any order, and a check carries a random seed.
    const calls = stack.takeCalls().map(({ method, name, preview, bytes = "" }) => {
      const marks = ["hunter2", "1b47061264138c4ac30d75fd1eb44270", "04da6b54"].map((mark) => bytes.includes(mark));
      return JSON.stringify([method, name, preview, bytes.length, marks]);
    });
    return { actions, diffs, calls: calls.sort() };
  };
  const bare = await observe();
  expect(bare.actions).toEqual({ db: "update", zoned: "replace", user: "update" });

  await stack.spandrel("wrap", "depot");
  expect(await observe()).toEqual(bare);
  await stack.spandrel("unwrap", "depot");
  expect(readFileSync(join(stack.dir, "Pulumi.yaml"), "utf8")).toBe(project);
  expect(await observe()).toEqual(bare);
  expect(stack.stateText()).toBe(state);
});

test("a refused change replaces when asked, and fails with the plugin's error when not", async () => {
  const stack = await depotStack();
  const program = (password, options, size) => () =>
    void server("db", { password: pulumi.secret(password), size }, options);
  await stack.up(program("first-word"));
  expect((await stack.preview(program("second-word", ASKED), FAILING)).text).toContain("password cannot be changed");
  await stack.spandrel("wrap", "depot");
  stack.takeCalls();

  const other = program("second-word", { replaceOnChanges: ["size"] });
  for (const refused of [await stack.preview(other, FAILING), await stack.up(other, FAILING)]) {
    expect(refused.ok).toBe(false);
    expect(refused.text).toContain("the password cannot be changed to [secret]");
  }
  expect(stack.takeCalls().filter(({ method }) => /create|update|delete/.test(method))).toEqual([]);

  const doomed = await stack.up(program("second-word", ASKED, "huge"), FAILING);
  expect(doomed.text).toContain("could not be created either: no room for a huge server with the password [secret]");
  expect(stack.writes()).toEqual([]);

  expect((await stack.up(program("second-word", ASKED))).diffs).toEqual({ db: { password: "update-replace" } });
  const calls = stack.takeCalls();
  expect(
    calls
      .filter(({ preview }) => !preview)
      .map(({ method }) => method)
      .join(),
  ).toContain("check,diff,check,delete,create");
  expect(stack.stateText()).not.toContain("second-word");
  await vi.waitFor(() => expect(calls.filter(({ pid }) => pid && isRunning(pid))).toEqual([]), 10_000);
});

test("a plugin that takes no previews is sent none, and its refusal still shows in one", async () => {
  const stack = await depotStack({ env: { DEPOT_NO_PREVIEW: "1" } });
  await stack.spandrel("wrap", "depot");
  await stack.up(() => void [server("db", { password: "a" }), server("web", { size: "s" })]);
  stack.takeCalls();
  const program = (options) => () => {
    server("db", { password: "b" }, options);
    return { size: server("web", { size: "m" }).size };
  };
  const preview = await stack.preview(program(ASKED));
  expect([preview.actions, preview.outputs]).toEqual([{ db: "replace", web: "update" }, { size: "m" }]);
  expect((await stack.preview(program({}), FAILING)).text).toContain("the password cannot be changed to b");
  expect(stack.takeCalls().filter(({ method }) => /create|update|delete/.test(method))).toEqual([]);
});

test("import, refresh and cancel pass through, and no rule takes a refresh for a change", async () => {
  const stack = await depotStack();
  await stack.spandrel("wrap", "depot");
  stack.rules("  - { resource: 'depot:*', change: zone, then: deny }\n");
  stack.drift("old-1", { zone: "a" });
  expect((await stack.up(() => void server("old", { zone: "a" }, { import: "old-1" }))).actions).toEqual({
    old: "import",
  });
  stack.drift("old-1", { zone: "b" });
  await stack.refresh();
  expect(stack.resources().old.outputs.zone).toBe("b");

  stack.takeCalls();
  let cli: { kill(signal: string): void } | undefined;
  const hanging = () => void [server("old", { zone: "b" }), server("slow", { note: "hang" })];
  const running = stack.up(hanging, { ...FAILING, onStart: (child) => (cli = child) });
  await vi.waitFor(() => expect(stack.writes()).toContain("create slow"), 120_000);
  cli?.kill("SIGINT");
  expect((await running).text).toContain("the create was called off");
});

test("rules replace and deny, and a denied dependent stops the run before any delete", async () => {
  const stack = await depotStack();
  await stack.spandrel("wrap", "depot");
  const program =
    (db, web = {}, options = {}) =>
    () => {
      const { address } = server("db", { password: "a", size: "s", ...db });
      server("web", { size: "s", zone: address, ...web }, options);
    };
  await stack.up(program({}));
  stack.takeCalls();
  const replace = "  - { resource: 'depot:index:Server', change: password, then: replace, order: delete-first }\n";

  stack.rules(`${replace}  - { resource: 'depot:*', change: [zone, size], then: deny, because: It holds the data. }\n`);
  const stopped = await stack.up(program({ password: "b" }), FAILING);
  expect(stopped.text).toMatch(/`zone` would replace the resource, which the rule at \S*spandrel.yaml:3 denies/);
  const asked = await stack.up(program({}, { size: "m" }, { replaceOnChanges: ["size"] }), FAILING);
  expect(asked.text).toContain("Because: It holds the data.");
  const forced = { ...FAILING, args: ["--replace", stack.resources().web.urn] };
  const undiffed = await stack.up(program({}, { size: "m" }, { deleteBeforeReplace: true }), forced);
  expect(undiffed.text).toContain("The old object was not deleted");
  expect(stack.writes()).toEqual([]);

  stack.rules(`${replace}include: spandrel/packs/protect-data.yaml\n`);
  const { text } = await stack.up(program({ password: "b" }));
  expect(text).toContain("Replaced by a rule");
  expect(text).toContain("No rule of spandrel/packs/protect-data.yaml applies");
  expect(stack.writes()).toEqual(["delete web", "delete db", "create db", "create web"]);
});

test("each provider gets its own version, and one that is missing is not stood in for", async () => {
  const stack = await depotStack({ versions: ["1.0.0", "1.10.0", "2.0.0", "3.0.0-alpha.1"] });
  await stack.spandrel("wrap", "depot");
  const program = (version) => () => void [server("a", {}, { version }), server("b", {}, { version: "1.10.0" })];
  const versions = (wanted) =>
    Object.fromEntries(
      stack.takeCalls().flatMap(({ method, name, version }) => (method === wanted ? [[name, version]] : [])),
    );
  expect((await stack.up(program("1.0.0"))).text).not.toContain("expected to have version");
  expect(versions("create")).toEqual({ a: "1.0.0", b: "1.10.0" });

  const missing = await stack.up(program("1.5.0"), FAILING);
  expect(missing.text).toContain("Run `pulumi plugin install resource depot 1.5.0`");
  await stack.destroy();
  expect(versions("delete")).toEqual({ a: "1.0.0", b: "1.10.0" });
});
