// With PULUMI_PARALLEL_DIFF, the engine goes on to other resources while a `Diff` is under way.
import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { DiffResponseSchema } from "../../src/gen/pulumi_pb.js";
import { decode } from "../../src/rpc/codec.js";
import { FAILING } from "../support/stack.js";
import { currentPulumi } from "../support/tools.js";
import { server } from "../wrap/depot.js";
import { launchPlugin, struct, UNKNOWN } from "../wrap/engine.js";
import { HOSTS } from "./pulumi-hosts.js";

async function stackOn(host) {
  const stack = await HOSTS[host].open(currentPulumi());
  stack.env.PULUMI_PARALLEL_DIFF = "true";
  return stack;
}

test("wrap: a former dependent whose own Diff is under way is not deleted with its root", async () => {
  const stack = await stackOn("wrap");
  const root = (zone) => server("root", { zone }, { deleteBeforeReplace: true });
  const { outputs: zone } = await stack.up(() => server("former", { zone: root("a").id, note: "patient" }).zone);
  stack.takeCalls();

  // The Diff of `former` ends only after the root's delete, so the root waits until that Diff has begun.
  const { actions } = await stack.up(async () => {
    server("former", { zone, note: "patient" });
    const isDiffed = () => stack.takeCalls().some(({ method }) => method === "diff");
    await expect.poll(isDiffed, { timeout: 60_000 }).toBe(true);
    root("b");
  });
  expect([actions, stack.writes()]).toEqual([{ root: "replace", former: "same" }, ["delete root", "create root"]]);
});

test("bridge: the rules hold, and a former dependent does not answer that it must go", async () => {
  const { declare, takeWrites } = HOSTS.bridge;
  const stack = await stackOn("bridge");
  const program = (zone) => (sdks) => void ["db", "log", "web"].map((name) => declare(sdks, name, { zone }));
  await stack.up(program("a"));
  takeWrites(stack);

  // No fixture can hold a plan back, so the engine's calls are sent by hand.
  const { urn, id, inputs, outputs } = stack.resources().db;
  const launcher = join(stack.dir, ".spandrel/plugins/fixture/local/pulumi-resource-fixture");
  const plugin = await launchPlugin(launcher, stack.dir, stack.env);
  await plugin.configure();
  await plugin.call("Check", { urn, olds: struct(inputs), news: struct(inputs) });
  const question = {
    urn,
    id,
    olds: struct(outputs),
    oldInputs: struct(inputs),
    news: struct({ ...inputs, zone: UNKNOWN }),
  };
  expect(decode(DiffResponseSchema, await plugin.call("Diff", question)).replaces).toEqual([]);

  appendFileSync(
    join(stack.dir, "spandrel.yaml"),
    "\nrules: [{ resource: fixture_thing, change: zone, then: deny }]\n",
  );
  const { ok, text } = await stack.up(program("b"), FAILING);
  expect([ok, text, takeWrites(stack)]).toEqual([false, expect.stringContaining("denied by a rule"), []]);
});
