import type { ChildProcess } from "node:child_process";
import { chmodSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { FAILING, stackWith } from "../support/stack.js";
import { fixtureBinary } from "../support/tools.js";

const thing =
  (args) =>
  ({ fixture }) =>
    void new fixture.Thing("it", { name: "db", ...args });

test("a panic is reported with the provider's last output, and the next run goes on", async () => {
  const stack = await stackWith({ providers: ["spandrel/fixture"] });
  const { ok, text } = await stack.up(thing({ fault: "crash" }), FAILING);
  expect(ok).toBe(false);
  expect(text).toMatch(/crashed during ApplyResourceChange: it exited with status 2/);
  expect(text).toContain("panic: the fixture crashed while creating db");
  expect((await stack.up(thing({}))).actions).toEqual({ it: "create" });
});

test("Ctrl-C stops a slow create, whose object is recorded and then replaced", async () => {
  const stack = await stackWith({ providers: ["spandrel/fixture"] });
  let engine: ChildProcess;
  const running = stack.up(thing({ fault: "slow", sleepSeconds: 600 }), {
    ...FAILING,
    onStart: (child) => (engine = child),
  });
  await expect.poll(() => stack.takeCalls().length, { timeout: 120_000 }).toBe(1);
  engine.kill("SIGINT");
  expect((await running).text).toContain("Interrupted");

  expect(readdirSync(stack.objects)).toEqual([`${stack.resources().it.id}.json`]);
  expect((await stack.preview(thing({}))).actions).toEqual({ it: "replace" });
});

test("a provider that exits, hangs or is gone at start fails the run with the cause, and changes nothing", async () => {
  const script = `#!/bin/sh
case $MOOD in exit) echo "no licence" >&2; exit 7 ;; hang) exec sleep 600 ;; esac
exec "${fixtureBinary("fixture")}"\n`;
  const stack = await stackWith({});
  const binary = join(stack.dir, "terraform-provider-fixture");
  writeFileSync(binary, script);
  chmodSync(binary, 0o755);
  await stack.spandrel("add", "spandrel/fixture", "1.0.0", "--path", binary);
  await stack.up(thing({ zone: "a" }));
  const before = stack.resources().it;
  stack.takeCalls();
  const failure = async (env) => (await stack.up(thing({ zone: "b" }), { ...FAILING, env })).text;

  expect(await failure({ MOOD: "exit" })).toMatch(/did not start: it exited with status 7\..*no licence/s);
  expect(await failure({ MOOD: "hang", SPANDREL_START_TIMEOUT: "1" })).toContain("did not answer within 1 seconds");
  rmSync(binary);
  expect(await failure({})).toMatch(/the binary of fixture is missing: .*Run `spandrel install`/);
  expect((await stack.destroy(FAILING)).ok).toBe(false);

  expect(stack.resources().it).toMatchObject({ id: before.id, modified: before.modified, outputs: { zone: "a" } });
  expect(stack.takeCalls()).toEqual([]);
});
