// Which removed objects are paired with which creates, on plans in the form of `show -json`.
import { expect, test } from "vitest";
import { linesOf } from "../../src/check/moves/statements.js";
import { renderMoves } from "../../src/check/moves/text.js";
import { readPulumiPreview } from "../../src/pulumi/preview/read-preview.js";
import { created, read, removed, replaced, unchanged } from "../check/plans.js";
import { scratchDir } from "../support/tools.js";
import { configured, referring } from "./plans.js";

function movesOf(plan) {
  const { code, notes } = renderMoves(plan, []);
  const pairs = [...code.matchAll(/from = (.*)\n {2}to {3}= (.*)/g)].map(([, from, to]) => `${from} > ${to}`);
  return { pairs, code, notes: notes.join("\n") };
}
const movesIn = (entries, root = {}) => movesOf(read(configured(entries, root)));

const oldBucket = (at, name) => removed(at, { id: name, bucket: name });
const newBucket = (at, name) => created(at, { bucket: name }, { after_unknown: { id: true } });
const oldSetting = (at, bucket, parent = "x_bucket.a") =>
  removed(at, { id: bucket, bucket, status: "on" }, { dependsOn: [parent] });
const newSetting = (at) => created(at, { status: "on" }, { after_unknown: { id: true, bucket: true } });

const EACH = {
  ...referring("x_setting.a", { bucket: ["each.value.id", "each.value"] }),
  for_each_expression: { references: ["x_bucket.a"] },
};
const KEYED = referring("x_setting.a", { bucket: ["x_bucket.a", "each.key"] });

test.each([
  ["each.value", EACH],
  ["each.key", KEYED],
])("a setting follows its bucket by %s, and not a bucket that is really new", (_, setting) => {
  const { pairs, notes } = movesIn(
    [
      ...["q", "p", "gone"].flatMap((name, at) => [
        oldBucket(`x_bucket.a[${at}]`, name),
        oldSetting(`x_setting.a[${at}]`, name),
      ]),
      ...["p", "q", "new"].flatMap((name) => [
        newBucket(`x_bucket.a["${name}"]`, name),
        newSetting(`x_setting.a["${name}"]`),
      ]),
    ],
    { resources: [setting] },
  );
  expect(pairs).toEqual([
    'x_bucket.a[0] > x_bucket.a["q"]',
    'x_setting.a[0] > x_setting.a["q"]',
    'x_bucket.a[1] > x_bucket.a["p"]',
    'x_setting.a[1] > x_setting.a["p"]',
  ]);
  expect(notes).toContain('x_bucket.a[2]: the nearest is x_bucket.a["new"], which differs in `bucket`.');
  expect(notes).toContain('x_setting.a[2]: the nearest is x_setting.a["new"], which differs in `bucket`.');
});

test.each([["x_bucket.b.id"], ["local.bucket"]])(
  "the only setting is not moved to another bucket by %s",
  (reference) => {
    const entries = (name) => [
      oldBucket("x_bucket.a", "logs"),
      oldSetting("x_setting.a", "logs"),
      newBucket("x_bucket.b", name),
      newSetting("x_setting.b"),
    ];
    const root = { resources: [referring("x_setting.b", { bucket: [reference] })] };
    expect(movesIn(entries("media"), root).pairs).toEqual([]);
    expect(movesIn(entries("logs"), root).pairs).toEqual(["x_bucket.a > x_bucket.b", "x_setting.a > x_setting.b"]);
  },
);

test("a setting that goes from a bucket which stays to a new one is another object", () => {
  const entries = [
    unchanged("x_bucket.a", { id: "logs" }),
    oldSetting("x_setting.a", "logs"),
    newBucket("x_bucket.b", "media"),
    newSetting("x_setting.b"),
  ];
  expect(movesIn(entries, { resources: [referring("x_setting.b", { bucket: ["x_bucket.b.id"] })] }).pairs).toEqual([]);
});

test("a reference to the next instance is not taken for one to the same index", () => {
  const names = ["p", "q", "r"];
  const entries = names.flatMap((name, at) => [
    oldBucket(`x_bucket.a[${at}]`, name),
    newBucket(`x_bucket.b[${at}]`, name),
    oldSetting(`x_setting.a[${at}]`, names[(at + 1) % 3]),
    newSetting(`x_setting.b[${at}]`),
  ]);
  const root = { resources: [referring("x_setting.b", { bucket: ["x_bucket.b", "count.index"] })] };
  expect(movesIn(entries, root).pairs).toEqual(["x_bucket.a > x_bucket.b", "x_setting.a > x_setting.b"]);
});

