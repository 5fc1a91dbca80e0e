import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { FAILING } from "../support/stack.js";
import { depotStack, SERVER, server } from "./depot.js";

async function wrappedStack(options = {}) {
  const stack = await depotStack(options);
  await stack.spandrel("wrap", "depot");
  return stack;
}

const replacing = (stack, ...names) => names.flatMap((name) => ["--replace", stack.resources()[name].urn]);

/** A program that fails once its servers are there, which leaves their predecessors to be deleted in a later run. */
const failingAfter = (servers) => async () => {
  await Promise.all(servers().map(({ address }) => address.promise()));
  throw new Error("the program fails");
};

test("an object rule holds for a replacement, a removal, an alias and a destroy, until it is allowed", async () => {
  const stack = await wrappedStack();
  await stack.up(() => void ["db", "log", "web"].map((name) => server(name, { zone: "a", diskSize: 9 })));
  const { db, log } = stack.resources();
  stack.rules(`  - { address: db, then: deny, because: It holds the orders. }
  - { resource: depot_server, address: log, if: old.disk_size > 5, then: forget }
  - { address: web, then: warn }
max-deletes: 1
`);
  stack.takeCalls();
  const run = (program) => stack.up(() => void program(), FAILING);
  expect((await run(() => server("db", { zone: "b" }))).text).toContain("Because: It holds the orders.");
  const moved = await run(() => server("orders", { zone: "a", diskSize: 9 }, { aliases: [{ name: "db" }] }));
  expect(moved.text).toContain("Move denied by a rule");
  expect(stack.writes()).toEqual([]);

  const { text } = await stack.destroy({ ...FAILING, args: ["--continue-on-error"] });
  expect(text).toContain(`SPANDREL_ALLOW='${db.urn}' pulumi destroy`);
  expect(text).toContain(`with the ID "${log.id}"`);
  expect(text).toContain("`max-deletes` is not enforced");
  expect(text).toContain("Warned of by a rule");
  expect([stack.writes(), Object.keys(stack.resources())]).toEqual([["delete web"], ["db"]]);
  await stack.destroy({ env: { SPANDREL_ALLOW: db.urn } });
  expect(readdirSync(stack.objects)).toEqual([`${log.id}.json`]);
});

test("what `--replace` could not delete is not deleted by a later run, nor by an older plugin", async () => {
  const stack = await wrappedStack({ versions: ["1.0.0", "2.0.0"] });
  stack.rules("  - { resource: 'depot:*', change: size, then: deny }\n");
  const program = (size, version) => () => void server("db", { size }, { version });
  await stack.up(program("s", "1.0.0"));
  stack.takeCalls();
  for (const [size, args] of [["m", replacing(stack, "db")], ["m"], ["s"]]) {
    const { text } = await stack.up(program(size, "2.0.0"), { ...FAILING, args });
    expect(text).toContain("The old object was not deleted");
  }
  expect(stack.writes()).toEqual(["create db", "update db"]);
});

test("a forgotten object is spared by another process, by a later update and by a later destroy", async () => {
  const stack = await wrappedStack({ versions: ["1.0.0", "2.0.0"] });
  stack.rules("  - { resource: depot_server, change: [zone, size], then: forget }\n");
  const servers = (zone, version = "2.0.0") => [
    server("db", { zone }, { version }),
    server("asked", { size: zone }, { version, replaceOnChanges: ["size"] }),
  ];
  await stack.up(() => void servers("a", "1.0.0"));
  const { id } = stack.resources().db;
  const first = await stack.up(() => void servers("b"));
  expect([first.actions, first.text]).toEqual([{ db: "replace", asked: "replace" }, expect.stringContaining(id)]);
  await stack.up(
    failingAfter(() => servers("c")),
    FAILING,
  );
  expect(stack.stateText()).toContain('"delete": true');
  await stack.up(() => void servers("c"));
  await stack.up(
    failingAfter(() => servers("d")),
    FAILING,
  );
  expect(stack.writes().filter((call) => call.startsWith("delete"))).toEqual([]);

  await stack.destroy();
  const left = readdirSync(stack.objects).map((file) => JSON.parse(readFileSync(join(stack.objects, file), "utf8")));
  expect(
    left
      .map(({ zone, size }) => zone ?? size)
      .sort()
      .join(""),
  ).toBe("aabbcc");
});

test("a kept change is recorded and not sent, and the rest of the edit is", async () => {
  const stack = await wrappedStack();
  stack.rules("  - { resource: depot_server, change: zone, then: keep }\n");
  const program = (zone, size) => () => ({
    zones: [server("db", { zone }).zone, server("web", { zone, size }).zone],
  });
  await stack.up(program("a", "s"));
  stack.takeCalls();
  expect((await stack.preview(program("b", "m"))).outputs).toEqual({ zones: ["b", "b"] });
  const { actions, outputs } = await stack.up(program("b", "m"));
  expect([actions, outputs]).toEqual([{ db: "update", web: "update" }, { zones: ["b", "b"] }]);
  expect(stack.writes()).toEqual(["update web"]);
  await stack.spandrel("unwrap", "depot");
  expect((await stack.preview(program("b", "m"))).actions).toEqual({ db: "same", web: "same" });
});

test("a kept value may appear and go where the plugin stores a delta, as Pulumi's Go bridge does", async () => {
  const stack = await wrappedStack({ env: { DEPOT_DELTA: "1" } });
  stack.rules(`  - { resource: "${SERVER}", change: [zone, tags, admin], then: keep }\n`);
  const program = (inputs) => () => void server("db", inputs);
  await stack.up(program({}));
  stack.takeCalls();
  for (const inputs of [{ zone: "a", tags: { team: "orders" }, admin: { group: "ops" } }, {}])
    expect((await stack.up(program(inputs))).actions).toEqual({ db: "update" });
  expect(stack.writes()).toEqual([]);
});

test("no run ends with state that lists an object which it deleted", async () => {
  const stack = await wrappedStack({ versions: ["1.0.0", "2.0.0"] });
  const program =
    (zone, renamed, version = "1.0.0") =>
    () => {
      server("asked", { label: "asked" }, { version });
      server("moved", { label: "moved", zone }, { version });
      server(renamed, { label: "renamed" }, { version });
    };
  const present = () => ["asked", "moved", "renamed"].map((id) => existsSync(join(stack.objects, `${id}.json`)) && id);
  await stack.up(program("a", "first"));
  stack.takeCalls();
  const { text } = await stack.up(program("b", "second"), { args: replacing(stack, "asked") });
  expect(text).toContain("so it was created again");
  expect(stack.writes().filter((call) => call.startsWith("delete"))).toEqual(["delete moved"]);
  expect(present()).toEqual(["asked", "moved", "renamed"]);
  await stack.up(program("c", "third", "2.0.0"));
  expect(present()).toEqual(["asked", "moved", "renamed"]);
});

test("an included `replace` rule in Terraform's names acts, and the preview names it", async () => {
  const shared = `rules:
  - resource: depot_server
    change: admin.group_name
    if: old.admin.exists(a, a.login == "root") && new.open_port.size() == 2
    then: replace
`;
  const stack = await wrappedStack({ files: { "shared.yaml": shared, "spandrel.yaml": "include: shared.yaml\n" } });
  const program = (group) => () => void server("db", { admin: { login: "root", group }, openPorts: [1, 2] });
  await stack.up(program("a"));
  const { actions, text } = await stack.preview(program("b"));
  expect([actions, text]).toEqual([{ db: "replace" }, expect.stringContaining("shared.yaml:2")]);
});
