// Every road to a delete under Pulumi, against `deny` and `forget`, with the gate and without.
// docs/reference/guarded.md is this table.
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
const HALFWAY = { zone: "b", fault: "create-halfway" };
const DELETE_FIRST = { deleteBeforeReplace: true };

/**
 * `before` and `after` declare a side's resources through `thing(name, inputs, options)`. `flags` go to the update,
 * and `stored` edits the resource in the state. `on` names the only host or Pulumi under which the road exists.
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
  provider: {
    on: "the oldest",
    after: (thing, name, provider) => thing(name, {}, { provider: provider(parentOf(name)) }),
  },
  tainted: { on: "bridge", stored: (resource, halfMade) => [halfMade[resource.urn]] },
  pending: { stored: (resource) => [{ ...resource, delete: true }] },
  removed: { after: () => {} },
  renamed: { after: (thing, name) => thing(`${name}2`) },
};

/** No delete is sent on these, so only the gate sees them, and `forget` can only refuse. */
const UNSEEN = {
  deleted_with: {
    before: (thing, name) => thing(name, {}, { deletedWith: thing(`holder_${parentOf(name)}`) }),
    after: () => {},
  },
  alias: { after: (thing, name) => thing(`free_${parentOf(name)}`, {}, { aliases: [{ name }] }) },
};

const binaryOf = (age) => (age === "the oldest" ? toolPath("pulumi") : currentPulumi());

async function applied(host, age, action, by) {
  const { open, type, declare, provider, takeWrites } = HOSTS[host];
  const stack = await open(binaryOf(age));
  const roads = Object.keys(ROADS).filter((road) => [undefined, host, age].includes(ROADS[road].on));
  const all = { ...ROADS, ...UNSEEN };
  const programOf =
    (taken, failing = "") =>
    (sdks) => {
      const thing = (name, { zone = "a", mark = "1", ...more } = {}, options = {}) =>
        declare(
          sdks,
          name,
          { zone, tags: { side: sideOf(name), mark, ...more }, ...(name === failing && HALFWAY) },
          options,
        );
      for (const road of [...roads, ...Object.keys(UNSEEN)]) {
        const { before = (thing, name) => thing(name), after = before } = all[road];
        for (const side of SIDES)
          (taken.includes(road) ? after : before)(thing, `${side}_${road}`, (name) => provider(sdks, name));
      }
    };
  await stack.up(programOf([]));
  const [stored, resources, halfMade] = [stack.stateText(), stack.resources(), {}];
  cpSync(stack.objects, `${stack.objects}.applied`, { recursive: true });
  for (const name of roads.includes("tainted") ? SIDES.map((side) => `${side}_tainted`) : []) {
    writeFileSync(stack.stateFile, stored);
    await stack.up(programOf([], name), FAILING);
    halfMade[resources[name].urn] = stack.resources()[name];
    // The bridge may find an object gone, and then sends no delete.
    cpSync(stack.objects, `${stack.objects}.applied`, { recursive: true });
  }
  appendFileSync(join(stack.dir, "spandrel.yaml"), `\n${guardYaml(type, action, by)}`);
  takeWrites(stack);

  /** Goes back to the applied state, and sets out on these roads. */
  function take(...taken: string[]) {
    const state = JSON.parse(stored);
    const { latest } = state.checkpoint;
    latest.resources = latest.resources.flatMap((resource) => {
      const road = taken.find((each) => SIDES.some((side) => resource.urn.endsWith(`::${side}_${each}`)));
      return all[road]?.stored?.(resource, halfMade) ?? resource;
    });
    writeFileSync(stack.stateFile, JSON.stringify(state));
    cpSync(`${stack.objects}.applied`, stack.objects, { recursive: true });
    const args = taken.flatMap((road) =>
      SIDES.flatMap((side) => all[road].flags?.(resources[`${side}_${road}`].urn) ?? []),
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
  const exec = (stack, args, program?) => gated(stack, [...args, "--yes"], program, { binary: binaryOf(age) });

  async function expectUnseenRefused({ stack, take, writes }, by) {
    // A rule that goes by values follows its object to any name.
    for (const road of by === "address" ? Object.keys(UNSEEN) : ["deleted_with"]) {
      const { status, text } = await exec(stack, ["up"], take(road).program);
      expect.soft([status, text, writes()], road).toEqual([1, expect.stringContaining("denied"), []]);
    }
  }

  test("deny: the gate lets nothing reach the service, and a plain run no denied delete", async () => {
    const story = await applied(host, age, "deny", denyBy);
    const { stack, roads, take, writes, deletes } = story;
    await expectUnseenRefused(story, denyBy);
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
    const story = await applied(host, age, "forget", forgetBy);
    const { stack, roads, resources, take, deletes } = story;
    await expectUnseenRefused(story, forgetBy);
    const oldIds = roads.map((road) => resources[`guarded_${road}`].id);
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
    await stack.pulumi(["state", "delete", resources.guarded_deleted_with.urn, "--yes"]);
    expect((await exec(stack, ["destroy"])).status).toBe(0);
    expectForgotten();

    take();
    await stack.destroy();
    expectForgotten();
  });
});
