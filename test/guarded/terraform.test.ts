// Every road to a delete under OpenTofu and Terraform, against `deny` and `forget`. docs/reference/guarded.md is this
// table.
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { APPLY, INIT, moduleWith, ok, requiring, said } from "../support/terraform.js";
import { expectOnlyOpenDeleted, guardYaml, SIDES } from "./cell.js";

const sideOf = (name) => name.split("_")[0];
const thing = (name, { label = name, zone = "a", mark = "1", more = "" } = {}) =>
  `resource "fixture_thing" "${label}" {\n name = "${name}"\n zone = "${zone}"\n` +
  ` tags = { side = "${sideOf(name)}", mark = "${mark}" }\n ${more}\n}\n`;
const trigger = (name, input) =>
  `resource "terraform_data" "for_${name.split("_").reverse().join("_")}" { input = ${input} }\n` +
  thing(name, {
    more: `lifecycle { replace_triggered_by = [terraform_data.for_${name.split("_").reverse().join("_")}] }`,
  });
const CREATE_FIRST = "lifecycle { create_before_destroy = true }";

/** `before` and `after` give a side's blocks. `flags` go to the apply, and `instances` edits the stored instances. */
const ROADS = {
  change: { after: (name) => thing(name, { zone: "b" }) },
  create_first: { after: (name) => thing(name, { zone: "b", more: CREATE_FIRST }) },
  replace_rule: { after: (name) => thing(name, { mark: "2" }) },
  replace_flag: { flags: (name) => [`-replace=fixture_thing.${name}`] },
  triggered: { before: (name) => trigger(name, 1), after: (name) => trigger(name, 2) },
  tainted: { instances: ([one]) => [{ ...one, status: "tainted" }] },
  deposed: {
    instances: ([one]) => [one, { ...one, deposed: "00000001", attributes: { ...one.attributes, zone: "old" } }],
  },
  removed: { after: () => "" },
  removed_block: { after: (name) => `removed {\n from = fixture_thing.${name}\n lifecycle { destroy = true }\n}\n` },
  renamed: { after: (name) => thing(name, { label: `${name}2` }) },
  key: {
    before: (name) => thing(name, { more: 'for_each = toset(["a"])' }),
    after: (name) => thing(name, { more: 'for_each = toset(["b"])' }),
  },
  count: { before: (name) => thing(name, { more: "count = 1" }), after: (name) => thing(name, { more: "count = 0" }) },
  module: {
    before: (name) => `module "${name}" {\n source = "./child"\n name = "${name}"\n side = "${sideOf(name)}"\n}\n`,
    after: () => "",
  },
};
const ALL = Object.keys(ROADS);

const CHILD = `${requiring("fixture")}variable "name" {}\nvariable "side" {}
resource "fixture_thing" "this" {\n name = var.name\n tags = { side = var.side }\n}\n`;

function configOf(taken: string[]) {
  const blocks = Object.entries(ROADS).flatMap(([road, { before = thing, after = before }]) =>
    SIDES.map((side) => (taken.includes(road) ? after : before)(`${side}_${road}`)),
  );
  return requiring("fixture") + blocks.join("");
}

async function applied(engine, action, by) {
  const files = { "main.tf": configOf([]), "spandrel.yaml": guardYaml("fixture_thing", action, by) };
  const module = moduleWith(engine, files, { FIXTURE_IDS: "" });
  mkdirSync(join(module.dir, "child"));
  module.write("child/main.tf", CHILD);
  ok(await module.plain(INIT));
  ok(await module.plain(APPLY));
  module.takeLog();
  const stored = module.read("terraform.tfstate");

  /** Goes back to the applied state, and sets out on these roads. It gives the flags that they need. */
  function take(...roads: string[]) {
    const state = JSON.parse(stored);
    for (const resource of state.resources) {
      const road = roads.find((each) => SIDES.some((side) => resource.name === `${side}_${each}`));
      resource.instances = ROADS[road]?.instances?.(resource.instances) ?? resource.instances;
    }
    module.write("terraform.tfstate", JSON.stringify(state));
    module.write("main.tf", configOf(roads));
    return roads.flatMap((road) => SIDES.flatMap((side) => ROADS[road].flags?.(`${side}_${road}`) ?? []));
  }
  /** A `moved` block takes an object from under its address. A rule that goes by values follows it. */
  async function expectMoveRefused() {
    take();
    const moved = "moved {\n from = fixture_thing.guarded_change\n to = fixture_thing.free\n}\n";
    module.write("main.tf", configOf([]).replace('"guarded_change" {', '"free" {') + moved);
    const ran = await module.exec(APPLY);
    expect([ran.status, said(ran).includes("Move denied")]).toEqual(by === "address" ? [1, true] : [0, false]);
  }
  const takeDeletes = () =>
    module.takeLog().flatMap(({ operation, values }) => (operation === "delete" ? values.name : []));
  return { ...module, take, takeDeletes, expectMoveRefused };
}

