// Options, secrets and nested flips under the real Pulumi CLI, on a provider whose schema the test changes.
import { expect, test } from "vitest";
import { stackWith } from "../support/stack.js";
import { addShapes, mimicVersion, timesIn } from "./parts.js";

const text = (name) => ({ name, type: "string", optional: true });
const block = (name, maxItems, ...fields) => ({ name, block: true, nesting: "list", maxItems, fields });
const fields = (outer, inner) => [block("rule", outer, text("note"), block("filter", inner, text("key")))];

const TOKEN = "mimic:index/thing:Thing";
const one = (note, key = "k") => ({ rule: { note, filter: { key } } });
const many = (note, key = "k") => ({ rules: [{ note, filters: [{ key }] }] });
const each = (names, action) => Object.fromEntries(names.map((name) => [name, action]));

async function stackAt(versions) {
  const stack = await stackWith({});
  const [first, ...later] = versions.map((version, index) => mimicVersion(stack.dir, `${index + 1}.0.0`, version));
  await stack.spandrel("add", "spandrel/mimic", "--path", first);
  const applied = () => stack.takeCalls().filter(({ operation }) => operation === "apply");
  return { stack, applied, upgrade: () => stack.spandrel("upgrade", "mimic", "--path", later.shift()) };
}

test("ignoreChanges works under either name, whichever the program and the stored inputs use", async () => {
  const { stack, applied, upgrade } = await stackAt([fields(1, 1), fields(0, 0)]);
  const paths = ["rule", "rules", "rule.note", "rules[0].note", "rules[*].note"];
  const cases = [
    ...paths.flatMap((path) => [one, many].map((form) => ({ path, form, sdk: true }))),
    // As any other language sends them: the engine itself copies these from the old inputs.
    ...["rule", "rules"].flatMap((path) => [one, many].map((form) => ({ path, form, sdk: false }))),
    { path: "rules[0].note", form: one, sdk: false },
  ];
  const names = cases.map((_, index) => `case${index}`);
  const before = ({ mimic }) => {
    for (const name of [...names, "control"]) new mimic.Thing(name, one("old"));
  };
  const after = ({ mimic, pulumi }) => {
    for (const [index, { path, form, sdk }] of cases.entries()) {
      const options = { ignoreChanges: [path] };
      if (sdk) new mimic.Thing(names[index], form("new"), options);
      else new pulumi.CustomResource(TOKEN, names[index], form("new"), options);
    }
    new mimic.Thing("control", many("new", "other"), { ignoreChanges: ["rule.note"] });
  };
  await stack.up(before);
  await upgrade();
  applied();

  await stack.up(after);
  expect(applied()).toHaveLength(1);
  const stored = stack.resources();
  for (const name of names) expect(stored[name].outputs).toMatchObject({ ...one("old"), ...many("old") });
  expect(stored.control.outputs).toMatchObject(many("old", "other"));
  expect((await stack.up(after)).actions).toEqual(each([...names, "control"], "same"));
});

test("what is secret under one name is secret under the other, also once the first is retired", async () => {
  const { stack, upgrade } = await stackAt([fields(1, 1), fields(0, 0)]);
  const program =
    (form, hidden) =>
    ({ mimic, pulumi }) => {
      const [[name, whole]] = Object.entries(form("hush1"));
      new mimic.Thing("whole", { [name]: pulumi.secret(whole) });
      new mimic.Thing("part", form("plain", pulumi.secret("hush2")));
      new mimic.Thing("bySdk", form("shown3"), { additionalSecretOutputs: [hidden] });
      new pulumi.CustomResource(TOKEN, "byEngine", form("shown4"), { additionalSecretOutputs: [hidden] });
    };
  const inTheClear = () => JSON.stringify(Object.values(stack.resources()).map(({ outputs }) => outputs));
  await stack.up(program(one, "rule"));
  await upgrade();

  const runs = [await stack.up(program(one, "rule"))];
  expect(stack.resources().part.outputs.rules[0].note).toBe("plain");
  expect(inTheClear()).not.toMatch(/hush|shown/);

  addShapes(stack.dir, { "mimic_thing.rule": "many", "mimic_thing.rule.filter": "many" });
  await stack.spandrel("install");
  runs.push(await stack.refresh());
  expect(inTheClear()).not.toMatch(/hush|shown/);
  runs.push(await stack.up(program(many, "rules")));
  expect(runs[2].steps).toEqual([]);
  expect(stack.stateText() + runs.map(({ text }) => text)).not.toContain("hush");
});

test("nested blocks widen, narrow and flip back, and every mix of names is no change", async () => {
  const single = [{ ...fields(1, 0)[0], nesting: "single", maxItems: 0 }];
  const { stack, applied, upgrade } = await stackAt([fields(1, 0), fields(0, 1), single]);
  const mixes = [
    { rule: { note: "n", filters: [{ key: "k" }] } },
    { rules: [{ note: "n", filter: { key: "k" } }] },
    one("n"),
    many("n"),
  ];
  const names = mixes.map((_, index) => `mix${index}`);
  const program =
    (choose) =>
    ({ mimic }) =>
      names
        .map((name, index) => new mimic.Thing(name, mixes[choose(index)]))
        .map(({ rule, rules }) => ({ rule, rules }));
  await stack.up(program(() => 0));
  await upgrade();
  applied();

  const item = { note: "n", filter: { key: "k" }, filters: [{ key: "k" }] };
  const outputs = names.map(() => ({ rule: item, rules: [item] }));
  expect((await stack.up(program((index) => index))).outputs).toEqual(outputs);
  await upgrade();
  const back = await stack.up(program((index) => 3 - index));
  expect(back).toMatchObject({ actions: each(names, "same"), outputs });
  expect(timesIn(back, "Use `rule`, a single item, instead of `rules`")).toBe(2);
  expect(applied()).toEqual([]);
});
