// What a stored object needs to match the program: steps 4 to 7 under "One Diff" in docs/internals/architecture.md.

import { deferRefusal } from "../../lifecycle/deferral.js";
import { DiagnosticsError } from "../../lifecycle/diagnostics.js";
import { type Before, plannedEdits, unplannedEdits } from "../../lifecycle/edits.js";
import { ignoreChanges, ignoreInPlan } from "../../lifecycle/ignore.js";
import { normalizeState } from "../../lifecycle/normalize.js";
import { type ChangePlan, planChange, planCreate, type Step } from "../../lifecycle/plan.js";
import { proposedState } from "../../lifecycle/proposed.js";
import type { Reason } from "../../lifecycle/reason.js";
import { withDefaults } from "../../planning/real-changes.js";
import { decide } from "../../policy/decide.js";
import { type PropertyMap, sameProperties } from "../../projection/property-value.js";
import { toConfig } from "../../projection/to-config.js";
import type { Change } from "../../values/changes.js";
import { sortSets } from "../../values/order.js";
import { orderLike } from "../../values/pairing.js";
import type { Path, Pattern } from "../../values/path.js";
import type { Value } from "../../values/value.js";
import type { Difference, Leaf } from "../protocol/difference.js";
import { isTakenOver } from "../state/go-bridge.js";
import { causesOf, type DiffDetails, reasonsFor } from "./diff-details.js";
import { isNamedByProvider } from "./generated-name.js";
import { withIgnoreRules } from "./ignore-changes.js";
import { toLeaves } from "./leaves.js";
import { type RefusalContext, refusal, reportUndisplayed, stopsIn, type Transition } from "./messages.js";
import { lacksOutputs, secrecyOfBoth, whyOutdated } from "./outputs.js";
import { configOf, priorOf, type Resource } from "./resource.js";

export interface DiffRequest {
  readonly outputs: PropertyMap;
  readonly oldInputs: PropertyMap;
  readonly inputs: PropertyMap;
  readonly ignoreChanges: readonly string[];
}

export interface Description extends Omit<Difference, "deleteFirst"> {
  readonly details?: DiffDetails;
  /** What the `ignore` rules have taken out of the change. */
  readonly ignored?: readonly Reason[];
}

/** One request in Terraform's values. */
interface Comparison {
  readonly resource: Resource;
  readonly request: DiffRequest;
  readonly before: Before;
  readonly config: Value;
  readonly ignore: readonly Pattern[];
}

/** The edits on the way to `planned`, for the engine to display. What it cannot display is said in a message. */
function leavesOf(comparison: Comparison, planned: Value, edits: readonly Change[], forced?: readonly Path[]): Leaf[] {
  const { resource, request, before, config } = comparison;
  const sides = {
    shape: resource.shape,
    outputs: { properties: request.outputs, value: sortSets(before.state) },
    oldInputs: { properties: request.oldInputs, value: before.config },
    inputs: { properties: request.inputs, value: config },
    planned,
  };
  const { leaves, undisplayed } = toLeaves(sides, edits, forced);
  if (undisplayed.length > 0)
    reportUndisplayed(
      resource,
      { old: before.state, now: planned, secrecy: secrecyOfBoth(resource, request) },
      undisplayed,
    );
  return leaves;
}

function transitionOf({ resource, request, before, config, ignore }: Comparison): Transition {
  const { block } = resource.shape;
  const old = before.state;
  const now = normalizeState(block, proposedState(block, old, ignoreChanges(block, old, config, ignore)));
  return { old, now, secrecy: secrecyOfBoth(resource, request) };
}

function detailsOf(comparison: Comparison, changes: readonly Change[], step: Step, creation?: Step): DiffDetails {
  const { place, policy, programNames, shape, type } = comparison.resource;
  const edits = changes.map(({ path }) => path);
  const transition = transitionOf(comparison);
  const { old, now } = transition;
  const change = { ...place, type, old, new: now, changed: edits, forcing: [], action: "requested" } as const;
  const ifRequested: DiffDetails["ifRequested"] = (stage) =>
    decide(policy, {
      ...change,
      defaulted: withDefaults(normalizeState(shape.block, step.planned.state), now, old),
      stage,
    });
  const isNamed = isNamedByProvider(shape.block, transition.old, comparison.config, creation?.planned.state ?? null);
  return { reasons: [], isNamedByProvider: isNamed, edits, transition, programNames, ifRequested };
}

/** Step 4. */
function describeTainted(comparison: Comparison, creation: Step): Description {
  const { resource, before, config } = comparison;
  const { session, shape, urn } = resource;
  session.log.info("Replacing, because the last attempt to create it failed halfway.", urn);
  const edits = unplannedEdits(shape.block, before, config, creation, []);
  return { action: "replace", leaves: leavesOf(comparison, creation.planned.state, edits) };
}

