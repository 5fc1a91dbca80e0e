// Terraform 1.16 runs actions around a delete. Here 1.15 stands in for it, with 1.16's entry added to the plan's JSON.
import { expect, test } from "vitest";
import { appliedModule, ok, refused, requiring } from "../support/terraform.js";
import { toolPath } from "../support/tools.js";

test("a `forget` is refused if an action would run as though the object were destroyed", async () => {
  const module = await appliedModule("terraform", {
    "main.tf": `${requiring("fixture")}resource "fixture_thing" "db" { name = "db" }`,
    "spandrel.yaml": "rules: [{ resource: fixture_thing, then: forget }]",
  });
  function destroyWith(event) {
    const trigger = { triggering_resource_address: "fixture_thing.db", action_trigger_event: event };
    const entry = JSON.stringify([{ address: "action.fixture_ping.wipe", lifecycle_action_trigger: trigger }]);
    const real = `${toolPath("terraform")} "$@"`;
    module.write(
      "terraform",
      `#!/bin/sh\n[ "$1" = show ] || exec ${real}\n${real} | sed 's/^{/{"action_invocations":${entry},/'\n`,
    );
    return module.wrapped(["./terraform", "destroy", "-auto-approve"]);
  }
  for (const event of ["BeforeDestroy", "AfterDestroy"])
    refused(
      await destroyWith(event),
      "a rule forgets fixture_thing.db, but the engine would still run action.fixture_ping.wipe",
    );
  expect(module.read("terraform.tfstate")).toContain("fixture_thing");
  ok(await destroyWith("AfterCreate"));
  expect(module.takeLog()).toEqual([]);
});
