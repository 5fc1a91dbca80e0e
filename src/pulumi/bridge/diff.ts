// `Diff`. Its steps are numbered as under "One Diff" in docs/internals/architecture.md; 4 to 7 are in
// describe-change.ts.
import { UserError } from "../../errors/user-error.js";
import { driftBetween } from "../../lifecycle/edits.js";
import { ignoreInPlan } from "../../lifecycle/ignore.js";
import { orderOf } from "../../policy/decide.js";
import { COMPUTED, reveal, sameProperties } from "../../projection/property-value.js";
import { NO_SECRETS } from "../../projection/secrecy.js";
import { toOutputs } from "../../projection/to-properties.js";
import { sortSets } from "../../values/order.js";
import { orderLike } from "../../values/pairing.js";
import type { Pattern } from "../../values/path.js";
import type { Difference } from "../protocol/difference.js";
import { isAboutFormerDependent } from "../protocol/former-dependent.js";
import { describeDependent } from "./dependent.js";
import { type Description, type DiffRequest, describeChange } from "./describe-change.js";
import { hasGeneratedName } from "./generated-name.js";
import type { Refresh } from "./history.js";
import { ignoredPatterns, warnOfPositions } from "./ignore-changes.js";
import { toLeaves } from "./leaves.js";
import { report, reportUndisplayed } from "./messages.js";
import { secrecyOfBoth } from "./outputs.js";
import { priorOf, type Resource } from "./resource.js";
import { reviewMove, reviewTainted } from "./review.js";
import { reviewTakeOver } from "./take-over.js";

const REVERSED = { add: "delete", delete: "add", update: "update" } as const;

/**
 * The engine asks the way from the new state back to the old one, and shows the reverse, between the old outputs and
 * the new (RefreshStep in pkg/resource/deploy/step.go).
 */
function describeRefresh(
  resource: Resource,
  refresh: Refresh,
  request: DiffRequest,
  ignore: readonly Pattern[],
): Description {
  const { shape } = resource;
  const [before, after] = [sortSets(refresh.before), sortSets(refresh.after)];
  const unignored = orderLike(ignoreInPlan(shape.block, after, before, ignore), before);
  const changes = driftBetween(shape.block, unignored, after);
  if (changes.length === 0) return { action: "none", leaves: [] };
  const old = { properties: toOutputs(shape, before, NO_SECRETS), value: unignored };
  const now = { properties: request.outputs, value: after };
  const { leaves, undisplayed } = toLeaves(
    { shape, outputs: old, oldInputs: now, inputs: now, planned: after },
    changes,
  );
  if (undisplayed.length > 0)
    reportUndisplayed(resource, { old: before, now: after, secrecy: secrecyOfBoth(resource, request) }, undisplayed);
  return { action: "update", leaves: leaves.map((leaf) => ({ ...leaf, kind: REVERSED[leaf.kind] })) };
}

async function describe(resource: Resource, request: DiffRequest): Promise<Description> {
  const { session, type, urn } = resource;
  const { history } = session;
  const { inputs, oldInputs, outputs } = request;
  const ignore = ignoredPatterns(resource, inputs, request.ignoreChanges);

  // 1. After a refresh, the engine asks what it found.
  const refresh = history.takeRefresh(urn);
  if (refresh && sameProperties(inputs, oldInputs)) return describeRefresh(resource, refresh, request, ignore);

  // 2. Before a delete-first replacement, it asks about each dependent, which the program has not reached.
  const checked = history.checkOf(urn);
  if (checked && isAboutFormerDependent(checked.inputs, inputs)) return { action: "update", leaves: [] };
  if (!checked && [...inputs.values()].some((input) => reveal(input) === COMPUTED))
    return describeDependent(resource, request);

  // 3. Otherwise it is the resource's own turn. A move and a taint are decided with no plan.
  const loading = priorOf(resource, outputs);
  loading.catch(() => {});
  const failures = (await checked?.validation) ?? [];
  if (failures.length > 0) throw new UserError(failures.join("\n"));
  const { record, prior } = await loading;
  reviewMove(resource, prior.state, oldInputs);
  if (record.tainted) reviewTainted(resource, prior.state, oldInputs);
  warnOfPositions(resource, request);

  const description = await describeChange(resource, request, ignore); // 4 to 7
  await reviewTakeOver(resource, request, ignore, description);

  // 8. The calls that follow need to know what was said.
  const { action, details } = description;
  history.noteDiff(urn, { outputs, action, details });
  if (action === "none" && checked) history.listed.add({ urn, type, inputs, outputs });
  report(resource, [...(description.ignored ?? []), ...(details?.reasons ?? [])], prior.state);
  return description;
}

export async function diff(resource: Resource, request: DiffRequest): Promise<Difference> {
  const { details, ...description } = await describe(resource, request);
  const order = orderOf(details?.reasons ?? []);
  // Providers are written for Terraform's order. Only a new name lets two objects stand side by side.
  const getsNewName = hasGeneratedName(request.inputs) || details?.isNamedByProvider;
  const losesId = description.action === "update" && details?.reasons.some(({ kind }) => kind === "forget");
  return { ...description, losesId, deleteFirst: order ? order === "delete-first" : !getsNewName };
}
