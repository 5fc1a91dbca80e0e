// The gate on the real engines, with a bridged provider and a published plugin that is not wrapped.
import type { ChildProcess } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { folderWith, spandrel } from "../support/cli.js";
import { gated } from "../support/gate.js";
import { currentPulumi, toolPath } from "../support/tools.js";
import { depotStack, server } from "../wrap/depot.js";

const THING = "urn:pulumi:test::story::fixture:index/thing:Thing::";
const SERVER = "urn:pulumi:test::story::depot:index:Server::";
const UP = ["up", "--yes"];

async function mixedStack(binary, yaml) {
  const stack = await depotStack({ providers: ["spandrel/fixture"], yaml, binary });
  return Object.assign(stack, {
    exec: (args, program?, options = {}) => gated(stack, args, program, { binary, ...options }),
    /** What has reached either service since the last look. */
    sent: () =>
      stack
        .takeCalls()
        .filter(({ method, operation, preview }) => /create|update|delete/.test(method ?? operation) && !preview)
        .map(({ method, operation, name, values }) => `${method ?? operation} ${name ?? values.name}`)
        .sort(),
  });
}

describe.each([
  ["the oldest Pulumi", () => toolPath("pulumi")],
  ["the current Pulumi", currentPulumi],
])("under %s", (_, binary) => {
  test("a denied run changes nothing, and the command that it prints lets one delete through", async () => {
    const stack = await mixedStack(
      binary(),
      `rules:
  - { resource: fixture_thing, if: old.tags_all.holds == "orders", then: deny, because: It holds the orders. }
  - { resource: depot_server, if: old.disk_size > 10, then: deny }
  - { address: pinned, then: deny }`,
    );
    const program =
      ({ value = "1", db = true, vault = true, pinned = "pinned", zone = "a" }) =>
      ({ fixture }) => {
        if (db) new fixture.Thing("db", { name: "db", tags: { holds: "orders" }, password: "hunter2" });
        if (vault) server("vault", { diskSize: 50 });
        server("cache", { diskSize: 1, zone });
        const tags = { holds: "nothing" };
        new fixture.Thing("app", { name: "app", value, tags, password: `hunter${value}` });
        new fixture.Thing(pinned, { name: "pinned", tags }, { aliases: [{ name: "pinned" }] });
      };
    expect((await stack.exec(UP, program({}))).text).toContain("6 created");
    stack.sent();

    const all = await stack.exec(UP, program({ value: "2", db: false, vault: false, pinned: "free", zone: "b" }));
    expect(all.status).toBe(1);
    expect(all.stderr).toContain("Because: It holds the orders.");
    expect(all.stderr).toContain("Move denied by a rule");
    for (const urn of [`${THING}db`, `${SERVER}vault`])
      expect(all.stderr).toMatch(new RegExp(`--allow '?${urn}'? (--allow .* )?-- `));
    expect(all.text).not.toContain("hunter");
    const replaced = await stack.exec([...UP, "--replace", `${SERVER}vault`], program({ value: "2" }));
    expect(replaced.stderr).toContain(`denied: ${SERVER}vault: replacement, as requested`);
    expect((await stack.exec(["down", "-yf"])).stderr).toContain(`denied: ${THING}db: delete\n`);
    expect(stack.sent()).toEqual([]);

    const edited = program({ value: "2", db: false, zone: "b" });
    const allowed = await stack.exec([...UP, "--refresh"], edited, { allow: [`${THING}db`] });
    expect(allowed.status, allowed.text).toBe(0);
    expect(allowed.stderr.split("What Spandrel's rules did:")[1]).toContain(`${THING}db: Allowed`);
    expect(stack.sent()).toEqual(["create cache", "delete cache", "delete db", "update app"]);

    const destroyed = await stack.exec(["destroy", "--yes", "--remove"], undefined, { allow: ["vault", "pinned"] });
    expect(destroyed.status, destroyed.text).toBe(0);
    expect(stack.sent()).toEqual(["delete app", "delete cache", "delete pinned", "delete vault"]);
    expect(existsSync(stack.stateFile)).toBe(false);
  });

  test("a guarded delete that only the update has is refused, and so is one in a plan of the user's own", async () => {
    const stack = await mixedStack(binary(), "rules: [{ address: vault, then: deny }]");
    await stack.up(() => [server("vault", {}), server("spare", {})].length);
    stack.sent();

    let runs = 0;
    const fickle = await stack.exec(UP, () => [runs++ === 0 && server("vault", {}), server("spare", {})]);
    expect(fickle.ok).toBe(false);
    expect(fickle.stderr).toContain(`denied: ${SERVER}vault: delete`);
    expect(fickle.stderr).toMatch(new RegExp(`--allow '?${SERVER}vault'? -- `));

    const withoutVault = () => server("spare", {});
    expect((await stack.exec(["preview", "--save-plan", "denied.json"], withoutVault)).status).toBe(1);
    expect(existsSync(join(stack.dir, "denied.json"))).toBe(false);
    await stack.preview(withoutVault, { args: ["--save-plan", "unchecked.json"] });
    const smuggled = await stack.exec([...UP, "--plan", "unchecked.json"], () => server("vault", {}));
    expect(smuggled.stderr).toContain(`has the step \`delete\` for ${SERVER}vault`);
    expect(stack.sent()).toEqual([]);

    await stack.preview(() => void server("vault", {}), { args: ["--save-plan", "good.json"] });
    const good = await stack.exec(["up", "-f", "--json", "--plan=good.json"], () => server("vault", {}));
    expect(good.status, good.text).toBe(0);
    expect(good.stdout.trim().split("\n").map(JSON.parse).at(-1)).toHaveProperty("cancelEvent");
    expect(stack.sent()).toEqual(["delete spare"]);
  });

  test("the update gets through aliases, cascades and the deletes that an earlier run left", async () => {
    const stack = await mixedStack(binary(), "max-deletes: 5");
    const program =
      (mark, { moved = "moved" } = {}) =>
      ({ fixture }) => {
        const parent = new fixture.Thing("parent", { name: "parent", zone: mark });
        new fixture.Thing("child", { name: "child", zone: parent.id });
        const { id } = server(moved, { zone: mark }, { aliases: [{ name: "moved" }] });
        server(`${moved}-first`, { zone: mark }, { aliases: [{ name: "moved-first" }], deleteBeforeReplace: true });
        server("spared", { zone: id.apply(() => "same") });
      };
    await stack.up((sdks) => [program("a")(sdks), server("stale", { zone: "a" })].length);
    const state = JSON.parse(stack.stateText());
    state.checkpoint.latest.resources.find(({ urn }) => urn.endsWith("::stale")).delete = true;
    writeFileSync(stack.stateFile, JSON.stringify(state));
    stack.sent();

    expect((await stack.exec(["preview"], program("b", { moved: "there" }))).stderr).toContain("6 objects would be");
    const ran = await stack.exec(UP, program("b", { moved: "there" }), { allow: ["stale"] });
    expect(ran.status, ran.text).toBe(0);
    expect(stack.sent().filter((call) => call.startsWith("delete"))).toHaveLength(5);
  });

  test("`spandrel check` reads the preview that Pulumi writes, in the project and away from it", async () => {
    const rules = `rules:
  - { resource: fixture_thing, if: old.name == "db", then: deny }
  - { resource: depot_server, change: server_name, then: deny }`;
    const stack = await mixedStack(binary(), "");
    await stack.up(({ fixture }) => {
      const db = new fixture.Thing("db", { name: "db", password: "hunter2" });
      new fixture.Thing("kept", { name: "kept" }, { retainOnDelete: true });
      new fixture.Thing("child", { name: "child" }, { deletedWith: db });
      server("vault", { label: "a" });
    });
    const args = ["--json", "--show-replacement-steps"];
    const ran = await stack.pulumi(["preview", ...args], { program: async () => void server("vault", { label: "b" }) });
    writeFileSync(join(stack.dir, "preview.json"), ran.stdout);
    writeFileSync(join(stack.dir, "rules.yaml"), rules);
    const check = (dir) =>
      spandrel(dir, ["check", "preview.json", "--rules", "rules.yaml", "--format=json"], stack.env);

    const here = await check(stack.dir);
    expect(here.status, here.stderr).toBe(1);
    const found = JSON.parse(here.stdout).deletes.map(({ address, cause, outcome }) => [address, cause, outcome]);
    expect(found.sort()).toEqual([
      [`${SERVER}vault`, "change", "denied"],
      [`${THING}child`, "removed", "unguarded"],
      [`${THING}db`, "removed", "denied"],
    ]);

    const away = await check(folderWith({ "preview.json": ran.stdout, "rules.yaml": rules }));
    expect(away.status).toBe(2);
    expect(away.stderr).toContain(`may be about ${SERVER}vault`);
  });
});

