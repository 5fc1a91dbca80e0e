// `then: ignore` through `spandrel exec`, against plain OpenTofu with the same paths in `ignore_changes`.

import { isDeepStrictEqual } from "node:util";
import { expect, test } from "vitest";
import { formatPath } from "../../src/values/path.js";
import { scratchDir } from "../support/tools.js";
import { Batch, newTally, runBatch } from "./batch.js";
import { generateCase } from "./cases.js";
import { distinctPlans, firstDifference } from "./compare.js";
import { openTofu } from "./engines.js";
import { inside } from "./schemas.js";

const { FIDELITY_SEED: seed = "1", FIDELITY_STEPS: steps } = process.env;
const wanted = steps ? { steps: steps / 2, rounds: 4 } : { steps: 80, rounds: 3 };
const MOST_CASES_IN_A_MODULE = 250;

function openUnderRules(env, cases) {
  const rules = cases.map(({ type, ignore }) => {
    const change = ignore === "all" ? "*" : ignore.map(formatPath);
    return `  - { resource: ${type}, change: ${JSON.stringify(change)}, then: ignore }\n`;
  });
  // Schemas are cached by the binary's hash, and this binary has any schema.
  return openTofu({ ...env, SPANDREL_CACHE_DIR: scratchDir() }, `rules:\n${rules.join("")}`);
}

function isWriteOnly(type, [step, ...rest]) {
  const child = step === undefined ? undefined : inside(type, step);
  return child !== undefined && (child.field?.writeOnly || isWriteOnly(child.type, rest));
}

/** No rule can name a write-only attribute. */
const isRuleWritable = ({ fields, ignore }) =>
  ignore === "all" || (ignore.length > 0 && !ignore.some((path) => isWriteOnly(["fields", fields], path)));

const effectsOf = ({ calls }) => calls.filter(({ operation }) => operation !== "plan");

/** The rules first ask for the plan of the configuration as it is written. If that changes nothing, they ask no more. */
function missingPlan(theirs, ours) {
  if (ours.action === "same" && distinctPlans(ours.calls).update.length === 1) return undefined;
  const [their, own] = [theirs, ours].map(({ calls }) => Object.values(distinctPlans(calls)).flat());
  const missing = their.find((plan) => !own.some((each) => isDeepStrictEqual(each, plan)));
  return (
    missing &&
    firstDifference(
      "plan",
      missing,
      own.findLast(({ prior }) => !prior === !missing.prior),
    )
  );
}

class UnderRules extends Batch {
  compare(one, stage, theirs, ours) {
    const failures = [theirs, ours].map(({ error }) => Boolean(error));
    this.note(
      one,
      stage,
      (failures[0] === failures[1] ? undefined : firstDifference("error", theirs.error, ours.error)) ??
        firstDifference("action", theirs.action, ours.action) ??
        missingPlan(theirs, ours) ??
        firstDifference("calls", effectsOf(theirs), effectsOf(ours)),
    );
  }

  /** Both sides have the same engine and provider to refuse a case. */
  async tryRefused() {
    for (const { one } of this.refused.splice(0)) this.leave(one, "OpenTofu refuses the configuration");
  }

  async apply() {
    const planned = await this.spandrel.plan(this.toApply, this.round);
    if (planned.failures.size > 0)
      throw new Error(`only Spandrel refuses:\n${[...planned.failures.values()].join("\n")}`);
    const applied = await Promise.all([this.tofu, this.spandrel].map((engine) => engine.applyPlan(this.round)));
    for (const one of [...this.agreed]) {
      const [theirs, ours] = [this.planned, planned].map((plan, side) => {
        const [{ action, calls }, run] = [plan.of(one.type), applied[side].of(one.type)];
        return { action, error: run.error, calls: [...calls, ...run.calls] };
      });
      this.compare(one, "applied", theirs, ours);
      if (this.live.has(one) || theirs.action === "delete")
        this.tally.step(one, theirs.error ? "failed" : theirs.action);
      const isIgnoring = ours.calls.length > theirs.calls.length;
      if (isIgnoring) this.tally.count("with a value ignored", theirs.action);
    }
    await this.compareStates("applied", [...this.agreed]);
  }
}

test.each([5, 6])(
  `over protocol %i, seed ${seed}, an ignore rule does what ignore_changes does`,
  steps ? { timeout: 0 } : {},
  async (protocol) => {
    const tally = newTally(steps ? console.log : () => {});
    for (let next = 0; tally.steps < wanted.steps; ) {
      const length = Math.min(MOST_CASES_IN_A_MODULE, 10 + Math.ceil((wanted.steps - tally.steps) / wanted.rounds));
      const cases = Array.from({ length }, () =>
        generateCase(seed, protocol, next++, wanted.rounds, { isForRules: true }),
      );
      const ignoring = cases.filter(isRuleWritable);
      await runBatch(ignoring, tally, UnderRules, openUnderRules);
    }
    if (steps) console.log(`${tally.steps} steps`, tally.counts);
    expect(tally.disagreements.length, tally.disagreements.join("\n\n")).toBe(0);
    expect(Object.keys(tally.counts["with a value ignored"])).toEqual(expect.arrayContaining(["same", "update"]));
  },
);
