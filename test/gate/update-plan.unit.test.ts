import { expect, test } from "vitest";
import { onlyDidLess } from "../../src/pulumi/gate/update-plan.js";

const leftOut = (urn) => ({ message: `error: expected resource operations for ${urn} but none were seen\n` });
const stepsOf = (ops) => ops.split(" ").map((op) => ({ op, urn: "a" }));
const REPLACEMENT = "create-replacement replace delete-replaced";

test("an update is complete only if it came to each resource whose step was left out", () => {
  const steps = [
    { op: "same", urn: "a" },
    { op: "update", urn: "b", old: { urn: "former b" } },
    { op: "refresh", urn: "c" },
  ];
  expect(onlyDidLess([leftOut("a"), leftOut("former b")], [], steps)).toBe(true);
  for (const errors of [[], [leftOut("a"), leftOut("c")], [leftOut("d")], [leftOut("a"), { message: "failed" }]])
    expect(onlyDidLess(errors, [], steps)).toBe(false);
});

test.each([
  [REPLACEMENT, "same", true],
  [REPLACEMENT, "update", true],
  [`${REPLACEMENT} delete-replaced`, "same delete-replaced", true],
  [REPLACEMENT, "create-replacement replace", false],
  [REPLACEMENT, "delete-replaced", false],
  ["same delete-replaced", "same", false],
])("an update that planned %s and did %s is complete: %s", (planned, done, isComplete) => {
  expect(onlyDidLess([leftOut("a")], stepsOf(planned), stepsOf(done))).toBe(isComplete);
});
