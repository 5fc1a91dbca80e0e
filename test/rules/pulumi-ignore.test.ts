// `then: ignore` under Pulumi: in the bridge, in a wrapper, and in the front that the gate puts before a plugin.
import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { gated } from "../support/gate.js";
import { stackWith } from "../support/stack.js";
import { depotStack, server } from "../wrap/depot.js";

function objectsOf(stack) {
  const pathOf = (id) => join(stack.env.FIXTURE_DIR, `${id}.json`);
  const read = (id) => JSON.parse(readFileSync(pathOf(id), "utf8"));
  return { read, drift: (id, values) => writeFileSync(pathOf(id), JSON.stringify({ ...read(id), ...values })) };
}

test("the bridge leaves drift and edits alone, and a forget takes the program's values", async () => {
  const stack = await stackWith({ providers: ["spandrel/fixture"], env: { FIXTURE_IDS: "name" } });
  appendFileSync(
    join(stack.dir, "spandrel.yaml"),
    `rules:
  - { address: it, change: [value, zone], then: ignore }
  - { resource: fixture_thing, change: name, then: forget }\n`,
  );
  const { read, drift } = objectsOf(stack);
  const thing =
    (args) =>
    ({ fixture }) =>
      void new fixture.Thing("it", { name: "it", value: "configured", zone: "a", ...args });
  await stack.up(thing({}));
  drift("it", { value: "outside" });

  const edited = await stack.up(thing({ zone: "b", tags: { a: "1" } }), { args: ["--refresh"] });
  expect(edited.text).toContain("ignores the change to `value` and `zone`");
  expect(read("it")).toMatchObject({ value: "outside", zone: "a", tags: { a: "1" } });
  expect((await stack.preview(thing({ zone: "b", tags: { a: "1" } }))).actions).toEqual({ it: "same" });

  await stack.up(thing({ zone: "b", name: "next" }));
  expect(read("next")).toMatchObject({ value: "configured", zone: "b" });
});

const db = (inputs) => () => void server("db", { label: "db", zone: "a", size: "s", tags: { a: "1" }, ...inputs });

test("a wrapper does too, by Terraform's names and by a condition on an output", async () => {
  const stack = await depotStack();
  await stack.spandrel("wrap", "depot");
  stack.rules(`  - { resource: depot_server, change: [zone, tags.seen], then: ignore }
  - { resource: "depot:index:Server", change: size, if: old.address == "db.depot", then: ignore }`);
  const { read, drift } = objectsOf(stack);
  await stack.up(db({}));
  drift("db", { size: "xl", tags: { a: "1", seen: "yes" } });

  const edited = await stack.up(db({ zone: "b", tags: { a: "2" } }), { args: ["--refresh"] });
  expect(edited.text).toContain("Ignored by a rule");
  expect(read("db")).toMatchObject({ zone: "a", size: "xl", tags: { a: "2", seen: "yes" } });
  expect((await stack.preview(db({ zone: "b", tags: { a: "2" } }))).actions).toEqual({ db: "same" });

  await stack.up(db({ zone: "b", label: "next" }));
  expect(read("next")).toMatchObject({ zone: "b", size: "s" });
});

test("the gate ignores for a plugin that is not wrapped, and sums it up in one line", async () => {
  const stack = await depotStack();
  stack.rules("  - { address: db, change: zone, then: ignore }");
  await stack.up(db({}));
  stack.writes();
  const ran = await gated(stack, ["up", "--yes"], db({ zone: "b", size: "m" }));
  expect(ran.status, ran.text).toBe(0);
  expect(ran.stderr).toMatch(/\n {2}Ignored \(spandrel.yaml:2\): `zone` of \S+db\.\n/);
  expect(stack.writes()).toEqual(["update db"]);
  expect(objectsOf(stack).read("db")).toMatchObject({ zone: "a", size: "m" });
});
