// What a run says and asks, and what it must never say or leave behind.
import { mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import {
  APPLY,
  appliedModule,
  ENGINES,
  INIT,
  moduleWith,
  ok,
  refused,
  requiring,
  SLOWLY,
  said,
  sourceOf,
} from "../support/terraform.js";
import { fixtureBinary, PLATFORM, scratchDir } from "../support/tools.js";

const rules = (...each) => `rules:\n${each.map((rule) => `  - { resource: fixture_thing, ${rule} }\n`).join("")}`;
const thing = (name, body = "") => `resource "fixture_thing" "${name}" {\n name = "${name}"\n ${body}\n}\n`;
const HEAD = `${requiring("fixture")}variable "v" { default = "1" }\n`;

test("without the gate, a denial has the address, the values and the way out, and no sensitive key or value", async () => {
  const secrets = 'tags = sensitive({ (format("hidden-key-%s", var.v)) = "x" })';
  const module = await appliedModule("tofu", {
    "main.tf": `${HEAD}variable "zone" { default = "hidden-old" }
      variable "api_token" { default = "" }
      variable "create_secret" { default = false }
      ${thing("db", "zone = var.v")}${thing("marked", "zone = sensitive(var.zone)")}${thing("tagged", secrets)}`,
    "spandrel.yaml": rules("change: zone, then: deny", "change: tags, then: keep"),
  });
  const denied = await module.exec([
    ...APPLY,
    "-var=v=2",
    "-var=zone=hidden-new",
    "-var=api_token=hidden-token",
    "-var=create_secret=true",
  ]);
  refused(denied, /denied: fixture_thing.db: .*`zone` goes from "1" to "2"/);
  expect(denied.stderr).toContain(
    "spandrel exec --allow fixture_thing.db --allow fixture_thing.marked -- tofu apply -auto-approve -var=v=2 -var=zone=... -var=api_token=... -var=create_secret=true",
  );
  expect(denied.stderr).toMatch(/fixture_thing.tagged: .*`tags`/);
  // Before this, the engine itself shows `tags_all`, which is not marked.
  expect(said(denied).split("0 to destroy.")[1]).not.toContain("hidden-");
  expect(module.takeLog()).toEqual([]);
});

test("a saved plan tells what was kept, and is refused in Spandrel's words once the rules or the workspace differ", async () => {
  const keep = rules(`change: zone, if: "workspace != 'other'", then: keep`);
  const module = await appliedModule("terraform", {
    "main.tf":
      HEAD +
      thing("it", 'for_each = toset(["a", "b"])\n zone = var.v\n value = each.key') +
      thing("plain", "value = var.v"),
    "spandrel.yaml": keep,
  });
  const lines = [
    expect.stringContaining("rules did"),
    ...["a", "b"].map((key) => expect.stringContaining(`it["${key}"]: Kept`)),
  ];
  const planned = ok(await module.exec(["plan", "-var=v=2", "-out=saved"]));
  expect(planned.stderr.trim().split("\n")).toEqual(lines);
  expect(said(planned)).toMatch(
    /development overrides.*This warning is expected.*spandrel exec -- terraform apply saved/,
  );
  refused(await module.exec(["apply", "saved"], { TF_WORKSPACE: "other" }), "was planned in the workspace default");

  ok(await module.plain(["plan", "-var=v=2", "-target=fixture_thing.plain", "-out=update"]));
  module.write("spandrel.yaml", rules("change: value, then: replace"));
  refused(await module.exec(["apply", "saved"]), "the rules have changed since saved was planned");
  refused(await module.exec(["apply", "update"]), "as they are now, which replace fixture_thing.plain");
  module.write("spandrel.yaml", keep);
  expect(
    ok(await module.exec(["apply", "saved"]))
      .stderr.trim()
      .split("\n"),
  ).toEqual(lines);
});

test("an edit of the rules while the engine asks changes nothing in that run", async () => {
  const module = await appliedModule("tofu", {
    "main.tf": HEAD + thing("it", "zone = var.v"),
    "spandrel.yaml": rules("change: zone, then: keep"),
  });
  const { child, output, ended } = module.start(["tofu", "apply", "-var=v=2"]);
  await expect.poll(() => output.text, SLOWLY).toContain("Enter a value");
  module.write("spandrel.yaml", rules("change: name, then: keep"));
  child.stdin.write("yes\n");
  expect([await ended, module.takeLog()]).toEqual([[0, null], []]);
});

describe.each(ENGINES)("%s", (engine) => {
  test("the gate asks as the engine does, for an ephemeral variable too, and only `yes` applies", async () => {
    const main = `${HEAD}variable "token" { ephemeral = true }\n${thing("it", "secret_wo = var.token")}`;
    const module = moduleWith(engine, { "main.tf": main, "spandrel.yaml": rules("then: deny") });
    ok(await module.plain(INIT));
    const answering = async (answer) => {
      const { child, output, ended } = module.start([engine, "apply", "-no-color", "-state=other.tfstate"]);
      await expect.poll(() => output.text, SLOWLY).toContain("var.token");
      child.stdin.write("typed\n");
      await expect
        .poll(() => output.text, SLOWLY)
        .toMatch(/perform these actions\?\n.*\n.*approve.\n\n {2}Enter a value: $/);
      answer(child);
      return [(await ended)[0], output.text.split("Enter a value: ").at(-1).trim(), module.takeLog()];
    };
    expect(await answering((child) => child.stdin.write("y\n"))).toEqual([1, "Apply cancelled.", []]);
    expect(await answering((child) => process.kill(-child.pid, "SIGINT"))).toEqual([
      1,
      expect.stringContaining("interrupted"),
      [],
    ]);
    expect(await answering((child) => child.stdin.write("yes\n"))).toMatchObject([
      0,
      expect.stringContaining("Apply complete"),
      [{ operation: "create", values: { secret_wo: "typed" } }],
    ]);
    expect(module.read("other.tfstate")).toContain("fixture_thing");
    // With no change there is no question.
    module.write("token.tfvars", 'token = "filed"');
    expect(ok(await module.exec(["apply", "-state=other.tfstate", "-var-file=token.tfvars"])).stdout).not.toContain(
      "Enter a value",
    );
  });

  test("a test suite may replace and destroy its own objects, and the run says so", async () => {
    const module = moduleWith(engine, {
      "main.tf": HEAD + thing("it", "zone = var.v"),
      "main.tftest.hcl": 'run "first" {}\nrun "second" {\n variables { v = "2" }\n}\n',
      "spandrel.yaml": rules("change: zone, then: deny", "then: deny"),
    });
    ok(await module.plain(INIT));
    expect(ok(await module.exec(["test"])).stderr).toContain("they run without `deny`");
    expect(module.takeLog().map(({ operation }) => operation)).toEqual(["create", "delete", "create", "delete"]);
  });
});

test("a killed run has had no token on disk, and leaves no plan there", async () => {
  const module = await appliedModule("tofu", {
    "main.tf": HEAD + thing("it", "value = var.v"),
    "spandrel.yaml": rules("change: zone, then: keep", "then: deny"),
    rc: 'credentials "example.test" { token = "secret-token" }\ndisable_checkpoint = true\n',
  });
  const TMPDIR = scratchDir();
  const files = () =>
    readdirSync(TMPDIR, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map(({ parentPath, name }) => join(parentPath, name));
  const { child, output, ended } = module.start(["tofu", "apply", "-var=v=2"], { TMPDIR, TF_CLI_CONFIG_FILE: "rc" });
  await expect.poll(() => output.text, SLOWLY).toContain("Enter a value");
  expect(files().filter((path) => /\/(plan|cli.tfrc)$/.test(path))).toHaveLength(2);
  expect(files().filter((path) => readFileSync(path).includes("secret-token"))).toEqual([]);
  process.kill(-child.pid, "SIGKILL");
  await ended;
  await expect.poll(() => files().filter((path) => path.endsWith("/plan")), SLOWLY).toEqual([]);
});

test("a prerelease that a child module names meets the root's constraint, and a child's own constraint holds", async () => {
  const requires = (version) =>
    `terraform {\n required_providers {\n fixture = { source = "${sourceOf("fixture")}", version = "${version}" }\n}\n}\n`;
  const module = moduleWith("tofu", {
    "main.tf": `${requires(">= 1.0")}module "a" { source = "./a" }\n${thing("it")}`,
    "a/main.tf": requires("2.0.0-beta1"),
    "spandrel.yaml": rules("change: zone, then: keep"),
  });
  const binary = join(module.dir, "mirror", sourceOf("fixture"), "2.0.0-beta1", PLATFORM, "terraform-provider-fixture");
  mkdirSync(dirname(binary), { recursive: true });
  symlinkSync(fixtureBinary("fixture"), binary);
  ok(await module.plain(["init", "-plugin-dir=mirror"]));
  ok(await module.exec(["plan"]));
  module.write("a/main.tf", requires("2.0.0"));
  refused(await module.exec(["plan"]), /main.tf of the module a requires .* 2.0.0, but the lock has 2.0.0-beta1/);
});