describe.each([
  ["tofu", "address", "condition"],
  ["terraform", "condition", "address"],
])("%s", (engine, denyBy, forgetBy) => {
  test("deny: on every road the run is refused, and nothing at all reaches the service", async () => {
    const module = await applied(engine, "deny", denyBy);
    await module.expectMoveRefused();
    const expectRefused = (cell, ran, name = "guarded_") => {
      expect.soft(said(ran), cell).toMatch(new RegExp(`--allow.{1,30}${name}`));
      expect.soft(ran.status, cell).not.toBe(0);
      expect.soft(module.takeLog(), cell).toEqual([]);
    };
    for (const road of ALL) expectRefused(road, await module.exec([...APPLY, ...module.take(road)]), `guarded_${road}`);

    module.take();
    expectRefused("destroy", await module.exec(["destroy", "-auto-approve"]));
    expectRefused("-destroy in TF_CLI_ARGS", await module.exec(APPLY, { TF_CLI_ARGS_apply: "-destroy" }));
    expectRefused("a wrapper", await module.wrapped(["sh", "-c", `${engine} destroy -auto-approve`]));
    ok(await module.plain(["plan", "-destroy", "-out=saved"]));
    expectRefused("a saved plan", await module.exec(["apply", "saved"]));

    // Planned without the rules, the replacement by a rule is an update, which the apply would plan again and deny.
    module.take("replace_rule", "create_first");
    ok(
      await module.plain([
        "plan",
        "-out=saved",
        "-target=fixture_thing.guarded_replace_rule",
        "-target=fixture_thing.open_create_first",
      ]),
    );
    expect(said(await module.exec(["apply", "saved"]))).toContain("Plan again through `spandrel exec`");
    expect(module.takeLog()).toEqual([]);

    // The run after the refused ones, with one delete allowed.
    module.take("removed");
    ok(await module.exec(APPLY, { SPANDREL_ALLOW: "fixture_thing.guarded_removed" }));
    expect(module.takeDeletes().sort()).toEqual(["guarded_removed", "open_removed"]);
  });

  test("forget: on every road the object leaves the state, and its delete never reaches the service", async () => {
    const module = await applied(engine, "forget", forgetBy);
    const guardedIds = () => module.read("terraform.tfstate").match(/(?<="id": ?")guarded_[^"]+/g) ?? [];
    const before = guardedIds();
    await module.expectMoveRefused();
    ok(await module.exec([...APPLY, ...module.take(...ALL)]));
    expectOnlyOpenDeleted(module.takeDeletes(), ALL);
    expect([...new Set(guardedIds().filter((id) => before.includes(id)))]).toEqual([
      expect.stringContaining("guarded_deposed"),
    ]);

    module.take();
    ok(await module.plain(["get"]));
    const unsaved = await module.exec(["plan", "-out=nowhere/saved"]);
    expect([unsaved.status, said(unsaved)]).toEqual([1, expect.stringContaining("There is no folder nowhere")]);
    ok(await module.exec(["plan", "-destroy", "-out=saved"]));
    expect((await module.plain(["apply", "saved"])).status).not.toBe(0);
    expect(module.takeLog()).toEqual([]);
    ok(await module.exec(["apply", "saved"]));
    expectOnlyOpenDeleted(module.takeDeletes(), ALL);

    module.take();
    ok(await module.exec(["destroy", "-auto-approve"]));
    expectOnlyOpenDeleted(module.takeDeletes(), ALL);
    expect(guardedIds()).toEqual([]);
  });
});
