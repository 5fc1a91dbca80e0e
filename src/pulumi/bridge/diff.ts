import { deferRefusal } from "../../lifecycle/deferral.js";
import { DiagnosticsError } from "../../lifecycle/diagnostics.js";
import { driftBetween, plannedEdits, unplannedEdits } from "../../lifecycle/edits.js";
import { ignoreChanges, ignoreInPlan } from "../../lifecycle/ignore.js";
import { normalizeState } from "../../lifecycle/normalize.js";
import { planChange, planCreate } from "../../lifecycle/plan.js";
import { proposedState } from "../../lifecycle/proposed.js";
import { isRuled } from "../../lifecycle/reason.js";
import { decide, orderOf } from "../../policy/decide.js";
import { COMPUTED, type PropertyMap, reveal, sameProperties } from "../../projection/property-value.js";
import { toConfig } from "../../projection/to-config.js";
import type { Change } from "../../values/changes.js";
import { sortSets } from "../../values/order.js";
import { orderLike } from "../../values/pairing.js";
import type { Pattern } from "../../values/path.js";
import type { Value } from "../../values/value.js";
import type { Difference } from "../protocol/difference.js";
import { describeDependent } from "./dependent.js";
import { causesOf, type DiffDetails, reasonsFor } from "./diff-details.js";
import { hasGeneratedName } from "./generated-name.js";
import type { Refresh } from "./history.js";
import { type Sides, toLeaves } from "./leaves.js";
import { lacksOutputs, whyOutdated } from "./outputs.js";
import { configOf, ignoredPatterns, priorOf, type Resource } from "./resource.js";

export interface DiffRequest {
  readonly outputs: PropertyMap;
  readonly oldInputs: PropertyMap;
  readonly inputs: PropertyMap;
  readonly ignoreChanges: readonly string[];
}

export interface Finding extends Omit<Difference, "deleteFirst"> {
  readonly details?: DiffDetails;
}

/** What a rule stops is never held back: no replacement may get round it. */
const isRefusal = (error: unknown): error is DiagnosticsError =>
  error instanceof DiagnosticsError && !error.diagnostics.some(isRuled);

/** After a refresh the engine asks the way from the new state back to the old one, and shows the reverse. */
function describeRefresh(
  { shape }: Resource,
  { before, after }: Refresh,
  { inputs }: DiffRequest,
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

export async function describeChange(
  resource: Resource,
  { inputs, oldInputs, outputs, ignoreChanges: ignoredPaths }: DiffRequest,
  ignore: readonly Pattern[],
): Promise<Finding> {
  const { programNames, pkg, policy, provider, session, shape, type, urn, warn } = resource;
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
  const detailsFor = (changes: readonly Change[]): DiffDetails => {
    const paths = changes.map(({ path }) => path);
    const proposed = (): Value =>
      normalizeState(block, proposedState(block, prior.state, ignoreChanges(block, prior.state, config, ignore)));
    const change = { type, address: urn, old: prior.state, action: "requested", changed: paths, forcing: [] } as const;
    const ifRequested: DiffDetails["ifRequested"] = (stage) => decide(policy, { ...change, new: proposed(), stage });
    return { reasons: [], edits: paths, programNames, ifRequested };
  };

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
    // A create ignores nothing, but drift at an ignored path is no change.
    const { planned } = attempt.creation;
    const state = ignoreInPlan(block, prior.state, orderLike(planned.state, config), ignore);
    const creation = { ...attempt.creation, planned: { ...planned, state } };
    const edits = unplannedEdits(block, { ...before, config: old ?? null }, now ?? null, creation, record.drifted);
    // The engine replaces if `replaceOnChanges` names one of these. If not, its `Update` meets the refusal.
    if (edits.length === 0) throw attempt.refusal;
    const details = { ...detailsFor(edits), refusal: attempt.refusal };
    return { action: "update", leaves: toLeaves(shape, sides, edits), details };
  }

  const plan = attempt.update;
  if (plan.action !== "none") {
    const edits = plannedEdits(block, before, plan.step);
    const details = detailsFor(edits);
    return {
      action: plan.action,
      leaves: toLeaves(shape, sides, edits, causesOf(plan)),
      details: { ...details, reasons: reasonsFor(plan, details.edits) },
    };
  }
  const outdated = whyOutdated(resource, prior.state, inputs, outputs);
  if (outdated)
    session.log.info(`Updating the stored state only, because ${outdated}. Nothing is sent to the provider.`, urn);
  else if (lacksOutputs(resource, prior.state, outputs))
    session.log.info(
      `${pkg.name} ${pkg.version} has new outputs. Unchanged resources get them with \`pulumi refresh\`.`,
    );
  return { action: outdated ? "update" : "none", leaves: [] };
}

async function describeOwnTurn(resource: Resource, request: DiffRequest, ignore: readonly Pattern[]): Promise<Finding> {
  const { programNames, session, urn } = resource;
  const finding = await describeChange(resource, request, ignore);
  const { action, details } = finding;
  if (action !== "none") session.history.noteAnswer(urn, { outputs: request.outputs, action, details });
  for (const reason of details?.reasons ?? []) session.log.info(programNames.explain(reason), urn);
  return finding;
}

function describe(resource: Resource, request: DiffRequest): Finding | Promise<Finding> {
  const { history } = resource.session;
  const ignore = ignoredPatterns(resource, request.ignoreChanges);
  const refresh = history.takeRefresh(resource.urn);
  if (refresh && sameProperties(request.inputs, request.oldInputs))
    return describeRefresh(resource, refresh, request, ignore);
  const isDependent =
    !history.wasChecked(resource.urn) && [...request.inputs.values()].some((input) => reveal(input) === COMPUTED);
  return isDependent ? describeDependent(resource, request) : describeOwnTurn(resource, request, ignore);
}

export async function diff(resource: Resource, request: DiffRequest): Promise<Difference> {
  const { details, ...finding } = await describe(resource, request);
  const order = orderOf(details?.reasons ?? []);
  // Providers are written for Terraform's order. Only a new name lets two objects stand side by side.
  return { ...finding, deleteFirst: order ? order === "delete-first" : !hasGeneratedName(request.inputs) };
}
