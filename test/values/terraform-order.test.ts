import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { fromJson, toJson } from "../../src/values/json.js";
import { fromMsgpack, toMsgpack } from "../../src/values/msgpack.js";
import { typeFromJson } from "../../src/values/type.js";
import { scratchDir, TEST_ENV, toolPath } from "../support/tools.js";
import { literal, plainOf } from "../support/values.js";

const STRINGS = [
  "b",
  "a b",
  "a",
  "",
  "A",
  'a"',
  "a\\",
  "a\n",
  "a\x01",
  "é",
  "\u00a0",
  "\u200b",
  "\uff5e",
  "😀",
  "~",
  null,
];
const NUMBERS = [10, 9, -1, -20, 0.5, 0.0001, 0.00001, 1e10, 9999999999, 123456789012, 1.5e-7, 0, null];
const inObjects = (values) => values.map((v) => ({ v }));
const SETS = [
  ["string", STRINGS],
  ["number", NUMBERS],
  ["bool", [null, true, false]],
  [["object", { v: "string" }], inObjects(STRINGS)],
  [["object", { v: "number" }], inObjects(NUMBERS)],
  [
    ["object", { z: "bool", a: "bool" }],
    [
      { z: false, a: true },
      { z: true, a: false },
      { z: true, a: true },
    ],
  ],
];

test("the members of a set are stored in the order in which OpenTofu lists them", () => {
  const input = `jsonencode([${SETS.map(([, members]) => `toset(jsondecode(${JSON.stringify(JSON.stringify(members))}))`)}])`;
  const printed = execFileSync(toolPath("tofu"), ["console"], {
    cwd: scratchDir(),
    env: TEST_ENV,
    input: `base64encode(${input})`,
  });
  const ours = SETS.map(([element, members]) => {
    const type = typeFromJson(["set", element]);
    return JSON.parse(toJson(fromJson(JSON.stringify(members), type), type));
  });
  expect(ours).toEqual(JSON.parse(Buffer.from(JSON.parse(printed), "base64").toString()));
});

test("on the wire, sets within sets are ordered too, and unknowns come last but for null", () => {
  const type = typeFromJson(["set", ["set", "string"]]);
  const sent = toMsgpack(literal([null, "?", ["a"], ["?", "b", "7"], []], type), type);
  expect(plainOf(fromMsgpack(sent, type))).toEqual([["7", "b", "?"], ["a"], [], "?", null]);
});
