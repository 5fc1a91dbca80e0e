import { cpSync, existsSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { expect, test } from "vitest";
import { folderWith, run, snapshot, spandrel } from "../support/cli.js";
import { startJob } from "../support/shell.js";
import { stackWith } from "../support/stack.js";
import { APPLY, ok, refused } from "../support/terraform.js";
import { CLI, NODE_SDK, ROOT, scratchDir, TEST_ENV, toolPath } from "../support/tools.js";
import { depotStack, server } from "../wrap/depot.js";
import { allowingIn, scripts, withShims } from "./shims.js";

const MODULE = 'resource "terraform_data" "db" {}\nresource "terraform_data" "log" {}\n';
const DENY = "rules: [{ resource: terraform_data, then: deny }]";
const SYSTEM = ["/usr/bin", "/bin"];

async function guardedModule() {
  const dir = folderWith({ "main.tf": MODULE, "spandrel.yaml": DENY });
  ok(await run(dir, "tofu", APPLY));
  return dir;
}

test("a refusal gives a command that needs no `spandrel` on PATH", async () => {
  const [dir, { sh }] = [await guardedModule(), await withShims()];
  const denied = await sh(dir, "tofu destroy -auto-approve");
  refused(denied, "SPANDREL_SKIP_DENIED=1 tofu destroy -auto-approve");
  expect(ok(await sh(dir, allowingIn(denied))).stdout).toContain("2 destroyed");
});

test("the shell becomes the engine only where `exec` would have nothing to do", async () => {
  // It tells whether it has taken the shim's place, or Node.js stands above it.
  const engine = '[ "$$" = "$SHELL_ID" ] && echo itself || echo below; exit 3';
  const { sh } = await withShims({}, [scripts({ tofu: engine, pulumi: engine }), ...SYSTEM]);
  const root = folderWith({
    "ruled/spandrel.yaml": "rules: [",
    "ruled/a/main.tf": "",
    "ruled/Pulumi.yaml": "name: a\nruntime: yaml",
    "misnamed/Spandrel.YML": "",
    "misnamed/main.tf": "",
    "free/main.tf": "",
  });
  symlinkSync(join(root, "ruled/a"), join(root, "link"));
  const cases = [
    ["ruled/a", "tofu fmt", "itself"],
    ["ruled", "tofu -chdir=a state list", "itself"],
    ["ruled", "tofu --version", "itself"],
    ["ruled", "pulumi stack ls", "itself"],
    ["free", "tofu destroy", "itself"],
    ["free", "pulumi destroy", "itself"],
    [".", "tofu -chdir=free apply", "itself"],
    ["free", "pulumi up --cwd .", "below"],
    ["ruled/a", "tofu destroy", "refused"],
    ["ruled/a", "env TF_CLI_ARGS=destroy tofu", "refused"],
    ["link", "tofu destroy", "refused"],
    ["misnamed", "tofu destroy", "refused"],
    ["free", "tofu -chdir=../link destroy", "refused"],
    ["free", "tofu -chdir ../link destroy", "refused"],
    ["free", "pulumi destroy -yC ../ruled", "refused"],
    ["free", "env PULUMI_OPTION_CWD=../ruled pulumi destroy", "refused"],
    ["ruled", "pulumi env run x -- pulumi destroy", "refused"],
  ];
  const outcomes = [];
  for (const [dir, line] of cases) {
    const { status, stdout, stderr } = await sh(root, `cd ${dir}; SHELL_ID=$$ exec ${line}`);
    outcomes.push([dir, line, status === 2 && stdout === "" ? "refused" : status === 3 && stdout.trim() + stderr]);
  }
  expect(outcomes).toEqual(cases);
});

test("where no rules hold, the bytes, the variables and a signal's status are the engine's own", async () => {
  const engine = 'printf "%s|" "$@" "$dir"; printenv TF_VAR_my-name; cat; kill -KILL $$';
  const { PATH } = await withShims({}, [scripts({ tofu: engine }), ...SYSTEM]);
  const { child, output, ended } = startJob(scratchDir(), ["tofu", "apply", "", "a b", "*"], {
    PATH,
    dir: "mine",
    "TF_VAR_my-name": "x",
  });
  child.stdin.end("input");
  expect([await ended, child.signalCode, output.text]).toEqual([137, "SIGKILL", "apply||a b|*|mine|x\ninput"]);
});

test.each(["KILL", "TERM", "PIPE"])("a shim that has to ask `exec` also dies of the engine's SIG%s", async (name) => {
  const { PATH } = await withShims({}, [scripts({ pulumi: `kill -${name} $$` }), ...SYSTEM]);
  const { child, output, ended } = startJob(scratchDir(), ["pulumi", "up", "--cwd", "."], { PATH });
  await ended;
  expect([child.signalCode, output.text]).toEqual([`SIG${name}`, ""]);
});

test("a unit beside the one that Terragrunt was started in has its own rules, or none, in any download folder", async () => {
  const unit = 'terraform { source = "../module" }\n';
  const root = folderWith({
    ".git/HEAD": "",
    "module/main.tf": MODULE,
    "db/terragrunt.hcl": unit,
    "app/terragrunt.hcl": `${unit}dependencies { paths = ["../db"] }\n`,
  });
  const { sh } = await withShims({ TG_TF_PATH: undefined, TG_NON_INTERACTIVE: "true", TG_DOWNLOAD_DIR: scratchDir() });
  const all = (command) => sh(join(root, "app"), `terragrunt run --all --queue-include-external -- ${command}`);
  ok(await all("apply"));
  writeFileSync(join(root, "db/spandrel.yaml"), DENY);
  refused(await all("destroy"), "denied: terraform_data.db");
});

test("a run with SPANDREL_RECORD is recorded where no rules hold, and says nothing", async () => {
  const [dir, { sh }] = [folderWith({ "main.tf": MODULE }), await withShims()];
  expect(ok(await sh(dir, "SPANDREL_RECORD=runs tofu apply -auto-approve")).stderr).toBe("");
  expect(JSON.parse(readFileSync(join(dir, "runs"), "utf8")).command).toEqual(["tofu", ...APPLY]);
});

/** As asdf and mise do for the system's version: the first on PATH that is not itself. */
const MANAGER = `echo "$1" >> "$CALLS"
exec "$(type -ap "\${0##*/}" | grep -vxF "$0" | head -n 1)" "$@"`;

test("twice on PATH, under `exec`, and before a version manager that hands back, each step runs once", async () => {
  const [dir, CALLS] = [await guardedModule(), join(scratchDir(), "calls")];
  const inner = await withShims({}, [scripts({ tofu: MANAGER }), TEST_ENV.PATH]);
  const { sh, folder } = await withShims({ CALLS }, [inner.PATH]);
  const exec = `${process.execPath} ${CLI} exec --`;
  for (const start of ["tofu", `${exec} tofu`, `${exec} env tofu`, `${exec} "$SHIM"`]) {
    const ran = await sh(dir, `${start} apply -auto-approve -replace=terraform_data.db`, {
      SHIM: join(folder, "tofu"),
    });
    expect([start, ran.status, ran.stderr.match(/Denied:/g)]).toEqual([start, 1, ["Denied:"]]);
  }
  expect(ok(await sh(dir, "tofu version")).stdout).toContain("OpenTofu");
  expect(readFileSync(CALLS, "utf8")).toBe(`${"plan\nshow\n".repeat(4)}version\n`);
});

test("an engine that is not installed, or that only starts itself, ends with an error", async () => {
  const { sh, PATH } = await withShims({ CALLS: "/dev/null" }, [scripts({ tofu: MANAGER }), ...SYSTEM]);
  const dir = await guardedModule();
  expect(await sh(dir, "terraform plan")).toMatchObject({
    status: 127,
    stderr: expect.stringContaining("not installed"),
  });
  refused(await spandrel(dir, ["exec", "--", "terraform", "plan"], { PATH }), "there is no such command");
  refused(await sh(dir, "tofu version"), "has started itself 16 times");
  refused(await sh(dir, "tofu plan"), "and PATH has no other");
});

test("a bare `pulumi destroy` has the rules, behind a version manager too", async () => {
  const stack = await stackWith({ providers: ["spandrel/fixture"], yaml: "max-deletes: 0\n" });
  await stack.up(({ fixture }) => new fixture.Thing("db", { name: "db" }).id);
  const { sh } = await withShims({ ...stack.env, CALLS: "/dev/null" }, [scripts({ pulumi: MANAGER }), TEST_ENV.PATH]);
  const denied = await sh(stack.dir, "pulumi destroy --yes");
  refused(denied, "too many deletes");
  expect(ok(await sh(stack.dir, allowingIn(denied))).stdout).toMatch(/\d deleted/);
});

test("when Spandrel is broken or has moved, a shim runs nothing and says so", async () => {
  const [copy, shims, dir] = [scratchDir(), scratchDir(), await guardedModule()];
  cpSync(dirname(CLI), join(copy, "dist"), { recursive: true });
  cpSync(join(dirname(CLI), "../package.json"), join(copy, "package.json"));
  ok(await run(dir, process.execPath, [join(copy, "dist/cli.js"), "shim", shims]));
  const env = { PATH: shims + delimiter + TEST_ENV.PATH };
  for (const damaged of ["#!/usr/bin/env node\n", "import {", 'import "./lost.js";']) {
    writeFileSync(join(copy, "dist/cli.js"), damaged);
    const { status, stderr } = await run(dir, "tofu", ["destroy", "-auto-approve"], env);
    expect([status, stderr]).toEqual([126, expect.stringContaining("Spandrel is broken, so nothing was run")]);
  }
  rmSync(join(copy, "dist"), { recursive: true });
  const moved = /Spandrel is no longer at .* Run `spandrel shim` again/;
  refused(await run(dir, "tofu", ["destroy", "-auto-approve"], env), moved);
  expect(readFileSync(join(dir, "terraform.tfstate"), "utf8")).toContain("terraform_data");
  refused(await spandrel(dir, ["doctor"], env), moved);
});

test("doctor says which engines are the shims, and what shadows one", async () => {
  const { folder, PATH } = await withShims();
  const dir = folderWith({ "main.tf": "", "spandrel.yaml": DENY });
  expect(ok(await spandrel(dir, ["doctor"])).stdout).toContain("no shim for tofu, terraform, pulumi");
  const first = scripts({ terraform: "" });
  const { status, stdout } = await spandrel(dir, ["doctor"], { PATH: first + delimiter + PATH });
  expect(stdout).toContain(`tofu is the shim ${folder}/tofu, in front of ${toolPath("tofu")}`);
  expect(stdout).toContain(`problem ${first}/terraform shadows the shim ${folder}/terraform`);
  expect(status).toBe(1);
});

test("shim writes over its own files, and never over an engine", async () => {
  const [XDG_DATA_HOME, taken] = [scratchDir(), scripts({ terraform: "" })];
  for (const _ of ["first", "again"]) ok(await spandrel("/", ["shim"], { XDG_DATA_HOME }));
  expect(existsSync(join(XDG_DATA_HOME, "spandrel/shims/pulumi"))).toBe(true);
  const before = snapshot(taken);
  refused(await spandrel("/", ["shim", taken]), "terraform is no shim, so nothing was written");
  expect(snapshot(taken)).toEqual(before);
});

test("an inline program of the Automation API has the rules of the folder that it was started in", async () => {
  const stack = await depotStack({ files: { "Pulumi.yaml": "name: story\nruntime: nodejs\n" } });
  await stack.up(() => [server("vault", {})].length);
  stack.rules("  - { address: vault, then: deny }");
  stack.writes();
  const { PATH } = await withShims({}, [stack.env.PATH]);
  const deploy = [join(ROOT, "test/fixtures/automation/deploy.cjs"), NODE_SDK, "inline"];
  const { error } = JSON.parse(ok(await run(stack.dir, process.execPath, deploy, { ...stack.env, PATH })).stdout);
  expect(error).toMatch(/Set the variable for that program.*SPANDREL_ALLOW=\S*vault/s);
  expect(stack.writes()).toEqual([]);
});
