// Under `--run-program`, a refresh or a destroy applies aliases, and the steps that follow show only the new name.
import { appendFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { gated } from "../support/gate.js";
import { FAILING } from "../support/stack.js";
import { currentPulumi } from "../support/tools.js";
import { depotStack, server } from "../wrap/depot.js";
import { HOSTS } from "./pulumi-hosts.js";

const PUBLISHED = { ...HOSTS.wrap, open: (binary) => depotStack({ binary }) };
const exec = (stack, args, program, options?) =>
  gated(stack, [...args, "--yes"], program, { binary: currentPulumi(), ...options });

async function renamed({ open, declare, takeWrites }) {
  const stack = await open(currentPulumi());
  const program = (name, zone) => (sdks) =>
    void declare(sdks, name, { name: "db", zone }, { aliases: [{ name: "db" }] });
  await stack.up(program("db", "a"));
  appendFileSync(join(stack.dir, "spandrel.yaml"), "\nrules: [{ address: db, then: deny }]\n");
  takeWrites(stack);
  return { stack, program };
}

test("the gate sees the alias, whichever step applies it", async () => {
  const { stack, program } = await renamed(PUBLISHED);
  for (const [args, zone, headline, env] of [
    [["up", "--refresh", "--run-program"], "b", "Delete denied"],
    [["up", "--refresh", "--run-program"], "a", "Move denied"],
    [["destroy", "--refresh", "--run-program"], "a", "Move denied"],
    [["refresh"], "a", "Move denied", { PULUMI_RUN_PROGRAM: "true" }],
  ]) {
    const { status, text } = await exec(stack, args, program("orders", zone), { env });
    expect.soft([status, text], args.join(" ")).toEqual([1, expect.stringContaining(headline)]);
  }
  expect([stack.writes(), Object.keys(stack.resources())]).toEqual([[], ["db"]]);

  const allowed = await exec(stack, ["refresh", "--run-program"], program("orders", "a"), { allow: ["db"] });
  expect([allowed.status, Object.keys(stack.resources())], allowed.text).toEqual([0, ["orders"]]);
});

test.each(Object.keys(HOSTS))("%s: a plain refresh or destroy does not lead to the delete", async (host) => {
  const { stack, program } = await renamed(HOSTS[host]);
  const options = { ...FAILING, args: ["--run-program"] };
  const state = stack.stateText();
  for (const commands of [["destroy"], ["refresh", "destroy"]]) {
    writeFileSync(stack.stateFile, state);
    for (const command of commands) {
      const { text } = await stack[command]({ ...options, program: program("orders", "a") });
      if (command === "destroy") expect.soft(text, commands.join()).toContain("denied by a rule");
      if (host === "wrap" && commands.length === 1) expect.soft(text).toContain("add the new name first");
    }
  }
  expect(HOSTS[host].takeWrites(stack)).toEqual([]);
});

test("the gate sees the delete of an object that was only read", async () => {
  const stack = await PUBLISHED.open(currentPulumi());
  writeFileSync(join(stack.objects, "found.json"), JSON.stringify({ zone: "a" }));
  await stack.up(() => void server("db", {}, { id: "found" }));
  stack.rules("  - { resource: depot_server, then: deny }");
  const { status, text } = await exec(
    stack,
    ["up", "--refresh", "--run-program"],
    () => void server("db", { zone: "b" }),
  );
  expect([status, text, stack.writes()]).toEqual([1, expect.stringContaining("denied by a rule"), []]);
});

test("wrap takes a `get` of a guarded object for no refresh", async () => {
  const stack = await HOSTS.wrap.open(currentPulumi());
  appendFileSync(join(stack.dir, "spandrel.yaml"), "\nrules: [{ address: db, then: deny }]\n");
  const program = () => void server("seen", { zone: "a" }, { id: server("db", { zone: "a" }).id });
  for (const _ of ["first", "second"]) expect((await stack.up(program)).text).not.toContain("stack export");
  expect(Object.keys(stack.resources())).toEqual(["db", "seen"]);
});

test("wrap takes no refresh for a `get`, though the object's outputs are its inputs", async () => {
  const stack = await HOSTS.wrap.open(currentPulumi());
  writeFileSync(join(stack.objects, "found.json"), JSON.stringify({ zone: "a" }));
  await stack.up(() => void server("db", { zone: "a" }, { import: "found" }));
  expect(stack.resources().db.outputs).toEqual(stack.resources().db.inputs);
  appendFileSync(join(stack.dir, "spandrel.yaml"), "\nrules: [{ address: db, then: deny }]\n");

  const program = () => void server("orders", { zone: "a" }, { aliases: [{ name: "db" }] });
  const { text } = await stack.refresh({ ...FAILING, args: ["--run-program"], program });
  expect.soft(text).toContain("denied by a rule");
  await stack.destroy(FAILING);
  expect(stack.writes()).toEqual([]);
});
