// The steps in which Spandrel answers for a provider's schema, and those in which the provider itself must run.
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { FIXTURE_VERSION } from "../../scripts/tools/pins.mjs";
import { APPLY, ENGINES, encrypting, moduleWith, ok, refused, requiring, said } from "../support/terraform.js";
import { fixtureBinary, PLATFORM, scratchDir, TEST_ENV, toolPath } from "../support/tools.js";

const RULES = 'rules: [{ resource: fixture_thing, if: old.name == "guarded", then: deny }]';
const thing = (label: string, more = "") => `resource "fixture_thing" "${label}" {\n name = "guarded"\n ${more}\n}\n`;

/** Applied without Spandrel. Its provider notes the engine's command each time that it is started. */
async function watchedModule(engine: string, config: string, files = {}, env = {}) {
  const [mirror, cache] = [scratchDir(), scratchDir()];
  const log = join(mirror, "starts");
  const folder = `registry.terraform.io/spandrel/fixture/${FIXTURE_VERSION}/${PLATFORM}`;
  const binary = join(mirror, folder, "terraform-provider-fixture");
  mkdirSync(dirname(binary), { recursive: true });
  const script = `#!/bin/sh\nps -o args= -p $PPID >> '${log}'\nexec '${fixtureBinary("fixture")}'\n`;
  writeFileSync(binary, script, { mode: 0o755 });
  const all = { "main.tf": requiring("fixture") + config, "spandrel.yaml": RULES, ...files };
  const module = moduleWith(engine, all, { SPANDREL_CACHE_DIR: cache, FIXTURE_DIR: scratchDir(), ...env });
  ok(await module.plain(["init", `-plugin-dir=${mirror}`]));
  ok(await module.plain(APPLY));
  return {
    ...module,
    cache,
    edit: (text: string) => module.write("main.tf", requiring("fixture") + text),
    /** Runs it through `exec`, and adds the engine's steps that started the provider. */
    async watch(args: string[], extra = {}) {
      writeFileSync(log, "");
      const ran = await module.exec(args, extra);
      const steps = readFileSync(log, "utf8").matchAll(/^\S*(?:tofu|terraform) (\w+)/gm);
      return { ...ran, steps: [...new Set(Array.from(steps, ([, step]) => step))] };
    },
  };
}

describe.each(ENGINES)("%s", (engine) => {
  test("with nothing to do only the plan starts the provider, and the apply ends as a plain one does", async () => {
    const child = `${requiring("fixture")}${thing("b")}output "id" { value = fixture_thing.b.id }\n`;
    const config = `${thing("a")}module "child" { source = "./child" }
locals { ids = [fixture_thing.a.id, module.child.id] }
output "ids" { value = local.ids }
provider "fixture" {}
`;
    const module = await watchedModule(engine, config, { "child/main.tf": child });
    // As a refresh would find it after a change outside.
    const drifted = JSON.parse(module.read("terraform.tfstate"));
    drifted.resources[0].instances[0].attributes.zone = "elsewhere";
    const ending = (text: string) => text.slice(text.indexOf("Apply complete!"));

    for (const before of [module.read("terraform.tfstate"), JSON.stringify(drifted)]) {
      module.write("terraform.tfstate", before);
      const plain = ok(await module.plain(APPLY));
      const state = module.read("terraform.tfstate");
      module.write("terraform.tfstate", before);
      const gated = await module.watch(APPLY);

      expect([gated.status, gated.stderr, gated.steps]).toEqual([0, "", ["plan"]]);
      expect(said(gated)).not.toContain("Warning");
      expect(ending(gated.stdout)).toBe(ending(plain.stdout));
      expect(module.read("terraform.tfstate")).toBe(state);
    }
  });

  test("the check sees a delete whose type only the state has, and a change is applied by the provider", async () => {
    const module = await watchedModule(engine, thing("a"));
    module.edit("");
    const denied = await module.watch(APPLY);
    refused(denied, /fixture_thing\.a.*removed from the configuration/);
    expect(denied.steps).toEqual(["plan"]);

    module.edit(thing("a") + thing("b").replace("guarded", "new"));
    const created = await module.watch(APPLY);
    expect([ok(created).stderr, created.steps]).toEqual(["", ["plan", "apply"]]);
  });

  test.each([
    ["a function", 'output "sum" { value = provider::fixture::add(1, 2) }'],
    ["an ephemeral resource", 'ephemeral "fixture_lease" "it" { name = "x" }'],
    [
      "a condition",
      thing("b", 'lifecycle {\n postcondition {\n condition = self.id != ""\n error_message = "No."\n}\n}'),
    ],
  ])("an apply with nothing to do has the provider for %s", async (_, config) => {
    const module = await watchedModule(engine, thing("a") + config);
    const ran = await module.watch(APPLY);
    expect([ok(ran).stderr, ran.steps]).toEqual(["", ["plan", "apply"]]);
  });
});

