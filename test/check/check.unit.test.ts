import { join } from "node:path";
import { expect, test } from "vitest";
import { checkPlan } from "../../src/api/index.js";
import { folderWith } from "../support/cli.js";
import { checked, created, planOf, removed, replaced, rules, THROUGH_EXEC, unchanged, updated } from "./plans.js";

const DENY = "resource: x_db, then: deny";
const FORGET = "resource: x_db, then: forget";
const RENAMED = replaced("x_db.main", { id: "a", name: "a" }, { id: "a", name: "b" }, [["name"]]);

test("a denied rename gives the report that the manual shows", async () => {
  const plan = planOf(removed("x_db.main", { id: "1", name: "o" }), created("x_db.orders", { name: "o" }));
  const { deletes, denials, text } = await checked(plan, rules(`${DENY}, because: It holds the orders.`));
  expect(deletes).toEqual([
    {
      address: "x_db.main",
      type: "x_db",
      cause: "removed",
      paths: [],
      outcome: "denied",
      rule: "a.yaml:2",
      because: "It holds the orders.",
      message: expect.stringContaining("denies"),
      renamedTo: "x_db.orders",
    },
  ]);
  expect(denials).toMatchObject([{ kind: "delete", address: "x_db.main", allow: ["x_db.main"] }]);
  expect(text).toContain("  moved {\n    from = x_db.main\n    to   = x_db.orders\n  }");
  expect(text).toContain("To allow this one delete:\n  spandrel check plan.json --allow x_db.main");
});

test("the actions say what is a delete, and the reason only gives its cause", async () => {
  const withActions = (actions, shown) => ({ ...shown, change: { ...shown.change, actions } });
  const { deletes } = await checked(
    planOf(
      RENAMED,
      withActions(["create", "delete"], replaced("x_db.asked", {}, {}, [], { reason: "replace_by_request" })),
      replaced("x_db.triggered", {}, {}, [], { reason: "replace_by_triggers" }),
      replaced("x_db.tainted", {}, {}, [], { reason: "replace_because_tainted" }),
      removed("x_db.key", {}, { reason: "delete_because_each_key" }),
      removed("x_db.main", {}, { reason: undefined, deposed: "00ff" }),
      withActions(["forget"], removed("x_db.left")),
      withActions(["forget", "create"], replaced("x_db.left_too", { name: "a" }, { name: "b" }, [["name"]])),
      { ...removed("data.x_db.read"), mode: "data" },
    ),
    rules(DENY),
  );
  expect(deletes.map(({ address, cause, paths, outcome }) => `${address} ${cause} [${paths}] ${outcome}`)).toEqual([
    "x_db.main change [name] denied",
    "x_db.asked requested [] denied",
    "x_db.triggered requested [] denied",
    "x_db.tainted tainted [] denied",
    "x_db.key removed [] denied",
    "x_db.main unknown [] denied",
  ]);
});

test.each([
  ["no rule", [], {}, "unguarded", undefined],
  ["a warning", ["resource: x_db, then: warn"], {}, "warned", "a.yaml:2"],
  ["a warning before a denial", ["resource: x_db, then: warn", DENY], {}, "denied", "a.yaml:3"],
  ["an exemption", ["address: x_db.main, then: allow", DENY], {}, "allowed", "a.yaml:2"],
  ["--allow", [DENY], { allowed: ["x_db.*"] }, "allowed", "a.yaml:2"],
  ["--allow with no rule", [], { allowed: ["x_db.main"] }, "allowed", undefined],
  ["forget with no Spandrel", [FORGET], {}, "denied", "a.yaml:2"],
  ["forget with --allow", [FORGET], { allowed: ["*"] }, "denied", "a.yaml:2"],
  ["forget through exec", [FORGET], THROUGH_EXEC, "forgotten", "a.yaml:2"],
  ["a change that was not kept", ["resource: x_db, change: name, then: keep"], THROUGH_EXEC, "denied", "a.yaml:2"],
  ["a change that was not forgotten", [`${FORGET}, change: name`], THROUGH_EXEC, "denied", "a.yaml:2"],
  ["a denial of another change", [`${DENY}, change: zone`], {}, "unguarded", undefined],
  ["a denial with no workspace", [`${DENY}, if: workspace == "prod"`], {}, "denied", "a.yaml:2"],
  ["another workspace", [`${DENY}, if: workspace == "prod"`], { workspace: "dev" }, "unguarded", undefined],
  [
    "an exemption with no workspace",
    ['resource: x_db, if: workspace == "dev", then: allow', DENY],
    {},
    "denied",
    "a.yaml:3",
  ],
])("a replacement under %s", async (_, lines, options, outcome, rule) => {
  const { deletes, denials } = await checked(planOf(RENAMED), lines.length ? rules(...lines) : [], options);
  expect([deletes[0].outcome, deletes[0].rule, denials.length]).toEqual([outcome, rule, outcome === "denied" ? 1 : 0]);
});

