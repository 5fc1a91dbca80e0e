import { join } from "node:path";
import { expect, test } from "vitest";
import { folderWith } from "../support/cli.js";
import { stackWith } from "../support/stack.js";

const deletedBy = ({ steps }) => steps.flatMap((step) => /^delete-replaced (.*)/.exec(step)?.[1] ?? []).sort();

test("a dependent outlives its parent if what it takes is ignored, stays the same or can be updated", async () => {
  const text = (name, more = {}) => ({ name, type: "string", optional: true, ...more });
  const parts = [text("subnet", { forceNew: true }), text("group")];
  const resources = ["sdkv2", "framework"].map((sdk) => ({
    type: `mimic_${sdk}`,
    sdk,
    fields: [
      text("zone", { forceNew: true }),
      { name: "keepers", type: ["map", "string"], optional: true, forceNew: true },
      { name: "network", block: true, nesting: "list", optional: true, fields: parts },
    ],
  }));
  const dir = folderWith({ "schema.json": JSON.stringify({ protocol: 5, resources }) });
  const env = { MIMIC_SCHEMA: join(dir, "schema.json"), SPANDREL_CACHE_DIR: dir };
  const stack = await stackWith({ providers: ["spandrel/mimic"], env });
  const program =
    (zone) =>
    ({ mimic }) => {
      const parent = new mimic.Sdkv2("parent", { zone, keepers: { a: "lasting" } });
      for (const kind of ["Sdkv2", "Framework"]) {
        const add = (name, args, options) => new mimic[kind](`${name}${kind}`, args, options);
        add("ignoring", { zone: parent.zone }, { ignoreChanges: ["zone"] });
        add("loose", { networks: [{ subnet: "fixed", group: parent.zone }] });
        add("late", { networks: [{ subnet: parent.zone, group: "fixed" }] });
        add("steady", { zone: parent.keepers.a });
        add("keeper", { keepers: { a: "fixed", b: parent.zone } });
      }
      new mimic.Sdkv2("byId", { networks: [{ subnet: parent.id, group: "fixed" }] });
    };
  await stack.up(program("a"));
  const run = await stack.up(program("b"));

  expect(deletedBy(run)).toEqual(["byId", "keeperFramework", "keeperSdkv2", "lateFramework", "lateSdkv2", "parent"]);
  const early = { steps: run.steps.slice(0, run.steps.indexOf("delete-replaced parent")) };
  expect(deletedBy(early)).toEqual(["byId", "keeperFramework", "keeperSdkv2"]);
  expect(run.actions).toMatchObject({
    ignoringSdkv2: "same",
    ignoringFramework: "same",
    steadySdkv2: "same",
    steadyFramework: "same",
    looseSdkv2: "update",
    looseFramework: "update",
  });
});
