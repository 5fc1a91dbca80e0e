// One small case of each kind of disagreement that test/fidelity has found.
import { expect, test } from "vitest";
import { forcedPaths } from "../../src/lifecycle/forced.js";
import { proposedState } from "../../src/lifecycle/proposed.js";
import { COMPUTED } from "../../src/projection/property-value.js";
import { objectShape } from "../../src/projection/shape.js";
import { toConfig } from "../../src/projection/to-config.js";
import { blockOf, computed, objectFor, optional, plainOf } from "../support/values.js";

test("of two members that could continue a prior one, the first in Terraform's order does", () => {
  const attributes = { mode: optional("string", { computed: true }), serial: computed() };
  const block = blockOf({ block_types: { set: { nesting_mode: "set", block: { attributes } } } });
  const prior = objectFor(block, { set: [{ mode: "auto", serial: "1" }] });
  const proposed = proposedState(block, prior, objectFor(block, { set: [{}, { mode: "auto" }] }));
  expect(plainOf(proposed).set).toEqual([{}, { mode: "auto", serial: "1" }]);
});

test("a single block that is unknown is sent as one whose arguments are", () => {
  const single = (block) => ({ nesting_mode: "single", block });
  const inner = single({ attributes: { note: optional() } });
  const outer = single({ attributes: { key: optional(), serial: computed() }, block_types: { inner } });
  const { config } = toConfig(objectShape(blockOf({ block_types: { outer } })), new Map([["outer", COMPUTED]]));
  expect(plainOf(config)).toEqual({ outer: { key: "?", inner: { note: "?" } } });
});

test("a path that the provider marks forces replacement when its block comes or goes, even if it is null", () => {
  const block = blockOf({
    block_types: { list: { nesting_mode: "list", block: { attributes: { key: optional() } } } },
  });
  const [one, two] = [[{}], [{}, {}]].map((list) => objectFor(block, { list }));
  const marked = [0, 1].map((index) => ["list", index, "key"]);
  expect(forcedPaths(block, one, two, marked)).toEqual([marked[1]]);
  expect(forcedPaths(block, two, one, marked)).toEqual([marked[1]]);
});
