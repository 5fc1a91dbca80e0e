// What moves an object without showing it as a move: a destroy, a refresh, and an import.
import { describe, expect, test } from "vitest";
import { spandrel } from "../support/cli.js";
import {
  APPLY,
  appliedModule,
  ENGINES,
  encrypting,
  INIT,
  moduleWith,
  ok,
  refused,
  requiring,
  said,
} from "../support/terraform.js";

const HEAD = requiring("fixture");
const thing = (block, name, more = "") => `resource "fixture_thing" "${block}" {\n name = "${name}"\n ${more}\n}\n`;
const MOVE = "moved {\n from = fixture_thing.db\n to = fixture_thing.orders\n}\n";
const guard = (action) => `rules: [{ address: [fixture_thing.db, "fixture_thing.logs[0]"], then: ${action} }]`;
const DESTROY = ["destroy", "-auto-approve"];

describe.each(ENGINES)("under %s", (engine) => {
  test("neither takes an object out of its guard", async () => {
    const module = await appliedModule(engine, {
      "main.tf": HEAD + thing("db", "db") + thing("logs", "logs", "count = 1") + thing("open", "open"),
      "spandrel.yaml": guard("deny"),
    });
    ok(await module.exec(["refresh", "-no-color"]));
    module.write("main.tf", HEAD + thing("orders", "db") + MOVE + thing("logs", "logs") + thing("open", "open"));
    const state = module.read("terraform.tfstate");

    for (const args of [DESTROY, ["refresh"], [...APPLY, "-refresh-only"]]) {
      const ran = await module.exec(args);
      refused(ran, "denied: fixture_thing.orders");
      expect(said(ran)).toMatch(/denied: fixture_thing.logs/);
      expect(said(ran)).not.toContain("matches nothing");
    }
    ok(await module.plain(["plan", "-refresh-only", "-out=refresh"]));
    refused(await spandrel(module.dir, ["check", "refresh"]), "Move denied by a rule");
    ok(await module.plain(["plan", "-destroy", "-out=destroy"]));
    refused(await module.exec(["apply", "destroy"]), "denied: fixture_thing.orders");
    module.write("spandrel.yaml", guard("forget"));
    refused(await module.exec(DESTROY), "Move denied by a rule");
    expect([module.takeLog(), module.read("terraform.tfstate")]).toEqual([[], state]);

    module.write("spandrel.yaml", guard("deny"));
    ok(await module.exec(DESTROY, { SPANDREL_ALLOW: "fixture_thing.db\nfixture_thing.logs" }));
    expect(
      module
        .takeLog()
        .map(({ values }) => values.name)
        .sort(),
    ).toEqual(["db", "logs", "open"]);
  });

  test("nor does a refresh that moves to another type", async () => {
    const module = await appliedModule(engine, {
      "main.tf": `${requiring("null")}resource "null_resource" "db" {}`,
      "spandrel.yaml": "rules: [{ address: null_resource.db, then: deny }]",
    });
    const move = "moved {\n from = null_resource.db\n to = terraform_data.db\n}\n";
    module.write("main.tf", `${requiring("null")}${move}resource "terraform_data" "db" {}`);
    const state = module.read("terraform.tfstate");
    for (const args of [["refresh"], [...APPLY, "-refresh-only"]]) await module.exec(args);
    expect(JSON.parse(module.read("terraform.tfstate")).resources).toEqual(JSON.parse(state).resources);
    refused(await module.exec(APPLY), "Move denied by a rule");
  });

  test("nor a destroy of nothing but a deposed object", async () => {
    const module = await appliedModule(engine, { "main.tf": HEAD + thing("db", "db"), "spandrel.yaml": guard("deny") });
    const state = JSON.parse(module.read("terraform.tfstate"));
    state.resources[0].instances[0].deposed = "00000001";
    module.write("terraform.tfstate", JSON.stringify(state));
    module.write("main.tf", HEAD + thing("orders", "db") + MOVE);
    refused(await module.exec(DESTROY), "denied: fixture_thing.orders");
    expect(module.takeLog()).toEqual([]);
  });

  test("an import of a stored object counts as a move", async () => {
    const number = (name, max) => `resource "random_integer" "${name}" {\n min = 7\n max = ${max}\n}\n`;
    const head = requiring("random") + number("db", 7);
    const module = await appliedModule(engine, {
      "main.tf": head,
      "spandrel.yaml": "rules: [{ address: random_integer.db, then: deny }]",
    });
    const importing = (id) => `import {\n to = random_integer.twin\n id = "${id}"\n}\n`;
    module.write("main.tf", head + number("twin", 8) + importing("7,7,7"));
    refused(await module.exec(APPLY), "Delete denied by a rule");
    module.write("main.tf", head + number("twin", 7) + importing("7,7,7"));
    refused(await module.exec(APPLY), "Move denied by a rule");
    module.write("main.tf", head + number("twin", 8) + importing("8,7,8"));
    ok(await module.exec(APPLY));
  });

  test("so does an import of a deposed one", async () => {
    const files = { "main.tf": HEAD + thing("db", "db"), "spandrel.yaml": guard("deny"), "objects/.keep": "" };
    const module = await appliedModule(engine, files, { FIXTURE_DIR: "objects" });
    const state = JSON.parse(module.read("terraform.tfstate"));
    state.resources[0].instances[0].deposed = "00000001";
    module.write("terraform.tfstate", JSON.stringify(state));
    const importing = 'import {\n to = fixture_thing.twin\n id = "db"\n}\n';
    module.write("main.tf", HEAD + thing("db", "next") + thing("twin", "db", 'zone = "other"') + importing);
    refused(await module.exec(APPLY), "denied: fixture_thing.twin");
    refused(await module.exec([...APPLY, "-target=fixture_thing.twin"]), "denied: fixture_thing.twin");
    expect(module.takeLog().filter(({ operation }) => operation !== "read")).toEqual([]);
  });

  test("a key that the engine escapes is no move", async () => {
    const keys = String.raw`for_each = toset(["a\u00a0b", "\u0008", "\U000e0001", "\"\\\n", "é😀", "%%{x}"])`;
    const module = await appliedModule(engine, {
      "main.tf": HEAD + thing("db", "db") + thing("open", "open", keys),
      "spandrel.yaml": guard("deny"),
    });
    ok(await module.exec(["refresh"]));
    ok(await module.exec([...DESTROY, "-target=fixture_thing.open"]));
    expect(module.takeLog().filter(({ operation }) => operation === "delete")).toHaveLength(6);
  });
});

