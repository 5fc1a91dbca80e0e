import { expect, test } from "vitest";
import { fixtureUnderRules } from "../support/rules.js";
import { plainOf } from "../support/values.js";

const operations = (calls) => calls.map(({ operation }) => operation);
const SAME_KIND = 'keep type if new.when == "destroy" && old.type.split("@")[0] == new.type.split("@")[0]';

test("keep records a value, sends nothing for it, and the delete uses it", async () => {
  const { given } = await fixtureUnderRules("azapi");
  const action = await given("azapi_resource_action", {
    type: "a@1",
    resource_id: "/r",
    when: "destroy",
    body: { x: 1 },
  });

  const alone = await (await action.plan({ type: "a@2" }, SAME_KIND)).apply();
  expect(alone).toMatchObject({ errors: [], calls: [], state: { type: "a@2" } });
  expect(await alone.destroyed()).toMatchObject([{ operation: "delete" }, { operation: "action", api_version: "2" }]);

  const beside = await (await action.plan({ type: "a@2", method: "DELETE" }, SAME_KIND)).apply();
  expect(beside).toMatchObject({ errors: [], state: { type: "a@2", method: "DELETE" } });
  expect(beside.calls).toMatchObject([{ operation: "update", prior: { type: "a@2", method: "POST" } }]);

  const inBody = await (await action.plan({ body: { x: 2, y: "new" } }, "keep body.x")).apply();
  expect(inBody.calls).toMatchObject([{ prior: { body: { x: 2 } }, values: { body: { x: 2, y: "new" } } }]);

  expect(await action.outcome({ type: "b@1" }, SAME_KIND)).toBe("replace");
  expect(await action.outcome({ type: "a@2", action: "stop" }, SAME_KIND)).toBe("replace");
  expect(await action.outcome({ type: "?", action: "stop" }, SAME_KIND)).toBe("replace");
  expect(await action.outcome({ type: "?", when: "apply" }, SAME_KIND)).toBe("replace");

  const waiting = await action.plan({ type: "?" }, SAME_KIND);
  expect(waiting).toMatchObject({ summary: "update; undecided type", planned: { type: "?", id: "/r" } });
  expect(await waiting.apply()).toMatchObject({ calls: [], errors: [{ summary: "A rule is still undecided" }] });
  expect(await action.outcome({ type: "?" }, "keep type")).toBe("update; keep type");
  expect(await action.outcome({ type: "a@2", when: "?" }, SAME_KIND)).toBe("update; undecided type");
});

test("what the provider works out from a kept value is kept with it", async () => {
  const { given } = await fixtureUnderRules("fixture");
  const thing = await given("fixture_thing", { name: "a", tags: { a: "1", b: "1" } });

  const alone = await (await thing.plan({ tags: { a: "2", b: "1" } }, "keep tags.a", "deny *")).apply();
  expect(alone).toMatchObject({ errors: [], calls: [], state: { tags_all: { a: "2", b: "1" } } });

  const beside = await (await thing.plan({ tags: { a: "2", b: "2" } }, "keep tags.a")).apply();
  expect(beside.calls).toMatchObject([{ prior: { tags_all: { a: "2", b: "1" } }, values: { tags_all: { b: "2" } } }]);
});

test("replace needs no plan of the update, and a rule that does not match costs nothing", async () => {
  const { given, plans } = await fixtureUnderRules("fixture");
  const thing = await given("fixture_thing", { name: "a", locked: "one", tags: { a: "1" } });
  const updatePlans = () => plans.filter(({ prior }) => prior.state !== null);

  expect(await thing.outcome({ locked: "two" })).toMatch(/^error: locked/);
  expect(await thing.outcome({ locked: "two" }, "replace locked")).toBe("replace; replace locked");
  expect(updatePlans()).toEqual([]);
  expect(await thing.outcome({ value: "x" }, "replace locked", "deny name", "keep zone")).toBe("update");
  expect(plans).toHaveLength(1);

  expect(await thing.outcome({ tags: { a: "1", "x.y": "2" } }, 'replace tags["x.y"]')).toBe(
    'replace; replace tags["x.y"]',
  );
  expect(await thing.outcome({ tags: "?" }, "replace tags.b")).toBe("update; undecided tags");
  expect(await thing.outcome({ locked: "two", value: "?" }, 'replace locked if new.value == "x"')).toBe(
    "update; undecided locked",
  );
  expect(await thing.outcome({ locked: "two", uncreatable: true }, "replace locked")).toMatch(/^error: uncreatable/);
});

test("of the rules that have a part in a replacement, the one that destroys least prevails", async () => {
  const { given } = await fixtureUnderRules("fixture");
  const thing = await given("fixture_thing", { name: "a", zone: "1", locked: "one" });
  const both = { name: "b", zone: "2" };
  const denied = /^error: Replacement denied by a rule: the change to `zone` would/;

  expect(await thing.outcome(both, "keep name", "forget zone")).toBe("update; forget zone");
  expect(await thing.outcome(both, "forget zone")).toBe("update; forget zone");
  expect(await thing.outcome(both, "keep zone")).toBe("replace");
  for (const other of ["keep name", "forget name", "replace name"])
    expect(await thing.outcome(both, other, "deny zone")).toMatch(denied);
  expect(await thing.outcome({ locked: "two", zone: "2" }, "replace locked", "deny *")).toMatch(denied);
  expect(await thing.outcome({ locked: "two", zone: "2" }, "replace locked", "forget *")).toBe("update; forget zone");
  expect(await thing.outcome({ locked: "two", value: "x" }, "replace locked", "deny *")).toBe(
    "replace; replace locked",
  );
  expect(await thing.outcome({ name: "b" }, "replace name", "deny *")).toBe("replace; replace name");

  // A guard speaks only of a change that replaces.
  expect(await thing.outcome({ value: "x" }, "deny *")).toBe("update");
  expect(await thing.outcome({ value: "x", name: "b" }, "forget value")).toBe("replace");

  // Doubt holds back a replacement that something else forces.
  for (const guard of ["deny", "forget"])
    expect(await thing.outcome({ ...both, value: "?" }, `${guard} zone if new.value == "x"`)).toBe(
      "update; undecided zone",
    );
  expect(await thing.outcome({ ...both, value: "?" }, 'keep zone if new.value == "x"', "deny zone")).toBe(
    "update; undecided zone",
  );
  expect(await thing.outcome(both, "keep zone if new.value.size() > 1")).toMatch(
    /^error: A rule cannot be applied.*null/,
  );
});

