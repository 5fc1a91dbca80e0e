import { appendFileSync, mkdtempSync, readFileSync, renameSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { folderWith, run } from "../support/cli.js";
import { smallRelease, startRegistry } from "../support/registry.js";
import { FAILING, stackWith } from "../support/stack.js";
import { APPLY, appliedModule, ok, refused, requiring } from "../support/terraform.js";
import { ROOT, scratchDir, toolPath } from "../support/tools.js";

const RULES = `include: [spandrel/packs/protect-data.yaml, spandrel/packs/never-delete-data.yaml]
rules:
  - { resource: fixture_thing, change: zone, if: old.zone == "a", then: deny, because: It stays. }
`;

let folder: string;
let binary: string;
beforeAll(async () => {
  folder = mkdtempSync(join(tmpdir(), "spandrel it's-"));
  binary = ok(await run(ROOT, process.execPath, ["scripts/build-binary.mjs", folder])).stdout.trim();
  return () => rmSync(folder, { recursive: true });
});

/** The engines, and nothing else. */
function pathWithoutNode() {
  const PATH = scratchDir();
  for (const name of ["tofu", "pulumi"]) symlinkSync(toolPath(name), join(PATH, name));
  return { PATH };
}

test("with no Node.js, `exec` and `check` hold a plan to the rules", async () => {
  const thing = (zone) =>
    `${requiring("fixture")}resource "fixture_thing" "it" {\n name = "it"\n zone = "${zone}"\n}\n`;
  const module = await appliedModule("tofu", { "main.tf": thing("a"), "spandrel.yaml": RULES });
  const spandrel = (...args) => run(module.dir, binary, args, { ...module.env, ...pathWithoutNode() });
  expect(ok(await spandrel("exec", "--", "tofu", "plan")).stdout).toContain("No changes");

  module.write("main.tf", thing("b"));
  refused(await spandrel("exec", "--", "tofu", ...APPLY), "It stays.");
  module.write("wrapper", "#!/bin/sh\ntofu plan\n");
  refused(await spandrel("exec", "--", "./wrapper"), "It stays.");
  const shims = scratchDir();
  ok(await spandrel("shim", shims));
  refused(await module.plain(APPLY, { PATH: `${shims}:${pathWithoutNode().PATH}` }), "It stays.");
  expect(module.takeLog()).toEqual([]);

  ok(await module.plain(["plan", "-out=saved"]));
  const checked = await spandrel("check", "saved", "--format", "json");
  expect([checked.status, checked.stderr]).toEqual([1, ""]);
  expect(JSON.parse(checked.stdout).deletes).toMatchObject([{ address: "fixture_thing.it", outcome: "denied" }]);
});

test("with no Node.js, a Pulumi preview runs a provider under the rules, and says when Spandrel has moved", async () => {
  const stack = await stackWith({ env: pathWithoutNode() });
  ok(await run(stack.dir, binary, ["add", "spandrel/fixture"], stack.env));
  appendFileSync(join(stack.dir, "spandrel.yaml"), RULES);
  const program = (zone) => (sdks) => new sdks.fixture.Thing("it", { name: "it", zone }).id;

  expect((await stack.preview(program("a"))).actions).toEqual({ it: "create" });
  await stack.up(program("a"));
  expect(await stack.preview(program("b"), FAILING)).toMatchObject({
    ok: false,
    text: expect.stringContaining("It stays."),
  });

  renameSync(binary, `${binary}.moved`);
  const { text } = await stack.preview(program("a"), FAILING).finally(() => renameSync(`${binary}.moved`, binary));
  expect(text).toContain("Spandrel is no longer at");
});

test("it verifies a registry's signature, and comes with its licences", async () => {
  const registry = await startRegistry([await smallRelease("acme/widget", "1.0.0")]);
  const env = { ...pathWithoutNode(), ...registry.env, SPANDREL_MIRROR: "", SPANDREL_CACHE_DIR: scratchDir() };
  const cwd = folderWith({ "Pulumi.yaml": "name: story\nruntime: yaml\n" });
  expect((await run(cwd, binary, ["add", `${registry.host}/acme/widget`], env)).stderr).toContain("is signed with key");

  expect(readFileSync(join(folder, "THIRD-PARTY-NOTICES.txt"), "utf8")).toMatch(/Node\.js[\s\S]*^openpgp .*LGPL/m);
});
