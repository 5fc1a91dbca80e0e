// What the gate holds in the update itself, where a program does something else than in its preview.
import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { gated } from "../support/gate.js";
import { pulumi } from "../support/stack.js";
import { currentPulumi, toolPath } from "../support/tools.js";
import { depotStack, putDepot, server } from "../wrap/depot.js";

const UP = ["up", "--yes"];
const FRONTED = "how Spandrel applies your rules";
const isUpdate = () => !pulumi.runtime.isDryRun();

const deletesIn = (stack) =>
  stack
    .takeCalls()
    .flatMap(({ method, operation, name, values }) => ((method ?? operation) === "delete" ? (name ?? values.name) : []))
    .sort();

test("a forbidden change, a move and a delete by another's hand are refused when only the update has them", async () => {
  const binary = currentPulumi();
  const stack = await depotStack({ binary });
  const program = (trick) => () => {
    const does = (name) => isUpdate() && trick === name;
    server("db", { size: does("change") ? "small" : "large" });
    server(does("move") ? "free" : "vault", {}, { aliases: [{ name: "vault" }] });
    if (!does("holder")) server("vault-key", {}, { deletedWith: server("holder", {}) });
  };
  await stack.up(program(""));
  stack.rules("  - { resource: depot_server, change: size, then: forbid }\n  - { address: vault*, then: deny }");
  stack.writes();

  for (const [trick, name] of [
    ["change", "db"],
    ["move", "free"],
    ["holder", "vault-key"],
  ]) {
    const { ok, stderr } = await gated(stack, UP, program(trick), { binary });
    expect([ok, stderr, stack.writes()], trick).toEqual([false, expect.stringMatching(`--allow.*::${name}'? -- `), []]);
  }
});

test("`max-deletes` counts what really goes, across plugins, and the journal has each object", async () => {
  const stack = await depotStack({ providers: ["spandrel/fixture"], yaml: "max-deletes: 2" });
  const program =
    (previewed, updated = previewed) =>
    ({ fixture }) => {
      for (const name of isUpdate() ? updated : previewed)
        name < "d" ? new fixture.Thing(name, { name }) : server(name, {});
    };
  await stack.up(program([..."abcdefg"]));
  const ids = Object.fromEntries(Object.entries(stack.resources()).map(([name, { id }]) => [name, id]));
  stack.takeCalls();
  // A second name for the journal outlives the run's folder.
  const [binary, journal] = ["pulumi", "journal"].map((name) => join(stack.dir, name));
  const keep = `j=$SPANDREL_PULUMI_SESSION/journal; : >> "$j"; ln -f "$j" '${journal}'`;
  writeFileSync(binary, `#!/bin/sh\n[ "$1" = up ] && { ${keep}; }\nexec '${toolPath("pulumi")}' "$@"\n`, {
    mode: 0o755,
  });
  const journaled = () =>
    readFileSync(journal, "utf8")
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line))
      .flatMap(({ kind, address, type, id }) => (kind === "deleted" ? `${address.at(-1)} ${type} ${id}` : []))
      .sort();

  const others = await gated(stack, UP, program([..."acdef"], [..."bcefg"]), { binary });
  expect([others.status, deletesIn(stack)], others.text).toEqual([0, ["a", "d"]]);
  expect(journaled()).toEqual([`a fixture_thing ${ids.a}`, `d depot:index:Server ${ids.d}`]);

  const more = await gated(stack, UP, program([..."bcefg"], ["g"]), { binary });
  expect([more.ok, more.text]).toEqual([false, expect.stringContaining("`max-deletes` at spandrel.yaml")]);
  expect(deletesIn(stack).length).toBeLessThanOrEqual(2);

  // No rule concerns depot now, so it has no front, and the engine's events tell of its delete.
  const config = join(stack.dir, "spandrel.yaml");
  writeFileSync(config, readFileSync(config, "utf8").replace("max-deletes: 2", "rules: [{ address: x, then: deny }]"));
  const rest = await gated(stack, UP, program([]), { binary });
  expect([rest.status, rest.text]).toEqual([0, expect.not.stringContaining(FRONTED)]);
  expect(journaled()).toContain(`g depot:index:Server ${ids.g}`);
  expect(journaled().map(([name]) => name)).toEqual(deletesIn(stack));
});

