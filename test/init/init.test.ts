import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { folderWith, run, snapshot, spandrel } from "../support/cli.js";
import { stackWith } from "../support/stack.js";
import { appliedModule, ENGINES, INIT, ok, refused, requiring } from "../support/terraform.js";

const DATA_PACK = "spandrel/packs/never-lose-data.yaml";
const DELETE_PACK = "spandrel/packs/never-delete-data.yaml";
const BUCKET = 'resource "aws_s3_bucket" "logs" {}';
const rulesIn = (dir) => readFileSync(join(dir, "spandrel.yaml"), "utf8");

const stored = (
  type,
  name,
  more = {},
  instances = [{ attributes: { password: "hunter2", backup_retention_period: 7 } }],
) => ({
  mode: "managed",
  provider: 'provider["registry.opentofu.org/hashicorp/aws"]',
  ...{ type, name, instances, ...more },
});
const STATE = JSON.stringify({
  version: 4,
  serial: 1,
  lineage: "a",
  terraform_version: "1.6.0",
  resources: [
    stored("aws_db_instance", "main"),
    stored("aws_s3_bucket", "logs", { module: "module.audit" }, [{ index_key: "eu", attributes: {} }]),
    stored("aws_s3_bucket", "read", { mode: "data" }),
    stored("aws_s3_bucket_policy", "logs"),
  ],
});

test("a module gets the packs that fit, and what holds data is listed", async () => {
  const dir = folderWith({
    "main.tf": 'module "a" { source = "./a" }',
    "a/main.tf": 'module "loop" { source = "../a" }\nresource "azapi_resource_action" "it" {}',
    "terraform.tfstate": STATE,
  });
  const { stdout } = ok(await spandrel(dir, ["init"]));

  expect(parse(rulesIn(dir))).toEqual({ include: [{ file: DATA_PACK }, "spandrel/packs/azapi-api-version.yaml"] });
  expect(stdout).toMatch(/main .*\n +against a delete, and a change to backup_retention_period that loses data\n/);
  expect(stdout).toContain("Providers: aws, azapi\n");
  expect(stdout.match(/^ {2}\w+ +\S+/gm)).toEqual([
    "  guarded   aws_db_instance.main",
    '  guarded   module.audit.aws_s3_bucket.logs["eu"]',
  ]);
  expect(stdout).not.toContain("hunter2");
});

test.each([
  ["if", "pr-7", "unguarded"],
  ["if", "prod", "guarded  "],
  ["only-warn", "prod", "unguarded"],
])("the file's comment on `%s` works as it stands, in the workspace %s", async (key, workspace, listed) => {
  const dir = folderWith({ "main.tf": BUCKET, [`terraform.tfstate.d/${workspace}/terraform.tfstate`]: STATE });
  ok(await spandrel(dir, ["init"]));
  writeFileSync(join(dir, "spandrel.yaml"), rulesIn(dir).replace(`# ${key}:`, `${key}:`));
  expect(ok(await spandrel(dir, ["init"], { TF_WORKSPACE: workspace })).stdout).toContain(
    `  ${listed} aws_db_instance`,
  );
});

test("a project on never-delete-data.yaml is told what that leaves open", async () => {
  const dir = folderWith({ "main.tf": BUCKET, "terraform.tfstate": STATE, "spandrel.yaml": `include: ${DELETE_PACK}` });
  const { stdout } = ok(await spandrel(dir, ["init"]));
  expect(stdout).toContain(`include ${DATA_PACK} in its place`);
  expect(stdout).toMatch(/against a delete\n +not against a change to backup_retention_period/);
});

