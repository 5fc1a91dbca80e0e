// never-lose-data.yaml under each engine. The provider takes aws's names, and has few of its attributes, as an old version has.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { folderWith, spandrel } from "../support/cli.js";
import { gated } from "../support/gate.js";
import { FAILING, stackWith } from "../support/stack.js";
import { APPLY, appliedModule, ENGINES, ok, refused, said } from "../support/terraform.js";
import { depotStack, SERVER, server } from "../wrap/depot.js";

const PACK = "include: spandrel/packs/never-lose-data.yaml";
const CUT = /retention_?in_?days` goes from 30 to 1\..*Logs older than the new period are deleted/is;

function mimicEnv() {
  const field = (name, type) => ({ name, type, optional: true });
  const resources = Object.entries({
    aws_cloudwatch_log_group: [field("retention_in_days", "number")],
    aws_db_instance: [field("backup_retention_period", "number")],
    aws_ecr_lifecycle_policy: [field("repository", "string"), field("policy", "string")],
    aws_dynamodb_table: [field("name", "string")],
    aws_lb: [field("deletion_protection", "bool")],
  }).map(([type, fields]) => ({ type, sdk: "framework", fields }));
  const home = folderWith({ "schema.json": JSON.stringify({ protocol: 5, resources }) });
  return { MIMIC_SCHEMA: join(home, "schema.json"), SPANDREL_CACHE_DIR: home };
}

const MAIN = `terraform {
  required_providers { aws = { source = "registry.terraform.io/spandrel/mimic" } }
}
variable "days" { default = 30 }
variable "late" { default = 30 }
variable "backups" { default = 7 }
variable "balancers" { default = 1 }
resource "terraform_data" "late" { input = var.late }
resource "aws_cloudwatch_log_group" "app" { retention_in_days = var.days }
resource "aws_cloudwatch_log_group" "late" { retention_in_days = terraform_data.late.output }
resource "aws_db_instance" "main" { backup_retention_period = var.backups }
resource "aws_dynamodb_table" "main" { name = "orders-\${var.days}" }
resource "aws_lb" "web" {
  count               = var.balancers
  deletion_protection = true
}`;

test.each(ENGINES)("%s: the file that init writes stops a loss, and stays out of a harmless run", async (engine) => {
  const module = await appliedModule(engine, { "main.tf": MAIN }, mimicEnv());
  ok(await spandrel(module.dir, ["init"], module.env));
  const before = module.read("terraform.tfstate");

  const denied = await module.exec([...APPLY, "-var=days=1", "-var=balancers=0"]);
  for (const text of [CUT, /aws_lb.web.*own deletion protection is on/]) refused(denied, text);
  expect(module.read("terraform.tfstate")).toBe(before);

  // With a proxy in front of the provider, the engine would warn of an override.
  const harmless = ok(await module.exec([...APPLY, "-var=days=90", "-var=backups=14"]));
  expect([harmless.stderr, said(harmless).match(/spandrel|override/i)]).toEqual(["", null]);

  expect(said(ok(await module.exec(["plan", "-var=days=90"])))).toContain("Fewer backups are kept");

  // A value that arrives at apply is judged then.
  const late = (days) => module.exec([...APPLY, "-var=days=90", "-var=backups=14", `-var=late=${days}`]);
  refused(await late(2), /Change forbidden by a rule.*aws_cloudwatch_log_group.late/);
  ok(await late(60));
});

test("Pulumi, bridged: the bridge stops an update by itself, and the gate a create", async () => {
  const stack = await stackWith({ providers: ["spandrel/mimic"], yaml: PACK, env: mimicEnv() });
  const program =
    (retentionInDays, backupRetentionPeriod, policy?) =>
    ({ mimic }) => {
      new mimic.CloudwatchLogGroup("app", { retentionInDays });
      new mimic.DbInstance("main", { backupRetentionPeriod });
      if (policy) new mimic.EcrLifecyclePolicy("old", { repository: "app", policy });
    };
  await stack.up(program(30, 7));
  expect(await stack.up(program(1, 7), FAILING)).toMatchObject({ ok: false, text: expect.stringMatching(CUT) });
  expect((await stack.up(program(90, 3))).text).toContain("Fewer backups are kept");

  const expiring = JSON.stringify({ rules: [{ action: { type: "expire" } }] });
  const stopped = await gated(stack, ["up", "--yes"], program(90, 3, expiring));
  expect([stopped.ok, stopped.stderr]).toEqual([false, expect.stringContaining("The repository exists already")]);
});

test("Pulumi, published: the pack holds through the mapping, and a rule that it cannot carry stops nothing", async () => {
  const mappingTo = (type) =>
    JSON.stringify({
      provider: { resources: { [type]: { retention_in_days: { type: 2 } } } },
      resources: { [type]: { tok: SERVER, fields: { retention_in_days: { name: "diskSize" } } } },
    });
  const stackOf = async (type) => {
    const DEPOT_MAPPING = join(folderWith({ "mapping.json": mappingTo(type) }), "mapping.json");
    const stack = await depotStack({ env: { DEPOT_MAPPING } });
    writeFileSync(join(stack.dir, "spandrel.yaml"), PACK);
    await stack.up(program(30));
    return stack;
  };
  const program = (diskSize) => () => void server("app", { diskSize });

  const logs = await stackOf("aws_cloudwatch_log_group");
  const stopped = await gated(logs, ["up", "--yes"], program(1));
  expect([stopped.ok, stopped.stderr]).toEqual([false, expect.stringMatching(/from 30 to 1\..*Logs older than/s)]);
  await logs.spandrel("wrap", "depot");
  expect(await logs.up(program(1), FAILING)).toMatchObject({ ok: false, text: expect.stringContaining("Logs older") });

  // The pack's rules for a table name `replica` and `ttl`, which this mapping lacks.
  const table = await stackOf("aws_dynamodb_table");
  await table.spandrel("wrap", "depot");
  const harmless = await gated(table, ["up", "--yes"], program(1));
  expect([harmless.ok, harmless.stderr, harmless.stdout.match(/warning.*rule.*/)]).toEqual([true, "", null]);
});
