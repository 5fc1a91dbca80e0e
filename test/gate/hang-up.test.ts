import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { gated } from "../support/gate.js";
import { stackWith } from "../support/stack.js";

test("under nohup, a hang-up in the preview and another in the update stop neither, and leave no lock", async () => {
  const stack = await stackWith({ providers: ["spandrel/fixture"], yaml: "max-deletes: 1" });
  let [group, hangUps] = [0, 0];
  const program = ({ fixture }) => {
    process.kill(-group, "SIGHUP");
    hangUps++;
    new fixture.Thing("db", { name: "db" });
  };
  const { status, text } = await gated(stack, ["up", "--yes"], program, {
    wrap: (words) => ["setsid", "nohup", ...words],
    onStart: (child) => (group = child.pid),
  });

  expect([status, hangUps], text).toEqual([0, 2]);
  expect(Object.keys(stack.resources())).toEqual(["db"]);
  const files = readdirSync(join(stack.stateFile, "../../.."), { recursive: true, encoding: "utf8" });
  expect(files).toContain("stacks");
  expect(files.filter((file) => /^locks.*\.json$/.test(file))).toEqual([]);
});
