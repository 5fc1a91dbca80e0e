// A guard on a tag, which somebody changes outside the engine.
import { mkdirSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { spandrel } from "../support/cli.js";
import { gated } from "../support/gate.js";
import { stackWith } from "../support/stack.js";
import { APPLY, ENGINES, INIT, moduleWith, ok, refused, requiring, said } from "../support/terraform.js";

const RULES = 'rules: [{ resource: fixture_thing, if: old.tags.env == "prod", then: deny }]';
const LEAVES = "takes it out of the reach of the rule at";

test.each(ENGINES)("under %s a guard holds for the stored object too", async (engine) => {
  const main = `${requiring("fixture")}variable "env" { default = "prod" }
variable "things" { default = 1 }
resource "fixture_thing" "db" {
  count = var.things
  name  = "db"
  tags  = { env = var.env }
}`;
  const module = moduleWith(engine, { "main.tf": main, "spandrel.yaml": RULES }, { FIXTURE_DIR: "objects" });
  mkdirSync(join(module.dir, "objects"));
  for (const args of [INIT, APPLY]) ok(await module.plain(args));
  module.write("objects/db.json", module.read("objects/db.json").replaceAll("prod", "dev"));

  refused(await module.exec(["destroy", "-auto-approve"]), "denied: fixture_thing.db[0]");
  refused(await module.exec([...APPLY, "-var=things=0"]), "as the state has it");
  ok(await module.plain(["plan", "-destroy", "-out=saved"]));
  refused(await spandrel(module.dir, ["check", "saved"], module.env), "denied: fixture_thing.db[0]");
  expect(readdirSync(join(module.dir, "objects"))).toEqual(["db.json"]);

  // Putting the tag back needs no word. Taking it away is said before the prompt, and so is an allowance.
  expect(ok(await module.exec(APPLY)).stderr).toBe("");
  const asked = await module.wrapped(["sh", "-c", `echo no | ${engine} apply -var=env=dev 2>&1`]);
  expect(said(asked)).toMatch(new RegExp(`fixture_thing.db.0. ${LEAVES}.*Enter a value`));
  const allowed = await module.wrapped(["sh", "-c", `echo no | ${engine} destroy 2>&1`], { SPANDREL_ALLOW: "*" });
  expect(said(allowed)).toMatch(/fixture_thing.db.0.: .*SPANDREL_ALLOW lifts the rule at .*Enter a value/);
});

test("a guard on a change holds for the stored object where no gate is needed", async () => {
  const main = `${requiring("fixture")}variable "zone" { default = "a" }
variable "env" { default = "prod" }
resource "fixture_thing" "db" {
  name = "db"
  zone = var.zone
  tags = { env = var.env }
}`;
  const rules = RULES.replace("if:", "change: zone, if:");
  const module = moduleWith("tofu", { "main.tf": main, "spandrel.yaml": rules }, { FIXTURE_DIR: "objects" });
  mkdirSync(join(module.dir, "objects"));
  for (const args of [INIT, APPLY]) ok(await module.plain(args));
  module.write("objects/db.json", module.read("objects/db.json").replaceAll("prod", "dev"));
  module.takeLog();

  refused(await module.exec([...APPLY, "-var=zone=b"]), "denied: fixture_thing.db");
  expect(module.takeLog()).toEqual([]);

  // Once the state says `dev` too, nothing guards it.
  ok(await module.plain([...APPLY, "-refresh-only"]));
  expect(ok(await module.exec([...APPLY, "-var=zone=b", "-var=env=dev"])).stderr).toBe("");
  expect(module.takeLog().map(({ operation }) => operation)).toEqual(["delete", "create"]);
});

test("under Pulumi a guard holds for the stored object too", async () => {
  const stack = await stackWith({ providers: ["spandrel/fixture"], yaml: RULES });
  const program =
    (env) =>
    ({ fixture }) =>
      void new fixture.Thing("db", { name: "db", tags: { env } });
  await stack.up(program("prod"));
  expect((await gated(stack, ["preview"], program("dev"))).stderr).toContain(LEAVES);

  stack.drift(stack.resources().db.id, { tags: { env: "dev" }, tags_all: { env: "dev" } });
  refused(await gated(stack, ["destroy", "--yes", "--refresh"]), "as the state has it");
  expect(readdirSync(stack.objects)).toHaveLength(1);
  expect((await gated(stack, ["preview", "--refresh"], program("dev"))).stderr).toContain(LEAVES);

  const { text } = await gated(stack, ["destroy", "--yes"], undefined, { env: { SPANDREL_ALLOW: "*" } });
  expect(text).toMatch(/SPANDREL_ALLOW lifts the rule at .*Destroying \(test\)/s);
});
