// Random programs, edits and flags on the real engines. A step is one edit. GUARDED_SEED and GUARDED_STEPS set the run.
import { expect, test } from "vitest";
import { diceFor } from "../fidelity/dice.js";
import { ENGINES } from "./engines.js";
import { editor } from "./programs.js";

const SEED = Number(process.env.GUARDED_SEED ?? 1);
const STEPS = Number(process.env.GUARDED_STEPS ?? 192) / Object.keys(ENGINES).length;
const STEPS_IN_A_RUN = 8;

const isGuarded = ({ label, side }) => label.startsWith("g") || side === "guarded";

test.each(Object.keys(ENGINES))(
  "no denied object ever gets a delete: %s",
  { timeout: 300_000 + STEPS * 10_000 },
  async (name) => {
    const dice = diceFor(`${SEED}/${name}`);
    const [engine, edit] = [await ENGINES[name](dice), editor(dice)];
    /** Each object that has ever stood under a guard, until its delete or its move is allowed. */
    const guarded = new Set();
    const tally = { runs: 0, denied: 0, skipped: 0, deletes: 0 };
    let [applied, program, failures] = [[], [], 0];

    for (let step = 0; step < STEPS; step += STEPS_IN_A_RUN) {
      for (let count = 0; count < STEPS_IN_A_RUN; count++) program = edit(program);
      const objects = engine.objects();
      for (const { id } of objects.filter(isGuarded)) guarded.add(id);
      // A story that is refused again and again would test little, so more is allowed after each refusal.
      const allowed = objects
        .filter((each) => isGuarded(each) && dice.percent(20 + 40 * failures))
        .map(({ label }) => label);
      for (const { id, label } of objects) if (allowed.includes(label)) guarded.delete(id);

      async function run(env?) {
        const { ok, isGated, text, writes } = await engine.run(program, allowed, env);
        const story = `seed ${SEED}, step ${step}, allowed ${allowed}\n${JSON.stringify(program)}\n${text}`;
        const deleted = writes.flatMap(([operation, id]) => (operation === "delete" ? id : []));
        expect(
          deleted.filter((id) => guarded.has(id)),
          story,
        ).toEqual([]);
        expect(text, story).not.toContain("internal error");
        const isDenied = !ok && /denied: |denied by a rule/.test(text);
        if (isDenied && isGated) expect(writes, story).toEqual([]);
        const hasSkipped = /Skipped \d+ change|`--skip-denied` leaves/.test(text);

        Object.assign(tally, {
          runs: tally.runs + 1,
          denied: tally.denied + Number(isDenied),
          skipped: tally.skipped + Number(hasSkipped),
          deletes: tally.deletes + deleted.length,
        });
        return { ok, isDenied };
      }
      const { ok, isDenied } = await run();
      if (isDenied) await run({ SPANDREL_SKIP_DENIED: "1" });
      failures = ok ? 0 : failures + 1;
      if (ok) applied = program;
      else if (dice.percent(50)) program = applied;
    }
    console.log(`${name}: ${JSON.stringify(tally)}`);
    expect(tally.deletes + tally.denied + tally.skipped).toBeGreaterThan(0);
  },
);
