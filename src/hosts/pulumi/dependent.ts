import { UserError } from "../../errors/user-error.js";
import { DiagnosticsError } from "../../lifecycle/diagnostics.js";
import { planChange } from "../../lifecycle/plan.js";
import { toConfig } from "../../projection/to-config.js";
import { cite, stopFor } from "../../rules/explain.js";
import { foresee } from "../../rules/foresee.js";
import { misfits } from "../../rules/with-rules.js";
import { childAt, isUnknown } from "../../values/value.js";
import type { DiffQuestion, Finding } from "./diff.js";
import { toLeaves } from "./leaves.js";
import { priorOf, type Resource } from "./resource.js";

const CAUSE = "This resource takes an input from one that is deleted before it is replaced";

/**
 * Before a delete-first replacement, the engine asks whether each dependent must go too, with the inputs that
 * depend on it unknown, and deletes those that say so. It passes no `ignoreChanges`, so only the unknown
 * inputs may count; all else waits for the dependent's own turn. The other inputs are the old ones, which
 * the program may be about to change, so no condition may go by them.
 */
export async function describeDependent(resource: Resource, question: DiffQuestion): Promise<Finding> {
  const { phrasebook, rules, session, shape, type, unruled, urn } = resource;
  const { inputs, oldInputs, outputs } = question;
  const faults = misfits(rules, unruled.schema, type);
  if (faults.length > 0) throw new DiagnosticsError(faults.map(stopFor));

  const { prior } = await priorOf(resource, outputs);
  const { config } = toConfig(shape, inputs);
  const plan = await planChange(unruled, prior, { type, config, ignore: [] }, () => {}).catch((error: unknown) => {
    if (!(error instanceof DiagnosticsError)) throw error;
  });
  const forced =
    plan?.action === "replace" ? plan.forced.filter(([name = ""]) => isUnknown(childAt(config, name))) : [];
  if (forced.length === 0) return { action: "update", leaves: [] };

  const { stops, doubts } = foresee(rules, { type, block: shape.block, old: prior.state, forced });
  if (stops.length > 0) {
    const advice = `${CAUSE}. With \`deleteBeforeReplace: false\` on that one, this one is judged by the new value.`;
    throw new UserError([...stops.map((ruling) => phrasebook.ruling(ruling)), advice].join("\n"));
  }
  for (const rule of doubts) {
    session.log.info(`Undecided: ${cite(rule)} (${rule.action}) may apply. ${CAUSE}, but is not deleted with it.`, urn);
  }
  if (doubts.length > 0) return { action: "update", leaves: [] };

  session.log.info(`${phrasebook.ruling({ kind: "forced", paths: forced })} ${CAUSE}.`, urn);
  session.history.noteAnswer(urn, { outputs, action: "replace" });
  return {
    action: "replace",
    leaves: toLeaves(shape, { inputs: [inputs, oldInputs], configs: [config, null] }, [], forced),
  };
}
