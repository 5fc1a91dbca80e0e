import { expect, test } from "vitest";
import { stackWith } from "../support/stack.js";

test("diffs name the leaves, and of a set only the members that changed", async () => {
  const stack = await stackWith({ providers: ["spandrel/legacy", "spandrel/fixture"] });
  const members = (...notes) => ["z", "m", "a"].map((key, index) => ({ key, note: notes[index] }));
  const rules = (...ports) => ports.map((port) => ({ port, description: `port ${port}` }));
  await stack.up(({ legacy, fixture }) => {
    new legacy.Thing("old", {
      name: "old",
      tags: { "a.b": "1", c: "2" },
      settings: { note: "x" },
      rules: rules(443, 80, 22),
    });
    new fixture.Nested("new", {
      sets: members(),
      setBlocks: members("1", "2", "3"),
      map: { one: { key: "k" } },
      single: { key: "k" },
    });
  });

  const changed = ({ legacy, fixture }) => {
    const edited = [...rules(443), { port: 80, description: "web" }, ...rules(22, 8080)];
    new legacy.Thing("old", {
      name: "old",
      tags: { "a.b": "9", c: "2" },
      network: { cidr: "10.0.0.0/8" },
      rules: edited,
    });
    new fixture.Nested("new", {
      sets: members().slice(0, 2),
      setBlocks: members("1", "two", "3"),
      map: { one: { key: "k", note: "n" } },
      single: { key: "k" },
    });
  };
  const { diffs, text } = await stack.preview(changed);
  expect(diffs.old).toEqual({
    'tags["a.b"]': "update",
    "settings.note": "delete",
    "settings.tier": "delete",
    "network.cidr": "add",
    "rules[1].description": "update",
    "rules[3].port": "add",
    "rules[3].description": "add",
  });
  expect(diffs.new).toEqual({
    "sets[2].key": "delete",
    "sets[2].mode": "delete",
    "setBlocks[1].note": "update",
    "map.one.note": "add",
  });
  expect(text).toContain('"port 80" => "web"');

  await stack.up(changed);
  expect((await stack.preview(changed)).steps).toEqual([]);
});

test("a member that the program gave twice does not make another look removed", async () => {
  const stack = await stackWith({ providers: ["spandrel/fixture"] });
  const withKeys =
    (...keys) =>
    ({ fixture }) =>
      void new fixture.Nested("it", { sets: keys.map((key) => ({ key })) });
  await stack.up(withKeys("stays", "stays", "goes"));
  const { text } = await stack.preview(withKeys("stays", "stays"));
  expect(text).toMatch(/- .*key *: "goes"/);
  expect(text).not.toMatch(/- .*"stays"/);
});

test("ignoreChanges holds against edits and drift: map keys, wildcards, and fields inside set members", async () => {
  const stack = await stackWith({ providers: ["spandrel/legacy"] });
  const ignoreChanges = ["name", "tags.owner", "rules[*].description", "settings.note", "tagz"];
  const program = (args) => (sdks) => new sdks.legacy.Thing("it", args, { ignoreChanges }).id;
  const rules = [
    { port: 80, description: "web" },
    { port: 22, description: "ssh" },
  ];
  const { outputs: id } = await stack.up(program({ name: "a", tags: { env: "dev" }, settings: { note: "n" }, rules }));
  const drifted = [
    { port: 22, description: "shell", rule_id: "rule-22" },
    { port: 80, description: "http", rule_id: "rule-80" },
  ];
  stack.drift(id, { tags: { env: "dev", owner: "ops" }, rule: drifted });
  expect((await stack.refresh()).actions).toEqual({ it: "same" });

  const edited = { name: "b", tags: { env: "dev" }, settings: { note: "other" }, rules: rules.toReversed() };
  const same = await stack.preview(program(edited));
  expect(same.actions).toEqual({ it: "same" });
  expect(same.text).toContain("`tagz` names nothing in this resource. Did you mean `tags`?");

  const updated = await stack.up(program({ ...edited, tags: { env: "prod" } }));
  expect(updated.diffs.it).toEqual({ "tags.env": "update" });
  expect(stack.resources().it.outputs).toMatchObject({
    name: "a",
    tags: { env: "prod", owner: "ops" },
    settings: { note: "n" },
    rules: [{ description: "http" }, { description: "shell" }],
  });
});

