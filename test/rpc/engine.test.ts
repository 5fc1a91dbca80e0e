import { expect, test } from "vitest";
import { FAILING, stackWith } from "../support/stack.js";

test("the engine records a half-made resource whose state is far larger than Node's usual limit on headers", async () => {
  const stack = await stackWith({ providers: ["spandrel/fixture"] });
  const value = "large ".repeat(200_000);
  const program = ({ fixture }) => new fixture.Thing("it", { name: "it", value, fault: "create-halfway" }).id;

  expect((await stack.up(program, FAILING)).ok).toBe(false);
  expect(stack.resources().it.outputs.value === value).toBe(true);
});
