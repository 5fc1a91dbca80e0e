// What a preview cannot know must not stop the update that follows it, nor hide a change from a rule.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { gated } from "../support/gate.js";
import { pulumi, stackWith } from "../support/stack.js";
import { currentPulumi, toolPath } from "../support/tools.js";
import { depotStack, server } from "../wrap/depot.js";

const UP = ["up", "--yes"];

test.each([
  ["oldest", () => toolPath("pulumi")],
  ["current", currentPulumi],
])("under the %s Pulumi, one run makes a server and what its provider puts on it", async (_, binary) => {
  const stack = await stackWith({
    providers: ["spandrel/fixture"],
    yaml: "max-deletes: 1",
    binary: binary(),
  });
  const program =
    (edition) =>
    ({ fixture }) => {
      const host = new fixture.Thing("host", { name: "host", zone: edition });
      const provider = new fixture.Provider("on-host", { endpoint: host.id });
      new fixture.Thing("db", { name: "db", value: edition }, { provider });
      new fixture.Thing("role", {}, { provider });
    };
  for (const edition of ["a", "b"]) {
    const { status, text } = await gated(stack, UP, program(edition), { binary: binary() });
    expect([status, stack.resources().db?.outputs.value], text).toEqual([0, edition]);
  }
});

test("a key that may leave with an old secret is forbidden, and an imported address is no typo", async () => {
  const stack = await depotStack();
  await stack.up(() => void server("db", { tags: pulumi.secret({ env: "prod", owner: "me" }) }));
  stack.rules("  - { resource: depot_server, change: tags.env, then: forbid }\n  - { address: found, then: deny }");
  writeFileSync(join(stack.objects, "found.json"), JSON.stringify({ zone: "a" }));
  stack.writes();
  const { status, text } = await gated(stack, UP, () => {
    server("db", { tags: { owner: "me" } });
    server("found", { zone: "a" }, { import: "found" });
  });
  expect([status, text, stack.writes()]).toEqual([1, expect.stringContaining("want of a value"), []]);
  expect(text).not.toContain("matches nothing");
});