test("a plugin's own denial still ends with every denial and its command", async () => {
  const stack = await mixedStack(
    currentPulumi(),
    `max-deletes: 9
rules:
  - { resource: fixture_thing, change: zone, then: deny }
  - { address: logs, then: deny }`,
  );
  await stack.up(({ fixture }) => [new fixture.Thing("db", { name: "db", zone: "a" }), server("logs", {})].length);
  stack.sent();

  const ran = await stack.exec(UP, ({ fixture }) => new fixture.Thing("db", { name: "db", zone: "b" }));
  expect(ran.status).toBe(1);
  expect(ran.stderr).toContain('`zone` goes from "a" to "b"');
  for (const urn of [`${THING}db`, `${SERVER}logs`])
    expect(ran.stderr).toMatch(new RegExp(`--allow '?${urn}'? (--allow .* )?-- `));
  expect(ran.text).not.toContain("max-deletes");
  expect(stack.sent()).toEqual([]);
});

test("`forget` needs Spandrel in front of the provider, and the gate puts it there if it can", async () => {
  const stack = await mixedStack(toolPath("pulumi"), "rules: [{ address: audit*, then: forget }]");
  await stack.up(({ fixture }) => [new fixture.Thing("audit", { name: "a" }), server("audit-unwrapped", {})].length);
  const { audit, "audit-unwrapped": unwrapped } = stack.resources();
  stack.sent();

  const refused = await stack.exec(["destroy", "--yes"], undefined, { env: { PULUMI_IGNORE_AMBIENT_PLUGINS: "1" } });
  expect(refused.stderr.match(/^denied: \S+/gm)).toEqual([`denied: ${SERVER}audit-unwrapped:`]);

  const ran = await stack.exec(UP, () => {});
  expect(ran.status, ran.text).toBe(0);
  expect(ran.stderr).toContain(`Its ID is "${audit.id}".`);
  expect(ran.stderr).toContain(`Its ID is "${unwrapped.id}".`);
  expect(stack.sent()).toEqual([]);
  expect(stack.resources()).toEqual({});
});