test("twins are told apart by what uses them", () => {
  const user = (name, id) =>
    replaced(`x_pet.${name}`, { length: id }, {}, [["length"]], {
      after_unknown: { length: true },
      dependsOn: [`x_number.${name}`],
    });
  const twins = [
    ...[
      ["first", "3"],
      ["second", "4"],
    ].map(([name, id]) => removed(`x_number.${name}`, { id, max: 5 })),
    ...["alpha", "beta"].map((name) => created(`x_number.${name}`, { max: 5 })),
  ];
  const resources = [
    referring("x_pet.first", { length: ["x_number.beta.result"] }),
    referring("x_pet.second", { length: ["x_number.alpha.result"] }),
  ];
  expect(movesIn([...twins, user("first", 3), user("second", 4)], { resources }).pairs).toEqual([
    "x_number.first > x_number.beta",
    "x_number.second > x_number.alpha",
  ]);
  expect(movesIn(twins)).toMatchObject({
    pairs: [],
    notes: expect.stringContaining("which of x_number.alpha, x_number.beta"),
  });
});

test("twins are told apart by a user that has moved with them, and not by their indexes", () => {
  const entries = ["shop", "blog"].flatMap((host, at) => [
    removed(`module.a[${at}].x_key.k`, { id: host }),
    removed(`module.a[${at}].x_cert.c`, { host, key: "pem" }, { dependsOn: ["module.a.x_key.k"] }),
    created(`module.b[${1 - at}].x_key.k`, {}),
    created(`module.b[${1 - at}].x_cert.c`, { host }, { after_unknown: { key: true } }),
  ]);
  const module_calls = { b: { module: { resources: [referring("x_cert.c", { key: ["x_key.k.pem"] })] } } };
  expect(movesIn(entries, { module_calls }).pairs).toEqual(["module.a[0] > module.b[1]", "module.a[1] > module.b[0]"]);
});

const oldModule = (at, name) => [
  oldBucket(`${at}.x_bucket.a`, name),
  removed(`${at}.x_key.a`, { id: `key-${name}`, bits: 8 }),
];
const newModule = (at, name) => [newBucket(`${at}.x_bucket.a`, name), created(`${at}.x_key.a`, { bits: 8 })];

test("an object with no name goes with its module, and a module that moved whole is one block", () => {
  const entries = [
    ...oldModule("module.a", "p"),
    ...oldModule("module.b", "q"),
    ...newModule('module.c["q"]', "q"),
    ...newModule("module.d", "p"),
  ];
  expect(movesIn(entries).pairs).toEqual(["module.a > module.d", 'module.b > module.c["q"]']);
  const other = movesIn([...oldModule("module.a", "p"), ...newModule("module.b", "q")]);
  expect(other).toMatchObject({ pairs: [], notes: expect.stringContaining("that module have other names") });
});

/** Only the certificate for the host differs between clusters. The authority and its key are alike in all. */
const oldCluster = (at, host, entry = removed) => [
  entry(`${at}.x_cert.host`, { host }),
  entry(`${at}.x_cert.ca`, { role: "ca", key: "pem" }, { dependsOn: ["module.c.x_key.ca"] }),
  entry(`${at}.x_key.ca`, { id: host }),
  entry(`${at}.module.inner.x_token.t`, { id: `token-${host}`, length: 6 }),
];
const newCluster = (at, host) => [
  created(`${at}.x_cert.host`, { host }),
  created(`${at}.x_cert.ca`, { role: "ca" }, { after_unknown: { key: true } }),
  created(`${at}.x_key.ca`, {}),
  created(`${at}.module.inner.x_token.t`, { length: 6 }),
];
const CLUSTERS = {
  module_calls: { c: { module: { resources: [referring("x_cert.ca", { key: ["x_key.ca.pem"] })] } } },
};

test("the keys of a cluster that is retired do not go to one that is new", () => {
  const swapped = [...oldCluster("module.c[1]", "gone"), ...newCluster('module.c["new"]', "new")];
  const beside = movesIn(
    [...oldCluster("module.c[0]", "p"), ...newCluster('module.c["p"]', "p"), ...swapped],
    CLUSTERS,
  );
  expect(beside.pairs).toEqual(Array(4).fill(expect.stringMatching(/^module.c\[0\](.*) > module.c\["p"\]\1$/)));
  expect(movesIn([...oldCluster("module.c[0]", "p", unchanged), ...swapped], CLUSTERS).pairs).toEqual([]);
  // With no other cluster to compare, the host may just have been edited.
  expect(movesIn(swapped, CLUSTERS).notes).toMatch(/Make sure that.*module.c\[1\].x_key.ca to/s);
});

test("a name stays in the comment above its alias", () => {
  const [from, to] = ["a", "b\u2028run()"].map((name) => `urn:pulumi:dev::p::x:s3:Bucket::${name}`);
  expect(linesOf({ from, to })[0]).toBe('// "b\\u2028run()" (x:s3:Bucket)');
});

test.each([
  ["is still declared", [], { module_calls: { a: { module: {} } } }],
  ["loses an object", [removed("module.a.x_other.a")], {}],
  ["goes to one that holds something", [unchanged("module.b.x_other.a")], {}],
])("a module that %s gets a block for each object", (_, more, root) => {
  expect(movesIn([...oldModule("module.a", "p"), ...newModule("module.b", "p"), ...more], root).pairs).toEqual([
    "module.a.x_bucket.a > module.b.x_bucket.a",
    "module.a.x_key.a > module.b.x_key.a",
  ]);
});

