// The ways forward under Pulumi. The oldest has only `--target`, and the current one has `--exclude`.
import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { expect, test } from "vitest";
import { rules } from "../check/plans.js";
import { HOSTS } from "../guarded/pulumi-hosts.js";
import { gated } from "../support/gate.js";
import { pulumi } from "../support/stack.js";
import { SLOWLY } from "../support/terraform.js";
import { currentPulumi, toolPath } from "../support/tools.js";
import { expectInOrder, linesAfter } from "./follow.js";

async function stackOn(binary, program) {
  const stack = await HOSTS.bridge.open(binary);
  appendFileSync(join(stack.dir, "spandrel.yaml"), `\n${rules("address: db, then: deny")}`);
  await stack.up(program);
  const writes = () =>
    HOSTS.bridge
      .takeWrites(stack)
      .map(([operation, name]) => `${operation} ${name}`)
      .sort();
  writes();
  return { stack, writes };
}

const environment =
  ({ zone = "a", version = "1", alarm = false, db = "db" } = {}) =>
  ({ fixture }) => {
    const network = new fixture.Thing("network", { name: "network" });
    const made = db && new fixture.Thing(db, { name: "db", zone, value: network.id });
    if (made) new fixture.Thing("app", { name: "app", value: made.id });
    if (alarm) new fixture.Thing("alarm", { name: "alarm", value: made.id });
    if (alarm) new fixture.Thing("cache", { name: "cache" });
    new fixture.Thing("web", { name: "web", value: version });
  };

test.each([
  ["oldest", () => toolPath("pulumi")],
  ["current", currentPulumi],
])("--skip-denied does the rest under the %s Pulumi", SLOWLY, async (_, binaryOf) => {
  const binary = binaryOf();
  const { stack, writes } = await stackOn(binary, environment());
  const skipping = async (args, program?) => {
    const ran = await gated(stack, [...args, "--yes"], program, { binary, env: { SPANDREL_SKIP_DENIED: "true" } });
    expect(ran.status, ran.text).toBe(0);
    return ran;
  };
  await skipping(["up", "--refresh"], environment({ zone: "b", version: "2", alarm: true }));
  expect(writes()).toEqual(["create cache", "update web"]);
  await skipping(["up"], environment({ db: "", version: "3" }));
  expect(writes()).toEqual(["delete app", "delete cache", "update web"]);
  expect((await skipping(["destroy", "--remove"])).stderr).toMatch(/Skipped 2 changes.*\n.*::db: .*\n.*::network: /);
  expect(writes()).toEqual(["delete web"]);
  // Nothing is left to do now, and that must not be taken for everything.
  await skipping(["destroy"]);
  expect([writes(), Object.keys(stack.resources())]).toEqual([[], ["network", "db"]]);
});

test("the rule that a denial prints waits for an unknown value", SLOWLY, async () => {
  const program =
    (name) =>
    ({ fixture }) => {
      const server = new fixture.Thing("server", { name });
      new fixture.Thing("db", { name: "db", zone: server.id.apply(() => "north") });
    };
  const binary = currentPulumi();
  const { stack, writes } = await stackOn(binary, program("one"));
  const { stderr } = await gated(stack, ["up", "--yes"], program("two"), { binary });
  expect(stderr).not.toContain("as requested");
  expectInOrder(stderr, "::server`, which is replaced", "then: keep", "--skip-denied", "--allow");
  const path = join(stack.dir, "spandrel.yaml");
  writeFileSync(path, readFileSync(path, "utf8").replace("rules:\n", `rules:\n${linesAfter(stderr, /To wait for/)}\n`));
  const waited = await gated(stack, ["up", "--yes"], program("two"), { binary });
  expect([waited.status, writes()], waited.text).toEqual([0, ["create two", "delete one"]]);
});

test(
  "the aliases that `moves` prints keep a component's objects, and twins that only a reference tells apart",
  SLOWLY,
  async () => {
    const program =
      (word, aliases = {}) =>
      ({ fixture, pulumi }) => {
        const options = (name) => ({ aliases: aliases[name] });
        const site = new pulumi.ComponentResource("my:index:Site", word, {}, options(word));
        const buckets = ["a", "b"].map((name) => new fixture.Thing(`${word}-${name}`, { name }, { parent: site }));
        for (const [at, { id }] of buckets.entries())
          new fixture.Thing(`${word}${at}`, { name: "policy", zone: id }, options(`${word}${at}`));
      };
    const { stack, writes } = await stackOn(toolPath("pulumi"), program("old"));
    const sdks = { pulumi, fixture: createRequire(join(stack.dir, "index.js"))("./sdks/fixture") };
    const preview = await stack.pulumi(["preview", "--json"], { program: async () => program("new")(sdks) });
    writeFileSync(join(stack.dir, "preview.json"), preview.stdout);
    const { stdout } = await stack.spandrel("moves", "preview.json");
    const printed = [...stdout.matchAll(/"(\w+)" .*\naliases: \[\{ name: "(\w+)" \}\]/g)];
    expect(printed.map(([, to, from]) => `${from} ${to}`).sort()).toEqual(["old new", "old0 new0", "old1 new1"]);
    await stack.up(program("new", Object.fromEntries(printed.map(([, to, name]) => [to, [{ name }]]))));
    expect(writes()).toEqual([]);
  },
);

test("a preview as JSON is one document, that of the smaller preview", SLOWLY, async () => {
  const { stack } = await stackOn(toolPath("pulumi"), environment());
  const wrap = (words) => words.toSpliced(words.indexOf("--"), 0, "--skip-denied");
  const ran = await gated(stack, ["preview", "--json"], environment({ db: "", version: "2" }), { wrap });
  expect(ran.status, ran.text).toBe(0);
  expect(JSON.parse(ran.stdout).changeSummary).toMatchObject({ delete: 1, update: 1 });
});