test("a file that is there is left alone, and the workspace's state is listed under its rules", async () => {
  const dir = folderWith({
    "main.tf": BUCKET,
    ".terraform/environment": "prod",
    "terraform.tfstate.d/prod/terraform.tfstate": STATE,
    "spandrel.yaml": 'rules: [{ address: module.audit, if: workspace == "prod", then: forget }]',
  });
  const before = snapshot(dir);
  const { stdout } = ok(await spandrel(dir, ["init"]));

  expect(snapshot(dir)).toEqual(before);
  expect(stdout).toMatch(/nothing was written.*include:\n {2}- spandrel\/packs\/never-lose-data.yaml/s);
  expect(stdout).toMatch(
    /unguarded aws_db_instance.main\n +not against a delete.*\n +guarded +module.audit.* \(forget at spandrel.yaml:1\)/,
  );
});

test.each([
  ["would be hidden", "rules: [{ resource: random_pet, then: deny }]", false],
  ["is inherited and has the pack", `inherited: true\ninclude: ${DATA_PACK}`, false],
  ["is inherited and has the older pack", `inherited: true\ninclude: ${DELETE_PACK}`, false],
  ["is inherited and lacks the pack", "inherited: true\nrules: [{ resource: random_pet, then: deny }]", true],
])("below a file that %s", async (_, above, isWritten) => {
  const root = folderWith({ "spandrel.yaml": above, "app/main.tf": BUCKET });
  ok(await spandrel(join(root, "app"), ["init"]));
  expect("spandrel.yaml" in snapshot(join(root, "app"))).toBe(isWritten);
});

test.each([
  [{ "notes.txt": "" }, /has no .tf or .tofu file, terragrunt.hcl or Pulumi.yaml/],
  [{ "main.tf": BUCKET, "spandrel.yml": "rules: []" }, /Rename .*spandrel.yml/],
])("nothing is written where it does not belong (%#)", async (files, message) => {
  const dir = folderWith(files);
  expect(await spandrel(dir, ["init"])).toMatchObject({ status: 2, stderr: expect.stringMatching(message) });
  expect(snapshot(dir)).toEqual(files);
});

test("a state that cannot be read is not taken for an empty one", async () => {
  const dir = folderWith({ "main.tf": BUCKET, "terraform.tfstate": STATE.slice(0, -9) });
  const { stdout, stderr } = ok(await spandrel(dir, ["init"]));
  expect(stderr).toMatch(/the state was not read.*terraform.tfstate is not a whole state/);
  expect([stdout.includes("has nothing"), rulesIn(dir).includes(DATA_PACK)]).toEqual([false, true]);
});

test.each(ENGINES)("%s fetches a backend's state, and the file passes `rules check`", async (engine) => {
  const main = `${requiring("random")}\nterraform {\n backend "local" { path = "far.state" }\n}\nresource "random_pet" "a" {}`;
  const { dir, write } = await appliedModule(engine, { [engine === "tofu" ? "main.tofu" : "main.tf"]: main });
  write("far.state", engine === "tofu" ? STATE : "");
  const { stdout } = ok(await spandrel(dir, ["init"]));

  expect(stdout).toContain(engine === "tofu" ? "guarded   aws_db_instance.main" : "has nothing that the packs know");
  ok(await spandrel(dir, ["rules", "check"]));
});

test.each([
  ["package.json", '{ "dependencies": { "@pulumi/gcp": "^9" } }', "google"],
  ["requirements.txt", "pulumi_aws>=7\npulumi-azure-native", "aws"],
  ["go.mod", "require github.com/pulumi/pulumi-azure/sdk/v6 v6.0.0", "azurerm"],
])("a Pulumi project's providers are found in %s", async (name, text, provider) => {
  const dir = folderWith({ "Pulumi.yaml": "name: a\nruntime: nodejs", [name]: text });
  const { stdout, stderr } = ok(
    await spandrel(dir, ["init"], { PULUMI_BACKEND_URL: `file://${dir}`, PULUMI_HOME: dir }),
  );

  expect(stdout).toContain(`Providers: ${provider}\nWrote spandrel.yaml, which includes ${DATA_PACK}`);
  expect(stderr).toContain("the state was not read");
  ok(await spandrel(dir, ["rules", "check"]));
});