test("forget creates a new object with its own identity, and stores no marker", async () => {
  const { given } = await fixtureUnderRules("fixture");
  const thing = await given("fixture_thing", { name: "a" });

  const plan = await thing.plan({ name: "b", secret_wo: "hush" }, "forget name");
  expect(plan.step.planned.identity).toBe(thing.prior.identity);
  const { calls, errors, result, state } = await plan.apply();
  expect(calls).toMatchObject([{ operation: "create", values: { name: "b", secret_wo: "hush" } }]);
  expect(errors).toEqual([]);
  expect(plainOf(result.identity)).toEqual({ id: state.id });
  expect(Buffer.from(result.privateBytes)).toEqual(Buffer.from(thing.prior.privateBytes));

  const halfway = await (await thing.plan({ name: "b", fault: "create-halfway" }, "forget name")).apply();
  expect(halfway).toMatchObject({ errors: [{}], state: { name: "b" } });

  expect(await thing.outcome({ secret_wo: "hush" }, "replace *")).toBe("none");
  expect(await thing.outcome({}, "replace secret_wo")).toMatch(/write-only/);
  expect(await thing.outcome({}, "deny nmae")).toMatch(/fixture_thing does not have. Did you mean `name`/);
});

test("rules go by what the older SDK sees as a change", async () => {
  const { given } = await fixtureUnderRules("legacy");
  const rule = [{ port: 80 }, { port: 443, description: "tls" }];
  const thing = await given("legacy_thing", {
    name: "a",
    policy: "ABC",
    locked: "one",
    settings: [{ note: "n" }],
    rule,
  });

  // A default, a suppressed diff, and null against an empty string.
  for (const action of ["replace", "keep"]) expect(await thing.outcome({ policy: "abc" }, `${action} *`)).toBe("none");
  expect(await thing.outcome({ policy: "abc", value: "x" }, "replace size,policy,settings,rule")).toBe("update");
  expect(await thing.outcome({ policy: "abc", locked: "two" }, "replace size,policy,settings")).toMatch(
    /^error: .*locked/,
  );
  expect(await thing.outcome({ locked: "two" }, "replace locked")).toBe("replace; replace locked");
  expect(await thing.outcome({ size: 2 }, "replace size")).toBe("replace; replace size");

  // `id` is no cause, and neither are the phantoms.
  expect(await thing.outcome({ name: "b", policy: "abc" }, "deny id,size,policy,region")).toBe("replace");
  expect(await thing.outcome({ name: "b" }, "replace name", "deny *")).toBe("replace; replace name; forced name");
  expect(operations((await (await thing.plan({ name: "b" }, "forget name")).apply()).calls)).toEqual(["create"]);
  expect(await (await thing.plan({ name: "b" }, "keep name")).apply()).toMatchObject({
    calls: [],
    state: { name: "b", size: 1 },
  });
  expect(await thing.plan({ name: "?" }, "keep name")).toMatchObject({
    planned: { name: "?", id: plainOf(thing.prior.state).id },
  });

  const reworded = [{ port: 443, description: "https" }, { port: 80 }];
  expect((await (await thing.plan({ rule: reworded }, "keep rule.description")).apply()).calls).toEqual([]);
  expect(await thing.outcome({ rule: reworded }, "replace rule.port")).toBe("update");
  expect(await thing.outcome({ rule: [{ port: 80 }] }, "replace rule.port")).toBe("replace; replace rule[1].port");

  const sized = await given("legacy_thing", { name: "a", size: 5 });
  expect(await (await sized.plan({ size: null }, "keep size")).apply()).toMatchObject({
    calls: [],
    state: { size: 1 },
  });
});

test("paths reach into lists, sets and maps", async () => {
  const { given } = await fixtureUnderRules("fixture");
  const members = [{ key: "a", note: "1" }, { key: "b" }];
  const nested = await given("fixture_nested", { list: members, set: members, map: { m: members[0] } });
  const edited = [{ key: "a", note: "2" }, { key: "b" }];

  expect(await nested.outcome({ list: edited }, "replace list[1]")).toBe("update");
  expect(await nested.outcome({ list: edited }, "replace list.note")).toBe("replace; replace list[0].note");
  expect(await nested.outcome({ set: edited }, "replace set.mode,set.serial,set.key")).toBe("update");
  const all = { list: edited, set: edited.toReversed(), map: { m: edited[0] } };
  expect(await (await nested.plan(all, "keep list.note,set.note,map.*.note")).apply()).toMatchObject({
    calls: [],
    errors: [],
  });

  const partly = await (await nested.plan({ list: [edited[0], { key: "c" }] }, "keep list.note")).apply();
  expect(partly.calls).toMatchObject([{ operation: "update", prior: { list: [{ note: "2" }, { key: "b" }] } }]);
});
