// The roads to a delete that only a current Pulumi SDK can take. docs/reference/guarded.md has them in its table.
import { appendFileSync, cpSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { gated } from "../support/gate.js";
import { FAILING, pulumi } from "../support/stack.js";
import { currentPulumi } from "../support/tools.js";
import { server } from "../wrap/depot.js";
import { expectOnlyOpenDeleted, guardYaml, SIDES } from "./cell.js";
import { HOSTS } from "./pulumi-hosts.js";

vi.hoisted(() => vi.stubEnv("TEST_NODE_SDK", "pulumi-current"));

/** Each gives a resource's options, before and after the edit. `leader` is replaced by the edit. */
const ROADS = {
  trigger: (edition) => ({ replacementTrigger: edition }),
  trigger_first: (edition) => ({ replacementTrigger: edition, deleteBeforeReplace: true }),
  with: (edition, leader) => ({ replaceWith: [leader(edition, false)] }),
  with_first: (edition, leader) => ({ replaceWith: [leader(edition, true)] }),
};
const ALL = Object.keys(ROADS);

async function applied(host, action, by) {
  const { open, type, declare, takeWrites } = HOSTS[host];
  const stack = await open(currentPulumi());
  const programOf = (taken) => (sdks) => {
    for (const road of ALL)
      for (const [at, side] of SIDES.entries()) {
        const leader = (zone, deleteBeforeReplace) =>
          declare(sdks, `leader_${at}_${road}`, { zone, tags: { side: "open" } }, { deleteBeforeReplace });
        const options = ROADS[road](taken.includes(road) ? "b" : "a", leader);
        declare(sdks, `${side}_${road}`, { zone: "a", tags: { side } }, options);
      }
  };
  await stack.up(programOf([]));
  const stored = stack.stateText();
  cpSync(stack.objects, `${stack.objects}.applied`, { recursive: true });
  appendFileSync(join(stack.dir, "spandrel.yaml"), `\n${guardYaml(type, action, by)}`);
  takeWrites(stack);

  function take(...taken: string[]) {
    writeFileSync(stack.stateFile, stored);
    cpSync(`${stack.objects}.applied`, stack.objects, { recursive: true });
    return programOf(taken);
  }
  const writes = () => takeWrites(stack);
  const deletes = () => writes().flatMap(([operation, name]) => (operation === "delete" ? name : []));
  return { stack, take, writes, deletes };
}

const exec = (stack, program) => gated(stack, ["up", "--yes"], program, { binary: currentPulumi() });

describe.each([
  ["bridge", "address", "condition"],
  ["wrap", "condition", "address"],
])("%s", (host, denyBy, forgetBy) => {
  test("deny: the gate lets nothing reach the service, and a plain run no denied delete", async () => {
    const { stack, take, writes, deletes } = await applied(host, "deny", denyBy);
    for (const road of ALL) {
      const program = take(road);
      const checked = await exec(stack, program);
      expect.soft([checked.status, checked.text], road).toEqual([1, expect.stringMatching(`--allow.*guarded_${road}`)]);
      expect.soft(writes(), road).toEqual([]);

      const plain = await stack.up(program, FAILING);
      expect.soft([plain.ok, plain.text], road).toEqual([false, expect.stringMatching(`ALLOW=.*guarded_${road}`)]);
      expect.soft(deletes(), road).not.toContain(`guarded_${road}`);
    }
  });

  test("forget: the object leaves the state, and its delete never reaches the service", async () => {
    const { stack, take, deletes } = await applied(host, "forget", forgetBy);
    const checked = await exec(stack, take(...ALL));
    expect(checked.status, checked.text).toBe(0);
    expectOnlyOpenDeleted(deletes(), ALL);

    await stack.up(take(...ALL));
    expectOnlyOpenDeleted(deletes(), ALL);
  });
});

test("the gate runs no beforeDelete hook of an object that a rule would forget", async () => {
  const { open, type, declare, takeWrites } = HOSTS.bridge;
  const stack = await open(currentPulumi());
  let runs = 0;
  const program = (zone) => (sdks) => {
    const hook = new pulumi.ResourceHook("empty-it", () => void runs++);
    declare(sdks, "guarded_it", { zone }, { hooks: { beforeDelete: [hook] } });
  };
  await stack.up(program("a"));
  appendFileSync(join(stack.dir, "spandrel.yaml"), `\n${guardYaml(type, "forget", "address")}`);
  takeWrites(stack);

  const { status, text } = await exec(stack, program("b"));
  expect([status, text]).toEqual([1, expect.stringContaining("`beforeDelete` hook would run")]);
  expect([runs, takeWrites(stack)]).toEqual([0, []]);
});

test.each(Object.keys(HOSTS))("%s: an alias beside a trigger is refused before it is stored", async (host) => {
  const { open, declare, takeWrites } = HOSTS[host];
  const stack = await open(currentPulumi());
  const program = (name, replacementTrigger) => (sdks) => {
    const inputs = { name: "db", zone: "a", tags: { key: pulumi.secret("hidden") } };
    declare(sdks, name, inputs, { aliases: [{ name: "db" }], replacementTrigger });
  };
  await stack.up(program("db", "a"));
  appendFileSync(join(stack.dir, "spandrel.yaml"), "\nrules: [{ address: db, then: deny }]\n");
  takeWrites(stack);

  const { ok, text } = await stack.up(program("orders", "b"), FAILING);
  expect([ok, text]).toEqual([false, expect.stringContaining("denied by a rule")]);
  expect([takeWrites(stack), Object.keys(stack.resources())]).toEqual([[], ["db"]]);
});

/** As where the passphrase was typed at a prompt, the `pulumi` that a plugin finds cannot decrypt. */
function withoutSecrets(stack) {
  const script = `#!/bin/sh\ncase "$*" in *--show-secrets*) exit 1;; esac\nexec '${currentPulumi()}' "$@"\n`;
  writeFileSync(join(stack.dir, "pulumi"), script, { mode: 0o755 });
  stack.env.PATH = `${stack.dir}:${stack.env.PATH}`;
}

test.each([
  ["an asset", () => ({ bootScript: new pulumi.asset.StringAsset("start") })],
  ["no inputs", () => ({})],
  ["a secret that cannot be read", () => ({ password: pulumi.secret("hidden") }), withoutSecrets],
])("wrap: so is one of a resource with %s", async (_, inputs, prepare?) => {
  const stack = await HOSTS.wrap.open(currentPulumi());
  prepare?.(stack);
  const program = (name, replacementTrigger) => () =>
    void server(name, inputs(), { aliases: [{ name: "db" }], replacementTrigger });
  await stack.up(program("db", "a"));
  appendFileSync(join(stack.dir, "spandrel.yaml"), "\nrules: [{ address: db, then: deny }]\n");
  stack.writes();

  const { ok, text } = await stack.up(program("orders", "b"), FAILING);
  expect([ok, text]).toEqual([false, expect.stringMatching(/denied by a rule.*its old inputs fit/s)]);
  expect([stack.writes(), Object.keys(stack.resources())]).toEqual([[], ["db"]]);
});

test("wrap: a condition on the new name stops the delete of a resource with an asset", async () => {
  const stack = await HOSTS.wrap.open(currentPulumi());
  const program = (name, replacementTrigger) => () => {
    const inputs = { zone: "a", bootScript: new pulumi.asset.StringAsset("start") };
    server(name, inputs, { aliases: [{ name: "db" }], replacementTrigger });
  };
  await stack.up(program("db", "a"));
  stack.rules('  - { address: orders, if: old.zone == "a", then: deny }\n');
  stack.writes();

  const { ok, text } = await stack.up(program("orders", "b"), FAILING);
  expect([ok, text]).toEqual([false, expect.stringContaining("denied by a rule")]);
  expect(stack.writes()).toEqual(["create orders"]);
});
