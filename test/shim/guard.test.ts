import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { expect, test } from "vitest";
import { folderWith, snapshot, spandrel } from "../support/cli.js";
import { blocksIn } from "../support/manual.js";
import { ok, refused } from "../support/terraform.js";
import { TEST_ENV } from "../support/tools.js";
import { scripts } from "./shims.js";

const RULES = "max-deletes: 5\n";
const FIRST_GUARD = `variable "spandrel_exec" {
  type = string
  validation {
    condition     = var.spandrel_exec == "rules-in-force"
    error_message = "Run it through spandrel exec."
  }
}
`;
const manualsGuard = () => blocksIn("hcl").find(({ text }) => text.startsWith('variable "spandrel_exec"')).text;
const plan = (dir) => spandrel(dir, ["exec", "--", "tofu", "plan", "-input=false"]);

test("init --guard writes the manual's guard in each root module, renews an old one in place, and then changes nothing", async () => {
  const saved = (guard) => `\uFEFF${guard}variable "b" { default = "é" }\n`.replaceAll("\n", "\r\n");
  const root = folderWith({
    "new/main.tf": 'module "a" { source = "./child" }',
    "new/child/main.tf": "",
    "modules/unused/main.tf": "",
    "old/variables.tf": saved(FIRST_GUARD),
    "old/spandrel.yaml": RULES,
  });
  expect((await spandrel(root, ["doctor"])).stdout).toContain("the guard of old lets a run with `-target` pass");
  const before = snapshot(root);
  expect(ok(await spandrel(root, ["init", "--guard"])).stdout).toContain("spandrel shim");
  const after = snapshot(root);
  expect(
    Object.keys(after)
      .filter((path) => after[path] !== before[path])
      .sort(),
  ).toEqual(["new/spandrel.tf", "new/spandrel.yaml", "old/variables.tf"]);
  expect(after["new/spandrel.tf"]).toBe(manualsGuard());
  expect(readFileSync(join(root, "old/variables.tf"), "utf8")).toBe(saved(manualsGuard()));
  ok(await plan(join(root, "old")));
  ok(await spandrel(root, ["init", "--guard"]));
  expect(snapshot(root)).toEqual(after);
  expect(ok(await spandrel(root, ["doctor"])).stdout).not.toContain("--guard");
});

test("a guard passes under the file that it was written for, or a nearer one, and not under one further up", async () => {
  const root = folderWith({
    "spandrel.yaml": `inherited: true\n${RULES}`,
    "prod/spandrel.yaml": RULES,
    "prod/db/main.tf": "",
    "prod/old/main.tf": FIRST_GUARD,
  });
  const [db, old] = [join(root, "prod/db"), join(root, "prod/old")];
  ok(await spandrel(db, ["init", "--guard"]));
  ok(await plan(db));
  writeFileSync(join(db, "spandrel.yaml"), "");
  refused(await plan(db), "the rules of spandrel.yaml, which has none");
  rmSync(join(db, "spandrel.yaml"));
  rmSync(join(root, "prod/spandrel.yaml"));
  refused(await plan(db), "prod/spandrel.yaml, which is gone");
  writeFileSync(join(db, "spandrel.yaml"), RULES);
  ok(await plan(db));

  // The first release's guard names no file.
  ok(await plan(old));
  writeFileSync(join(old, "spandrel.yaml"), "# nothing yet\n");
  refused(await plan(old), "which has none");
});

test("an older engine gets a guard that it can read, and a module without rules gets none", async () => {
  const root = folderWith({ "a/main.tf": "", "a/spandrel.yaml": RULES, "b/main.tf": "", "b/spandrel.yaml": "" });
  const PATH =
    scripts({ tofu: "echo OpenTofu v1.9.0", terraform: "echo Terraform v1.9.0" }) + delimiter + TEST_ENV.PATH;
  refused(await spandrel(root, ["init", "--guard"], { PATH }), "b/spandrel.yaml has no rules");
  expect(snapshot(root)["a/spandrel.tf"]).toBe(manualsGuard().replace(/.*ephemeral.*\n/, ""));
  expect(snapshot(root)["b/spandrel.tf"]).toBeUndefined();
});
