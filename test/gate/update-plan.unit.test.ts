import { expect, test } from "vitest";
import { onlyDidLess } from "../../src/pulumi/gate/update-plan.js";

const leftOut = (urn) => ({ message: `error: expected resource operations for ${urn} but none were seen\n` });

test("an update is complete only if it came to each resource whose step was left out", () => {
  const steps = [
    { op: "same", urn: "a" },
    { op: "update", urn: "b", old: { urn: "former b" } },
    { op: "refresh", urn: "c" },
  ];
  expect(onlyDidLess([leftOut("a"), leftOut("former b")], steps)).toBe(true);
  for (const errors of [[], [leftOut("a"), leftOut("c")], [leftOut("d")], [leftOut("a"), { message: "failed" }]])
    expect(onlyDidLess(errors, steps)).toBe(false);
});
