// The gate: plan, check, confirm, apply, and one result. It prints nothing and starts no process.
import { UserError } from "../errors/user-error.js";
import { checkPlan } from "./check-plan.js";
import { decisionsOf } from "./decisions.js";
import type { Checked, Engine, Planned } from "./engine.js";
import type { GateRequest } from "./request.js";
import type { Ending, RunResult } from "./result.js";
import { skipDenied } from "./skip-denied.js";

/** It never throws: an error is one of the endings, so that every run has a result. */
export async function passGate<P extends Planned>(engine: Engine<P>, request: GateRequest): Promise<RunResult<P>> {
  let checked: Checked<P> | undefined;
  const result = (ending: Ending): RunResult<P> => ({ ending, checked, events: engine.events() });
  const interrupted = (): RunResult<P> | undefined => {
    const status = engine.interruption();
    return status === undefined ? undefined : result({ kind: "interrupted", status });
  };

  try {
    // 1. Plan.
    const { status, isFailed, planned } = await engine.plan();
    if (!planned) return result({ kind: isFailed ? "plan-failed" : "planned", status });

    // 2. Check. With `--skip-denied`, a smaller plan that has passed the same check may take the place of this one.
    checked = checkPlan(planned, request);
    const smaller = request.options.skipsDenied ? await skipDenied(engine, checked, request) : undefined;
    checked = smaller?.checked ?? checked;
    const hasFailed = isFailed && !smaller;
    const afterPlan = { kind: hasFailed ? "plan-failed" : "planned", status: smaller?.status ?? status } as const;
    request.listener.checked(checked.report, hasFailed ? "plan" : request.goal);
    if (checked.report.denials.length > 0) return result({ kind: "denied" });
    if (hasFailed) return result(afterPlan);
    const decisions = decisionsOf(checked, request);
    await engine.admit(checked);
    if (request.goal === "plan") return result(afterPlan);

    // 3. Confirm.
    const isConfirmed = engine.interruption() === undefined && (await engine.confirm(checked));
    if (!isConfirmed || engine.interruption() !== undefined) return interrupted() ?? result({ kind: "declined" });

    // 4. Apply.
    const applied = await engine.apply(checked, decisions);

    // 5. The result.
    return result({ kind: applied === 0 ? "applied" : "apply-failed", status: applied });
  } catch (error) {
    // Ctrl-C also ends what the engine is asked on the side, and that failure is no news.
    return (error instanceof UserError && interrupted()) || result({ kind: "error", error });
  }
}
