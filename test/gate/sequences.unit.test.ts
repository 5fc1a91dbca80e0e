// The gate's sequences, on an engine that only notes which of its steps are called.

import { join } from "node:path";
import { expect, test } from "vitest";
import { UserError } from "../../src/errors/user-error.js";
import { accountOf } from "../../src/gate/account.js";
import { passGate } from "../../src/gate/gate.js";
import { NO_OPTIONS } from "../../src/policy/options.js";
import { readRuleSet } from "../../src/rules/load.js";
import { planOf, read, removed, rules, unchanged, updated } from "../check/plans.js";
import { folderWith } from "../support/cli.js";

const RULES = rules("address: x_db.main, then: deny", "address: x_db.audit, then: forget");
const HARMLESS = planOf(removed("x_db.scratch", { id: "s" }), removed("x_db.audit", { id: "a" }));
const HARMFUL = planOf(removed("x_db.main", { id: "m" }));

const plannedOf = (json) => ({ plan: read(json), noted: [], isBehindSpandrel: () => true, keyOf: ({ id }) => id });

/** `steps` replace the engine's own, and `signalAt` names the step during which a signal comes. */
async function pass(
  json,
  { goal = "apply", allowed = [], step = {}, steps = {}, signalAt = "", events = [], skipsDenied = false } = {},
) {
  const ruleSet = await readRuleSet(join(folderWith({ "spandrel.yaml": RULES }), "spandrel.yaml"));
  const planned = plannedOf(json);
  const [calls, given, warnings] = [[], {}, []];
  const own = { plan: () => ({ status: 0, isFailed: false, planned, ...step }), admit() {}, confirm: () => true };
  const noting = Object.entries({ ...own, apply: () => 0, ...steps }).map(([name, does]) => [
    name,
    async (...args) => {
      calls.push(name);
      given[name] = args;
      return does();
    },
  ]);
  const interruption = () => (calls.includes(signalAt) ? 130 : undefined);
  const engine = { ...Object.fromEntries(noting), events: () => events, interruption };
  const listener = { warn: (text) => warnings.push(text), checked: () => calls.push("checked") };
  const result = await passGate(engine, { ruleSet, options: { ...NO_OPTIONS, allowed, skipsDenied }, goal, listener });
  return { result, ending: result.ending, calls: calls.join(" "), given, warnings };
}

const failing = (error) => () => Promise.reject(error);

test("a plan that nothing denies is applied, and the backstops are told what was decided of each delete", async () => {
  const { ending, calls, given } = await pass(HARMLESS);
  expect([calls, ending]).toEqual(["plan checked admit confirm apply", { kind: "applied", status: 0 }]);
  expect(given.apply[1].deletes).toEqual({
    s: { address: "x_db.scratch", id: "s", shownId: "s", fate: "delete" },
    a: { address: "x_db.audit", id: "a", shownId: "a", fate: "forget" },
  });
});

test("nobody is asked about a denied plan, and an allowance lets it through", async () => {
  expect(await pass(HARMFUL)).toMatchObject({ calls: "plan checked", ending: { kind: "denied" } });
  expect((await pass(HARMFUL, { allowed: ["x_db.main"] })).ending.kind).toBe("applied");
});

test("a run that only plans keeps the engine's status", async () => {
  const { calls, ending } = await pass(HARMLESS, { goal: "plan", step: { status: 2 } });
  expect([calls, ending]).toEqual(["plan checked admit", { kind: "planned", status: 2 }]);
});

test("what a failed plan step leaves is checked, and never applied", async () => {
  const step = { status: 255, isFailed: true };
  expect(await pass(HARMFUL, { step })).toMatchObject({ ending: { kind: "denied" } });
  expect(await pass(HARMLESS, { step })).toMatchObject({ calls: "plan checked", ending: { kind: "plan-failed" } });
  expect(await pass(HARMLESS, { step: { ...step, planned: undefined } })).toMatchObject({
    calls: "plan",
    ending: { kind: "plan-failed", status: 255 },
  });
});

test("a declined plan is not applied", async () => {
  const { calls, ending } = await pass(HARMLESS, { steps: { confirm: () => false } });
  expect([calls, ending.kind]).toEqual(["plan checked admit confirm", "declined"]);
});

test.each(["plan", "admit", "confirm"])("after a signal during %s, nothing is applied", async (signalAt) => {
  const { calls, ending } = await pass(HARMLESS, { signalAt });
  expect(calls).not.toContain("apply");
  expect(ending).toEqual({ kind: "interrupted", status: 130 });
});

test.each(["plan", "admit", "confirm"])("an error in %s is the result, and nothing is applied", async (name) => {
  const error = new UserError("no");
  const { calls, ending } = await pass(HARMLESS, { steps: { [name]: failing(error) } });
  expect(calls).not.toContain("apply");
  expect(ending).toEqual({ kind: "error", error });
});

