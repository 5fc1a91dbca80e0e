// The commands that store a move without showing it as a change: a destroy, and a refresh.
import { describe, expect, test } from "vitest";
import { spandrel } from "../support/cli.js";
import { APPLY, appliedModule, ENGINES, INIT, moduleWith, ok, refused, requiring, said } from "../support/terraform.js";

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
});

test("a state whose key is in a variable is read, and a secret variable is not repeated", async () => {
  const encryption = `variable "phrase" { sensitive = true }
    terraform {
      encryption {
        key_provider "pbkdf2" "it" {
          passphrase = var.phrase
          iterations = 200000
        }
        method "aes_gcm" "it" { keys = key_provider.pbkdf2.it }
        state { method = method.aes_gcm.it }
      }
    }\n`;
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
  refused(inShell, "TF_VAR_phrase=... tofu plan");
  expect(said(inShell)).not.toContain("sixteen");
  expect(module.takeLog()).toEqual([]);
});
