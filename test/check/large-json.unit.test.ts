import { expect, test } from "vitest";
import { parseJson } from "../../src/check/json-input.js";
import { parseLargeJson } from "../../src/check/large-json.js";

const WHOLE = String.raw` {"a": [1, {"b,": "]\"}", "c": "\\"}, [ ], { }], "é:": [null, 12345678901234567890], "__proto__": {"d": true}}
`;

test.each([0, 10, 30])("JSON that is read in pieces of %d bytes is what it is in one", (size) => {
  const parsed = parseLargeJson(Buffer.from(WHOLE), size);
  expect(JSON.stringify(parsed)).toContain('"__proto__":{"d":true}');
  expect(JSON.stringify(parsed).replace(/"[\da-f-]{36}(\d+)"/, "$1")).toContain("[null,12345678901234567890]");
  expect(parsed).toEqual(parseJson(WHOLE));
});

test("no plan that is cut short, or otherwise broken, passes for a whole one", () => {
  const cut = Array.from(WHOLE.trim(), (_, length) => WHOLE.trim().slice(0, length));
  for (const text of [...cut, "[1,]", "[1 2]", '{"a"}', "{1: 2}", '{"a": 1: 2}', "[1] [2]", '{"a": [1}]}', "[1],[2]"])
    expect(parseLargeJson(Buffer.from(text), 0), text).toBeUndefined();
});
