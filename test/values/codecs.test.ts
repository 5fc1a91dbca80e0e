import fc from "fast-check";
import { expect, test } from "vitest";
import { equal, identical, setOf } from "../../src/values/equality.js";
import { fromJson, toJson } from "../../src/values/json.js";
import { fromMsgpack, toMsgpack } from "../../src/values/msgpack.js";
import { parseNumber, toDouble } from "../../src/values/number.js";
import { DYNAMIC, NUMBER, STRING, typeFromJson } from "../../src/values/type.js";
import { listOf, objectOf, UNKNOWN } from "../../src/values/value.js";
import { blockOf, literal, objectFor, optional } from "../support/values.js";

const hex = (bytes) => Buffer.from(bytes).toString("hex");
const key = fc.oneof(fc.constantFrom("__proto__", "constructor", "a.b", "1", '"'), fc.string());
const number = fc
  .tuple(fc.bigInt(), fc.integer({ min: -40, max: 40 }))
  .map(([digits, exponent]) => parseNumber(`${digits}e${exponent}`));

const { type: typeJson } = fc.letrec((tie) => ({
  type: fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom("string", "number", "bool"),
    fc.tuple(fc.constantFrom("list", "set", "map"), tie("type")),
    fc.tuple(fc.constant("tuple"), fc.array(tie("type"), { maxLength: 3 })),
    fc.tuple(fc.constant("object"), fc.array(fc.tuple(key, tie("type")), { maxLength: 3 }).map(Object.fromEntries)),
  ),
}));

function valuesOf(type, gaps) {
  const some = () => fc.array(valuesOf(type.element, gaps), { maxLength: 3 });
  const known = {
    string: () => fc.string({ unit: "grapheme" }).map((text) => text.normalize("NFC")),
    number: () => number,
    bool: () => fc.boolean(),
    list: () => some().map(listOf),
    set: () => some().map(setOf),
    map: () => fc.array(fc.tuple(key, valuesOf(type.element, gaps)), { maxLength: 3 }).map(objectOf),
    tuple: () => fc.tuple(...type.elements.map((element) => valuesOf(element, gaps))).map(listOf),
    object: () =>
      fc
        .tuple(...[...type.attributes].map(([name, item]) => valuesOf(item, gaps).map((value) => [name, value])))
        .map(objectOf),
  }[type.kind]();
  return fc.oneof({ arbitrary: known, weight: 5 }, fc.constantFrom(...gaps));
}

test.each([
  ["msgpack", toMsgpack, fromMsgpack, [null, UNKNOWN]],
  ["JSON", toJson, fromJson, [null]],
])("every value survives %s, with its type known or dynamic", (_, write, read, gaps) => {
  const typed = typeJson
    .map((json) => typeFromJson(json))
    .chain((type) => fc.tuple(fc.constant(type), valuesOf(type, gaps)));
  fc.assert(
    fc.property(typed, ([type, value]) => {
      expect(identical(read(write(value, type), type), value)).toBe(true);
      const dynamic = { kind: "dynamic", type, value };
      expect(identical(read(write(dynamic, DYNAMIC), DYNAMIC), dynamic)).toBe(true);
    }),
    { seed: 1, numRuns: 300 },
  );
});

test.each([
  ["7", "07"],
  ["9007199254740993", "d30020000000000001"],
  ["0.5", "cb3fe0000000000000"],
  ["0.1", `a3${hex("0.1")}`],
  ["9223372036854775808", `b3${hex("9223372036854775808")}`],
])("the number %s goes on the wire as Terraform sends it", (text, bytes) => {
  expect(hex(toMsgpack(parseNumber(text), NUMBER))).toBe(bytes);
});

test("a refined unknown is unknown, and a malformed value is an error that does not quote it", () => {
  expect(hex(toMsgpack(UNKNOWN, STRING))).toBe("d40000");
  expect(fromMsgpack(Buffer.from("c7030c8101c2", "hex"), STRING)).toBe(UNKNOWN);
  expect(() => fromJson('{"a":["hush"]}', typeFromJson(["map", ["list", "number"]]))).toThrow(
    /^a\[0\]: expected a number$/,
  );
  expect(() => fromMsgpack(Buffer.from(`a4${hex("hush")}00`, "hex"), STRING)).toThrow(/^malformed msgpack$/);
});

test("a list of blocks with a dynamic attribute travels as one dynamic tuple", () => {
  const block = blockOf({
    block_types: {
      item: { nesting_mode: "list", block: { attributes: { any: optional("dynamic"), text: optional() } } },
    },
  });
  const value = objectFor(block, { item: [{ any: 1 }, { any: "x" }] });
  const json = toJson(value, block.type);
  const typeOf = (any) => ["object", { any, text: "string" }];
  expect(JSON.parse(json).item).toEqual({
    type: ["tuple", [typeOf("number"), typeOf("string")]],
    value: [
      { any: 1, text: null },
      { any: "x", text: null },
    ],
  });
  expect(equal(fromJson(json, block.type), value)).toBe(true);
  expect(equal(fromMsgpack(toMsgpack(value, block.type), block.type), value)).toBe(true);
});

test("values compare as in Terraform", () => {
  const strings = typeFromJson(["set", "string"]);
  expect(equal(literal(["a", "b", "a"], strings), literal(["b", "a"], strings))).toBe(true);
  expect(equal(parseNumber("1.50"), parseNumber("15e-1"))).toBe(true);
  expect(equal(parseNumber("-0"), parseNumber("0"))).toBe(true);
  expect(equal(fromJson('"e\\u0301"', STRING), "\u00e9")).toBe(true);
  expect(equal(literal([]), null)).toBe(false);
  expect(equal(literal(["?"]), literal(["?"]))).toBe(false);
  expect(literal(["?", "?"], strings).items).toHaveLength(2);
});

test("only a number that one double stands for becomes that double", () => {
  const texts = ["0.1", "9007199254740991", "9007199254740992", "0.10000000000000000001"];
  expect(texts.map((text) => toDouble(parseNumber(text)))).toEqual([0.1, 9007199254740991, undefined, undefined]);
  expect(["1e5000", "0x10", "", "1,5"].map(parseNumber)).toEqual(Array(4).fill(undefined));
});