test("a wrapped plugin forgets what a change replaces", async () => {
  const stack = await depotStack();
  await stack.spandrel("wrap", "depot");
  stack.rules("  - { resource: depot_server, change: zone, then: forget }\nmax-deletes: 0");
  await stack.up(() => void server("logs", { zone: "a" }));
  stack.writes();

  const ran = await gated(stack, UP, () => server("logs", { zone: "b" }));
  expect(ran.status, ran.text).toBe(0);
  expect(ran.stderr).toContain(`${SERVER}logs: Forgotten by a rule`);
  expect(stack.writes()).toEqual(["create logs"]);
});

test("an alias cannot take a published plugin's resource out of its Terraform type", async () => {
  const stack = await depotStack();
  await stack.up(() => void server("vault", {}));
  stack.rules("  - { resource: depot_server, then: deny }");
  const options = { version: "1.0.0", aliases: [{ type: "depot:index:Server" }] };
  const ran = await gated(
    stack,
    UP,
    ({ pulumi }) => new pulumi.CustomResource("depot:index:Box", "vault", {}, options),
  );
  expect(ran.stderr).toContain("Move denied by a rule");
  expect(Object.values(stack.resources()).map(({ type }) => type)).toEqual(["depot:index:Server"]);
});

test("a plugin that gives no mapping stops a delete that a rule may be about, and only that", async () => {
  const stack = await depotStack({ env: { DEPOT_MAPPING: "none" } });
  await stack.up(() => void server("vault", {}));
  stack.writes();

  stack.rules("  - { resource: depot_server, then: deny }");
  const stopped = await gated(stack, ["destroy", "--yes"]);
  expect(stopped.status).toBe(2);
  expect(stopped.stderr).toContain("gives no mapping");
  expect(stack.writes()).toEqual([]);

  writeFileSync(join(stack.dir, "spandrel.yaml"), "include: [spandrel/packs/never-delete-data.yaml]");
  expect((await gated(stack, ["destroy", "--yes"])).status).toBe(0);
  expect(stack.writes()).toEqual(["delete vault"]);
});