test("a signal explains an inquiry that failed, but hides no bug", async () => {
  const endingFor = async (error) =>
    (await pass(HARMLESS, { signalAt: "plan", steps: { plan: failing(error) } })).ending;
  expect((await endingFor(new UserError("killed"))).kind).toBe("interrupted");
  expect((await endingFor(new TypeError("bug"))).kind).toBe("error");
});

test("two objects that a provider cannot tell apart stop the run only if the rules treat them differently", async () => {
  const twins = (address) => planOf(removed("x_db.one", { id: "same" }), removed(address, { id: "same" }));
  expect((await pass(twins("x_db.two"))).ending.kind).toBe("applied");
  expect((await pass(twins("x_db.audit"))).ending.error.message).toMatch(/cannot tell them apart/);
});

test("the account of a failed apply has what a backstop refused, under the plan's address", async () => {
  const reasons = [{ kind: "forbid", rule: { file: "spandrel.yaml", line: 2, action: "forbid" }, paths: [["size"]] }];
  const entry = { type: "x_db", key: "u", address: "x_db.other", reasons, isRefused: true };
  const plan = planOf(updated("x_db.other", { id: "u", size: 2 }, { id: "u", size: 1 }));
  const { result } = await pass(plan, { steps: { apply: () => 1 }, events: [{ kind: "ruled", entry }] });
  expect(result.ending).toEqual({ kind: "apply-failed", status: 1 });
  expect(accountOf(result).denials).toMatchObject([{ resource: { change: { address: "x_db.other" } }, reasons }]);
});

const MAIN = removed("x_db.main", { id: "m" });
const APP = removed("x_app.a", { id: "a" }, { dependsOn: ["x_net.n"] });
const NET = removed("x_net.n", { id: "n" });
const LOG = removed("x_log.l", { id: "l" });

/** `smaller` are the plans that the engine makes, one each time that it is asked for another. */
function skipping(whole, smaller, options = {}) {
  const next = () => {
    const json = smaller.shift();
    return json.format_version ? { status: 2, isFailed: false, planned: plannedOf(json) } : json;
  };
  return pass(whole, { skipsDenied: true, steps: { planWithout: next }, ...options });
}

test("with --skip-denied the smaller plan is what is confirmed and applied", async () => {
  const { calls, ending, given, result } = await skipping(planOf(MAIN, LOG), [planOf(LOG)]);
  expect([calls, ending.kind]).toEqual(["plan planWithout checked admit confirm apply", "applied"]);
  expect([...given.planWithout[1]]).toEqual(["x_db.main"]);
  expect(Object.keys(given.apply[1].deletes)).toEqual(["l"]);
  expect([...accountOf(result).skipped.left.keys()]).toEqual(["x_db.main"]);
  expect((await skipping(planOf(MAIN, LOG), [planOf(LOG)], { goal: "plan" })).ending).toEqual({
    kind: "planned",
    status: 2,
  });
});

test("with nothing denied, --skip-denied changes nothing", async () => {
  expect(await skipping(HARMLESS, [])).toMatchObject({ calls: "plan checked admit confirm apply", warnings: [] });
});

test("what the engine leaves out by itself keeps its dependencies too", async () => {
  const { calls, given } = await skipping(planOf(MAIN, APP, NET, LOG), [planOf(NET, LOG), planOf(LOG)]);
  expect(calls).toBe("plan planWithout planWithout checked admit confirm apply");
  expect([...given.planWithout[1]]).toEqual(["x_db.main", "x_app.a", "x_net.n"]);
});

test.each([
  ["still has what is denied", planOf(MAIN, LOG), "only together with x_db.main"],
  ["fails", { status: 1, isFailed: true }, "could make no plan"],
  ["cannot be asked for", { obstacle: "no way." }, "no way."],
])("if the smaller plan %s, the run is denied", async (_, smaller, cause) => {
  const { calls, ending, warnings } = await skipping(planOf(MAIN, LOG), [smaller]);
  expect([calls, ending.kind]).toEqual(["plan planWithout checked", "denied"]);
  expect(warnings).toEqual([expect.stringContaining(cause)]);
});

test("a move, a saved plan and a partial plan are not made smaller", async () => {
  const moved = planOf(unchanged("x_db.out", { id: "m" }, { from: "x_db.main" }));
  for (const [json, options] of [
    [moved, {}],
    [HARMFUL, { steps: {} }],
    [HARMFUL, { step: { isFailed: true, planned: { ...plannedOf(HARMFUL), isPartial: true } } }],
  ])
    expect(await skipping(json, [], options)).toMatchObject({ calls: "plan checked", ending: { kind: "denied" } });
});

test("a preview that failed only for a plugin's denial is made smaller too", async () => {
  const { ending } = await skipping(planOf(MAIN, LOG), [planOf(LOG)], { step: { status: 255, isFailed: true } });
  expect(ending.kind).toBe("applied");
});

test("after a signal during the smaller plan, nothing is applied", async () => {
  const { calls, ending } = await skipping(planOf(MAIN, LOG), [planOf(LOG)], { signalAt: "planWithout" });
  expect([calls.includes("apply"), ending.kind]).toEqual([false, "interrupted"]);
});
