// `--skip-denied`: has the engine plan again without what is denied. An engine may leave out more than it is told to, or
// less, so the smaller plan is checked like any other, and held against what was to be left.
import { canSkip, changesIn, deniedIn, leaveOut, withAllItNeeds } from "../check/skip/leave-out.js";
import { checkPlan } from "./check-plan.js";
import type { Checked, Engine, Planned } from "./engine.js";
import type { GateRequest } from "./request.js";

const MOST_PLANS = 4;

export interface Smaller<P extends Planned> {
  readonly checked: Checked<P>;
  /** The engine's exit status for the smaller plan. */
  readonly status: number;
}

/** Undefined if there is nothing to skip, or no plan without it. The whole plan then stands, with its denials. */
export async function skipDenied<P extends Planned>(
  engine: Engine<P>,
  whole: Checked<P>,
  request: GateRequest,
): Promise<Smaller<P> | undefined> {
  const giveUp = (cause: string): undefined => void request.listener.warn(`\`--skip-denied\` cannot help: ${cause}`);
  const { plan } = whole.planned;
  if (whole.report.denials.length === 0) return undefined;
  if (whole.planned.isPartial) return giveUp("the preview did not come to its end.");
  if (!canSkip(whole.report)) return giveUp("a move cannot be left out of a plan.");
  if (!engine.planWithout) return giveUp("a saved plan is applied whole. Make it with `--skip-denied`.");
  const wanted = changesIn(plan);
  let left = leaveOut(plan, whole.report);

  for (let plans = 0; plans < MOST_PLANS && engine.interruption() === undefined; plans++) {
    const step = await engine.planWithout(whole.planned, new Set(left.keys()));
    if ("obstacle" in step) return giveUp(step.obstacle);
    if (step.isFailed || !step.planned) return giveUp("the engine could make no plan without what is denied.");
    const { planned, report } = checkPlan(step.planned, request);
    const done = changesIn(planned.plan);
    const dropped = [...wanted]
      .filter((address) => !done.has(address))
      .map((address) => [address, { kind: "dropped" }] as const);
    const more = [...deniedIn(report), ...dropped].filter(([address]) => !left.has(address));
    const before = left.size;
    left = withAllItNeeds(plan, whole.report, [...left, ...more]);

    const [touched] = [...left.keys()].filter((address) => done.has(address));
    if (report.denials.length === 0 && touched === undefined)
      return {
        checked: { planned, report: { ...report, skipped: { left, whole: whole.report } } },
        status: step.status,
      };
    if (left.size === before)
      return giveUp(`the engine plans the rest only together with ${touched ?? "what is denied"}.`);
  }
  return engine.interruption() === undefined
    ? giveUp(`${MOST_PLANS} smaller plans each had more to leave out.`)
    : undefined;
}