test("a move, an output, a destroy and a saved plan are applied with the provider", async () => {
  const module = await watchedModule("tofu", thing("a"));
  const stepsOf = async (...args: string[]) => {
    const ran = await module.watch(args);
    ok(ran);
    return ran.steps;
  };
  module.edit(`${thing("b")}moved {\n from = fixture_thing.a\n to = fixture_thing.b\n}\n`);
  expect(await stepsOf(...APPLY)).toEqual(["plan", "apply"]);
  module.edit(`${thing("b")}output "it" { value = 1 }\n`);
  expect(await stepsOf(...APPLY)).toEqual(["plan", "apply"]);
  expect(await stepsOf("destroy", "-auto-approve", "-target=fixture_thing.none")).toEqual(["plan", "apply"]);
  expect(await stepsOf("plan", "-out=saved")).toEqual(["plan"]);
  expect(await stepsOf("apply", "saved")).toEqual(["apply"]);
});

test("a run with nothing to do still has its warnings and its record", async () => {
  const rules = "rules: [{ address: fixture_thing.typo, then: deny }]";
  const module = await watchedModule("tofu", thing("a"), { "spandrel.yaml": rules });
  const ran = await module.watch(APPLY, { SPANDREL_RECORD: "record.jsonl" });
  expect([said(ok(ran)), ran.steps]).toEqual([
    expect.stringContaining("`fixture_thing.typo` matches nothing"),
    ["plan"],
  ]);
  expect(JSON.parse(module.read("record.jsonl"))).toMatchObject({ deleted: [] });
});

test("an encrypted plan is shown and applied with the provider", async () => {
  const env = { TF_VAR_phrase: "a passphrase that is long enough" };
  const module = await watchedModule("tofu", encrypting("plan") + thing("a"), {}, env);
  const ran = await module.watch(APPLY);
  expect([ok(ran).stderr, ran.steps]).toEqual(["", ["plan", "show", "apply"]]);
});

test("a script in the engine's place is given no stand-in, and a damaged cache is filled again", async () => {
  const module = await watchedModule("tofu", thing("a"));
  mkdirSync(join(module.dir, "bin"));
  module.write("bin/tofu", `#!/bin/sh\nexec '${toolPath("tofu")}' "$@"\n`);
  const scripted = await module.watch(APPLY, { PATH: `${join(module.dir, "bin")}:${TEST_ENV.PATH}` });
  expect([ok(scripted).stderr, scripted.steps]).toEqual(["", ["plan", "show", "apply"]]);

  const folder = join(module.cache, "schemas", "responses-1");
  const path = join(folder, readdirSync(folder)[0]);
  writeFileSync(path, readFileSync(path).subarray(0, -10));
  const mended = await module.watch(APPLY);
  expect([ok(mended).stderr, mended.steps]).toEqual(["", ["plan"]]);
});

test("where the engine cannot show the plan with the stand-in, it does so with the provider", async () => {
  // This spells the type so that no search of the text finds it.
  const hidden = '{ "resource": { "fixture_\\u0074hing": { "a": { "name": "new" } } } }';
  const module = await watchedModule("tofu", "");
  module.write("more.tf.json", hidden);
  const ran = await module.watch(["plan"]);
  expect([ok(ran).stderr, ran.steps]).toEqual(["", ["plan", "show"]]);
});

test("a log that was asked for has the provider's own lines, and a provisioner's variables are the user's", async () => {
  const provisioner = 'provisioner "local-exec" { command = "env > seen" }';
  const module = await watchedModule("tofu", "");
  module.edit(thing("a", provisioner));
  ok(await module.exec(["plan"], { TF_LOG: "trace", TF_LOG_PATH: "log" }));
  expect(module.read("log")).toMatch(/Received request.*tf_rpc=PlanResourceChange/);

  ok(await module.exec(APPLY));
  expect(module.read("seen")).not.toMatch(/TF_LOG_SDK|TF_REATTACH_PROVIDERS/);
});
