import { deferRefusal } from "../../lifecycle/deferral.js";
import { DiagnosticsError } from "../../lifecycle/diagnostics.js";
import { driftBetween, plannedEdits, unplannedEdits } from "../../lifecycle/edits.js";
import { ignoreChanges, ignoreInPlan } from "../../lifecycle/ignore.js";
import { planChange, planCreate } from "../../lifecycle/plan.js";
import { COMPUTED, type PropertyMap, reveal, sameProperties } from "../../projection/property-value.js";
import { toConfig } from "../../projection/to-config.js";
import { sortSets } from "../../values/order.js";
import type { Path, Pattern } from "../../values/path.js";
import { childAt, isUnknown } from "../../values/value.js";
import type { Difference } from "./difference.js";
import { hasGeneratedName } from "./generated-name.js";
import type { Refresh } from "./history.js";
import { type Sides, toLeaves } from "./leaves.js";
import { whyOutdated } from "./outputs.js";
import { configOf, ignoredPatterns, priorOf, type Resource } from "./resource.js";

export interface DiffQuestion {
  readonly outputs: PropertyMap;
  readonly oldInputs: PropertyMap;
  readonly inputs: PropertyMap;
  readonly ignoreChanges: readonly string[];
}

type Finding = Omit<Difference, "deleteFirst">;

const isRefusal = (error: unknown): error is DiagnosticsError => error instanceof DiagnosticsError;

/** The older SDK adds `id` to whatever forces a replacement. */
const causes = (forced: readonly Path[]): readonly Path[] => {
  const named = forced.filter((path) => path.join() !== "id");
  return named.length > 0 ? named : forced;
};

/** After a refresh the engine asks the way from the new state back to the old one, and shows the reverse. */
function describeRefresh(
  { shape }: Resource,
  { before, after }: Refresh,
  { inputs }: DiffQuestion,
  ignore: readonly Pattern[],
): Finding {
  const changes = driftBetween(
    shape.block,
    sortSets(after),
    sortSets(ignoreInPlan(shape.block, after, before, ignore)),
  );
  return {
    action: changes.length > 0 ? "update" : "none",
    leaves: toLeaves(shape, { inputs: [inputs, inputs], configs: [null, null] }, changes),
  };
}

/**
 * Before a delete-first replacement, the engine asks whether each dependent must go too, with the inputs that
 * depend on it unknown, and deletes those that say so. It passes no `ignoreChanges`, so only the unknown
 * inputs may count; all else waits for the dependent's own turn.
 */
async function describeDependent(resource: Resource, { inputs, oldInputs, outputs }: DiffQuestion): Promise<Finding> {
  const { provider, shape, type } = resource;
  const { prior } = await priorOf(resource, outputs);
  const { config } = toConfig(shape, inputs);
  const plan = await planChange(provider, prior, { type, config, ignore: [] }, () => {}).catch((error: unknown) => {
    if (!isRefusal(error)) throw error;
  });
  const forced =
    plan?.action === "replace" ? plan.forced.filter(([name = ""]) => isUnknown(childAt(config, name))) : [];
  return {
    action: forced.length > 0 ? "replace" : "update",
    leaves: toLeaves(shape, { inputs: [inputs, oldInputs], configs: [config, null] }, [], forced),
  };
}

async function describeChange(
  resource: Resource,
  { inputs, oldInputs, outputs, ignoreChanges: ignoredPaths }: DiffQuestion,
  ignore: readonly Pattern[],
): Promise<Finding> {
  const { provider, session, shape, type, urn, warn } = resource;
  const { block } = shape;
  const { record, prior } = await priorOf(resource, outputs);
  const config = configOf(resource, inputs, ignoredPaths);
  // Old inputs may no longer be valid; what can be read of them is enough to place a change.
  const before = {
    state: prior.state,
    config: sameProperties(inputs, oldInputs) ? config : toConfig(shape, oldInputs).config,
  };
  const sides: Sides = { inputs: [inputs, oldInputs], configs: [config, before.config] };
  const create = () => planCreate(provider, type, config, warn);

  if (record.tainted) {
    session.log.info("Replacing, because the last attempt to create it failed halfway.", urn);
    return {
      action: "replace",
      leaves: toLeaves(shape, sides, unplannedEdits(block, before, config, await create(), [])),
    };
  }

  const attempt = await deferRefusal({
    update: () => planChange(provider, prior, { type, config, ignore }, warn),
    create,
    isRefusal,
  });
  if (attempt.kind === "deferred") {
    const [old, now] = [before.config, config].map((side) => ignoreChanges(block, prior.state, side, ignore));
    const edits = unplannedEdits(
      block,
      { ...before, config: old ?? null },
      now ?? null,
      attempt.creation,
      record.drifted,
    );
    // The engine replaces if `replaceOnChanges` names one of these. If not, its `Update` meets the refusal.
    if (edits.length > 0) return { action: "update", leaves: toLeaves(shape, sides, edits) };
    throw attempt.refusal;
  }

  const plan = attempt.update;
  if (plan.action !== "none") {
    const forced = plan.action === "replace" ? causes(plan.forced) : [];
    return { action: plan.action, leaves: toLeaves(shape, sides, plannedEdits(block, before, plan.step), forced) };
  }
  const outdated = whyOutdated(resource, prior.state, inputs, outputs);
  if (outdated)
    session.log.info(`Updating the stored state only, because ${outdated}. Nothing is sent to the provider.`, urn);
  return { action: outdated ? "update" : "none", leaves: [] };
}

function describe(resource: Resource, question: DiffQuestion): Finding | Promise<Finding> {
  const { history } = resource.session;
  const ignore = ignoredPatterns(resource, question.ignoreChanges);
  const refresh = history.takeRefresh(resource.urn);
  if (refresh && sameProperties(question.inputs, question.oldInputs))
    return describeRefresh(resource, refresh, question, ignore);
  const isDependent =
    !history.wasChecked(resource.urn) && [...question.inputs.values()].some((input) => reveal(input) === COMPUTED);
  return isDependent ? describeDependent(resource, question) : describeChange(resource, question, ignore);
}

export async function diff(resource: Resource, question: DiffQuestion): Promise<Difference> {
  // Providers are written for Terraform's order. Only a new name lets two objects stand side by side.
  return { ...(await describe(resource, question)), deleteFirst: !hasGeneratedName(question.inputs) };
}
