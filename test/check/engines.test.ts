// `spandrel check` on plans that the real engines wrote.
import { describe, expect, test } from "vitest";
import { checkPlan } from "../../src/api/index.js";
import { run, spandrel } from "../support/cli.js";
import { appliedModule, ENGINES, ok, requiring } from "../support/terraform.js";
import { CLI } from "../support/tools.js";
import { rules } from "./plans.js";

const SHARED = `${requiring("legacy")}
variable "region" { default = null }
variable "name" {}
resource "legacy_thing" "t" {
  name   = var.name
  region = var.region
  rule { port = 1 }
  rule { port = 2 }
}`;

const program = (n) => `${requiring("fixture", "legacy")}
module "shared" {
  source = "./shared"
  name   = "shared-${n}"
}
resource "fixture_thing" "${n === 1 ? "before" : "after"}" { name = "renamed" }
resource "fixture_thing" "parent" { name = "parent-${n}" }
resource "fixture_thing" "child" {
  name       = "child"
  depends_on = [fixture_thing.parent]
}
resource "fixture_thing" "follower" {
  name  = "follower"
  value = fixture_thing.parent.id
}
resource "fixture_thing" "asked" { name = "asked" }
resource "fixture_thing" "tainted" { name = "tainted" }
resource "fixture_thing" "big" {
  name     = "big"
  big      = 900719925474099${n + 1}
  password = "hush-${n}"
  tags     = sensitive({ hush_key_${n} = "hush-tag" })
}
resource "legacy_thing" "set" {
  name = "set"
  dynamic "rule" {
    for_each = [1, 2, 3, 4]
    content {
      port        = rule.value
      description = rule.value == 2 ? "text ${n}" : "same"
    }
  }
}
resource "fixture_thing" "${n === 1 ? "guarded" : "escaped"}" { name = "moved" }
${n === 1 ? "" : "moved {\n from = fixture_thing.guarded\n to = fixture_thing.escaped\n}"}
`;

