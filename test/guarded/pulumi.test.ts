// Every road to a delete under Pulumi, against `deny` and `forget`, with the gate and without. docs/guarded.md is this table.
import { appendFileSync, cpSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { gated } from "../support/gate.js";
import { FAILING } from "../support/stack.js";
import { currentPulumi, toolPath } from "../support/tools.js";
import { expectOnlyOpenDeleted, guardYaml, SIDES } from "./cell.js";
import { HOSTS } from "./pulumi-hosts.js";

const sideOf = (name) => name.split("_")[0];
const parentOf = (name) => `parent_${SIDES.indexOf(sideOf(name))}`;
const DELETE_FIRST = { deleteBeforeReplace: true };

/**
 * `before` and `after` declare a side's resources through `thing(name, inputs, options)`. `flags` go to the update,
 * and `stored` edits the resource in the state.
 */
const ROADS = {
  change: { after: (thing, name) => thing(name, { zone: "b" }, DELETE_FIRST) },
  create_first: { after: (thing, name) => thing(name, { zone: "b" }, { deleteBeforeReplace: false }) },
  replace_rule: { after: (thing, name) => thing(name, { mark: "2" }) },
  replace_flag: { flags: (urn) => ["--replace", urn] },
  option: { after: (thing, name) => thing(name, { extra: "1" }, { replaceOnChanges: ["*"] }) },
  dependent: {
    before: (thing, name) => thing(name, { zone: thing(parentOf(name)).id }),
    after: (thing, name) => thing(name, { zone: thing(parentOf(name), { zone: "b" }, DELETE_FIRST).id }),
  },
  pending: { stored: (resource) => [{ ...resource, delete: true }] },
  removed: { after: () => {} },
  renamed: { after: (thing, name) => thing(`${name}2`) },
};

async function applied(host, binary, action, by) {
  const { open, type, declare, takeWrites } = HOSTS[host];
  const stack = await open(binary);
  const roads = Object.keys(ROADS);
  const programOf = (taken) => (sdks) => {
    const thing = (name, { zone = "a", mark = "1", ...more } = {}, options = {}) =>
      declare(sdks, name, { zone, tags: { side: sideOf(name), mark, ...more } }, options);
    for (const road of roads) {
      const { before = (thing, name) => thing(name), after = before } = ROADS[road];
      for (const side of SIDES) (taken.includes(road) ? after : before)(thing, `${side}_${road}`);
    }
  };
  await stack.up(programOf([]));
  appendFileSync(join(stack.dir, "spandrel.yaml"), `\n${guardYaml(type, action, by)}`);
  const [stored, resources] = [stack.stateText(), stack.resources()];
  cpSync(stack.objects, `${stack.objects}.applied`, { recursive: true });
  takeWrites(stack);

  /** Goes back to the applied state, and sets out on these roads. */
  function take(...taken: string[]) {
    const state = JSON.parse(stored);
    const { latest } = state.checkpoint;
    latest.resources = latest.resources.flatMap((resource) => {
      const road = taken.find((each) => SIDES.some((side) => resource.urn.endsWith(`::${side}_${each}`)));
      return ROADS[road]?.stored?.(resource) ?? resource;
    });
    writeFileSync(stack.stateFile, JSON.stringify(state));
    cpSync(`${stack.objects}.applied`, stack.objects, { recursive: true });
    const args = taken.flatMap((road) =>
      SIDES.flatMap((side) => ROADS[road].flags?.(resources[`${side}_${road}`].urn) ?? []),
    );
    return { args, program: programOf(taken) };
  }
  const writes = () => takeWrites(stack);
  const deletes = () => writes().flatMap(([operation, name]) => (operation === "delete" ? name : []));
  return { stack, roads, resources, take, writes, deletes };
}

describe.each([
  ["bridge", "the oldest", "address", "condition"],
  ["bridge", "the current", "condition", "address"],
  ["wrap", "the oldest", "condition", "address"],
  ["wrap", "the current", "address", "condition"],
])("%s under %s Pulumi", (host, age, denyBy, forgetBy) => {
  const binary = () => (age === "the oldest" ? toolPath("pulumi") : currentPulumi());
  const exec = (stack, args, program?) => gated(stack, [...args, "--yes"], program, { binary: binary() });

  test("deny: the gate lets nothing reach the service, and a plain run no denied delete", async () => {
    const { stack, roads, take, writes, deletes } = await applied(host, binary(), "deny", denyBy);
    for (const road of [...roads, "destroy"]) {
      const { args, program } = road === "destroy" ? take() : take(road);
      const name = road === "destroy" ? "guarded_" : `guarded_${road}`;
      const checked = await (road === "destroy" ? exec(stack, ["destroy"]) : exec(stack, ["up", ...args], program));
      expect.soft([checked.status, checked.text], road).toEqual([1, expect.stringMatching(`--allow.*${name}`)]);
      expect.soft(writes(), road).toEqual([]);

      const plain = await (road === "destroy" ? stack.destroy(FAILING) : stack.up(program, { args, ...FAILING }));
      expect.soft([plain.ok, plain.text], road).toEqual([false, expect.stringMatching(`SPANDREL_ALLOW=.*${name}`)]);
      // The run after a refused one finds the old object as a pending delete.
      if (road === "replace_flag") expect.soft((await stack.up(program, FAILING)).ok).toBe(false);
      expect
        .soft(
          deletes().filter((each) => each.startsWith("guarded")),
          road,
        )
        .toEqual([]);
    }
  });

  test("forget: the object leaves the state, and its delete never reaches the service", async () => {
    const { stack, roads, resources, take, deletes } = await applied(host, binary(), "forget", forgetBy);
    const oldIds = Object.entries(resources).flatMap(([name, { id }]) => (name.startsWith("guarded") ? id : []));
    const expectForgotten = () => {
      expectOnlyOpenDeleted(deletes(), roads);
      expect(Object.values(stack.resources()).filter(({ id }) => oldIds.includes(id))).toEqual([]);
    };

    let { args, program } = take(...roads);
    const checked = await exec(stack, ["up", ...args], program);
    expect(checked.status, checked.text).toBe(0);
    expectForgotten();

    ({ args, program } = take(...roads));
    await stack.up(program, { args });
    expectForgotten();

    take();
    expect((await exec(stack, ["destroy"])).status).toBe(0);
    expectForgotten();

    take();
    await stack.destroy();
    expectForgotten();
  });
});
