// Each sealed.tfplan is `plan -var zone=2` of the module beside it: in seal-1 as commit 1ec9a94 sealed it, and in seal-2
// as commit 6eb6279 did. Never write one anew.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { packArchive, readArchive, workspaceIn } from "../../src/terraform/plan/archive.js";
import { sealOf } from "../../src/terraform/plan/seal.js";
import { rulesFrom } from "../support/rules.js";
import { appliedModule, ok, refused } from "../support/terraform.js";

const sample = (name, format = 1) => join(import.meta.dirname, `seal-${format}`, name);
const filesOf = (format) =>
  Object.fromEntries(["main.tf", "spandrel.yaml"].map((name) => [name, readFileSync(sample(name, format), "utf8")]));
const FILES = filesOf(1);
const LOCK = ".terraform.lock.hcl";
const withLock = (archive, edit) => new Map(archive).set(LOCK, Buffer.from(edit(String(archive.get(LOCK)))));

test("format 1 opens whole, and a newer or damaged seal is refused", async () => {
  const seal = sealOf(await readArchive(sample("sealed.tfplan")), "sealed.tfplan");
  expect(seal).toMatchObject({ isSealed: true, isGated: false, ruled: undefined });
  const [same, edited, added] = await Promise.all(
    [
      FILES["spandrel.yaml"],
      FILES["spandrel.yaml"].replace("keep", "forget"),
      `${FILES["spandrel.yaml"]}  - { address: a.b, then: deny }\n`,
    ].map(rulesFrom),
  );
  expect([same, edited, added].map((rules) => [seal.isUnder(rules), seal.isPlannedUnder(rules)])).toEqual([
    [true, true],
    [false, false],
    [false, true],
  ]);

  const archive = await readArchive(sample("sealed.tfplan"));
  expect(workspaceIn(archive)).toBe("default");
  const inFormat = (format) => () =>
    sealOf(
      withLock(archive, (lock) => lock.replace("plan 1", `plan ${format}`)),
      "it",
    );
  expect(inFormat(3)).toThrow("it was saved by a newer Spandrel");
  expect(inFormat(2)).toThrow("the seal of it is damaged");
});

test("format 2 opens whole", async () => {
  expect(sealOf(await readArchive(sample("sealed.tfplan", 2)), "sealed.tfplan")).toMatchObject({
    isSealed: true,
    isGated: true,
    workspace: "default",
    providers: ["registry.terraform.io/spandrel/fixture"],
    forgotten: ["fixture_thing.audit[0]"],
    ruled: { "fixture_thing.it": [{ kind: "keep", paths: [["zone"]] }] },
  });
});

// An engine takes only a plan of its own version and of this very provider binary, so the seal goes on a fresh one.
test.each([1, 2])("a plan with a seal of format %i is applied under its rules", async (format) => {
  const module = await appliedModule("tofu", filesOf(format));
  const stampOf = (lock) => lock.slice(lock.indexOf("\n# spandrel-plan"));
  const stamp = stampOf(String((await readArchive(sample("sealed.tfplan", format))).get(LOCK)));
  ok(await module.exec(["plan", "-var=zone=2", "-out=saved"]));
  const fresh = await readArchive(join(module.dir, "saved"));
  module.write("saved", await packArchive(withLock(fresh, (lock) => lock.replace(stampOf(lock), stamp))));

  refused(await module.plain(["apply", "saved"]), "Inconsistent dependency lock file");
  expect(ok(await module.exec(["apply", "saved"])).stderr).toContain("fixture_thing.it: Kept by a rule");
  expect([module.takeLog(), module.read("terraform.tfstate").includes('"zone":"2"')]).toEqual([[], true]);
});
