import { expect, test } from "vitest";
import { secret } from "../../src/projection/property-value.js";
import { recover } from "../../src/pulumi/state/raw-state-delta.js";
import { stringifyExactJson } from "../../src/values/json.js";

function property(value) {
  if (Array.isArray(value)) return value.map(property);
  if (typeof value !== "object" || value === null || value.special) return value;
  return new Map(Object.entries(value).map(([key, item]) => [key, property(item)]));
}

const raw = (value) => secret(property({ replace: { raw: value } }));
const rebuilt = (ps, outputs, more = {}) =>
  stringifyExactJson(recover(property({ obj: { ps, ...more } }), property(outputs)));

test.each([
  [{}, { byteLength: 4, b64Url: secret("x"), __meta: "{}" }, '{"byte_length":4,"b64_url":"x"}'],
  [{ tags: { map: {} } }, { tags: { camelKey: "v" } }, '{"tags":{"camelKey":"v"}}'],
  [{ one: { plu: { i: { obj: {} } } }, none: { plu: {} } }, { one: { aB: 1 } }, '{"one":[{"a_b":1}],"none":[]}'],
  [{ l: { arr: { el: { 1: { num: {} } } } } }, { l: ["1", "9007199254740993"] }, '{"l":["1",9007199254740993]}'],
  [
    { gone: raw(null), any: raw({ type: "bool", value: true }) },
    { any: true },
    '{"any":{"type":"bool","value":true},"gone":null}',
  ],
])("the delta %j rebuilds %j", (ps, outputs, json) => expect(rebuilt(ps, outputs)).toBe(json));

test("an object's node renames and ignores outputs", () => {
  const more = { renamed: { thingId: "id" }, ignored: ["id"] };
  expect(rebuilt({}, { thingId: "a", id: "b" }, more)).toBe('{"id":"a"}');
});

test.each([
  [{}, { a: { secretKey: 1 } }],
  [{ a: { arr: { el: { 2: { obj: {} } } } } }, { a: [] }],
  [{ a: { map: {} } }, { a: "text" }],
  [{ a: { num: {} } }, { a: "twelve" }],
  [{ a: { asset: { kind: 0 } } }, { a: "x" }],
  [{ a: { newer: {} } }, { a: 1 }],
])("the delta %j does not fit %j", (ps, outputs) => {
  expect(() => rebuilt(ps, outputs)).toThrow(/^its output `a` does not fit its `__pulumi_raw_state_delta`$/);
});
