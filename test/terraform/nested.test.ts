// Engines that something else starts: a provisioner, a version manager, or a wrapper that goes round Spandrel.
import { mkdirSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { expect, test } from "vitest";
import { APPLY, ENGINES, INIT, moduleWith, ok, refused, requiring, said } from "../support/terraform.js";
import { TEST_ENV, toolPath } from "../support/tools.js";

/** As the manual of the first release shows it. */
const GUARD = `variable "spandrel_exec" {
  type      = string
  ephemeral = true
  validation {
    condition     = var.spandrel_exec == "rules-in-force"
    error_message = "Run it through spandrel exec."
  }
}`;
const DATABASE = `${requiring("fixture")}resource "fixture_thing" "db" { name = "db" }`;
const DENY = "rules: [{ address: fixture_thing.db, then: deny }]";
const DESTROY = "destroy -auto-approve -input=false";
const UNSEEN = "no engine came through Spandrel";

async function withDatabase(engine, files) {
  const module = moduleWith(engine, { "db/main.tf": DATABASE, "db/spandrel.yaml": DENY, ...files });
  for (const args of [INIT, APPLY]) ok(await module.plain(["-chdir=db", ...args]));
  module.takeLog();
  return module;
}

test.each(ENGINES)("a provisioner's %s has the rules of its own folder, and no pass for its guard", async (engine) => {
  const module = await withDatabase(engine, {
    "app/spandrel.tf": GUARD,
    "app/spandrel.yaml": "max-deletes: 5",
    "app/main.tf": `variable "command" {}
resource "terraform_data" "job" {
  triggers_replace = var.command
  provisioner "local-exec" {
    command     = var.command
    working_dir = "../db"
  }
}`,
  });
  module.write("db/spandrel.tf", GUARD);
  const provision = (command) => module.exec(["-chdir=app", ...APPLY, `-var=command=${command}`]);

  refused(await provision(`${engine} ${DESTROY}`), "denied: fixture_thing.db");
  refused(await provision(`${toolPath(engine)} ${DESTROY}`), "No value for required variable");
  expect(module.takeLog()).toEqual([]);
  expect(ok(await provision(`${engine} apply -auto-approve`)).stderr).toBe("");
});

test("a version manager that looks for the engine on PATH is not taken for a provisioner", async () => {
  const module = await withDatabase("tofu", {});
  mkdirSync(join(module.dir, "manager"));
  const others = `$(echo "$PATH" | tr : '\\n' | grep -v /manager$ | tr '\\n' :)`;
  module.write("manager/tofu", `#!/bin/sh\necho "$1" >> ../calls\nexec "$(PATH=${others} command -v tofu)" "$@"\n`);
  const env = { PATH: [join(module.dir, "manager"), TEST_ENV.PATH].join(delimiter) };
  const ran = await module.wrapped(["sh", "-c", "cd db && tofu apply -auto-approve -replace=fixture_thing.db"], env);
  refused(ran, "denied: fixture_thing.db");
  expect(module.read("calls")).toBe("plan\nshow\n");
});

test("a wrapper's run says when no engine came through, and never repeats the wrapper's arguments", async () => {
  const module = await withDatabase("tofu", {});
  const deploy = (script) => module.wrapped(["sh", "-c", `cd db; ${script}`, "hunter2"]);
  const denied = await deploy(`DB_PASSWORD=swordfish tofu ${DESTROY}`);
  refused(denied, "spandrel exec --allow fixture_thing.db -- sh ...");
  expect(said(denied)).not.toMatch(/hunter2|swordfish/);
  expect(said(denied)).not.toContain(UNSEEN);

  const around = `export PATH=${dirname(toolPath("tofu"))}:$PATH TF_CLI_ARGS_apply=-no-color`;
  expect(ok(await deploy(`${around}; tofu apply -auto-approve`)).stderr).toContain(UNSEEN);
  expect(ok(await deploy("tofu output -json")).stderr).toBe("");
});