test("under -replace, a change that forces nothing is denied only by forbid", async () => {
  const plan = planOf(replaced("x_db.main", { size: 1 }, { size: 2 }, [], { reason: "replace_by_request" }));
  const under = async (action) =>
    (await checked(plan, rules(`resource: x_db, change: size, then: ${action}`))).outcomes;
  expect([await under("deny"), await under("keep"), await under("forbid")].flat()).toEqual([
    "unguarded",
    "unguarded",
    "denied",
  ]);
});

test("-replace does not delete an object that a rule forgot while it was planned", async () => {
  const plan = planOf(replaced("x_db.main", { name: "a" }, { name: "b" }, [], { reason: "replace_by_request" }));
  const ruled = () => [{ kind: "forget", paths: [["name"]] }];
  expect((await checked(plan, rules(`${FORGET}, change: name`), { ...THROUGH_EXEC, ruled })).outcomes).toEqual([
    "denied",
  ]);
});

test("one file's exemption does not lift another's denial", async () => {
  const { deletes } = await checked(planOf(RENAMED), [rules("resource: x_db, then: allow", DENY), rules(DENY)]);
  expect(deletes).toMatchObject([{ outcome: "denied", rule: "b.yaml:2" }]);
});

test("a forbidden change is a denial with its values, and no delete", async () => {
  const plan = planOf(updated("x_db.main", { protected: true }, { protected: false }));
  const yaml = rules("resource: x_db, change: protected, then: forbid");
  const { deletes, denials, text } = await checked(plan, yaml);
  expect([deletes, denials]).toMatchObject([[], [{ kind: "change", paths: ["protected"] }]]);
  expect(text).toContain("`protected` goes from true to false");
  expect(await checked(plan, yaml, { allowed: ["x_db.main"] })).toMatchObject({
    denials: [],
    allowed: [{ address: "x_db.main" }],
    warnings: [],
  });
});

test("a move out of a guard is denied, and one within it is not", async () => {
  const plan = planOf(unchanged("x_db.out", {}, { from: "x_db.a" }), unchanged("x_db.a2", {}, { from: "x_db.a1" }));
  const { denials } = await checked(plan, rules("address: x_db.a*, then: deny"));
  expect(denials).toMatchObject([{ kind: "move", address: "x_db.out", previousAddress: "x_db.a" }]);
});

test("max-deletes counts what would be sent, and the lowest holds", async () => {
  const plan = planOf(RENAMED, removed("x_db.main", {}, { deposed: "1" }), removed("x_log.a"), removed("x_vm.a"));
  const files = ["max-deletes: 9\n", `max-deletes: 2\n${rules("resource: x_log, then: forget")}`];
  const { denials, text } = await checked(plan, files, THROUGH_EXEC);
  expect(denials).toMatchObject([{ kind: "max-deletes", rule: "b.yaml:1", limit: 2, count: 3 }]);
  expect(text).toContain("spandrel check plan.json --allow x_vm.a");
  expect((await checked(plan, files, { ...THROUGH_EXEC, allowed: ["x_vm.a"] })).denials).toEqual([]);
});

