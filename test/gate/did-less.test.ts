// Pulumi fails an update that leaves out a step of its plan, whether the step was not needed or was never come to.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { gated } from "../support/gate.js";
import { pulumi } from "../support/stack.js";
import { currentPulumi } from "../support/tools.js";
import { depotStack, server } from "../wrap/depot.js";

const COMPLETE = "The update is complete";

async function applied(program) {
  const stack = await depotStack({ binary: currentPulumi() });
  await stack.up(program);
  stack.rules("  - { address: db, then: deny }");
  stack.writes();
  return stack;
}

test("an update is complete if a planned replacement was not needed", async () => {
  const program = (zone) => () => void server("cache", { zone: server("web", { zone }).address.apply(() => "a") });
  const stack = await applied(program("a"));
  const { status, text } = await gated(stack, ["up", "--yes"], program("b"), { binary: currentPulumi() });
  expect([status, text]).toEqual([0, expect.stringContaining(COMPLETE)]);
  expect(stack.writes()).toEqual(["create web", "delete web"]);
});

test("one that is cancelled before a replacement's delete is not", async () => {
  const stack = await applied(() => void server("web", { zone: "a" }));
  const [binary, pid, log] = ["pulumi", "up.pid", "up.log"].map((name) => join(stack.dir, name));
  const script = `[ "$1" = up ] && echo $$ > '${pid}' && exec '${currentPulumi()}' "$@" > '${log}'`;
  writeFileSync(binary, `#!/bin/sh\n${script}\nexec '${currentPulumi()}' "$@"\n`, { mode: 0o755 });
  const program = () =>
    void server("web", { zone: "b" }).id.apply(async () => {
      if (pulumi.runtime.isDryRun()) return;
      process.kill(Number(readFileSync(pid, "utf8")), "SIGINT");
      await vi.waitUntil(() => readFileSync(log, "utf8").includes("cancelling"), { timeout: 120_000 });
    });
  const { status, text } = await gated(stack, ["up", "--yes"], program, { binary });
  expect([status, text]).toEqual([expect.toSatisfy((code) => code !== 0), expect.not.stringContaining(COMPLETE)]);
  expect(stack.writes()).toEqual(["create web"]);
});