test("a reference is followed through an output and a variable", () => {
  const names = ["p", "q"];
  const entries = names.flatMap((name, at) => [
    oldBucket(`x_bucket.a[${at}]`, name),
    oldSetting(`x_setting.a[${at}]`, name),
    newBucket(`module.store["${name}"].x_bucket.it`, name),
    newSetting(`module.rules["${name}"].x_setting.it`),
  ]);
  const module_calls = {
    store: { module: { outputs: { id: { expression: { references: ["x_bucket.it.id", "x_bucket.it"] } } } } },
    rules: {
      expressions: { id: { references: ["module.store", "each.key"] } },
      module: { resources: [referring("x_setting.it", { bucket: ["var.id"] })] },
    },
  };
  expect(movesIn(entries, { module_calls }).pairs).toContain('x_setting.a[1] > module.rules["q"].x_setting.it');
});

test.each([
  ['{"A":["x"],"B":[1,2],"Sid":""}', '{\n  "B": [2, 1],\n  "A": "x"\n}\n', true],
  ["<a>\n  <b/>\n</a>", "<a><b/></a>", true],
  ['[{"E":"Allow","R":"a"},{"E":"Deny","R":"b"}]', '[{"E":"Allow","R":"b"},{"E":"Deny","R":"a"}]', false],
  ["two words", "twowords", false],
])("the policy %j is %j: %s", (before, after, isSame) => {
  const { pairs } = movesIn([removed("x_policy.a", { policy: before }), created("x_policy.b", { policy: after })]);
  expect(pairs).toEqual(isSame ? ["x_policy.a > x_policy.b"] : []);
});

test("no reason shows a value", () => {
  const { notes } = movesIn([
    removed("x_db.a", { tags: { hush: "hush1" } }),
    created("x_db.b", { tags: { hush: "hush2" } }),
  ]);
  expect(notes).toContain("differs in `tags`");
  expect(notes).not.toContain("hush");
});

test("a shifted count gets no block, and an ordinary replacement no word", () => {
  const edit = (at, from, to) => replaced(`x_db.a[${at}]`, { name: from }, { name: to }, [["name"]]);
  const { pairs, notes } = movesIn([edit(1, "b", "c"), removed("x_db.a[2]", { name: "c" })]);
  expect(pairs).toEqual([]);
  expect(
    notes.match(/A `count` has shifted: the object at `x_db.a\[2\]` is what `x_db.a\[1\]`.*`for_each`/g),
  ).toHaveLength(2);
  expect(movesIn([edit(0, "a", "y"), edit(1, "b", "z")]).notes).toContain("nothing to move");
});

test("thousands of settings that differ only by their reference are all paired", () => {
  const entries = Array.from({ length: 2000 }, (_, at) => [
    oldBucket(`x_bucket.a[${at}]`, `b${at}`),
    oldSetting(`x_setting.a[${at}]`, `b${at}`),
    newBucket(`x_bucket.a["b${at}"]`, `b${at}`),
    newSetting(`x_setting.a["b${at}"]`),
  ]).flat();
  const { pairs } = movesIn(entries, { resources: [EACH] });
  expect(pairs.filter((pair) => /\[(\d+)\] > .*"b\1"/.test(pair))).toHaveLength(4000);
});

test("under Pulumi a made-up name is no difference, and a renamed component needs one alias", async () => {
  const urn = (types, name) => `urn:pulumi:dev::p::${types}::${name}`;
  const stepsOf = (op, name, suffix) => {
    const [site, bucket] = [urn("my:index:Site", name), urn("my:index:Site$x:s3:Bucket", `${name}-files`)];
    const inputs = { bucket: `${name}-files-${suffix}` };
    const custom = { custom: true, parent: site, inputs, ...(op === "delete" && { id: inputs.bucket }) };
    return [
      { urn: site, type: "my:index:Site" },
      { ...custom, urn: bucket, type: "x:s3:Bucket" },
      {
        ...custom,
        urn: urn("my:index:Site$x:s3:Policy", `${name}-policy`),
        type: "x:s3:Policy",
        dependencies: [bucket],
      },
    ].map((state) => ({ op, urn: state.urn, [op === "delete" ? "oldState" : "newState"]: state }));
  };
  const preview = {
    steps: [...stepsOf("create", "www", "1a2b3c4"), ...stepsOf("delete", "web", "9f8e7d6")],
    changeSummary: {},
  };
  const plan = await readPulumiPreview(preview, "preview", { dir: scratchDir(), ruleSets: [], allowed: [] });
  expect(movesOf(plan).code).toBe('// "www" (my:index:Site)\naliases: [{ name: "web" }]');
});