test("a pattern that has no effect is warned of", async () => {
  const plan = planOf(removed("x_db.main"), unchanged("x_db.other"), created("x_db.fresh", { name: "n" }));
  const yaml = rules(
    "address: [x_db.mian, x_db.other, x_db.fresh], then: deny",
    "address: x_db.main, resource: x_vm, then: deny",
  );
  expect((await checked(plan, yaml, { allowed: ["x_db.maim", "x_db.other", "x_db.main"] })).warnings).toEqual([
    expect.stringMatching(/`x_db.maim`.* allows nothing.* Did you mean `x_db.main`/),
    expect.stringMatching(/`x_db.other`.* allows nothing: nothing that it matches is deleted/),
    expect.stringMatching(/^a.yaml:2: the address `x_db.mian` matches nothing.* Did you mean `x_db.main`/),
    expect.stringMatching(/^a.yaml:3: .* nothing of the type/),
  ]);
});

test("a misspelt type or attribute is warned of, with no schema at hand", async () => {
  const yaml = rules(
    "resource: x_bd, then: deny",
    `${DENY}, if: old.nmae == "a"`,
    `${DENY}, change: region`,
    "resource: [x_db, y_other], change: region, then: deny",
    `${DENY}, if: old.name == 2`,
    `${DENY}, if: old.name == 2 || old.name == "2"`,
  );
  const { warnings } = await checkPlan(planOf(RENAMED), { rules: [join(folderWith({ "r.yaml": yaml }), "r.yaml")] });
  expect(warnings.map((warning) => warning.split("r.yaml:")[1])).toEqual([
    "2: this plan has no `x_bd`. Did you mean `x_db`?",
    "3: no resource of this plan that the rule is about has `nmae`. Did you mean `name`?",
    "4: no resource of this plan that the rule is about has `region`.",
    "6: the condition compares with a number in `old.name == 2`, but `name` is text in this plan.",
  ]);
});

test("one warning names the deleted objects that guarded ones in the same module instance lie in", async () => {
  const dependsOn = ["module.m.x_server.s", "x_resource_group.g"];
  const values = { server_id: "s1", resource_group_name: "shop" };
  const plan = planOf(
    unchanged('module.m["a"].x_db.d', values, { dependsOn }),
    unchanged('module.m["b"].x_db.d', values, { dependsOn }),
    unchanged("x_vm.v", { server_id: "s2" }, { dependsOn: ["x_server.t"] }),
    removed('module.m["a"].x_server.s[0]', { id: "s1" }),
    removed("x_resource_group.g", { name: "shop" }),
    removed("x_server.t", { id: "s2" }),
  );
  const { warnings, denials } = await checked(plan, rules(DENY));
  expect(denials).toEqual([]);
  expect(warnings.map((warning) => warning.replaceAll(/ \(.*?\)|\. A service.*/g, ""))).toEqual([
    'module.m["a"].x_server.s[0], x_resource_group.g are deleted, and module.m["a"].x_db.d, module.m["b"].x_db.d lie in them',
  ]);
});

test.each([
  ["x_sql_server.a", { id: "/groups/g/servers/s" }, { id: "/groups/G/servers/s/databases/d" }, true],
  ["x_sql_database_instance.a", { name: "main" }, { instance: "main" }, true],
  ["x_dataset.a", { id: "projects/p/datasets/d", dataset_id: "d" }, { dataset_id: "d" }, true],
  ["x_namespace_v1.a", { id: "shop" }, { metadata: [{ namespace: "shop" }] }, true],
  ["x_sql_server.a", { id: "s1" }, { server_id: "s2" }, false],
  ["random_id.a", { id: "q1", hex: "ab" }, { final_snapshot_identifier: "db-ab" }, false],
  ["random_pet.a", { id: "fond-cat" }, { bucket: "fond-cat" }, false],
  ["x_db_parameter_group.a", { id: "p", name: "p" }, { parameter_group_name: "p" }, false],
  ["x_service_account.a", { id: "robot" }, { service_account: "robot" }, false],
  ["x_db_instance.a", { id: "first" }, { source_instance_id: "first" }, false],
])("the delete of %s %j is said to take %j along: %s", async (address, parent, child, isWarned) => {
  const plan = planOf(removed(address, parent), unchanged("x_db.d", child, { dependsOn: [address] }));
  expect((await checked(plan, rules(DENY))).warnings).toHaveLength(isWarned ? 1 : 0);
});