describe.each(ENGINES)("%s", (engine) => {
  test("every road to a delete is listed, and only real changes count", async () => {
    const module = await appliedModule(engine, { "main.tf": program(1), "shared/main.tf": SHARED });
    const check = (...args) => spandrel(module.dir, ["check", ...args]);
    module.write("main.tf", program(2));
    ok(await module.plain(["taint", "fixture_thing.tainted"]));
    ok(await module.plain(["plan", "-replace=fixture_thing.asked", "-out=saved"]));
    module.write("plan.json", ok(await module.plain(["show", "-json", "saved"])).stdout);

    const listed = JSON.parse(ok(await check("plan.json", "--format", "json")).stdout);
    expect(listed.deletes.map((each) => [each.address, each.cause, each.paths.join(), each.renamedTo])).toEqual([
      ["fixture_thing.asked", "requested", "", undefined],
      ["fixture_thing.before", "removed", "", "fixture_thing.after"],
      ["fixture_thing.parent", "change", "name", undefined],
      ["fixture_thing.tainted", "tainted", "", undefined],
      ["module.shared.legacy_thing.t", "change", "name", undefined],
    ]);

    const guards = "address: [fixture_thing.child, fixture_thing.guarded], then: deny";
    module.write("spandrel.yaml", rules('resource: "*", change: "*", then: forbid', guards));
    const [fromJson, fromSaved] = [await check("plan.json", "--format=json"), await check("saved", "--format=json")];
    expect([fromJson.status, fromSaved.status, fromSaved.stdout]).toEqual([1, 1, fromJson.stdout]);
    const { denials, warnings } = JSON.parse(fromJson.stdout);
    expect(Object.fromEntries(denials.map(({ address, kind, paths }) => [address, `${kind} ${paths.sort()}`]))).toEqual(
      {
        "fixture_thing.big": "change big,password,tags,tags_all",
        "fixture_thing.escaped": "move ",
        "fixture_thing.follower": "change value",
        "fixture_thing.parent": "delete name",
        // The plan does not say what a `dynamic` block sets, so the computed `rule_id` counts too.
        "legacy_thing.set": "change rule[3].description,rule[3].rule_id",
        "module.shared.legacy_thing.t": "delete name",
      },
    );
    // The child depends on the parent, but does not name it as its container.
    expect(warnings).toEqual([]);
    expect(fromJson.stdout).toContain("from 9007199254740992 to 9007199254740993");
    expect(fromJson.stdout).not.toContain("hush");

    const piped = `"$0" "$1" check - --allow 'fixture_thing.*' < saved`;
    const env = { SPANDREL_ALLOW: "module.shared\r\nlegacy_thing.set\n" };
    expect(ok(await run(module.dir, "sh", ["-c", piped, process.execPath, CLI], env)).stdout).toMatch(
      /^At risk: 2 deletes, .* 3 other deletes/,
    );

    const options = { rules: [`${module.dir}/spandrel.yaml`], allow: ["module.shared"] };
    const byPath = await checkPlan(`${module.dir}/plan.json`, options);
    expect(byPath.denials).toHaveLength(denials.length - 1);
    expect(await checkPlan(module.read("plan.json"), options)).toEqual(byPath);
    expect((await checkPlan(JSON.parse(module.read("plan.json")), options)).deletes).toEqual(byPath.deletes);
  });

  test("a sealed plan shows what was kept and forgotten, under the rules that sealed it", async () => {
    const things = (n) =>
      requiring("fixture") +
      ["kept", "swapped", "left"]
        .map((name) => `resource "fixture_thing" "${name}" {\n name = "${name}"\n zone = "${n}"\n}\n`)
        .slice(0, 4 - n)
        .join("");
    const module = await appliedModule(engine, { "main.tf": things(1) });
    const onZone = (name, action) =>
      `resource: fixture_thing, change: zone, if: old.name == "${name}", then: ${action}`;
    const lines = [onZone("kept", "keep"), onZone("swapped", "forget"), "address: fixture_thing.left, then: forget"];
    module.write("main.tf", things(2).replace('name = "swapped"', 'name = "swapped-2"'));
    module.write("spandrel.yaml", rules(...lines));
    module.write("other.yaml", rules(lines[2]));
    ok(await module.exec(["plan", "-out=saved"]));
    module.write("plan.json", ok(await module.plain(["show", "-json", "saved"])).stdout);
    const outcomes = async (...args) => {
      const { deletes, changes } = JSON.parse((await spandrel(module.dir, ["check", "--format=json", ...args])).stdout);
      return [...deletes, ...changes].map(
        ({ address, outcome, rule, id = "" }) => `${address} ${outcome} ${rule} ${id}`,
      );
    };

    const expected = [
      "fixture_thing.left forgotten spandrel.yaml:4 left",
      "fixture_thing.kept kept spandrel.yaml:2 ",
      "fixture_thing.swapped forgotten spandrel.yaml:3 swapped",
    ];
    expect(await outcomes("saved")).toEqual(expected);
    expect(await outcomes("plan.json", "--applied-through-exec")).toEqual(expected);
    expect(await outcomes("plan.json")).toEqual(["fixture_thing.left denied spandrel.yaml:4 "]);
    expect(await outcomes("saved", "--rules", "other.yaml")).toContain("fixture_thing.left denied other.yaml:2 ");
  });

  test("what the engine writes that is no whole plan is refused, and a plan of nothing is not", async () => {
    const main = 'resource "terraform_data" "a" {}\n';
    const module = await appliedModule(engine, { "main.tf": main, "spandrel.yaml": rules('address: "*", then: deny') });
    const outcomeOf = async (...args) => {
      module.write("out", (await module.plain(args)).stdout);
      const { status, stdout, stderr } = await spandrel(module.dir, ["check", "out"]);
      return `${status} ${status === 2 ? stderr : stdout}`;
    };
    const planned = async (...flags) => {
      await module.plain(["plan", "-out=saved", ...flags]);
      return outcomeOf("show", "-json", "saved");
    };
    expect(await outcomeOf("show", "-json")).toMatch(/^2 error: out is a state/);
    expect(await outcomeOf("plan", "-json")).toMatch(/^2 error: out holds the events/);
    expect(await planned("-refresh-only")).toBe("0 No deletes.\n");
    expect(await planned("-destroy")).toMatch(/^1 The plan is denied.*\n\ndenied: terraform_data.a/);
    module.write("main.tf", 'resource "terraform_data" "a" {\n input = 1\n lifecycle { prevent_destroy = true }\n}\n');
    expect(await planned("-replace=terraform_data.a")).toMatch(/^2 error: out is a plan that failed/);
  });
});
