// What a run tells a team to do next must be safe to do.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { planOf, removed, rules, updated } from "../check/plans.js";
import { folderWith, run, spandrel } from "../support/cli.js";
import { APPLY, appliedModule, ENGINES, INIT, ok, requiring, said } from "../support/terraform.js";

test("without the gate, a `forget` warns of the parts that no rule forgets", async () => {
  const module = await appliedModule("tofu", {
    "main.tf": `${requiring("fixture", "legacy")}
variable "name" { default = "a" }
resource "fixture_thing" "bucket" { name = var.name }
resource "fixture_thing" "versioning" { name = "of-\${fixture_thing.bucket.name}" }
resource "legacy_thing" "policy" { name = fixture_thing.bucket.name }`,
    "spandrel.yaml": "rules: [{ resource: fixture_thing, change: name, then: forget }]",
  });
  const ran = ok(await module.exec([...APPLY, "-var=name=b"]));
  const warning = "fixture_thing.bucket is forgotten, but not what depends on it: legacy_thing.policy. ";
  expect(said({ ...ran, stderr: "" })).toContain(warning);
  expect(ran.stderr).toContain(warning);
  expect(ran.stderr).toContain('Its ID is "a".');
});

test.each(ENGINES)("without the gate, %s prints no forgotten ID that holds a sensitive value", async (engine) => {
  const module = await appliedModule(engine, {
    "main.tf": `${requiring("fixture")}
variable "v" { default = "1" }
resource "fixture_thing" "marked" { name = sensitive("marked-\${var.v}") }
resource "fixture_thing" "copied" {
  name     = "user:hunter2-\${var.v}"
  password = "hunter2"
}
resource "fixture_thing" "keyed" {
  name = "swordfish-\${var.v}"
  tags = { token = sensitive("swordfish"), open = "open" }
}
resource "fixture_thing" "open" {
  name = "open-\${var.v}"
  tags = { token = sensitive("swordfish"), open = "open" }
}`,
    "spandrel.yaml": "rules: [{ resource: fixture_thing, change: name, then: forget }]",
  });
  const { stderr } = ok(await module.exec(["plan", "-var=v=2"]));
  expect(stderr).not.toMatch(/marked-1|hunter2|swordfish/);
  expect(stderr.match(/does not show its ID/g)).toHaveLength(3);
  expect(stderr).toContain('Its ID is "open-1".');
});

test("a denial under `terragrunt run --all` prints a command that deletes in that unit alone", async () => {
  const unit = (name) => `terraform { source = "../../module" }
inputs = { file = "\${get_terragrunt_dir()}/../../out/${name}" }`;
  const root = folderWith({
    "spandrel.yaml": "inherited: true\nrules: [{ resource: local_file, then: deny }]",
    "module/main.tf": `${requiring("local")}
variable "file" {}
resource "local_file" "db" {
  filename = var.file
  content  = ""
}`,
    "live/a/terragrunt.hcl": unit("a"),
    "live/b/terragrunt.hcl": unit("b"),
  });
  const env = { TG_TF_PATH: "tofu", TG_NON_INTERACTIVE: "true", TG_NO_COLOR: "true", TF_CLI_ARGS_init: INIT[1] };
  ok(await run(root, "terragrunt", ["run", "--all", "apply"], env));

  const denied = await spandrel(root, ["exec", "--", "terragrunt", "run", "--all", "--", "destroy", APPLY[1]], env);
  const [, printed] = denied.stderr.match(/ spandrel (exec --allow .*live\/a .*)/);
  ok(await spandrel(root, printed.split(" "), env));
  expect(readdirSync(join(root, "out"))).toEqual(["b"]);
});

test("the check of a plan's JSON says that a rule may have forgotten an update, and imports with its engine", async () => {
  const plan = planOf(updated("aws_vpc.main", { id: "a", name: "a" }, { name: "b" }, { after_unknown: { id: true } }));
  plan.resource_changes[0].provider_name = "registry.opentofu.org/acme/x";
  const dir = folderWith({
    "plan.json": JSON.stringify(plan),
    "spandrel.yaml": rules("resource: aws_vpc, change: name, then: forget"),
  });
  expect(ok(await spandrel(dir, ["check", "plan.json"])).stderr).toContain("may have kept or forgotten aws_vpc.main,");
  const { stdout, stderr } = ok(await spandrel(dir, ["check", "plan.json", "--applied-through-exec"]));
  expect([stdout, stderr]).toEqual([expect.stringContaining("tofu import aws_vpc.old a"), ""]);
});

test("a denial for want of a workspace names the exemption that needs it", async () => {
  const dir = folderWith({
    "plan.json": JSON.stringify(planOf(removed("x_db.main"))),
    "spandrel.yaml": rules('resource: x_db, if: workspace == "dev", then: allow', "resource: x_db, then: deny"),
  });
  expect((await spandrel(dir, ["check", "plan.json"])).stderr).toMatch(/spandrel.yaml:2: .*--workspace NAME/);
  expect((await spandrel(dir, ["check", "plan.json", "--workspace", "prod"])).stderr).toBe("");
});
