import fc from "fast-check";
import { expect, test } from "vitest";
import { changedLeaves } from "../../src/values/changes.js";
import { ANY, formatPath, parsePattern } from "../../src/values/path.js";
import { typeFromJson } from "../../src/values/type.js";
import { literal } from "../support/values.js";

const RULES = typeFromJson(["set", ["object", { port: "number", note: "string" }]]);
const paths = (before, after, type = undefined) =>
  changedLeaves(literal(before, type), literal(after, type)).map(({ path }) => formatPath(path));

test("changes are leaves, also inside what is added, removed or unknown", () => {
  expect(paths({ a: { b: 1, c: [1] }, d: null, e: { f: 1 } }, { a: null, d: { "x.y": 1 }, e: "?" })).toEqual([
    "a.b",
    "a.c[0]",
    'd["x.y"]',
    "e.f",
  ]);
  expect(paths({ a: null, b: "text" }, { a: [], b: { c: 1 } })).toEqual(["a", "b"]);
});

test("a set shows the members that changed, whatever their order", () => {
  const [a, b, c] = [1, 2, 3].map((port) => ({ port, note: "n" }));
  expect(paths([a, b, c], [c, a, b], RULES)).toEqual([]);
  expect(paths([a, b, c], [{ ...c, note: "x" }, a, b], RULES)).toEqual(["[0].note"]);
  expect(paths([a, b, c], [a, { ...c, note: "x" }], RULES)).toEqual(["[1].note", "[2].port", "[2].note"]);
  const many = Array.from({ length: 5000 }, (_, port) => ({ port, note: "n" }));
  expect(paths(many, many.with(4321, { port: 4321, note: "x" }), RULES)).toEqual(["[4321].note"]);
});

test("paths are read as users write them, and as they are printed", () => {
  expect(parsePattern('a[0].b["x.y"].*[*]["*"]')).toEqual(["a", 0, "b", "x.y", ANY, ANY, "*"]);
  for (const text of ["", "a.", ".a", "a[", "a[x]", 'a["x]', "a[0]b", "a..b"])
    expect(() => parsePattern(text), text).toThrow("is not a path");
  const step = fc.oneof(
    fc.nat(99),
    fc.string().filter((key) => !key.includes("\\")),
  );
  fc.assert(
    fc.property(fc.array(step, { minLength: 1 }), (path) => void expect(parsePattern(formatPath(path))).toEqual(path)),
    { seed: 1 },
  );
});
