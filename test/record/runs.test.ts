import { existsSync } from "node:fs";
import { userInfo } from "node:os";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { spandrel } from "../support/cli.js";
import { gated } from "../support/gate.js";
import { recordIn } from "../support/record.js";
import { APPLY, appliedModule, ENGINES, ok, refused, requiring, SLOWLY } from "../support/terraform.js";
import { depotStack, server } from "../wrap/depot.js";

const DESTROY = ["destroy", "-auto-approve"];
const RECORDED = { SPANDREL_RECORD: "runs.jsonl" };
const linesOf = ({ dir }) => recordIn(join(dir, "runs.jsonl"));
const gone = ({ deleted }) => deleted.map(({ address }) => address).sort();

test.each(ENGINES)("under %s, each run has its line, with what really went and no secret", async (engine) => {
  const module = await appliedModule(
    engine,
    {
      "main.tf": `${requiring("fixture", "random")}
variable "password" { sensitive = true }
resource "fixture_thing" "db" { name = "orders" }
resource "fixture_thing" "audit" { name = "audit" }
resource "fixture_thing" "login" { name = "user-\${var.password}" }
resource "random_pet" "name" {}
resource "terraform_data" "note" {}`,
      "spandrel.yaml":
        "rules:\n  - { address: fixture_thing.db, then: deny }\n  - { address: fixture_thing.audit, then: forget }",
    },
    { TF_VAR_password: "hush-hush", GITHUB_TRIGGERING_ACTOR: "release-bot" },
  );
  const destroy = (...flags) =>
    spandrel(
      module.dir,
      ["exec", "--record", "runs.jsonl", ...flags, "--", engine, ...DESTROY, "-var", "password=hush-hush"],
      module.env,
    );
  refused(await destroy(), /--record \S+runs.jsonl --allow fixture_thing.db/);
  ok(await module.exec(["version"], RECORDED));
  ok(await destroy("--allow", "fixture_thing.db"));

  const [denied, applied, ...more] = linesOf(module);
  expect(more).toEqual([]);
  expect(denied).toMatchObject({
    user: userInfo().username,
    actor: "release-bot",
    command: [engine, ...DESTROY, "-var", "..."],
    workspace: "default",
    outcome: "denied",
    status: 1,
    report: { denials: [{ address: "fixture_thing.db", rule: "spandrel.yaml:2" }] },
    deleted: [],
  });
  expect(applied.lifted).toEqual([{ address: "fixture_thing.db", rule: "spandrel.yaml:2", by: "--allow" }]);
  expect(gone(applied)).toEqual(["fixture_thing.db", "fixture_thing.login", "random_pet.name", "terraform_data.note"]);
  expect(applied.deleted).toContainEqual({ address: "fixture_thing.db", type: "fixture_thing", id: "orders" });
  expect(module.read("runs.jsonl")).not.toContain("hush");
});

test("a run that fails or is interrupted lists only the deletes that it made, also where no rules hold", async () => {
  const module = await appliedModule("tofu", {
    "main.tf": `resource "terraform_data" "last" {}
resource "terraform_data" "middle" {
  depends_on = [terraform_data.last]
  provisioner "local-exec" {
    when    = destroy
    command = "test -n \\"$WAIT\\" && touch waiting && sleep 600"
  }
}
resource "terraform_data" "first" { depends_on = [terraform_data.middle] }`,
  });
  expect((await module.exec(DESTROY, RECORDED)).status).toBe(1);
  const { child, ended } = module.start(["tofu", ...DESTROY], { ...RECORDED, WAIT: "1" });
  await vi.waitUntil(() => existsSync(join(module.dir, "waiting")), SLOWLY);
  process.kill(-child.pid, "SIGINT");
  await ended;
  expect((await module.exec(["apply", "-var", "no=such"], RECORDED)).status).toBe(1);
  expect((await module.exec(["apply", "a", "b"], RECORDED)).status).toBe(2);

  expect(linesOf(module).map((line) => [line.outcome, line.status, ...gone(line)])).toEqual([
    ["apply-failed", 1, "terraform_data.first"],
    ["interrupted", 1],
    ["plan-failed", 1],
    ["error", 2],
  ]);
});

