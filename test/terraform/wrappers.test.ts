// The ways in which an engine could come to run without the rules. Each must end in a denial or a refusal.
import { mkdirSync, rmSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { spandrel } from "../support/cli.js";
import { blocksIn } from "../support/manual.js";
import {
  APPLY,
  appliedModule,
  ENGINES,
  INIT,
  moduleWith,
  ok,
  refused,
  requiring,
  said,
  sourceOf,
} from "../support/terraform.js";
import { fixtureBinary, MIRROR, PLATFORM, toolPath } from "../support/tools.js";

const thing = (provider = "fixture") =>
  `${requiring(provider)}variable "name" { default = "old" }\nresource "${provider}_thing" "it" { name = var.name }\n`;
const DENY = 'rules:\n  - { resource: "*_thing", change: name, then: deny }\n';
const FILES = { "main.tf": thing(), "spandrel.yaml": DENY };
const RENAME = [...APPLY, "-var=name=new"];
const DENIED = "Replacement denied by a rule";
const STOPPED = "spandrel-has-no-rules-in-force-here";
const installation = (...methods) => `provider_installation {\n${methods.join("\n")}\n}\n`;
const FROM_MIRROR = `filesystem_mirror { path = "${MIRROR}" }`;

const shell = (module, script, env) => module.wrapped(["sh", "-c", script], env);
const [rename, init] = [RENAME.join(" "), INIT.join(" ")];

test("the rules follow -chdir, TF_DATA_DIR, a workspace, and a wrapper that changes folder and runs init", async () => {
  const engine = "tofu";
  const fullPath = toolPath(engine);
  const module = moduleWith(engine, { "a b/main.tf": thing(), "a b/spandrel.yaml": DENY }, { TF_DATA_DIR: "data" });
  for (const args of [INIT, ["workspace", "new", "blue"], APPLY]) ok(await module.exec(["-chdir=a b", ...args]));
  const lock = module.read("a b/.terraform.lock.hcl");
  module.takeLog();
  const direct = await module.exec(["-chdir=a b", ...RENAME]);
  refused(direct, DENIED);
  expect(direct.stderr).not.toContain("every folder");

  rmSync(join(module.dir, "a b/data/providers"), { recursive: true });
  refused(await module.exec(["-chdir=a b", ...RENAME]), `which is not installed. Run \`${engine} init\``);
  const wrapped = await shell(module, `cd "a b" && ${engine} ${init} && ${engine} ${rename}`);
  refused(wrapped, DENIED);
  expect(wrapped.stderr).toContain(`This is in ${join(module.dir, "a b")}. \`--allow\` holds in every folder`);
  refused(await shell(module, `cd "a b" && ${fullPath} ${init} && ${fullPath} ${rename}`), STOPPED);
  module.write(engine, `#!/bin/sh\ncd "a b" && exec ${engine} "$@"\n`);
  refused(await module.wrapped([`./${engine}`, ...RENAME]), DENIED);
  refused(await module.exec(RENAME, { PATH: module.dir }), "is a script, and there is no module here");
  expect([module.takeLog(), module.read("a b/.terraform.lock.hcl")]).toEqual([[], lock]);
});

// Terraform's `init` is the one that would drop an overridden provider from the lock.
test("a wrapper that has the engine's full path gets the rules, or a refusal", async () => {
  const engine = "terraform";
  const fullPath = toolPath(engine);
  const other = `${requiring("fixture", "legacy")}resource "fixture_thing" "it" { name = "x" }\nresource "legacy_thing" "it" { name = "x" }`;
  const module = await appliedModule(engine, { ...FILES, "other/main.tf": other });
  const lock = module.read(".terraform.lock.hcl");
  module.write("tf", `#!/bin/sh\nexec ${fullPath} "$@"\n`);
  refused(await module.wrapped(["./tf", ...RENAME]), DENIED);
  ok(await module.wrapped(["./tf", "-chdir=other", ...INIT]));
  refused(await shell(module, `cd other && ${fullPath} ${APPLY.join(" ")}`), `not in force for ${sourceOf("legacy")}`);
  refused(await shell(module, `${fullPath} ${init}; ${fullPath} ${rename}`), DENIED);
  expect([module.takeLog(), module.read(".terraform.lock.hcl")]).toEqual([[], lock]);
});

describe.each(ENGINES)("%s", (engine) => {
  const fullPath = toolPath(engine);

  test("the user's CLI configuration stays in force, with their own overrides", async () => {
    const module = await appliedModule(engine, FILES);
    const home = join(module.dir, "home");
    const env = { HOME: home, TF_CLI_CONFIG_FILE: "", XDG_CONFIG_HOME: "" };
    for (const name of [".terraform.d", "cache", "build"]) mkdirSync(join(home, name), { recursive: true });
    const login = { credentials: { "example.test": { token: "secret-token" } } };
    module.write("home/.terraform.d/credentials.tfrc.json", JSON.stringify(login));
    module.write(
      "home/build/terraform-provider-fixture",
      `#!/bin/sh\necho ran > used\nexec ${fixtureBinary("fixture")}\n`,
    );
    const overrides = `dev_overrides { "${sourceOf("fixture")}" = "${home}/build" }`;
    module.write(
      "home/.terraformrc",
      `plugin_cache_dir = "$HOME/cache" # mine\n${installation(overrides, FROM_MIRROR)}`,
    );
    ok(await module.exec(["plan"], env));
    rmSync(join(module.dir, "used"));

    const ran = await module.exec(RENAME, env);
    refused(ran, DENIED);
    expect([module.read("used"), said(ran).includes("CLI configuration: Error")]).toEqual(["ran\n", false]);
    const inner = ok(
      await shell(
        module,
        `cat "$TF_CLI_CONFIG_FILE"; echo "[$TF_TOKEN_example_test]"; TF_LOG=trace ${fullPath} version 2>&1`,
        env,
      ),
    ).stdout;
    for (const text of ["[secret-token]", "$HOME/cache", MIRROR]) expect(inner).toContain(text);
    expect(inner).not.toContain("problems with the CLI configuration");

    module.write("home/.terraformrc", 'plugin_cache_dir { a = "b" }');
    refused(await module.exec(RENAME, env), "so the rules would not be in force");
    expect(module.takeLog()).toEqual([]);
  });

  test("the guard in the manual stops a run without Spandrel", async () => {
    const guard = blocksIn("hcl").find(({ text }) => text.startsWith('variable "spandrel_exec"')).text;
    const module = await appliedModule(engine, FILES);
    module.write("spandrel.tf", guard);
    for (const args of [RENAME, ["destroy", "-auto-approve"]])
      refused(await module.plain([...args, "-input=false"]), "spandrel_exec");
    refused(await module.plain([...RENAME, "-var=spandrel_exec=true"]), "Run the command through `spandrel exec --`");
    ok(await module.exec(["plan", "-destroy", "-out=saved"]));
    refused(await module.plain(["apply", "-input=false", "saved"]), "spandrel_exec");
    expect(module.takeLog()).toEqual([]);
    ok(await module.exec(["apply", "saved"]));
    expect(module.takeLog()).toMatchObject([{ operation: "delete" }]);
  });
});

test("where the rules cannot be put in force, the engine is not started", async () => {
  const module = await appliedModule("tofu", FILES);
  const refuses = async (text, env) => {
    const ran = await module.exec(RENAME, env);
    expect(ran).toEqual({ status: 2, stdout: "", stderr: expect.stringContaining(text) });
  };
  await refuses("TF_REATTACH_PROVIDERS", { TF_REATTACH_PROVIDERS: JSON.stringify({ [sourceOf("fixture")]: {} }) });
  for (const [rules, text] of [
    ["rules: [", "spandrel.yaml:1"],
    [DENY.replace("*_thing", "fixture_thnig"), "Did you mean `fixture_thing`?"],
    [DENY.replace("*_thing", "terraform_data"), "is built into the engine"],
  ]) {
    module.write("spandrel.yaml", rules);
    await refuses(text);
  }
  rmSync(join(module.dir, "spandrel.yaml"));
  module.write("spandrel.yml", DENY);
  await refuses("Rename");
  rmSync(join(module.dir, "spandrel.yml"));

  module.write("spandrel.yaml", DENY);
  module.write("main.tf", thing().replace("{ source", '{ # version = "1.0.0"\n version = "~> 2.0"\n source'));
  await refuses("main.tf requires registry.terraform.io/spandrel/fixture ~> 2.0, but the lock has 1.0.0");
  module.write(".terraform/terraform.tfstate", '{ "backend": { "type": "cloud" } }');
  await refuses("TF_FORCE_LOCAL_BACKEND=1");
  module.write(".terraform.lock.hcl", module.read(".terraform.lock.hcl").replace(/h1:.{4}/, "h1:AAAA"));
  await refuses("matches none of the checksums");
  expect(module.takeLog()).toEqual([]);
});

test("a provider is found by the types that it has, whatever it is called", async () => {
  const main = thing()
    .replace(`fixture = { source = "${sourceOf("fixture")}"`, 'beta = { source = "example.test/acme/other-beta"')
    .replace("{ name = var.name }", "{\n provider = beta\n name = var.name\n}");
  const module = moduleWith("tofu", { "main.tf": main, "spandrel.yaml": DENY.replace("*", "fixture") });
  const binary = join(
    module.dir,
    `mirror/example.test/acme/other-beta/1.0.0/${PLATFORM}/terraform-provider-other-beta`,
  );
  mkdirSync(dirname(binary), { recursive: true });
  symlinkSync(fixtureBinary("fixture"), binary);
  ok(await module.plain(["init", "-plugin-dir=mirror"]));
  ok(await module.plain(APPLY));
  refused(await module.exec(RENAME), DENIED);
});

test("rules check reads the schemas of the providers that init installed", async () => {
  const module = moduleWith("tofu", FILES);
  const check = () => spandrel(module.dir, ["rules", "check"]);
  expect(await check()).toMatchObject({ status: 2, stderr: expect.stringContaining("init") });
  ok(await module.plain(INIT));
  expect(await check()).toMatchObject({ status: 0, stdout: "ok 1 rule checked\n" });
  module.write("spandrel.yaml", DENY.replace("*", "fixture").replace("name", "nmae"));
  expect(await check()).toMatchObject({ status: 1, stdout: expect.stringContaining("Did you mean `name`?") });
  refused(await module.exec(["plan"]), /is faulty.*Did you mean `name`/);
});