test("a provider that only a stack's state names is found, though its plugin is not installed", async () => {
  const stack = await stackWith({});
  const urnOf = (type) => `urn:pulumi:test::story::${type}::it`;
  const [provider, bucket] = ["pulumi:providers:gcp", "gcp:storage/bucket:Bucket"];
  const resources = [
    { urn: urnOf(provider), type: provider, id: "1", custom: true },
    { urn: urnOf(bucket), type: bucket, id: "2", custom: true, provider: `${urnOf(provider)}::1` },
  ];
  const state = JSON.parse(stack.stateText());
  state.checkpoint.latest = { ...state.checkpoint.latest, manifest: {}, resources };
  writeFileSync(stack.stateFile, JSON.stringify(state));
  expect((await stack.spandrel("init")).stdout).toContain("Providers: google\n");
});

test("a bridged stack is listed by Terraform's types", async () => {
  const fields = [{ name: "name", type: "string", optional: true }];
  const resources = ["aws_db_instance", "aws_iam_role"].map((type) => ({ type, sdk: "framework", fields }));
  const home = folderWith({ "schema.json": JSON.stringify({ protocol: 5, resources }) });
  const env = { MIMIC_SCHEMA: join(home, "schema.json"), SPANDREL_CACHE_DIR: home };
  const stack = await stackWith({ providers: ["spandrel/mimic"], env });
  await stack.up(({ mimic }) => [new mimic.DbInstance("orders", {}), new mimic.IamRole("role", {})].length);

  const listed = async () => (await stack.spandrel("init", "--stack", "test")).stdout.match(/^ {2}\w+ +\S+/gm);
  expect(await listed()).toEqual([expect.stringMatching(/unguarded urn:.*::orders$/)]);
  writeFileSync(join(stack.dir, "spandrel.yaml"), `${rulesIn(stack.dir)}\ninclude: ${DATA_PACK}\n`);
  expect(await listed()).toEqual([expect.stringMatching(/ guarded +urn:.*::orders$/)]);
});

test("a Terragrunt unit's state is listed, and no file is written that would replace its module's", async () => {
  const root = folderWith({
    "module/main.tf": requiring("random"),
    "module/spandrel.yaml": "rules: [{ resource: aws_db_instance, then: deny }]",
    "unit/terragrunt.hcl": 'terraform { source = "../module" }',
  });
  const [unit, env] = [join(root, "unit"), { TG_TF_PATH: "tofu", TG_NON_INTERACTIVE: "true" }];
  refused(await spandrel(unit, ["init"], env), "Run `terragrunt init`");
  ok(await run(unit, "terragrunt", INIT, env));
  const copied = readdirSync(unit, { recursive: true }).find((path) => path.endsWith("main.tf"));
  writeFileSync(join(unit, copied, "../terraform.tfstate"), STATE);

  const { stdout } = ok(await spandrel(unit, ["init"], env));
  expect(stdout).toMatch(/nothing was written.* guarded +aws_db_instance.main.*unguarded module.audit/s);
  expect(stdout).toContain("spandrel exec -- terragrunt apply");
  expect(readdirSync(unit)).not.toContain("spandrel.yaml");
});

test("a version manager's banner is not taken for part of the state", async () => {
  const dir = folderWith({
    "main.tf": `${BUCKET}\nterraform {\n backend "s3" {}\n}`,
    "far.state": STATE,
    "bin/.keep": "",
  });
  for (const engine of ENGINES)
    writeFileSync(join(dir, "bin", engine), '#!/bin/sh\necho "Using 1.11.5"\n/bin/cat far.state\n', { mode: 0o755 });
  const { stdout, stderr } = ok(await spandrel(dir, ["init"], { PATH: join(dir, "bin") }));
  expect([stdout, stderr]).toEqual([
    expect.stringContaining("aws_db_instance.main"),
    expect.not.stringContaining("was not read"),
  ]);
});
