// The gate: a whole plan is checked first, and only that plan is applied. test/guarded has every road to a delete.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { run, spandrel } from "../support/cli.js";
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
import { CLI, toolPath } from "../support/tools.js";

const rules = (...each) => `rules:\n${each.map((rule) => `  - { ${rule} }\n`).join("")}`;
const thing = (name, body = "") => `resource "fixture_thing" "${name}" {\n name = "${name}"\n ${body}\n}\n`;
const HEAD = `${requiring("fixture")}variable "v" { default = "1" }\n`;
const calls = (module) =>
  module
    .takeLog()
    .map(({ operation, values }) => `${operation} ${values.name}`)
    .sort();
const eventsOf = ({ stdout }) =>
  stdout
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
const allowing = (module, pattern, command) =>
  spandrel(module.dir, ["exec", "--allow", pattern, "--", ...command], module.env);

describe.each(ENGINES)("%s", (engine) => {
  test("a denied run changes nothing, and the command that it prints allows that one delete", async () => {
    const db = thing("db", 'for_each = toset(["a b"])\n zone = var.v');
    const main = HEAD + db + thing("child", 'zone = fixture_thing.db["a b"].zone') + thing("other", "value = var.v");
    const module = await appliedModule(engine, {
      "main.tf": `${main}resource "terraform_data" "built_in" {}`,
      "spandrel.yaml": rules(
        "address: [fixture_thing.db, terraform_data.built_in], then: deny, because: It holds the orders.",
      ),
    });
    const state = module.read("terraform.tfstate");
    const denied = await module.exec([...APPLY, "-var", "v=2"]);
    refused(denied, /fixture_thing.db\["a b"\].*It holds the orders/);
    expect(denied.status).toBe(1);
    refused(
      await module.exec(["plan"], { TF_CLI_ARGS_plan: "-destroy -detailed-exitcode" }),
      "denied: terraform_data.built_in",
    );
    expect([calls(module), module.read("terraform.tfstate")]).toEqual([[], state]);

    const [, printed] = /spandrel (exec --allow .*)/.exec(denied.stderr);
    const allowed = ok(await run(module.dir, "sh", ["-c", `"${process.execPath}" "${CLI}" ${printed}`], module.env));
    expect(allowed.stderr).toMatch(/fixture_thing.db\["a b"\]: .*--allow/);
    expect(calls(module)).toEqual(["create child", "create db", "delete child", "delete db", "update other"]);
  });

  test("a forgotten object gets no delete, from a sealed plan or a destroy, and the events are those of a plain run", async () => {
    const secret = 'variable "token" { ephemeral = true }\n';
    const things =
      thing("logs", "zone = var.v\n lifecycle { create_before_destroy = true }") +
      thing("other", "secret_wo = var.token");
    const files = {
      "main.tf": HEAD + secret + things,
      "spandrel.yaml": rules("address: fixture_thing.logs, then: forget"),
    };
    const module = await appliedModule(engine, files, { TF_VAR_token: "first" });
    const planned = ok(await module.exec(["plan", "-var=v=2", "-out", "saved"]));
    expect(planned.stdout).toContain(`spandrel exec -- ${engine} apply saved`);
    expect(planned.stdout).not.toContain(`${engine} apply "`);
    refused(await module.plain(["apply", "saved"]), "Apply_it_through_spandrel_exec");

    module.write("spandrel.yaml", rules("address: fixture_thing.other, then: forget"));
    refused(await module.exec(["apply", "saved"]), "the rules have changed since saved was planned");
    module.write("spandrel.yaml", files["spandrel.yaml"]);
    const applied = ok(await module.exec(["apply", "-no-color"], { TF_CLI_ARGS_apply: "saved" }));
    expect(applied.stderr).toMatch(/fixture_thing.logs: .*Its ID is "logs"/);
    expect(calls(module)).toEqual(["create logs"]);

    const state = module.read("terraform.tfstate");
    const destroy = ["destroy", "-auto-approve", "-json", "-var=token=second", "-parallelism=1"];
    const gated = eventsOf(ok(await module.exec(destroy, { TF_VAR_token: undefined })));
    expect(calls(module)).toEqual(["delete other"]);
    expect(JSON.parse(module.read("terraform.tfstate")).resources).toEqual([]);
    module.write("terraform.tfstate", state);
    const outline = (events) =>
      events.filter(({ type }) => type !== "diagnostic").map(({ type, changes }) => [type, changes]);
    expect(outline(gated).sort()).toEqual(outline(eventsOf(ok(await module.plain(destroy)))).sort());
  });
});

test("what the proxy could not carry out is refused before any change", async () => {
  const provisioned = thing("logs", 'provisioner "local-exec" {\n when = destroy\n command = "touch ran"\n}');
  const module = await appliedModule("tofu", {
    "main.tf": `${HEAD}${thing("twin", "count = 2")}resource "terraform_data" "it" {}\nmodule "a" { source = "./a" }`,
    "a/main.tf": requiring("fixture") + provisioned,
  });
  const destroy = ["destroy", "-auto-approve"];
  for (const [address, text] of [
    ["module.a", "would still run its destroy-time provisioner"],
    ['"fixture_thing.twin[0]"', "are equal in every value"],
    ["terraform_data.it", "Spandrel will not be there to leave the delete out"],
  ]) {
    module.write("spandrel.yaml", rules(`address: ${address}, then: forget`));
    refused(await module.exec(destroy), text);
  }
  module.write("spandrel.yaml", rules("address: fixture_thing.twin, then: forget"));
  module.write("tofu", `#!/bin/sh\nTF_CLI_CONFIG_FILE=/dev/null exec ${toolPath("tofu")} "$@"\n`);
  refused(await module.wrapped(["./tofu", ...destroy]), "does not reach its provider through Spandrel");
  refused(
    await module.wrapped(["sh", "-c", `${toolPath("tofu")} destroy -auto-approve`]),
    "must-find-tofu-or-terraform-on-PATH",
  );
  expect([calls(module), existsSync(join(module.dir, "ran"))]).toEqual([[], false]);
});

