// Where the rules must stand back, and where they must not be got round. Spandrel decides these alike for both engines.
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { spandrel } from "../support/cli.js";
import { APPLY, appliedModule, moduleWith, ok, refused, requiring, said } from "../support/terraform.js";
import { toolPath } from "../support/tools.js";

const FILES = {
  "main.tf": `${requiring("fixture")}variable "v" { default = "1" }\nresource "fixture_thing" "it" {\n name = var.v\n locked = var.lock\n}\nvariable "lock" { default = "a" }\n`,
};
const rules = (...each) => `rules:\n${each.map((rule) => `  - { ${rule} }\n`).join("")}`;
const onName = (then) => rules(`resource: fixture_thing, change: name, then: ${then}`);

test("a pending change neither stops a destroy nor is said to spare the object", async () => {
  const module = await appliedModule("tofu", { ...FILES, "spandrel.yaml": onName("forget") });
  expect(said(ok(await module.exec(["plan", "-destroy", "-var=v=2"])))).not.toContain("by a rule");
  module.write("spandrel.yaml", rules("resource: fixture_thing, change: locked, then: replace"));
  expect((await module.plain(["plan", "-destroy", "-var=lock=b"])).status).toBe(1);
  ok(await module.exec(["plan", "-destroy", "-var=lock=b"]));
  module.write("spandrel.yaml", onName("deny"));
  refused(await module.exec([...APPLY, "-destroy", "-destroy=false", "-var=v=2"]), "denied by a rule");
  ok(await module.exec(["plan", "-var=v=2"], { TF_CLI_ARGS: "-destroy" }));
  ok(await module.exec(["destroy", "-auto-approve", "-var=v=2"]));
  expect(module.takeLog()).toMatchObject([{ operation: "delete", values: { name: "1" } }]);
});

test("a saved replacement is refused after an edit of the rules, wherever the plan is named", async () => {
  const module = await appliedModule("tofu", { ...FILES, "spandrel.yaml": onName("deny, if: 'false'") });
  ok(await module.exec(["plan", "-var=v=2", "-out=saved"]));
  module.write("spandrel.yaml", onName("deny"));
  symlinkSync(toolPath("tofu"), `${module.dir}/tf`);
  refused(await module.wrapped(["./tf", "apply", "saved"]), "without the rules as they are now");
  refused(await module.exec(["apply", "saved", "-no-color"]), "without the rules as they are now");
  refused(await module.exec(["apply"], { TF_CLI_ARGS_apply: "saved" }), "without the rules as they are now");
  // Only OpenTofu 1.13 takes this spelling.
  refused(await module.exec(["--chdir=.", "apply", "saved"]), "Invalid flags before the subcommand");
  expect(module.takeLog()).toEqual([]);

  module.write("spandrel.yaml", `# A comment is no edit.\n${onName("deny, if: 'false', because: No.")}`);
  ok(await module.exec(["apply", "saved"]));
});

test("under -detailed-exitcode, an error of Spandrel's does not pass for a plan with changes", async () => {
  const module = moduleWith("tofu", { ...FILES, "spandrel.yaml": onName("denny") });
  const runs = [
    await module.exec(["plan"]),
    await module.exec(["plan", "-detailed-exitcode"]),
    await module.exec(["plan"], { TF_CLI_ARGS_plan: "-input=false --detailed-exitcode" }),
    await module.exec(["plan", "-detailed-exitcode=false"], { TF_CLI_ARGS: "-detailed-exitcode" }),
  ];
  expect(runs.map(({ status }) => status)).toEqual([2, 1, 1, 2]);
  for (const ran of runs) refused(ran, "spandrel.yaml:2");

  const noFolder = await module.exec(["plan", "-detailed-exitcode"], { TMPDIR: join(module.dir, "gone") });
  expect([noFolder.status, noFolder.stderr]).toEqual([1, expect.stringMatching(/^error: ENOENT.*gone/)]);
});

test("slips that guard nothing are warned of, and faults that do not matter stop nothing", async () => {
  const slips = ['resource: "*_thing", change: nmae, then: deny', "resource: fixtur_thing, change: name, then: deny"];
  const elsewhere = "resource: [fixture_thing, aws_db_instance], change: [name, engine_version], then: deny";
  const module = await appliedModule("tofu", { ...FILES, "spandrel.yaml": rules(...slips, elsewhere) });
  module.write("terraform-provider-broken", "#!/bin/sh\nexit 1\n");
  module.write("rc", `provider_installation {\n dev_overrides { "acme/broken" = "${module.dir}" }\n}\n`);
  const { stderr } = ok(await module.exec(["plan"], { TF_CLI_CONFIG_FILE: "rc" }));
  expect(stderr.trim().split("\n")).toEqual([
    expect.stringMatching(/spandrel.yaml:2: .*Did you mean `name`/),
    expect.stringMatching(/spandrel.yaml:3: .*Did you mean `fixture_thing`/),
  ]);

  module.write("spandrel.yaml", "rules: [");
  expect(ok(await module.exec(["state", "list"])).stdout).toBe("fixture_thing.it\n");
});

test("doctor knows a module below the folder of its rules", async () => {
  const { dir } = moduleWith("tofu", { "spandrel.yaml": onName("deny"), "prod/main.tf": "" });
  expect(ok(await spandrel(`${dir}/prod`, ["doctor"])).stdout).toContain("the rules can be read");
});