test("`keep` and `forget` need no wrap, across a new version of the plugin, and the project is not edited", async () => {
  const binary = currentPulumi();
  const stack = await depotStack({ binary, versions: ["1.0.0", "2.0.0"], env: { DEPOT_HANDSHAKE: "1" } });
  const program = (mark, version) => () => {
    server("kept", { label: `kept-${mark}` }, { version });
    server("left", { zone: mark }, { version, deleteBeforeReplace: false });
    // The preview shows which of the two changes is why it is replaced.
    server("swapped", { size: mark, note: mark }, { version, replaceOnChanges: ["note"] });
  };
  await stack.up(program("a", "1.0.0"));
  stack.rules(`  - { resource: depot_server, change: server_name, then: keep }
  - { resource: depot_server, change: zone, then: forget }`);
  const project = readFileSync(join(stack.dir, "Pulumi.yaml"), "utf8");
  stack.writes();

  const ran = await gated(stack, UP, program("b", "2.0.0"), { binary });
  expect(ran.status, ran.text).toBe(0);
  expect(stack.writes().sort()).toEqual(["create left", "create swapped", "delete swapped"]);
  const summary = ran.stderr.split("What Spandrel's rules did:\n")[1].trimEnd().split("\n").sort();
  expect(summary).toEqual([expect.stringMatching(/kept: Kept by/), expect.stringMatching(/left: Forgotten by/)]);
  expect(summary.join().match(/(Kept|Forgotten) by/g)).toHaveLength(2);
  expect(readFileSync(join(stack.dir, "Pulumi.yaml"), "utf8")).toBe(project);

  stack.rules("  - { resource: depot_server, change: size, then: deny }");
  const next = () => void server("swapped", { size: "c", note: "c" }, { version: "2.0.0", replaceOnChanges: ["note"] });
  const replaced = await gated(stack, UP, next, { binary });
  expect([replaced.status, stack.writes()], replaced.text).toEqual([0, expect.arrayContaining(["delete swapped"])]);
});

test("a plugin that can have no front is named before the update, with the wrap that closes the gap", async () => {
  const stack = await depotStack({ versions: [] });
  putDepot(join(stack.dir, "local"), "1.0.0");
  appendFileSync(join(stack.dir, "Pulumi.yaml"), "plugins:\n  providers:\n    - { name: depot, path: ./local }\n");
  const program = () => void server("vault", {});
  await stack.up(program);
  stack.rules("  - { address: vault, then: deny }");

  const { status, text } = await gated(stack, UP, program);
  expect([status, text]).toEqual([0, expect.stringMatching(/preview alone.*`spandrel wrap depot`.*Updating/s)]);
  await stack.spandrel("wrap", "depot");
  expect((await gated(stack, UP, program)).stderr).toBe("");
});

test("a guarded resource that is retained may be replaced, but not deleted if the update takes the option away", async () => {
  const binary = currentPulumi();
  const stack = await depotStack({ binary });
  const program =
    (zone, isRetained = () => true) =>
    () =>
      void server("vault", { zone }, { retainOnDelete: isRetained() });
  await stack.up(program("a"));
  stack.rules("  - { address: vault, change: zone, then: deny }");
  stack.writes();

  const ran = await gated(stack, UP, program("b"), { binary });
  expect([ran.status, ran.stderr, stack.writes()], ran.text).toEqual([0, "", ["create vault"]]);
  await gated(
    stack,
    UP,
    program("c", () => !isUpdate()),
    { binary },
  );
  expect(stack.writes()).not.toContain("delete vault");
});

test("the front of a parameterized plugin runs the version that the stack has, which the engine does not tell it", async () => {
  const binary = currentPulumi();
  const stack = await depotStack({ binary, versions: ["1.0.0", "2.0.0"] });
  await stack.up(() => [server("vault", {}), server("spare", {})].length);
  const state = JSON.parse(
    stack.stateText().replaceAll("providers:depot", "providers:made").replaceAll("depot:index", "made:index"),
  );
  const provider = state.checkpoint.latest.resources.find(({ type }) => type === "pulumi:providers:made");
  provider.inputs = {
    version: "7.0.0",
    __internal: { name: "depot", version: "1.0.0", parameterization: btoa("made") },
  };
  writeFileSync(stack.stateFile, JSON.stringify(state));
  stack.rules("  - { address: vault, then: forget }");
  stack.takeCalls();

  const ran = await gated(stack, ["destroy", "--yes"], undefined, { binary });
  expect(ran.status, ran.text).toBe(0);
  const deletes = stack.takeCalls().filter(({ method }) => method === "delete");
  expect(deletes.map(({ name, version }) => `${name} ${version}`)).toEqual(["spare 1.0.0"]);
});
