// Terragrunt runs a unit far from where it was written: in a download folder, in a generated stack, in a work tree.
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { folderWith, run, spandrel } from "../support/cli.js";
import { ok, refused, requiring } from "../support/terraform.js";
import { MIRROR, scratchDir } from "../support/tools.js";

const DENY = "rules: [{ resource: fixture_thing, then: deny }]";

/** The state lies outside the repository, so that every copy of the unit finds it. */
function repository(files) {
  const outside = scratchDir();
  const root = folderWith(files);
  writeFileSync(
    join(root, "module/main.tf"),
    `${requiring("fixture")}terraform {\n backend "local" { path = "${outside}/state" }\n}
resource "fixture_thing" "db" { name = "db" }`,
  );
  writeFileSync(join(outside, "cli.tfrc"), `provider_installation {\n filesystem_mirror { path = "${MIRROR}" }\n}\n`);
  const env = {
    TG_TF_PATH: "tofu",
    TG_NON_INTERACTIVE: "true",
    TG_NO_COLOR: "true",
    TG_DOWNLOAD_DIR: join(outside, "downloads"),
    TF_CLI_CONFIG_FILE: join(outside, "cli.tfrc"),
    TMPDIR: outside,
    FIXTURE_LOG: join(outside, "calls"),
  };
  const git = async (...args) =>
    ok(await run(root, "git", ["-c", "user.name=test", "-c", "user.email=test@example.test", ...args]));
  return {
    root,
    git,
    plain: (...args) => run(root, "terragrunt", args, env),
    exec: (...args) => spandrel(root, ["exec", "--", "terragrunt", ...args], env),
    calls: () => readFileSync(env.FIXTURE_LOG, "utf8"),
  };
}

const UNIT = `terraform { source = "\${get_repo_root()}/module" }`;

test("a unit that a commit removes is destroyed under the rules of today", async () => {
  const { root, git, plain, exec, calls } = repository({ "module/main.tf": "", "live/db/terragrunt.hcl": UNIT });
  await git("init", "--initial-branch=main");
  await git("add", ".");
  await git("commit", "--message=Add the database");
  ok(await plain("run", "--all", "apply"));

  await git("checkout", "-b", "change");
  rmSync(join(root, "live/db"), { recursive: true });
  writeFileSync(join(root, "live/spandrel.yaml"), `inherited: true\n${DENY}`);
  await git("add", ".");
  await git("commit", "--message=Remove it");
  const ran = await exec("run", "--all", "--filter", "[main...HEAD]", "--filter-allow-destroy", "apply");
  refused(ran, "denied: fixture_thing.db");
  expect(calls()).not.toContain('"delete"');
});

test("a unit of a generated stack has the stack's rules and its own, with their includes", async () => {
  const { git, plain, exec, calls } = repository({
    "module/main.tf": "",
    "policy.yaml": DENY,
    "units/db/terragrunt.hcl": UNIT,
    "units/db/spandrel.yaml": "include: ../../policy.yaml",
    "live/prod/spandrel.yaml": "inherited: true\nmax-deletes: 0",
    "live/prod/terragrunt.stack.hcl": `unit "db" {\n source = "\${get_repo_root()}/units/db"\n path = "db"\n}`,
  });
  await git("init");
  ok(await plain("--working-dir=live", "stack", "run", "--", "apply", "-auto-approve"));
  const ran = await exec("--working-dir=live", "stack", "run", "--", "destroy", "-auto-approve");
  refused(ran, "denied: fixture_thing.db");
  refused(ran, "denied: max-deletes");
  expect(calls()).not.toContain('"delete"');
});
