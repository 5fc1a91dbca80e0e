// What a condition sees of an argument that is left to the provider's default.
import { expect, test } from "vitest";
import { fixtureUnderRules } from "../support/rules.js";

const DENIED = /^error: Replacement denied/;
const FORBIDDEN = /^error: Change forbidden/;

test("a guard sees SDKv2's defaults, and `replace` does not", async () => {
  const { given } = await fixtureUnderRules("legacy");
  const thing = await given("legacy_thing", { name: "a", enabled: false });
  for (const [outcome, edit, ...rules] of [
    [DENIED, { name: "b" }, "deny name if new.size == 1"],
    [DENIED, { name: "b" }, "deny name if !has(new.size)"],
    [/^update; forget name$/, { name: "b" }, "forget name if new.size == old.size"],
    [FORBIDDEN, { enabled: null }, "forbid enabled if new.enabled == true"],
    [DENIED, { name: "b" }, "allow name if new.size != 1", "deny name"],
    [/^replace$/, { name: "b" }, "keep name if has(new.value)"],
    [/^update$/, { enabled: null }, "replace enabled if new.enabled == true"],
  ])
    expect.soft(await thing.outcome(edit, ...rules), rules.join()).toMatch(outcome);
});

test("a `replace` does not get round a guard on what goes back to its default", async () => {
  const { given } = await fixtureUnderRules("azapi");
  const action = await given("azapi_resource_action", { type: "a@1", resource_id: "/r", when: "destroy" });
  const outcomeUnder = (guard) => action.outcome({ when: null, method: "PUT" }, guard, "replace method");
  expect(await outcomeUnder("forbid when")).toMatch(FORBIDDEN);
  expect(await outcomeUnder('forbid when if new.when == "apply"')).toMatch(FORBIDDEN);
  expect(await outcomeUnder('forbid when if new.when == "never"')).toBe("replace; replace method");
});

test("a guard that only a default and an unknown value can make hold is undecided", async () => {
  const { given } = await fixtureUnderRules("legacy");
  const thing = await given("legacy_thing", { name: "a" });
  const rule = "deny name if new.name != old.name && new.enabled == true";
  expect(await thing.outcome({ name: "?" }, rule)).toMatch(/undecided/);
});