test("rules with `change` alone run the program once, unless only the gate can hold them", async () => {
  const stack = await mixedStack(
    toolPath("pulumi"),
    `rules:
  - { resource: fixture_thing, change: zone, then: keep }
  - { resource: fixture_thing, change: name, then: forget }
  - { resource: depot_server, change: zone, then: deny }`,
  );
  let runs = 0;
  const things = (fixture, mark) => {
    runs++;
    new fixture.Thing("kept", { name: "kept", zone: mark });
    const left = new fixture.Thing("left", { name: `left-${mark}` });
    if (mark === "a") new fixture.Thing("policy", { name: "policy" }, { dependsOn: [left] });
  };
  await stack.up(({ fixture }) => things(fixture, "a"));
  const ran = await stack.exec(["up", "-f"], ({ fixture }) => [things(fixture, "b"), server("vault", { zone: "a" })]);
  expect(runs).toBe(2);
  expect(ran.stderr).toMatch(/^warning: .*::policy/m);
  const summary = ran.stderr.split("What Spandrel's rules did:\n")[1].trimEnd().split("\n").sort();
  expect(summary).toEqual([expect.stringMatching(/kept: Kept by/), expect.stringMatching(/left: Forgotten by/)]);
  stack.sent();

  const denied = await stack.exec(UP, ({ fixture }) => [things(fixture, "c"), server("vault", { zone: "b" })]);
  expect(denied.stderr).toContain(`denied: ${SERVER}vault: replacement`);
  expect(stack.sent()).toEqual([]);
});

describe("on a terminal", () => {
  const PTY = "import os, pty, sys; sys.exit(os.waitstatus_to_exitcode(pty.spawn(sys.argv[1:])))";

  /** Each reply is typed at a prompt. It may be a function, which does something first. */
  function atPrompts(stack, ...replies) {
    let prompts = 0;
    return stack.exec(["destroy"], undefined, {
      env: { CI: undefined, TERM: "xterm" },
      wrap: (words) => [toolPath("python"), "-c", PTY, ...words],
      onStart: (child, output) =>
        child.stdout.on("data", async () => {
          if (output.stdout.split("Do you want to perform this destroy?").length - 1 <= prompts) return;
          const reply = replies[prompts++];
          child.stdin.write(typeof reply === "function" ? await reply() : reply);
        }),
    });
  }

  test("it asks, and does nothing after a no, a Ctrl-C or a change to the stack", async () => {
    const stack = await mixedStack(toolPath("pulumi"), "rules: [{ address: vault, then: deny }]");
    await stack.up(() => void server("spare", { zone: "far-away" }));
    stack.sent();

    const declined = await atPrompts(stack, "details\n", "no\n");
    expect(declined.text).toContain("far-away");
    expect(declined.text).toContain("confirmation declined");
    expect(declined.status).toBe(1);
    expect((await atPrompts(stack, "\x03")).status).toBe(130);
    expect((await stack.exec(["destroy"])).stderr).toContain("--yes or --skip-preview must be passed");

    const before = stack.stateText();
    const stale = await atPrompts(stack, async () => {
      await stack.up(() => [server("spare", { zone: "far-away" }), server("vault", {})].length);
      return "yes\n";
    });
    expect(stale.text).toContain("the stack has changed since its preview began");
    expect(stack.sent()).toEqual(["create vault"]);

    writeFileSync(stack.stateFile, before);
    expect((await atPrompts(stack, "yes\n")).status).toBe(0);
    expect(stack.sent()).toEqual(["delete spare"]);
  });
});

test("a signal during the preview ends the run before the update", async () => {
  const stack = await mixedStack(toolPath("pulumi"), "max-deletes: 1");
  let child: ChildProcess;
  const program = async () => {
    child.kill("SIGINT");
    server("late", {});
  };
  const ran = await stack.exec([...UP, "--event-log=own.jsonl"], program, { onStart: (each) => (child = each) });
  expect(ran.ok).toBe(false);
  expect(stack.sent()).toEqual([]);

  const elsewhere = { cwd: folderWith({}) };
  const next = await stack.exec(["-C", stack.dir, ...UP, "--event-log=own.jsonl"], () => server("late", {}), elsewhere);
  expect(next.status, next.text).toBe(0);
  expect(readFileSync(join(stack.dir, "own.jsonl"), "utf8")).toContain("summaryEvent");
  expect((await stack.exec(["watch", "--cwd", stack.dir], undefined, elsewhere)).status).toBe(2);
  expect((await stack.exec(["stack", "ls"])).stdout).toContain("test*");
});
