// A folder that a link takes out from below an inherited file. `live/prod` leads to `units`.
import { readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { folderWith, run, spandrel } from "../support/cli.js";
import { APPLY, INIT, ok, refused, requiring, said } from "../support/terraform.js";
import { MIRROR } from "../support/tools.js";

const LOST = "is inherited, but would not hold here";

function linked(files) {
  const root = folderWith({
    "live/spandrel.yaml": "inherited: true\nrules: [{ resource: fixture_thing, then: deny }]",
    ...files,
  });
  symlinkSync(join(root, "units"), join(root, "live/prod"));
  symlinkSync(root, join(root, "live/loop"));
  return root;
}

test.each(["its cache", "a download folder"])("Terragrunt's way to a unit is seen from %s", async (place) => {
  const root = linked({
    "module/main.tf": `${requiring("fixture")}resource "fixture_thing" "db" { name = "db" }`,
    "units/db/terragrunt.hcl": "",
    "cli.tfrc": `provider_installation {\n filesystem_mirror { path = "${MIRROR}" }\n}\n`,
  });
  const [unit, log] = [join(root, "live/prod/db"), join(root, "calls")];
  writeFileSync(join(unit, "terragrunt.hcl"), `terraform { source = "${root}/module" }`);
  const envIn = (PWD) => ({
    PWD,
    TG_TF_PATH: "tofu",
    TG_NON_INTERACTIVE: "true",
    TG_NO_AUTO_INIT: "true",
    TF_CLI_CONFIG_FILE: join(root, "cli.tfrc"),
    FIXTURE_LOG: log,
    ...(place === "a download folder" && { TG_DOWNLOAD_DIR: join(root, "downloads") }),
  });
  for (const args of [INIT, APPLY]) ok(await run(unit, "terragrunt", args, envIn(unit)));

  const exec = (dir, ...words) => spandrel(dir, ["exec", "--", ...words], envIn(dir));
  refused(await exec(unit, "terragrunt", "destroy", "-auto-approve"), LOST);
  refused(await exec(root, "terragrunt", "--working-dir", "live/prod/db", "destroy", "-auto-approve"), LOST);
  refused(await exec(root, "sh", "-c", "cd live/prod/db && terragrunt destroy -auto-approve"), LOST);
  expect(readFileSync(log, "utf8")).not.toContain('"delete"');

  const fromAside = await exec(join(root, "module"), "terragrunt", "--working-dir", unit, "plan");
  expect(said(fromAside)).toContain("cannot be found from here");
});

test("the way to a Pulumi project is seen from a folder inside it", async () => {
  const root = linked({ "units/Pulumi.yaml": "name: units\nruntime: yaml", "units/inside/.keep": "" });
  const ran = await spandrel(root, ["exec", "--", "pulumi", "--cwd", "live/prod/inside", "destroy", "--yes"]);
  expect([ran.status, said(ran)]).toEqual([2, expect.stringContaining(LOST)]);
});