test("an object is known again at its delete, whatever its values, also where a failed run has left it deposed", async () => {
  const values = 'big = 12345678901234567890.5\n payload = { a = [1, "b", null], c = toset(["é", "d"]) }\n tags = {}';
  const db = thing("db", `${values}\n zone = var.v\n lifecycle { create_before_destroy = true }`);
  const legacy = 'resource "legacy_thing" "it" {\n name = "it"\n rule { port = 2 }\n rule { port = 1 }\n}\n';
  const main = HEAD.replace(requiring("fixture"), requiring("fixture", "legacy")) + db + legacy;
  const module = await appliedModule("tofu", { "main.tf": main }, { FIXTURE_IDS: "" });
  module.write("main.tf", main.replace("zone =", 'fault = "create-halfway"\n zone ='));
  refused(await module.plain([...APPLY, "-var=v=2"]), "Error");
  expect(module.read("terraform.tfstate")).toContain('"deposed"');
  module.takeLog();

  module.write("spandrel.yaml", rules(`address: fixture_thing.db, if: "old.zone == '1'", then: deny`));
  refused(await module.exec(["destroy", "-auto-approve"]), "denied: fixture_thing.db: delete of an old object");
  module.write(
    "spandrel.yaml",
    rules(`address: fixture_thing.db, if: "old.zone == '1'", then: forget`, "address: legacy_thing.it, then: forget"),
  );
  ok(await module.exec(["destroy", "-auto-approve"]));
  expect(module.takeLog()).toMatchObject([{ operation: "delete", values: { zone: "2" } }]);
});

test("a `keep` behind a denial still holds for what is allowed, and only for that", async () => {
  const onZone = ["deny", "keep"].map((then) => `resource: fixture_thing, change: zone, then: ${then}`);
  const main = HEAD + thing("a", "zone = var.v") + thing("b", "zone = var.v");
  const module = await appliedModule("tofu", { "main.tf": main, "spandrel.yaml": rules(...onZone) });
  const state = module.read("terraform.tfstate");
  refused(await allowing(module, "fixture_thing.a", ["tofu", ...APPLY, "-var=v=2"]), "denied: fixture_thing.b");
  module.write("spandrel.yaml", rules(`address: fixture_thing.b, ${onZone[0]}`, onZone[1]));
  refused(await module.exec([...APPLY, "-var=v=2"]), "denied: fixture_thing.b");
  module.write("spandrel.yaml", rules(...onZone));
  expect(module.read("terraform.tfstate")).toBe(state);
  expect(ok(await allowing(module, "fixture_thing.*", ["tofu", ...APPLY, "-var=v=2"])).stderr).toContain(
    "Kept by a rule",
  );
  expect(calls(module)).toEqual([]);
});

test("a wrapper's engine is gated, and is told what is allowed and the workspace", async () => {
  const guard = rules(`resource: fixture_thing, if: "workspace == 'prod'", then: deny`);
  const module = await appliedModule(
    "tofu",
    { "main.tf": HEAD + thing("db"), "spandrel.yaml": guard },
    { TF_WORKSPACE: "prod" },
  );
  const wrapper = ["sh", "-c", "tofu destroy -auto-approve"];
  refused(await module.wrapped(wrapper), "spandrel exec --allow fixture_thing.db -- sh ...");
  refused(await module.wrapped(wrapper, { SPANDREL_ALLOW: "fixture_thing.bd" }), /warning: .*fixture_thing.bd/);
  expect(calls(module)).toEqual([]);
  ok(await allowing(module, "fixture_thing.db", wrapper));
  expect(calls(module)).toEqual(["delete db"]);
});

test("an encrypted plan is checked, and is not saved if only a seal could guard it", async () => {
  const encryption = encrypting("plan");
  const phrase = "-var=phrase=sixteen-letters-and-more";
  const module = moduleWith("tofu", {
    "main.tf": HEAD + encryption + thing("db"),
    "spandrel.yaml": rules("address: '*', then: deny"),
  });
  for (const args of [
    [...INIT, phrase],
    [...APPLY, phrase],
    ["plan", "-destroy", "-out=saved", phrase],
  ])
    ok(await module.plain(args));
  module.takeLog();
  const denied = await module.exec(["apply", phrase, "saved"]);
  refused(denied, "--allow fixture_thing.db -- tofu apply -var=phrase=... saved");
  module.write("spandrel.yaml", rules("address: '*', then: forget"));
  refused(await module.exec(["plan", "-destroy", "-out=saved", phrase]), "cannot be sealed");
  expect(module.read("saved")).toBe("");
  expect(said(ok(await module.exec(["destroy", "-auto-approve", phrase])))).toContain("forgets the object");
  expect(calls(module)).toEqual([]);
});
