// Each process of a run is ended while the provider is in the middle of each kind of write.
import type { ChildProcess } from "node:child_process";
import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { descendantsOf, isRunning } from "../support/processes.js";
import { FAILING, stackWith } from "../support/stack.js";

const RULES = `rules:
  - { resource: fixture_thing, change: zone, if: new.name == "kept", then: keep }
  - { resource: fixture_thing, change: zone, if: new.name == "forgotten", then: forget }`;
const PATIENTLY = { timeout: 120_000, interval: 100 };

/** Each round adds one thing and changes the four others, each in its own way. */
const program =
  (round) =>
  ({ fixture }) => {
    const mark = `r${round}`;
    for (let each = 1; each <= round; each++) new fixture.Thing(`new${each}`, { name: `new${each}` });
    new fixture.Thing("updated", { name: "updated", value: mark });
    new fixture.Thing("replaced", { name: "replaced", zone: mark });
    new fixture.Thing("kept", { name: "kept", zone: mark, value: mark });
    new fixture.Thing("forgotten", { name: "forgotten", zone: mark });
  };

const CHANGED = ["updated", "replaced", "kept", "forgotten"];

/** The things that hang in each operation. */
const HELD = {
  create: (round) => [`new${round}`, "replaced", "forgotten"],
  update: () => ["updated", "kept"],
  delete: () => ["replaced"],
};

const pidOf = (processes, pattern) => processes.find(({ command }) => pattern.test(command)).pid;
const FAULTS = {
  "the provider is killed": (_, below) => process.kill(pidOf(below, /terraform-provider-fixture/), "SIGKILL"),
  "the plugin is killed": (_, below) => process.kill(pidOf(below, /pulumi-plugin/), "SIGKILL"),
  "the engine is killed": (engine) => engine.kill("SIGKILL"),
  "Ctrl-C is pressed": async (engine, _, release) => {
    let said = "";
    engine.stderr.on("data", (text) => (said += text));
    engine.kill("SIGINT");
    await expect.poll(() => said, PATIENTLY).toContain("signalling cancellation to providers");
    release();
  },
};

const objectsOf = (stack) =>
  readdirSync(stack.objects)
    .filter((file) => file.endsWith(".json"))
    .map((file) => JSON.parse(readFileSync(join(stack.objects, file), "utf8")));

async function interrupt(stack, round, operation, fault) {
  const pause = join(stack.objects, "pause");
  const release = () => rmSync(pause, { force: true });
  writeFileSync(pause, "");
  let engine: ChildProcess;
  const onStart = (child) => (engine = child);
  // Only the engine's own log says when it has seen a Ctrl-C.
  const args = ["--logtostderr", "-v=4"];
  const running = stack.up(program(round), { ...FAILING, args, env: { FIXTURE_PAUSE: operation }, onStart });

  const calls = [];
  const held = () => {
    calls.push(...stack.takeCalls());
    return calls.filter((call) => call.operation === operation).map(({ values }) => values.name);
  };
  await expect.poll(held, PATIENTLY).toEqual(expect.arrayContaining(HELD[operation](round)));
  // The others finish first, so that the fault strikes at a known point.
  const finished = () =>
    Object.values(stack.resources())
      .filter(({ outputs: { name, zone, value } }) => name === `new${round}` || (zone ?? value) === `r${round}`)
      .map(({ outputs }) => outputs.name);
  const others = [`new${round}`, ...CHANGED].filter((name) => !HELD[operation](round).includes(name));
  await expect.poll(finished, PATIENTLY).toEqual(expect.arrayContaining(others));

  const below = descendantsOf(engine.pid);
  await fault(engine, below, release);
  const result = await running;
  await expect.poll(() => below.filter(({ pid }) => isRunning(pid)), PATIENTLY).toEqual([]);
  release();
  return { result, calls };
}

test.each(Object.keys(FAULTS))(
  "when %s during a create, an update or a delete, the next run converges",
  async (name) => {
    const stack = await stackWith({ providers: ["spandrel/fixture"], yaml: RULES });
    await stack.up(program(0));
    stack.takeCalls();

    for (const [index, operation] of Object.keys(HELD).entries()) {
      const round = index + 1;
      const { result, calls } = await interrupt(stack, round, operation, FAULTS[name]);
      expect(result.ok, operation).toBe(false);
      if (name === "the provider is killed") expect(result.text).toMatch(/crashed during .*ended by SIGKILL/);
      if (name === "the engine is killed") await stack.pulumi(["cancel", "--yes"]);

      await stack.up(program(round));
      calls.push(...stack.takeCalls());
      const deleted = calls.filter((call) => call.operation === "delete").map(({ values }) => values);
      expect(new Set(deleted.map(({ name, zone }) => `${name} ${zone}`)), operation).toEqual(
        new Set([`replaced r${round - 1}`]),
      );

      const objects = objectsOf(stack);
      const recorded = Object.values(stack.resources()).map(({ outputs }) => outputs);
      expect(objects.map(({ id }) => id)).toEqual(expect.arrayContaining(recorded.map(({ id }) => id)));
      // The old objects of the `forget` rule are all that the state does not know.
      const strays = objects.filter(({ id }) => !recorded.some((outputs) => outputs.id === id));
      expect(new Set(strays.map(({ name, zone }) => `${name} ${zone}`)), operation).toEqual(
        new Set(Array.from({ length: round }, (_, each) => `forgotten r${each}`)),
      );
    }
    expect((await stack.preview(program(3))).steps).toEqual([]);
  },
);
