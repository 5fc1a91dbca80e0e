import { join } from "node:path";
import { expect, test } from "vitest";
import { folderWith } from "../support/cli.js";
import { stackWith } from "../support/stack.js";

test("an ignored value in a set member replaces nothing when the rest of the member changes", async () => {
  const text = (name, more = {}) => ({ name, type: "string", optional: true, ...more });
  const parts = [text("device", { forceNew: true }), text("snapshot", { forceNew: true }), text("size")];
  const fields = [{ name: "disk", block: true, nesting: "set", optional: true, fields: parts }];
  const resources = [{ type: "mimic_server", sdk: "framework", fields }];
  const dir = folderWith({ "schema.json": JSON.stringify({ protocol: 5, resources }) });
  const env = { MIMIC_SCHEMA: join(dir, "schema.json"), SPANDREL_CACHE_DIR: dir };
  const stack = await stackWith({ providers: ["spandrel/mimic"], env });
  const disk = { device: "b", snapshot: "monday", size: "10" };
  const program =
    (edits) =>
    ({ mimic }) => {
      for (const name of ["grown", "moved"])
        new mimic.Server(name, { disks: [{ ...disk, ...edits[name] }] }, { ignoreChanges: ["disks[*].snapshot"] });
    };
  await stack.up(program({}));
  const edits = { grown: { snapshot: "friday", size: "20" }, moved: { snapshot: "friday", device: "c" } };
  expect((await stack.up(program(edits))).actions).toEqual({ grown: "update", moved: "replace" });
  expect(stack.resources()).toMatchObject({
    grown: { outputs: { disks: [{ ...disk, size: "20" }] } },
    moved: { outputs: { disks: [{ ...disk, ...edits.moved }] } },
  });
});
