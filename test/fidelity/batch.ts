// Takes many cases through their rounds under both engines, and notes each disagreement.
import { join } from "node:path";
import { folderWith } from "../support/cli.js";
import { compareRuns, firstDifference, replacesWithOldInputs, withheldFields } from "./compare.js";
import { displayDifference } from "./display.js";
import { openPulumi, openTofu } from "./engines.js";
import { toHcl } from "./hcl.js";

/** Before these rounds the objects drift, and both engines refresh. */
const driftsBefore = (round) => round % 4 === 2;

/** Each costs a run of the engine. */
const TRIES_PER_REFUSAL = 2;

const unlessCrashed = (running) =>
  running.catch((error) =>
    /OPENTOFU CRASH|Plugin did not respond/.test(error.message) ? undefined : Promise.reject(error),
  );

/** A crash of OpenTofu, or of the provider under it, names no resource, so the configurations are halved until one is left. */
async function crashingCase(wanted, plan) {
  if (wanted.length === 1) return wanted[0][0];
  const half = wanted.slice(0, wanted.length / 2);
  return crashingCase((await unlessCrashed(plan(half))) ? wanted.slice(half.length) : half, plan);
}

export class Batch {
  /** The cases that are still in the programs. */
  live: Set<object>;
  /** The cases on which the engines have agreed so far. */
  agreed: Set<object>;
  round = 0;
  refused = [];
  /** The cases whose last apply failed under both engines. */
  failed = new Set();
  /** OpenTofu's saved plan, and the configurations that it was made from. */
  planned;
  toApply;

  constructor(
    cases,
    readonly tofu,
    readonly spandrel,
    readonly tally,
  ) {
    [this.live, this.agreed] = [new Set(cases), new Set(cases)];
  }

  wanted(form, cases = this.live) {
    return [...cases].map((one) => [one, one.rounds[this.round][form]]).filter(([, config]) => config);
  }

  note(one, stage, difference) {
    if (!difference) return;
    this.live.delete(one);
    if (!this.agreed.delete(one)) return;
    const configs = one.rounds.slice(Math.max(0, this.round - 1), this.round + 1);
    const shown = configs.map((own, index) =>
      stage === "previewed" && index === configs.length - 1 ? own.previewed : own.applied,
    );
    const schema = JSON.stringify(one.fields, (_, value) => value || undefined);
    const story = [`${one.type} (${one.sdk}), round ${this.round}, ${stage}: ${difference}`, schema];
    this.tally.disagree([...story, ...shown.map((config) => toHcl(one, config))].join("\n"));
  }

  compare(one, stage, theirs, ours) {
    if (!this.agreed.has(one)) return;
    // The engine updates a resource whose last update failed, whatever its diff says. The calls must still agree.
    if (this.failed.has(one) && theirs.action === "same" && ours.action === "update")
      return this.compare(one, stage, theirs, { ...ours, action: "same" });
    const withheld = withheldFields(one, this.round);
    if (!replacesWithOldInputs(theirs, ours, withheld))
      return this.note(one, stage, compareRuns(theirs, ours, withheld));
    if (stage === "previewed") return;
    this.leave(one, "a replacement keeps the old inputs that are ignored");
  }

  /** After a known difference, the engines no longer start from the same place. */
  leave(one, difference) {
    this.tally.count("known differences", difference);
    this.live.delete(one);
    this.agreed.delete(one);
  }

  leftForOptionalAttributes(one, error) {
    const isSent = error?.includes("Objects with OptionalAttributes");
    if (isSent) this.leave(one, "OpenTofu sends a type with optional attributes");
    return isSent;
  }

  failedIn({ failures }) {
    const failed = [...this.live].filter(({ type }) => failures.has(type));
    if (failed.length === 0 && failures.size > 0) throw new Error([...failures.values()].join("\n"));
    return failed;
  }

  /** One refusal stops a whole run, so OpenTofu goes first, and each case that it refuses leaves the programs. */
  async withoutRefused(form, plan) {
    const outcome = await unlessCrashed(plan(this.wanted(form)));
    if (!outcome) {
      this.leave(await crashingCase(this.wanted(form), plan), "OpenTofu crashes, or makes the provider crash");
      return this.withoutRefused(form, plan);
    }
    for (const one of this.failedIn(outcome)) {
      this.refused.push({ one, form, error: outcome.of(one.type).error });
      this.live.delete(one);
    }
    return outcome.failures.size > 0 ? this.withoutRefused(form, plan) : outcome;
  }

  async tryRefused() {
    for (const { one, form, error } of this.refused.splice(0)) {
      if (this.leftForOptionalAttributes(one, error)) continue;
      const summary = error.replace(/^\S* ([^:]*):.*/s, "$1");
      const isTried = (this.tally.counts["refused by both"]?.[summary] ?? 0) < TRIES_PER_REFUSAL;
      const ours = isTried && (await this.spandrel.preview(this.wanted(form, [one]), this.round));
      if (ours && !ours.failures.has(one.type)) this.note(one, form, `only OpenTofu refuses: ${error}`);
      else this.tally.count(isTried ? "refused by both" : "refused by OpenTofu, not tried", summary);
    }
  }

