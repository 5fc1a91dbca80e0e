// Asks the bridge what the engine would ask it about one resource, so that a forecast and the next preview agree.
import { UserError } from "../../errors/user-error.js";
import { COMPUTED, type PropertyMap } from "../../projection/property-value.js";
import { create, update } from "../../pulumi/bridge/change.js";
import { check } from "../../pulumi/bridge/check.js";
import { diff } from "../../pulumi/bridge/diff.js";
import { hasGeneratedName } from "../../pulumi/bridge/generated-name.js";
import { read } from "../../pulumi/bridge/read.js";
import { configOf, priorOf, type Resource, withResource } from "../../pulumi/bridge/resource.js";
import type { Session } from "../../pulumi/bridge/session.js";
import type { Difference } from "../../pulumi/protocol/difference.js";
import type { Exported } from "../../pulumi/state/export.js";
import { childAt, isEmpty } from "../../values/value.js";
import { describeDiff, type Forecast } from "./describe.js";

export interface Stored {
  readonly resource: Exported;
  readonly inputs: PropertyMap;
  readonly outputs: PropertyMap;
}

export interface Planned {
  readonly forecast: Forecast;
  /** What its dependents would be given in the preview. Only a resource that changes has them. */
  readonly outputs?: PropertyMap;
}

export function failure(kind: Forecast["kind"], error: unknown): Forecast {
  if (!(error instanceof UserError)) throw error;
  return { kind, reason: error.message };
}

async function checkAndDiff(resource: Resource, stored: Stored, news: PropertyMap): Promise<[Difference, PropertyMap]> {
  const { inputs: oldInputs, outputs } = stored;
  // Without old inputs, a check takes the resource for one that is being created.
  const olds = oldInputs.size > 0 ? oldInputs : new Map([["__defaults", []]]);
  const { inputs, failures } = await check(resource, olds, news, new Uint8Array());
  if (failures.length > 0) throw new UserError(failures.join("\n"));
  const ignoreChanges = stored.resource.ignoreChanges ?? [];
  return [await diff(resource, { outputs, oldInputs, inputs, ignoreChanges }), inputs];
}

async function plannedOutputs(
  resource: Resource,
  stored: Stored,
  inputs: PropertyMap,
  isNew: boolean,
): Promise<PropertyMap> {
  const request = { inputs, preview: true, timeout: 0 };
  const id = stored.resource.id ?? "";
  if (!isNew) {
    const ignoreChanges = stored.resource.ignoreChanges ?? [];
    return update(resource, { ...request, id, outputs: stored.outputs, ignoreChanges });
  }
  const fresh = hasGeneratedName(inputs) ? new Map(inputs).set("name", COMPUTED) : inputs;
  return new Map((await create(resource, { ...request, inputs: fresh })).outputs).set("id", COMPUTED);
}

/**
 * A new version may want a value in the state that only its own read puts there, as aws 6 does `region`. So where the
 * program sets nothing that would change, the object is read and planned again.
 */
async function endsWithRefresh(resource: Resource, stored: Stored, inputs: PropertyMap): Promise<boolean> {
  const edits = resource.session.history.diffOf(resource.urn)?.details?.edits ?? [];
  const config = configOf(resource, inputs, stored.resource.ignoreChanges ?? []);
  const { prior } = await priorOf(resource, stored.outputs);
  const isUnset = (path: (typeof edits)[number]): boolean =>
    [config, prior.state].some((value) => isEmpty(path.reduce(childAt, value)));
  if (edits.length === 0 || !edits.every(isUnset)) return false;
  try {
    const found = await read(resource, {
      id: stored.resource.id ?? "",
      properties: stored.outputs,
      inputs: stored.inputs,
    });
    if (!found) return false;
    const [{ action }] = await checkAndDiff(resource, { ...stored, outputs: found.outputs }, inputs);
    return action === "none";
  } catch (error) {
    // Without access to the cloud, the forecast holds as it is.
    if (error instanceof UserError) return false;
    throw error;
  }
}

/** `news` are the inputs that the program would give. Nothing is applied. */
export async function planResource(session: Session, stored: Stored, news: PropertyMap): Promise<Planned> {
  const { resource: exported } = stored;
  let stage: Forecast["kind"] = "unreadable";
  return withResource(session, await session.configured, exported.urn, [news], async (resource): Promise<Planned> => {
    await priorOf(resource, stored.outputs);
    stage = "fail";
    if (exported.delete) return { forecast: { kind: "same", reason: "" } };
    const [difference, inputs] = await checkAndDiff(resource, stored, news);
    const forecast = describeDiff(resource, difference, exported);
    if (forecast.kind !== "update" && forecast.kind !== "replace") return { forecast };
    const outputs = await plannedOutputs(resource, stored, inputs, forecast.kind === "replace");
    const isOwn = news === stored.inputs;
    return {
      forecast: { ...forecast, endsWithRefresh: isOwn && (await endsWithRefresh(resource, stored, inputs)) },
      outputs,
    };
  }).catch((error: unknown) => ({ forecast: failure(stage, error) }));
}