test("a state's values of no fixed type are read as a plan's are, for the record and for an exception", async () => {
  const module = await appliedModule("terraform", {
    "main.tf": `variable "v" { default = "1" }
resource "terraform_data" "it" {
  input            = "scratch"
  triggers_replace = var.v
  lifecycle { create_before_destroy = true }
  provisioner "local-exec" { command = "test \${var.v} = 1" }
}`,
    "spandrel.yaml": `rules:
  - { resource: terraform_data, if: old.input == "scratch", then: allow }
  - { resource: terraform_data, then: deny }`,
  });
  // The new object fails, so the old one stays.
  await module.exec([...APPLY, "-var=v=2"], RECORDED);
  await module.exec(DESTROY, RECORDED);
  expect(linesOf(module).map((line) => [line.outcome, line.deleted.length])).toEqual([
    ["apply-failed", 0],
    ["applied", 2],
  ]);
});

test("engines that a wrapper runs side by side share the file, and nothing runs if it cannot be opened", async () => {
  const stack = 'resource "terraform_data" "it" {}';
  const files = { "main.tf": stack, "a/main.tf": stack, "b/main.tf": stack, "spandrel.yaml": "rules: []" };
  const module = await appliedModule("tofu", files);
  refused(
    await module.exec(DESTROY, { SPANDREL_RECORD: "no/runs.jsonl" }),
    "its folder does not exist. Nothing was run",
  );
  expect(module.read("terraform.tfstate")).toContain("terraform_data");

  const script = `for stack in a b; do (cd $stack && tofu ${APPLY.join(" ")}) & done; wait`;
  ok(await module.wrapped(["sh", "-c", script], RECORDED));
  expect(
    linesOf(module)
      .map(({ dir, outcome }) => `${dir.at(-1)} ${outcome}`)
      .sort(),
  ).toEqual(["a applied", "b applied"]);
});

test("an exception for a change is named as what lifted the rule", async () => {
  const thing = (value) =>
    `${requiring("fixture")}resource "fixture_thing" "it" {\n name = "a"\n value = "${value}"\n}`;
  const module = await appliedModule("tofu", {
    "main.tf": thing("a"),
    "spandrel.yaml": `final: true
rules:
  - { address: fixture_thing.it, change: value, then: allow, because: It was agreed. }
  - { resource: fixture_thing, change: value, then: forbid }`,
  });
  module.write("main.tf", thing("b"));
  ok(await module.exec(APPLY, RECORDED));
  expect(linesOf(module)[0].lifted).toEqual([
    { address: "fixture_thing.it", rule: "spandrel.yaml:4", by: "spandrel.yaml:3", because: "It was agreed." },
  ]);
});

test("under Pulumi the record has the deletes of every provider, and not a forgotten object", async () => {
  const yaml = "rules: [{ address: db, then: deny }, { address: audit, then: forget }]";
  const stack = await depotStack({ providers: ["spandrel/fixture"], yaml });
  await stack.up(({ fixture }) => {
    for (const name of ["db", "audit"]) new fixture.Thing(name, { name });
    server("web", { name: "web" });
  });
  const destroy = (allow) => gated(stack, ["destroy", "--yes"], undefined, { allow, env: RECORDED });
  expect([(await destroy([])).status, (await destroy(["db"])).status]).toEqual([1, 0]);
  const [denied, applied] = linesOf(stack);
  expect(denied).toMatchObject({ outcome: "denied", workspace: "test", deleted: [] });
  expect(applied.deleted.map(({ type }) => type).sort()).toEqual(["depot:index:Server", "fixture_thing"]);
  expect(applied.lifted).toMatchObject([{ address: expect.stringMatching(/::db$/), by: "--allow" }]);
});
