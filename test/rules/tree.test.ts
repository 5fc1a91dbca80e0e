// One policy for a repository, as `rules check` and a real Terragrunt see it.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { folderWith, run, spandrel } from "../support/cli.js";
import { INIT, ok, refused, requiring, said } from "../support/terraform.js";

const THING = `${requiring("fixture")}variable "name" { default = "a" }\nresource "fixture_thing" "it" { name = var.name }\n`;
const rules = (...each) => `rules:\n${each.map((rule) => `  - { ${rule} }\n`).join("")}`;

test("rules check at a root holds each file against the stacks that it serves", async () => {
  const policy = `inherited: true\n${rules("resource: fixture_thing, then: deny", "resource: legacy_thing, then: deny")}`;
  const root = folderWith({
    "spandrel.yaml": policy,
    "stacks/a/main.tf": `${requiring("fixture")}module "db" { source = "../../modules/db" }`,
    "stacks/b/Pulumi.yaml": "name: b\nruntime: yaml\n",
    "stacks/b/spandrel.yaml": `providers: { legacy: { source: spandrel/legacy } }\n${rules("resource: legacy_thing, then: allow")}`,
    "modules/db/main.tf": THING,
    "modules/db/spandrel.yaml": rules("resource: fixture_thing, then: forget"),
  });
  ok(await run(join(root, "stacks/a"), "tofu", INIT));
  expect(await spandrel(root, ["rules", "check"])).toEqual({
    status: 0,
    stdout: "ok 3 rules checked\n",
    stderr: expect.stringMatching(/^modules\/db\/spandrel.yaml does not apply here: .*child module \(db\)/),
  });

  writeFileSync(join(root, "spandrel.yaml"), `${policy}  - { resource: nobody_has_this, then: deny }\n`);
  writeFileSync(join(root, "modules/spandrel.yml"), "");
  const { status, stdout } = await spandrel(root, ["rules", "check"]);
  expect([status, ...stdout.trim().split("\n")]).toEqual([
    1,
    expect.stringMatching(/Rename .*modules\/spandrel.yml/),
    expect.stringMatching(/^spandrel.yaml:5: the rule names `nobody_has_this`/),
  ]);
});

test("a broken override of a provider that is not used stops no check", async () => {
  const dir = folderWith({ "main.tf": THING, "spandrel.yaml": rules("resource: fixture_thing, then: deny") });
  ok(await run(dir, "tofu", INIT));
  writeFileSync(join(dir, "terraform-provider-broken"), "#!/bin/sh\nexit 1\n", { mode: 0o755 });
  writeFileSync(join(dir, "rc"), `provider_installation {\n dev_overrides { "acme/broken" = "${dir}" }\n}\n`);
  expect(ok(await spandrel(dir, ["rules", "check"], { TF_CLI_CONFIG_FILE: "rc" })).stdout).toBe("ok 1 rule checked\n");
});

test("under Terragrunt the root's policy, a unit's includes and a sourced module's all hold", async () => {
  const unit = 'terraform { source = "../../modules/thing" }\n';
  const root = folderWith({
    "spandrel.yaml": `inherited: true\n${rules("resource: fixture_thing, change: name, then: deny, because: The root says so.")}`,
    "modules/thing/main.tf": THING,
    "modules/thing/spandrel.yaml": "include: ../shared.yaml",
    "modules/shared.yaml": rules("resource: fixture_thing, change: zone, then: keep"),
    "live/shared.yaml": rules("resource: fixture_thing, change: tags, then: keep"),
    "live/bare/terragrunt.hcl": unit,
    "live/own/terragrunt.hcl": unit,
    "live/own/spandrel.yaml": "include: ../shared.yaml",
  });
  const env = { TG_TF_PATH: "tofu", TG_NON_INTERACTIVE: "true" };
  const outputs = {};
  for (const name of ["bare", "own"]) {
    const dir = join(root, "live", name);
    ok(await run(dir, "terragrunt", INIT, env));
    ok(await run(dir, "terragrunt", ["apply", "-auto-approve"], env));
    const ran = await spandrel(dir, ["exec", "--", "terragrunt", "plan", "-var", "name=b"], env);
    refused(ran, "The root says so.");
    outputs[name] = said(ran);
  }
  expect(outputs.bare).not.toContain("does not apply");
  expect(outputs.own).toMatch(/modules\/thing\/spandrel.yaml does not apply here: Terragrunt/);

  expect(ok(await spandrel(root, ["rules", "check"])).stdout).toBe("ok 3 rules checked\n");
  writeFileSync(join(root, "live/shared.yaml"), rules("resource: fixture_thing, change: tagz, then: keep"));
  refused(await spandrel(join(root, "live/own"), ["rules", "check"]), /live\/shared.yaml:2: .*Did you mean `tags`/);
});

test("an inherited address is held against all the stacks by rules check, and against no single run", async () => {
  const policy = (address) => `inherited: true\n${rules(`address: '${address}', then: deny`)}`;
  const root = folderWith({
    "spandrel.yaml": policy("module.db.fixture_thing.it"),
    "a/main.tf": `${requiring("fixture")}module "db" { source = "./db" }`,
    "a/db/main.tf": THING,
    "b/main.tf": `${requiring("fixture")}resource "fixture_thing" "each" {\n for_each = toset(["eu"])\n name = each.key\n}`,
  });
  for (const stack of ["a", "b"]) ok(await run(join(root, stack), "tofu", INIT));
  const applied = ok(await spandrel(join(root, "b"), ["exec", "--", "tofu", "apply", "-auto-approve"]));
  expect(said(applied)).not.toContain("matches nothing");

  const checked = (address) => {
    writeFileSync(join(root, "spandrel.yaml"), policy(address));
    return spandrel(root, ["rules", "check"]);
  };
  for (const address of ["module.db.fixture_thing.it", 'fixture_thing.each["eu"]'])
    expect(await checked(address)).toMatchObject({
      status: 0,
      stderr: expect.stringMatching(/^a has rules and no guard.*\nb has rules and no guard.*\n$/),
    });
  for (const address of ["module.bd", 'fixture_thing.each["us"]'])
    refused(await checked(address), /spandrel.yaml:3: the address .* matches nothing in any stack below\./);
});