/** Step 6. The engine replaces if `replaceOnChanges` names one of the edits. If not, its `Update` meets the refusal. */
function describeRefused(
  comparison: Comparison,
  error: Error,
  creation: Step,
  drifted: readonly string[],
): Description {
  const { resource, before, config, ignore } = comparison;
  const { block } = resource.shape;
  const [old = null, now = null] = [before.config, config].map((side) =>
    ignoreChanges(block, before.state, side, ignore),
  );
  // A create ignores nothing, but drift at an ignored path is no change.
  const state = ignoreInPlan(block, before.state, orderLike(creation.planned.state, config), ignore);
  const step = { ...creation, planned: { ...creation.planned, state } };
  const edits = unplannedEdits(block, { ...before, config: old }, now, step, drifted);
  if (edits.length === 0) throw error;
  const details = { ...detailsOf(comparison, edits, step, creation), refusal: error };
  return { action: "update", leaves: leavesOf(comparison, state, edits), details };
}

/** Step 7, for a plan that changes something. */
function describePlan(comparison: Comparison, plan: ChangePlan): Description {
  const { shape } = comparison.resource;
  const edits = plannedEdits(shape.block, comparison.before, plan.step);
  const creation = plan.action === "replace" ? plan.creation : undefined;
  const details = detailsOf(comparison, edits, plan.step, creation);
  const planned = (creation ?? plan.step).planned.state;
  return {
    action: plan.action,
    leaves: leavesOf(comparison, plan.step.planned.state, edits, causesOf(plan)),
    details: { ...details, reasons: reasonsFor(plan, details.edits), planned },
  };
}

/** Step 7, for a plan that changes nothing. Without an update, the engine keeps the outputs as they are. */
function describeUnchanged({ resource, request: { inputs, outputs }, before }: Comparison): Description {
  const { pkg, session, urn } = resource;
  const outdated = whyOutdated(resource, before.state, inputs, outputs);
  if (outdated && isTakenOver(outputs)) {
    session.log.warn(`Run \`pulumi refresh\` to store this resource's outputs anew, because ${outdated}.`, urn);
    return { action: "none", leaves: [] };
  }
  if (outdated)
    session.log.info(`Updating the stored state only, because ${outdated}. Nothing is sent to the provider.`, urn);
  else if (lacksOutputs(resource, before.state, outputs))
    session.log.info(
      `${pkg.name} ${pkg.version} has new outputs. Unchanged resources get them with \`pulumi refresh\`.`,
    );
  return { action: outdated ? "update" : "none", leaves: [] };
}

/** What a rule stops is never held back: no replacement may get round it. */
const isRefusal = (error: unknown): error is DiagnosticsError =>
  error instanceof DiagnosticsError && stopsIn(error).length === 0;

/** It throws what the rules deny, with `context`. */
export async function describeChange(
  resource: Resource,
  request: DiffRequest,
  ignoredByProgram: readonly Pattern[],
  context: RefusalContext = {},
): Promise<Description> {
  const { provider, shape, type, warn } = resource;
  const { inputs, oldInputs } = request;
  const { record, prior } = await priorOf(resource, request.outputs);
  const config = configOf(resource, inputs, request.ignoreChanges);
  // Old inputs may no longer be valid; what can be read of them is enough to place a change.
  const oldConfig = sameProperties(inputs, oldInputs) ? config : toConfig(shape, oldInputs).config;
  const { wanted, reasons } = await withIgnoreRules(resource, prior, { type, config, ignore: ignoredByProgram });
  const { ignore } = wanted;
  const comparison = { resource, request, before: { state: prior.state, config: oldConfig }, config, ignore };
  const create = (): Promise<Step> => planCreate(provider, type, config, warn);

  // 4. A tainted object needs only the plan of its create.
  if (record.tainted) return describeTainted(comparison, await create());

  // 5. The plan of the update, under the rules, and if that is a replacement the plan of its create.
  const update = (): Promise<ChangePlan> => planChange(provider, prior, wanted, warn);
  const attempt = await deferRefusal({ update, create, isRefusal }).catch((error: unknown) => {
    const stops = stopsIn(error);
    throw stops.length > 0 ? refusal(resource, stops, { ...context, transition: transitionOf(comparison) }) : error;
  });

  // 6. If the provider refuses the update, the plan of a create shows whether a replacement could do instead.
  if (attempt.kind === "deferred")
    return describeRefused(comparison, attempt.refusal, attempt.creation, record.drifted);

  // 7. The plan in the program's names.
  const plan = attempt.update;
  const description = plan.action === "none" ? describeUnchanged(comparison) : describePlan(comparison, plan);
  // A new object takes the configured values.
  const isNew = plan.action === "replace" || plan.step.reasons?.some(({ kind }) => kind === "forget");
  return { ...description, ignored: isNew ? [] : reasons };
}
