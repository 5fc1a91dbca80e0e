// `Diff`. Its steps are numbered as under "One Diff" in docs/architecture.md; 4 to 7 are in describe-change.ts.
import { driftBetween } from "../../lifecycle/edits.js";
import { ignoreInPlan } from "../../lifecycle/ignore.js";
import { orderOf } from "../../policy/decide.js";
import { COMPUTED, reveal, sameProperties } from "../../projection/property-value.js";
import { sortSets } from "../../values/order.js";
import type { Pattern } from "../../values/path.js";
import type { Difference } from "../protocol/difference.js";
import { describeDependent } from "./dependent.js";
import { type Description, type DiffRequest, describeChange } from "./describe-change.js";
import { hasGeneratedName } from "./generated-name.js";
import { guardMove, guardTainted } from "./guard.js";
import type { Refresh } from "./history.js";
import { toLeaves } from "./leaves.js";
import { report } from "./messages.js";
import { ignoredPatterns, priorOf, type Resource } from "./resource.js";

/** The engine asks the way from the new state back to the old one, and shows the reverse (RefreshStep in step.go). */
function describeRefresh(
  { shape }: Resource,
  { before, after }: Refresh,
  { inputs }: DiffRequest,
  ignore: readonly Pattern[],
): Description {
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

async function describe(resource: Resource, request: DiffRequest): Promise<Description> {
  const { session, type, urn } = resource;
  const { history } = session;
  const { inputs, oldInputs, outputs } = request;
  const ignore = ignoredPatterns(resource, request.ignoreChanges);

  // 1. After a refresh, the engine asks what it found.
  const refresh = history.takeRefresh(urn);
  if (refresh && sameProperties(inputs, oldInputs)) return describeRefresh(resource, refresh, request, ignore);

  // 2. Before a delete-first replacement, it asks about each dependent, which the program has not reached.
  const isChecked = history.checkOf(urn) !== undefined;
  if (!isChecked && [...inputs.values()].some((input) => reveal(input) === COMPUTED))
    return describeDependent(resource, request);

  // 3. Otherwise it is the resource's own turn. A move and a taint are decided with no plan.
  const { record, prior } = await priorOf(resource, outputs);
  guardMove(resource, prior.state, oldInputs);
  if (record.tainted) guardTainted(resource, prior.state, oldInputs);

  const description = await describeChange(resource, request, ignore); // 4 to 7

  // 8. The calls that follow need to know what was said.
  const { action, details } = description;
  history.noteDiff(urn, { outputs, action, details });
  if (action === "none" && isChecked) history.listed.add({ urn, type, inputs, outputs });
  report(resource, details?.reasons ?? [], prior.state);
  return description;
}

export async function diff(resource: Resource, request: DiffRequest): Promise<Difference> {
  const { details, ...description } = await describe(resource, request);
  const order = orderOf(details?.reasons ?? []);
  // Providers are written for Terraform's order. Only a new name lets two objects stand side by side.
  return { ...description, deleteFirst: order ? order === "delete-first" : !hasGeneratedName(request.inputs) };
}