  async previewOurs(wanted) {
    const ours = await this.spandrel.preview(wanted, this.round);
    const failed = wanted.filter(([{ type }]) => ours.failures.has(type));
    for (const [one] of failed) {
      const { error } = ours.of(one.type);
      // One unknown part makes the whole of a sensitive input unknown.
      if (error.includes("cannot ignore changes to the following properties"))
        this.leave(one, "the engine cannot ignore a path whose parent is unknown");
      else this.note(one, "previewed", `only Spandrel refuses: ${error}`);
    }
    return failed.length > 0 ? this.previewOurs(wanted.filter((own) => !failed.includes(own))) : ours;
  }

  /** Only the cases with unknowns take part. For the others, `apply` makes the same plans. */
  async preview() {
    const theirs = await this.withoutRefused("previewed", (wanted) => this.tofu.preview(wanted, this.round));
    const wanted = this.wanted("previewed");
    const ours = await this.previewOurs(wanted);
    for (const [one] of wanted) this.compare(one, "previewed", theirs.of(one.type), ours.of(one.type));
  }

  async plan() {
    this.planned = await this.withoutRefused("applied", (wanted) => {
      this.toApply = wanted;
      return this.tofu.plan(wanted, this.round);
    });
  }

  async apply() {
    const changes = await this.tofu.changes();
    const [applied, ours] = await Promise.all([
      this.tofu.applyPlan(this.round),
      this.spandrel.up(this.toApply, this.round),
    ]);
    for (const one of [...this.agreed]) {
      const [plan, { error, calls }] = [this.planned.of(one.type), applied.of(one.type)];
      if (this.leftForOptionalAttributes(one, error)) continue;
      const theirs = { action: plan.action, error, calls: [...plan.calls, ...calls] };
      this.compare(one, "applied", theirs, ours.of(one.type));
      if (this.agreed.has(one) && changes.has(one.type) && !error)
        this.note(
          one,
          "applied",
          displayDifference(one, this.round, changes.get(one.type), ...ours.displayOf(one.type)),
        );
      this.failed[error ? "add" : "delete"](one);
      if (this.live.has(one) || plan.action === "delete") this.tally.step(one, error ? "failed" : plan.action);
    }
    // Of an unchanged resource, OpenTofu alone stores the provider's rereading of the state. Its plan has compared that.
    await this.compareStates(
      "applied",
      [...this.agreed].filter(({ type }) => this.planned.of(type).action !== "same"),
    );
    const stored = this.tofu.states();
    for (const one of this.agreed) {
      if (this.planned.of(one.type).action !== "replace" || stored.has(one.type)) continue;
      this.leave(one, "a replacement whose create failed is still a replacement in the next run");
    }
  }

  async refresh() {
    const [theirs, ours] = await Promise.all([this.tofu.refresh(this.round), this.spandrel.refresh(this.round)]);
    for (const one of [...this.agreed])
      this.note(one, "refresh", firstDifference("calls", theirs.of(one.type).calls, ours.of(one.type).calls));
    await this.compareStates("refresh", [...this.agreed]);
  }

  async compareStates(stage, cases) {
    const [theirs, ours] = [this.tofu.states(), await this.spandrel.states()];
    for (const one of cases) this.note(one, stage, firstDifference("stored", theirs.get(one.type), ours.get(one.type)));
  }
}

/** `report` hears of each disagreement and each round at once, since a long run takes minutes. */
export function newTally(report) {
  return {
    report,
    steps: 0,
    counts: {},
    disagreements: [],
    disagree(story) {
      this.disagreements.push(story);
      report(story);
    },
    count(group, what) {
      this.counts[group] ??= {};
      this.counts[group][what] = (this.counts[group][what] ?? 0) + 1;
    },
    step({ sdk, protocol }, action) {
      this.steps++;
      this.count(`${sdk}, protocol ${protocol}`, action);
    },
  };
}

/** The cases share one protocol and one number of rounds. After the last round all are deleted. */
export async function runBatch(cases, tally, Kind = Batch, openOurs = openPulumi) {
  const resources = cases.map(({ type, sdk, fields }) => ({ type, sdk, fields }));
  const folder = folderWith({ "schema.json": JSON.stringify({ protocol: cases[0].protocol, resources }) });
  const env = { MIMIC_SCHEMA: join(folder, "schema.json"), GOGC: "400" };
  const batch = new Kind(cases, ...(await Promise.all([openTofu(env), openOurs(env, cases)])), tally);
  for (; batch.round < cases[0].rounds.length; batch.round++) {
    if (driftsBefore(batch.round)) await batch.refresh();
    await batch.preview();
    await batch.plan();
    await batch.tryRefused();
    await batch.apply();
    tally.report(`protocol ${cases[0].protocol}: ${tally.steps} steps`);
  }
  batch.live.clear();
  await batch.plan();
  await batch.apply();
}