test("a state whose key is in a variable is read, and a secret variable is not repeated", async () => {
  const encryption = encrypting("state");
  const module = moduleWith("tofu", {
    "main.tf": HEAD + encryption + thing("db", "db"),
    "key.tfvars": 'phrase = "sixteen-letters-and-more"',
    "spandrel.yaml": guard("deny"),
  });
  for (const args of [INIT, APPLY]) ok(await module.exec([...args, "-var-file=key.tfvars"]));
  module.takeLog();
  module.write("main.tf", HEAD + encryption + thing("orders", "db") + MOVE);
  refused(await module.exec([...DESTROY, "-var-file=key.tfvars"]), "denied: fixture_thing.orders");

  const inShell = await module.wrapped(["sh", "-c", "TF_VAR_phrase='sixteen-letters-and-more' tofu plan"]);
  refused(inShell, "--allow fixture_thing.orders -- sh ...");
  expect(said(inShell)).not.toContain("sixteen");
  expect(module.takeLog()).toEqual([]);
});

test("a saved destroy is applied where the backend is set by a variable", async () => {
  const backend = 'variable "at" {}\nterraform {\n backend "local" { path = var.at }\n}\n';
  const module = moduleWith("tofu", {
    "main.tf": HEAD + backend + thing("open", "open"),
    "spandrel.yaml": guard("deny"),
  });
  for (const args of [INIT, APPLY, ["plan", "-destroy", "-out=saved"]]) ok(await module.exec([...args, "-var=at=it"]));
  module.takeLog();
  ok(await module.exec(["apply", "saved"]));
  expect(module.takeLog().map(({ operation }) => operation)).toEqual(["delete"]);
});

test("a state is read where the backend is set by a variable without a type", async () => {
  const backend =
    'variable "at" { default = { path = "it" } }\nterraform {\n backend "local" { path = var.at.path }\n}\n';
  const module = await appliedModule("tofu", {
    "main.tf": HEAD + backend + thing("open", "open"),
    "spandrel.yaml": guard("deny"),
  });
  ok(await module.exec(DESTROY));
  expect(module.takeLog().map(({ operation }) => operation)).toEqual(["delete"]);
});

test("an encrypted state file is named as the cause", async () => {
  const files = { "main.tf": HEAD + encrypting("state") + thing("open", "open"), "spandrel.yaml": guard("deny") };
  const module = await appliedModule("tofu", files, { TF_VAR_phrase: "sixteen-letters-and-more" });
  refused(await module.exec([...DESTROY, "-state=terraform.tfstate"]), "-state=terraform.tfstate is encrypted.");
  expect(module.takeLog()).toEqual([]);
});
