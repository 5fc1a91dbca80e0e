// What users rely on, with a provider behind the proxy.
import { existsSync, mkdirSync, readdirSync } from "node:fs";
import { join } from "node:path";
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
} from "../support/terraform.js";

const RULES = `rules:
  - { resource: "*_thing", change: zone, then: forget }
  - { resource: "*_thing", change: locked, then: replace }
  - { resource: "*_thing", change: name, then: keep }
`;
const withThing = (body) => ({
  "main.tf": `${requiring("fixture")}resource "fixture_thing" "it" {\n name = "it"\n ${body}\n}\n`,
  "spandrel.yaml": RULES,
});

const FEATURES = `${requiring("fixture", "legacy")}
variable "v" { default = "1" }
provider "fixture" { endpoint = "main" }
provider "fixture" {
  alias    = "other"
  endpoint = "other"
}
ephemeral "fixture_lease" "it" { name = "x" }
resource "fixture_thing" "forgotten" {
  name      = "forgotten"
  zone      = var.v
  secret_wo = ephemeral.fixture_lease.it.token
}
resource "fixture_thing" "kept" {
  provider = fixture.other
  name     = format("kept-%s", var.v)
  value    = var.v
}
resource "legacy_thing" "replaced" {
  name   = "replaced"
  locked = var.v
}
output "sum" { value = provider::fixture::add(1, var.v) }
`;

describe.each(ENGINES)("%s", (engine) => {
  test("aliases, identities, functions, ephemeral and write-only values get through, on both protocols", async () => {
    const module = await appliedModule(engine, { "main.tf": FEATURES, "spandrel.yaml": RULES }, { FIXTURE_IDS: "" });
    const { stdout, stderr } = ok(await module.exec([...APPLY, "-var=v=2", "-json"]));
    const messages = stdout
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
    const ruled = messages.flatMap(({ diagnostic }) =>
      diagnostic?.address ? `${diagnostic.address}: ${diagnostic.summary}` : [],
    );
    expect([...new Set(ruled)].sort()).toEqual([
      "fixture_thing.forgotten: Forgotten by a rule (spandrel.yaml:2)",
      "fixture_thing.kept: Kept by a rule (spandrel.yaml:4)",
      "legacy_thing.replaced: Replaced by a rule (spandrel.yaml:3)",
    ]);
    expect(messages.findLast(({ outputs }) => outputs).outputs.sum.value).toBe(3);
    expect(stderr.trim().split("\n")).toEqual([
      "What Spandrel's rules did:",
      expect.stringMatching('^  fixture_thing.forgotten: .*yaml:2.*Its ID is "forgotten-'),
      expect.stringMatching(/^ {2}fixture_thing.kept: .*yaml:4/),
      expect.stringMatching(/^ {2}legacy_thing.replaced: .*yaml:3/),
    ]);

    const log = module.takeLog();
    const of = (type) =>
      log.filter((line) => line.type === type).map((line) => [line.operation, line.endpoint, line.values]);
    expect(of("fixture_thing").sort()).toMatchObject([
      ["create", "main", { zone: "2", secret_wo: "token-x" }],
      ["update", "other", { name: "kept-2", value: "2" }],
    ]);
    expect(of("legacy_thing").map(([operation]) => operation)).toEqual(["delete", "create"]);
    ok(await module.plain(["plan", "-var=v=2", "-detailed-exitcode"]));
    // The rest is Spandrel's own doing, whichever the engine.
    if (engine !== "tofu") return;

    module.write("spandrel.yaml", RULES.replace("then: replace", "then: replace, order: create-first"));
    refused(await module.exec(["plan", "-var=v=3"]), "set `create_before_destroy`");
  });
});

test("moves, actions and lists get through", async () => {
  const module = await appliedModule("terraform", {
    "main.tf": `${requiring("fixture", "legacy")}resource "legacy_thing" "it" { name = "it" }`,
    "spandrel.yaml": RULES,
  });
  module.write(
    "main.tf",
    `${withThing("")["main.tf"]}moved {\n from = legacy_thing.it\n to = fixture_thing.it\n}
     action "fixture_ping" "it" {\n config { message = "hello" }\n}`.replace(
      requiring("fixture"),
      requiring("fixture", "legacy"),
    ),
  );
  ok(await module.exec(APPLY));
  expect(module.takeLog()[0]).toMatchObject({ operation: "move" });
  expect(said(ok(await module.exec([...APPLY, "-invoke=action.fixture_ping.it"])))).toContain("pong: hello");
  module.write("it.tfquery.hcl", 'list "fixture_thing" "all" { provider = fixture }');
  expect(said(ok(await module.exec(["query"])))).toContain("listed-2");
});

test.each([
  ["the whole group, as Ctrl-C is", -1],
  ["Spandrel alone", 1],
])("the prompt is answered, and an interrupt sent to %s reaches the engine once", async (_, sign) => {
  const module = moduleWith("tofu", withThing('fault = "slow"\n sleep_seconds = 600'));
  const TMPDIR = join(module.dir, "t");
  mkdirSync(TMPDIR);
  ok(await module.plain(INIT));
  const { child, output, ended } = module.start(["tofu", "apply"], { TMPDIR });
  await expect.poll(() => output.text, SLOWLY).toContain("Enter a value");
  child.stdin.write("yes\n");
  await expect.poll(() => existsSync(module.env.FIXTURE_LOG), SLOWLY).toBe(true);
  process.kill(sign * child.pid, "SIGINT");

  expect(await ended).toEqual([1, null]);
  expect(output.text).toContain("Interrupt received");
  expect(output.text).not.toContain("Two interrupts");
  expect(module.read("terraform.tfstate")).toContain('"tainted"');
  expect(readdirSync(TMPDIR)).toEqual([]);
});

test("a provider's crash fails the run, and its log and panic reach the engine's log", async () => {
  const module = moduleWith("tofu", withThing('fault = "crash"'));
  ok(await module.plain(INIT));
  refused(await module.exec(APPLY), "Plugin did not respond");
  refused(await module.exec(APPLY, { TF_LOG: "trace" }), /Received request.*panic:/);
});

test("a command's own status is passed on", async () => {
  const module = moduleWith("tofu", { "main.tf": "" });
  expect((await module.wrapped(["sh", "-c", "exit 7"])).status).toBe(7);
  expect((await module.wrapped(["sh", "-c", "kill -TERM $$"])).status).toBe(143);
  expect(await module.wrapped(["no-such"])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("no such command"),
  });
  expect(ok(await module.exec(["plan"])).stderr).toContain("so no rules apply");
});
