import { expect, test } from "vitest";
import { COMPUTED, secret } from "../../src/projection/property-value.js";
import { carry, changesOutputs } from "../../src/upgrade/forecast/carry.js";

const map = (object) => new Map(Object.entries(object));
const STORED = { id: "vpc-1234", cidr: "10.0.0.0/16", port: 80, tags: map({ env: "staging" }), note: null };
const source = (planned, stored = STORED) => ({ stored: map(stored), planned: map({ ...stored, ...planned }) });

test("an output that is new, or empty in another way, changes nothing for a dependent", () => {
  expect(changesOutputs(source({ region: "us-east-1", note: "" }))).toBe(false);
  expect(changesOutputs(source({ note: "set" }))).toBe(true);
});

test.each([
  ["an unchanged output", "vpc-1234", { port: 81 }, "vpc-1234"],
  ["a text around one", "arn:vpc-1234/*", { port: 81 }, "arn:vpc-1234/*"],
  ["a changed output", 80, { port: 81 }, 81],
  ["a part of one", ["staging", "x"], { tags: map({ env: "prod" }) }, ["prod", "x"]],
  [
    "a whole collection",
    map({ env: "staging" }),
    { tags: map({ env: "staging", a: "b" }) },
    map({ env: "staging", a: "b" }),
  ],
  ["a secret", secret("10.0.0.0/16"), { cidr: "10.1.0.0/16" }, secret("10.1.0.0/16")],
  ["what becomes unknown", map({ vpc: "vpc-1234", port: 80 }), { id: COMPUTED }, map({ vpc: COMPUTED, port: 80 })],
  ["a text around that", "arn:vpc-1234/*", { id: COMPUTED }, COMPUTED],
  ["a text around a changed output", "net 10.0.0.0/16", { cidr: "10.1.0.0/16" }, undefined],
  ["a value that is no output", "9f86d081", { port: 81 }, undefined],
])("an input that holds %s", (_, input, planned, expected) => {
  expect(carry(input, [source(planned)])).toEqual(expected);
});

test("a value that two outputs have, of which one changes, cannot be told", () => {
  expect(carry("logs", [source({ id: COMPUTED }, { id: "logs", bucket: "logs" })])).toBeUndefined();
});
