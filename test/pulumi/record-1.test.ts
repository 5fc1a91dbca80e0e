// record-1.json is a stack as commit 1ec9a94 wrote it, exported with its secrets. It must never be written afresh.
import { join } from "node:path";
import { expect, test } from "vitest";
import { stackWith } from "../support/stack.js";

test("state record 1 opens whole: values, private bytes, identity, drift and taint", async () => {
  const stack = await stackWith({ providers: ["spandrel/fixture"] });
  const imported = await stack.pulumi(["stack", "import", "--file", join(import.meta.dirname, "record-1.json")]);
  expect(imported.status, imported.text).toBe(0);

  const { actions } = await stack.preview(({ fixture }) => {
    new fixture.Thing("kept", { name: "kept", value: "a", password: "hush", big: "9007199254740993" });
    new fixture.Thing("drifted", { name: "drifted", value: "a" });
    new fixture.Thing("half", { name: "half" });
  });
  expect(actions).toEqual({ kept: "same", drifted: "update", half: "replace" });

  await stack.destroy();
  expect(stack.takeCalls().find(({ values }) => values.name === "kept")).toMatchObject({
    operation: "delete",
    values: { value: "a", password: "hush" },
    private: { writes: 1 },
    identity: { id: "kept" },
  });
});