test("a forgotten object shows its ID, and what it loses", async () => {
  const policy = removed("x_policy.p", {}, { dependsOn: ["x_db.main"] });
  const gone = await checked(planOf(removed("x_db.main", { id: "db 1" }), policy), rules(FORGET), THROUGH_EXEC);
  expect(gone.deletes[0]).toMatchObject({ id: "db 1" });
  expect(gone.warnings).toEqual([
    expect.stringContaining("x_policy.p is deleted, and it depends on x_db.main (forgotten)"),
  ]);

  const shownAsUpdate = updated("x_db.main", { id: "a", name: "a" }, { name: "b" }, { after_unknown: { id: true } });
  const changed = await checked(planOf(shownAsUpdate, policy), rules(`${FORGET}, change: name`), THROUGH_EXEC);
  expect(changed.changes).toMatchObject([{ outcome: "forgotten", id: "a" }]);
  expect(changed.warnings).toEqual(gone.warnings);
  expect(changed.summary.split("\n")).toEqual([expect.any(String), expect.stringMatching(/x_db.main: .*ID is "a"/)]);
});

test("an update is called kept only where Spandrel planned it", async () => {
  const plan = planOf(updated("x_db.main", { name: "a" }, { name: "b" }));
  const yaml = rules("resource: x_db, change: name, then: keep");
  expect((await checked(plan, yaml)).changes).toEqual([]);
  expect((await checked(plan, yaml, THROUGH_EXEC)).changes).toMatchObject([{ outcome: "kept", paths: ["name"] }]);
});

const renamesIn = async (...entries) =>
  (await checked(planOf(...entries))).deletes.map(({ renamedTo }) => renamedTo ?? "none");

test("a rename is hinted only where one create is most like the object", async () => {
  const common = { size: 5, engine: "pg", tier: "s" };
  const pair = (old, now) =>
    renamesIn(removed("x_db.a", { ...common, ...old }), created("x_db.b", { ...common, ...now }));
  expect(await pair({ name: "a", arn: "1", note: "" }, { name: "a", note: null, public: false })).toEqual(["x_db.b"]);
  expect(await pair({ name: "a" }, { name: "a", size: 6 })).toEqual(["x_db.b"]);
  expect(await pair({ name: "a" }, { name: "b" })).toEqual(["none"]);
  expect(await pair({ name: "a", server_id: "1" }, { name: "a", server_id: "2" })).toEqual(["none"]);
  expect(await renamesIn(removed("x_db.a", common), created("x_vm.a", common))).toEqual(["none"]);

  const twins = (olds, news) =>
    renamesIn(...olds.map((at) => removed(at, common)), ...news.map((at) => created(at, common)));
  expect(await twins(["x_db.a[0]", "x_db.a[1]"], ['x_db.a["p"]', 'x_db.a["q"]'])).toEqual(["none", "none"]);
  expect(await twins(["x_db.a[0]", "x_db.a[1]"], ["x_db.b[1]", "x_db.b[0]"])).toEqual(["x_db.b[0]", "x_db.b[1]"]);
  expect(await twins(["x_db.a", "x_db.b"], ["module.m.x_db.b"])).toEqual(["none", "module.m.x_db.b"]);
});

test("a rename hint names the rule that must follow the object", async () => {
  const plan = planOf(removed("x_db.a", { name: "n" }), created("x_db.b", { name: "n" }));
  const { text } = await checked(plan, rules("address: x_db.a, then: deny", "address: x_db.*, then: warn"));
  expect(text).toContain("a.yaml:2 (deny) covers only the old address. Add to it:\n  - 'x_db.b'");
  expect(text).not.toContain("a.yaml:3 (warn) covers");
});
