// Each way forward that a refusal prints, followed to a run that succeeds with the object intact.
import { describe, expect, test } from "vitest";
import { rules } from "../check/plans.js";
import { APPLY, appliedModule, ENGINES, INIT, ok, refused, requiring, SLOWLY } from "../support/terraform.js";
import { expectInOrder, linesAfter, paste } from "./follow.js";

const HEAD = requiring("fixture", "legacy");
const SKIP = { SPANDREL_SKIP_DENIED: "1" };

const writesOf = (module) =>
  module
    .takeLog()
    .map(({ operation, values }) => `${operation} ${values.name}`)
    .sort();
const follow = (module, lines) => paste(module.dir, lines, module.env);

const STORE = `${HEAD}
variable "name" {}
resource "fixture_thing" "bucket" { name = var.name }
resource "legacy_thing" "versioning" { name = fixture_thing.bucket.id }`;

const stores = (names) =>
  names.map((name, at) => `module "${name}" {\n source = "./store"\n name = "store-${at}"\n}\n`).join("");

const counted = (names) => `${HEAD}${stores(["a", "b"])}
locals { names = ${JSON.stringify(names)} }
resource "fixture_thing" "data" {
  count = length(local.names)
  name  = local.names[count.index]
}
resource "legacy_thing" "data" {
  count = length(local.names)
  name  = fixture_thing.data[count.index].id
}`;

const KEYED = `${HEAD}${stores(["y", "x"])}
resource "fixture_thing" "data" {
  for_each = toset(["p", "q", "r$\${x}"])
  name     = each.key
}
resource "legacy_thing" "data" {
  for_each = fixture_thing.data
  name     = each.value.id
}`;

const ENVIRONMENT = `${HEAD}
variable "zone" { default = "a" }
variable "version_of_app" { default = "1" }
resource "fixture_thing" "network" { name = "network" }
resource "fixture_thing" "db" {
  name  = "db"
  zone  = var.zone
  value = fixture_thing.network.id
}
resource "legacy_thing" "policy" {
  name  = "db:policy"
  value = fixture_thing.db.name
}
resource "fixture_thing" "app" {
  name  = "app"
  value = "uses \${fixture_thing.db.id}"
}
resource "fixture_thing" "web" {
  count = 2
  name  = "web-\${count.index}"
  value = var.version_of_app
}
output "both" { value = "\${fixture_thing.network.name} \${fixture_thing.web[0].value}" }
`;

const GUARD_DB = rules("address: fixture_thing.db, then: deny");