test("a preview passes unknowns through every kind of input, and knows what the provider knows", async () => {
  const stack = await stackWith({ providers: ["spandrel/fixture", "spandrel/legacy"] });
  const seen = [];
  const program = ({ fixture, legacy }) => {
    const { id } = new fixture.Thing("source", { name: "source" });
    const member = id.apply(() => ({ key: "k" }));
    const many = id.apply(() => [{ key: "k" }]);
    new fixture.Nested("members", {
      single: member,
      lists: [member],
      sets: [member],
      map: { a: member },
      singleBlock: member,
      listBlocks: [member],
      setBlocks: [member],
    });
    new fixture.Nested("wholes", { lists: many, sets: many, listBlocks: many, setBlocks: many });
    new fixture.Thing("dynamic", { name: "dynamic", payload: { id, list: [1, id] } });
    const rule = id.apply(() => ({ port: 1 }));
    const old = new legacy.Thing("old", {
      name: "old",
      value: id,
      settings: id.apply(() => ({})),
      rules: [rule],
      tags: { id },
    });
    for (const name of ["size", "value", "policy", "region"]) old[name].apply((value) => seen.push([name, value]));
  };

  expect(Object.values((await stack.preview(program)).actions)).toEqual(Array(5).fill("create"));
  expect(Object.fromEntries(seen)).toStrictEqual({ size: 1, policy: undefined });
  expect(stack.takeCalls()).toEqual([]);

  await stack.up(program);
  expect((await stack.preview(program)).steps).toEqual([]);
});

test("a map key that ends in a backslash is shown at its leaf if the engine can read that, else at its map", async () => {
  const stack = await stackWith({ providers: ["spandrel/legacy"] });
  const program =
    (value) =>
    ({ legacy }) => {
      new legacy.Thing("bare", { name: "bare", tags: { "C:\\": value } }, { replaceOnChanges: ["tags"] });
      new legacy.Thing("dotted", { name: "dotted", tags: { "a[b]\\": value } }, { replaceOnChanges: ["tags"] });
    };
  await stack.up(program("a"));
  expect((await stack.preview(program("b"))).diffs).toEqual({
    bare: { "tags.C:\\": "update-replace" },
    dotted: { tags: "update-replace" },
  });
});

test("a preview shows what the apply does: drift in a set, and a default that returns", async () => {
  const stack = await stackWith({ providers: ["spandrel/legacy"] });
  const program =
    (ports, size, options = {}) =>
    ({ legacy }) =>
      new legacy.Thing("it", { name: "it", size, rules: ports.map((port) => ({ port })) }, options).id;
  const shown = ({ text }) =>
    text.match(/^ *[-+~] +(port|size) *: .*/gm).map((line) => line.trim().replace(/ +/g, " "));
  const { outputs: id } = await stack.up(program([8443, 80], 2));
  stack.drift(id, { rule: [80, 8443, 22].map((port) => ({ port, rule_id: `rule-${port}` })) });
  expect(shown(await stack.refresh({ args: ["--diff"] }))).toEqual(["+ port : 22"]);

  expect(shown(await stack.preview(program([8443, 80], 2)))).toEqual(["- port : 22"]);
  const both = await stack.preview(program([8443, 80, 9000], 2, { replaceOnChanges: ["rules[*].description"] }));
  expect([both.actions.it, shown(both)]).toEqual(["update", ["- port : 22", "+ port: 9000"]]);
  expect(shown(await stack.preview(program([9000, 8443, 80], 2)))).toEqual(["~ port: 22 => 9000"]);

  const reset = await stack.preview(program([22, 80, 8443], undefined, { replaceOnChanges: ["size"] }));
  expect([reset.actions.it, shown(reset)]).toEqual(["replace", ["~ size: 2 => 1"]]);
});
