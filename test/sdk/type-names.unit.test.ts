import fc from "fast-check";
import { expect, test } from "vitest";
import { projectPackage } from "../../src/projection/package.js";
import { readSchema } from "../../src/schema/read-schema.js";
import { keepTypeNames, nameTypes } from "../../src/sdk/type-names.js";

/** `{ a: { b: "x" } }` is a block `a` with a block `b`, which has an attribute `x`. */
function blockOf(tree) {
  if (typeof tree === "string") return { attributes: { [tree]: { type: "string", optional: true } } };
  const blocks = Object.entries(tree).map(([name, inner]) => [name, { nesting_mode: "single", block: blockOf(inner) }]);
  return { block_types: Object.fromEntries(blocks) };
}

const packageOf = (tree, typeNames = undefined) => {
  const schema = readSchema({ resource_schemas: { odd_thing: { block: blockOf(tree) } } });
  return projectPackage({ name: "odd", version: "1.0.0", schema, typeNames });
};

/** The name of the type at each path. */
function namesIn(pkg) {
  const below = ({ nested }, path) =>
    [...nested].flatMap(([key, type]) => [[path + key, type.name], ...below(type, `${path}${key}.`)]);
  return Object.fromEntries(below(nameTypes(pkg).resources[0][1], ""));
}

/** The new version as a fresh clone makes it, from the lock alone. */
function upgraded(old, tree) {
  const { types, split } = keepTypeNames(old, packageOf(tree));
  return { pkg: packageOf(tree, types), types, split };
}

const deep = (tree) => ({ a: { b: { c: tree } } });

test.each([
  ["a shallower one of its structure is added", deep({ d: "x" }), { ...deep({ d: "x" }), e: "x" }],
  ["two structures become equal", deep({ d: "x", e: "y" }), deep({ d: "x", e: "x" })],
  ["all that share it change alike", deep({ d: "x", e: "x" }), deep({ d: "y", e: "y" })],
  ["a new block would take its name", { a: { b: "x" } }, { a: { b: "x" }, a_b: "y" }],
])("a type keeps its name when %s", (_, before, after) => {
  const { pkg, split } = upgraded(packageOf(before), after);
  expect(namesIn(pkg)).toMatchObject(namesIn(packageOf(before)));
  expect(split).toEqual([]);
  expect(namesIn(upgraded(pkg, after).pkg)).toEqual(namesIn(pkg));
});

test("a shared type outlives the block that it is named for", () => {
  const { pkg, types } = upgraded(packageOf(deep({ d: "x", e: "x" })), deep({ e: "x" }));
  expect([namesIn(pkg)["a.b.c.e"], types]).toEqual(["ThingABCD", { "ThingABC.e": "ThingABCD" }]);
});

test("a place that no longer has the shared structure is reported, and what is below it keeps its name", () => {
  const { pkg, split } = upgraded(
    packageOf(deep({ d: { f: "x" }, e: { f: "x" } })),
    deep({ d: { f: "x" }, e: { f: "x", g: "y" } }),
  );
  expect(split).toEqual([{ place: "ThingABC.e", from: "ThingABCD", to: "ThingABCE" }]);
  expect(namesIn(pkg)).toMatchObject({ "a.b.c.d": "ThingABCD", "a.b.c.e.f": "ThingABCDF" });
});

test("an unchanged schema adds nothing to the lock", () => {
  const tree = deep({ d: "x", e: "x" });
  expect(upgraded(packageOf(tree), tree).types).toEqual({});
});

test("through any two upgrades, a path keeps its type's name unless that is reported", () => {
  const treeOf = (depth) => {
    const leaf = fc.constantFrom("x", "y");
    const keys = fc.constantFrom("a", "b", "a_b");
    return depth === 0 ? leaf : fc.oneof(leaf, fc.dictionary(keys, treeOf(depth - 1), { minKeys: 1 }));
  };
  const versions = fc.array(
    treeOf(3).map((tree) => ({ a: { b: tree } })),
    { minLength: 3, maxLength: 3 },
  );
  const holds = fc.property(versions, ([first, ...later]) => {
    let old = packageOf(first);
    for (const tree of later) {
      const { pkg, split } = upgraded(old, tree);
      const now = namesIn(pkg);
      const renamed = Object.entries(namesIn(old)).filter(([path, name]) => path in now && now[path] !== name);
      expect(renamed.length > 0).toBe(split.length > 0);
      expect(Object.values(now)).toEqual(expect.arrayContaining(split.map(({ from }) => from)));
      old = pkg;
    }
  });
  fc.assert(holds, { seed: 18, numRuns: 500 });
});