describe.each(ENGINES)("%s", (engine) => {
  test("a refactor deletes nothing", SLOWLY, async () => {
    const module = await appliedModule(engine, {
      "main.tf": counted(["r$${x}", "q", "p"]),
      "store/main.tf": STORE,
      "spandrel.yaml": rules("resource: fixture_thing, then: deny"),
    });
    module.write("main.tf", counted(["r$${x}", "p"]));
    const shifted = await module.exec(APPLY);
    expectInOrder(shifted.stderr, "A `count` has shifted", "`for_each` avoids that", "--skip-denied", "--allow");

    module.write("main.tf", KEYED);
    ok(await module.plain(INIT));
    const { stderr } = await module.exec(APPLY);
    expectInOrder(stderr, "10 objects look renamed", "spandrel moves", "--skip-denied", "--allow");
    const moved = ok(await follow(module, linesAfter(stderr, /look renamed/)));
    expect(moved.stderr).toContain("Paired 10 of 10 objects, in 8 blocks.");
    expect(module.read("moved.tf")).toContain("from = module.a\n  to   = module.y\n");
    ok(await module.exec(APPLY));
    expect(writesOf(module)).toEqual([]);
  });

  test("an environment is torn down but for its database, which stays whole", SLOWLY, async () => {
    const module = await appliedModule(engine, { "main.tf": ENVIRONMENT, "spandrel.yaml": GUARD_DB });
    const { stderr } = await module.exec(["destroy", "-auto-approve"]);
    expectInOrder(stderr, "--skip-denied", "--allow");
    const command = linesAfter(stderr, /To do the rest/);
    const asked = ok(await follow(module, `echo yes | ${command.replace(" -auto-approve", "")} 2>&1`));
    expectInOrder(asked.stdout, "leaves 3 changes out", "legacy_thing.policy: a part of", "Enter a value", "Skipped 3");
    expect(writesOf(module)).toEqual(["delete app", "delete web-0", "delete web-1"]);

    // Nothing is left to do now, and that must not be taken for everything.
    ok(await follow(module, command));
    expect(writesOf(module)).toEqual([]);
    expect(JSON.parse(module.read("terraform.tfstate")).resources.map(({ name }) => name)).toEqual([
      "db",
      "network",
      "policy",
    ]);
  });

  test("the rest is shipped while one replacement is discussed", SLOWLY, async () => {
    const module = await appliedModule(engine, { "main.tf": ENVIRONMENT, "spandrel.yaml": GUARD_DB });
    module.write("terraform.tfvars", 'zone = "b"\nversion_of_app = "2"');
    ok(await module.exec([...APPLY, "-target=fixture_thing.db", "-target=fixture_thing.web[1]"], SKIP));
    expect(writesOf(module)).toEqual(["update web-1"]);

    // A plan does not show what a local value refers to.
    const more = `locals { db = fixture_thing.db.id }
resource "fixture_thing" "alarm" { name = local.db }
moved {\n from = fixture_thing.web\n to = fixture_thing.site\n}`;
    module.write("main.tf", ENVIRONMENT.replaceAll(/web(?=["[])/g, "site") + more);
    const planned = ok(await module.exec(["plan", "-json", "-out=saved"], SKIP));
    expect(planned.stdout.match(/"type":"version"/g)).toHaveLength(1);
    expect(planned.stderr).toContain("fixture_thing.alarm: it cannot go ahead");
    ok(await module.exec(["apply", "saved"]));
    expect(writesOf(module)).toEqual(["update web-0"]);
    expect(JSON.parse(module.read("terraform.tfstate")).outputs.both.value).toBe("network 2");
  });

  test("a replacement for a value that comes out the same is waited out", SLOWLY, async () => {
    const module = await appliedModule(engine, {
      "main.tf": `${HEAD}
variable "note" { default = "1" }
variable "zone" { default = "north" }
provider "fixture" { endpoint = var.zone }
resource "fixture_thing" "other" {
  name  = "other"
  value = var.note
}
module "disk" {
  source     = "./disk"
  depends_on = [fixture_thing.other]
}`,
      "disk/main.tf": `${requiring("fixture")}
data "fixture_settings" "here" {}
resource "fixture_thing" "volume" {
  name = "volume"
  zone = data.fixture_settings.here.endpoint
}`,
      "spandrel.yaml": rules("resource: fixture_thing, then: deny"),
    });
    const { stderr } = await module.exec([...APPLY, "-var=note=2"]);
    const root = "`module.disk.data.fixture_settings.here`, which is read only during the apply";
    expectInOrder(
      stderr,
      root,
      "the `depends_on` of `module.disk` waits for `fixture_thing.other`",
      "then: keep",
      "--allow",
    );
    module.write(
      "spandrel.yaml",
      module.read("spandrel.yaml").replace("\n", `\n${linesAfter(stderr, /To wait for/)}\n`),
    );
    ok(await module.exec([...APPLY, "-var=note=2"]));
    expect(writesOf(module)).toEqual(["update other"]);

    refused(await module.exec([...APPLY, "-var=note=3", "-var=zone=south"]), "denied");
    expect(writesOf(module)).toEqual(["update other"]);
  });
});

test("a parent that is replaced under its old name has the run end with the advice to apply again", async () => {
  const module = await appliedModule("tofu", { "main.tf": ENVIRONMENT, "spandrel.yaml": "max-deletes: 5" });
  const { stderr } = ok(await module.exec([...APPLY, "-var=zone=b"]));
  expect(stderr).toMatch(/fixture_thing.db was replaced.*: legacy_thing.policy\. Apply again/);
});

test(
  "a forbidden change or create, too many deletes and a move out of a guard each have a way that keeps all",
  SLOWLY,
  async () => {
    const yaml = rules(
      "address: fixture_thing.network, then: deny",
      "address: fixture_thing.network, change: tags, then: forbid",
      "resource: legacy_bare, create: true, then: forbid",
    );
    const module = await appliedModule("tofu", { "main.tf": ENVIRONMENT, "spandrel.yaml": `max-deletes: 1\n${yaml}` });
    const edited = ENVIRONMENT.replace('{ name = "network" }', '{\n name = "network"\n tags = { a = "b" }\n}')
      .replace("count = 2", "count = 0")
      .replace(/output .*/, 'resource "legacy_bare" "no" {}\nresource "fixture_thing" "yes" { name = "yes" }');
    module.write("main.tf", edited);
    const { stderr } = await module.exec(APPLY);
    expectInOrder(stderr, "1 change and 1 create", "too many deletes", "--skip-denied", "--allow-change");
    ok(await follow(module, linesAfter(stderr, /To do the rest/)));
    expect(writesOf(module)).toEqual(["create yes"]);

    const renamed = ENVIRONMENT.replace('"network" {', '"net" {').replaceAll(".network.", ".net.");
    module.write("main.tf", `${renamed}moved {\n from = fixture_thing.network\n to = fixture_thing.net\n}`);
    const moved = await module.exec(APPLY, SKIP);
    expectInOrder(moved.stderr, "a move cannot be left out", "Add to it:", "--allow");
    const addresses = `      - fixture_thing.network\n    ${linesAfter(moved.stderr, /Add to it/)}`;
    module.write("spandrel.yaml", `rules:\n  - then: deny\n    address:\n${addresses}\n`);
    ok(await module.exec(APPLY));
    expect(writesOf(module)).toEqual(["delete yes"]);
  },
);

test("under a wrapper the flag reaches the engine, and nothing goes on to destroy another folder", async () => {
  const module = await appliedModule("tofu", {
    "main.tf": ENVIRONMENT,
    "spandrel.yaml": GUARD_DB,
    "terragrunt.hcl": "",
    "network/main.tf": 'resource "terraform_data" "it" {}',
  });
  const command = "spandrel exec --skip-denied -- sh -c 'tofu destroy -auto-approve'";
  refused(await follow(module, command), "in this unit alone");
  expect(writesOf(module)).toEqual([]);

  const [make, destroy] = ["apply", "destroy"].map((verb) => `tofu -chdir=network ${verb} -auto-approve`);
  const script = `tofu destroy -auto-approve -exclude=fixture_thing.web && ${make} && ${destroy}`;
  const ran = await follow(module, `rm terragrunt.hcl && spandrel exec --skip-denied -- sh -c '${script}'`);
  refused(ran, "may need what this would destroy");
  expect(writesOf(module)).toEqual(["delete app"]);
  expect(JSON.parse(module.read("network/terraform.tfstate")).resources).toHaveLength(1);
});
