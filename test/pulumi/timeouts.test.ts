import { expect, test } from "vitest";
import { FAILING, stackWith } from "../support/stack.js";

test("customTimeouts reach both Go SDKs for each operation, and leave no diff", async () => {
  const stack = await stackWith({ providers: ["spandrel/fixture", "spandrel/legacy"] });
  const options = { customTimeouts: { create: "1m", update: "2m", delete: "3m" } };
  const program = (value) => (sdks) => {
    new sdks.fixture.Thing("new", { name: "new", value }, options);
    new sdks.legacy.Thing("old", { name: "old", value, timeouts: { create: "7m" } }, options);
  };
  await stack.up(program("a"));
  await stack.up(program("b"));
  expect((await stack.preview(program("b"))).steps).toEqual([]);
  await stack.destroy();

  const writes = stack.takeCalls().filter(({ operation }) => operation !== "read");
  for (const type of ["fixture_thing", "legacy_thing"]) {
    const seen = writes.filter((call) => call.type === type).map(({ operation, timeout }) => `${operation} ${timeout}`);
    expect(seen).toEqual(["create 1m0s", "update 2m0s", "delete 3m0s"]);
  }
});

test("a resource without timeouts of its own is stopped, but not at the cost of its neighbour", async () => {
  const stack = await stackWith({ providers: ["spandrel/legacy"] });
  const { text } = await stack.up(({ legacy }) => {
    new legacy.Bare("slow", { sleepSeconds: 250 }, { customTimeouts: { create: "2s" } });
    new legacy.Bare("patient", { sleepSeconds: 4 });
  }, FAILING);
  expect(text).toContain("Timed out after 2s");
  expect(stack.resources().patient.initErrors).toBeUndefined();
});
