// The gate's sequences, on an engine that only notes which of its steps are called.
import { join } from "node:path";
import { expect, test } from "vitest";
import { UserError } from "../../src/errors/user-error.js";
import { accountOf } from "../../src/gate/account.js";
import { passGate } from "../../src/gate/gate.js";
import { readRuleSet } from "../../src/rules/load.js";
import { planOf, read, removed, rules, updated } from "../check/plans.js";
import { folderWith } from "../support/cli.js";

const RULES = rules("address: x_db.main, then: deny", "address: x_db.audit, then: forget");
const HARMLESS = planOf(removed("x_db.scratch", { id: "s" }), removed("x_db.audit", { id: "a" }));
const HARMFUL = planOf(removed("x_db.main", { id: "m" }));

/** `steps` replace the engine's own, and `signalAt` names the step during which a signal comes. */
async function pass(json, { goal = "apply", allowed = [], step = {}, steps = {}, signalAt = "", events = [] } = {}) {
  const ruleSet = await readRuleSet(join(folderWith({ "spandrel.yaml": RULES }), "spandrel.yaml"));
  const planned = { plan: read(json), noted: [], isBehindSpandrel: () => true, keyOf: ({ id }) => id };
  const [calls, given] = [[], {}];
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
  const listener = { warn() {}, checked: () => calls.push("checked") };
  const result = await passGate(engine, { ruleSet, allowed, goal, listener });
  return { result, ending: result.ending, calls: calls.join(" "), given };
}

const failing = (error) => () => Promise.reject(error);

test("a plan that nothing denies is applied, and the backstops are told what was decided of each delete", async () => {
  const { ending, calls, given } = await pass(HARMLESS);
  expect([calls, ending]).toEqual(["plan checked admit confirm apply", { kind: "applied", status: 0 }]);
  expect(given.apply[1].deletes).toEqual({
    s: { address: "x_db.scratch", id: "s", fate: "delete" },
    a: { address: "x_db.audit", id: "a", fate: "forget" },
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
