import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { folderWith, spandrel } from "../support/cli.js";
import { ok } from "../support/terraform.js";
import { mimicVersion, PROJECT } from "../upgrade/parts.js";

const text = (name) => ({ name, type: "string", optional: true });
const block = (name, ...fields) => ({ name, block: true, nesting: "single", optional: true, fields });
const deep = (...fields) => block("a", block("b", block("c", ...fields)));

test("deep types keep their names through an upgrade and a fresh install, and one that splits is named", async () => {
  const dir = folderWith(PROJECT);
  const run = async (...args) => ok(await spandrel(dir, args));
  const types = () => readFileSync(join(dir, "sdks/mimic/types/input.d.ts"), "utf8");
  const before = [deep(block("d", text("x")), block("e", text("x")))];
  const after = [deep(block("d", text("x")), block("e", text("x"), text("y"))), block("shallow", text("x"))];
  await run("add", "spandrel/mimic", "--path", mimicVersion(dir, "1.0.0", before));

  const { stderr } = await run("upgrade", "mimic", "--path", mimicVersion(dir, "2.0.0", after));
  const upgraded = types();
  expect(upgraded).toContain("d?: pulumi.Input<inputs.ThingABCD |");
  expect(stderr).toContain("ThingABC.e: ThingABCD becomes ThingABCE");

  for (const folder of ["sdks", ".spandrel"]) rmSync(join(dir, folder), { recursive: true });
  await run("install");
  expect(types()).toBe(upgraded);
});
