import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { FAILING, stackWith } from "../support/stack.js";

test("a refresh finds drift and loss, and private bytes and identity travel with the object", async () => {
  const stack = await stackWith({ providers: ["spandrel/fixture"] });
  const program = ({ fixture }) =>
    ["kept", "lost", "still"].map(
      (name) => new fixture.Thing(name, { name, value: "a", big: "0.1000000000000000000001" }).id,
    );
  const [kept, lost] = (await stack.up(program)).outputs;
  writeFileSync(
    join(stack.objects, `${kept}.json`),
    readFileSync(join(stack.objects, `${kept}.json`), "utf8").replace('"a"', '"drifted"'),
  );
  rmSync(join(stack.objects, `${lost}.json`));

  const refreshed = await stack.refresh();
  expect(refreshed.actions).toEqual({ kept: "update", lost: "delete", still: "same" });
  expect(stack.resources().kept.outputs).toMatchObject({ value: "drifted", big: "0.1000000000000000000001" });
  expect((await stack.up(program)).actions).toEqual({ kept: "update", lost: "create", still: "same" });

  stack.takeCalls();
  await stack.refresh();
  expect(stack.takeCalls().find(({ values }) => values.name === "kept")).toMatchObject({
    private: { writes: 2 },
    identity: { id: kept },
  });
});

test("objects come in by the import option, by `pulumi import` and by `get`, and none is written to", async () => {
  const stack = await stackWith({ providers: ["spandrel/legacy"] });
  const object = {
    size: 2,
    enabled: false,
    region: "south",
    password: "hush-imported",
    rule: [{ port: 80, rule_id: "rule-80" }],
  };
  for (const id of ["one", "two", "three"]) stack.drift(id, { id, name: id, ...object });
  const args = { size: 2, enabled: false, password: "hush-imported", rules: [{ port: 80 }] };

  // The command loads a language host, and conda-forge has only Python's.
  const project = join(stack.dir, "Pulumi.yaml");
  writeFileSync(project, readFileSync(project, "utf8").replace("nodejs", "python"));
  const imported = await stack.pulumi([
    "import",
    "legacy:index/thing:Thing",
    "two",
    "two",
    "--yes",
    "--skip-preview",
    "--generate-code=false",
    "--protect=false",
  ]);
  expect(imported.status, imported.text).toBe(0);
  expect(stack.resources().two.inputs).toEqual({
    ...args,
    // An alias in the very next run is then seen as a move.
    __urn: stack.resources().two.urn,
    name: "two",
    region: "south",
    password: expect.objectContaining({ ciphertext: expect.any(String) }),
  });

  const { actions, outputs } = await stack.up(({ legacy }) => {
    new legacy.Thing("one", args, { import: "one" });
    new legacy.Thing("two", { name: "two", ...args });
    return legacy.Thing.get("three", "three").rules;
  });
  expect(actions).toEqual({ one: "import", two: "same", three: "read" });
  expect(outputs).toMatchObject([{ port: 80, ruleId: "rule-80" }]);
  expect(stack.stateText()).not.toContain("hush-");

  const missing = await stack.up(({ legacy }) => void new legacy.Thing("four", args, { import: "four" }), FAILING);
  expect(missing.text).toContain("does not exist");
  expect(stack.takeCalls().filter(({ operation }) => operation !== "read")).toEqual([]);
});

test("state that this provider or this Spandrel cannot vouch for is refused, and left as it is", async () => {
  const stack = await stackWith({ providers: ["hashicorp/random 3.9.0"] });
  const program = ({ random }) => void new random.Password("it", { length: 8 });
  await stack.up(program);
  const original = stack.stateText();

  await stack.spandrel("add", "hashicorp/random", "3.1.0");
  expect((await stack.up(program, FAILING)).text).toContain("written by a newer version of the provider");
  await stack.spandrel("add", "hashicorp/random", "3.9.0");

  const withRecord = (record) => {
    const state = JSON.parse(original);
    state.checkpoint.latest.resources.at(-1).outputs.__spandrel = record;
    writeFileSync(stack.stateFile, JSON.stringify(state));
  };
  withRecord('{"format":2}');
  expect((await stack.destroy(FAILING)).text).toContain("from a newer Spandrel");
  withRecord(undefined);
  expect((await stack.refresh(FAILING)).text).toContain("was not written by Spandrel");
  expect(Object.keys(stack.resources())).toEqual(["it"]);
});
