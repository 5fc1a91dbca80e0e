import { driftBetween } from "../../lifecycle/edits.js";
import { importStub, refresh } from "../../lifecycle/read.js";
import { recoverConfig } from "../../lifecycle/recover-config.js";
import { type PropertyMap, sameProperties } from "../../projection/property-value.js";
import { markSensitive } from "../../projection/secrecy.js";
import { toConfig } from "../../projection/to-config.js";
import { toInputs } from "../../projection/to-properties.js";
import { mapChildren } from "../../values/transform.js";
import { childAt, isEmpty, isWhollyKnown } from "../../values/value.js";
import { hasGoBridgeKeys } from "../state/go-bridge.js";
import { RECORD_KEY } from "../state/record.js";
import type { Saved } from "./change.js";
import { withUrn } from "./hidden-inputs.js";
import { idOf, outputsOf, refreshedId, secrecyFor } from "./outputs.js";
import { priorOf, type Resource } from "./resource.js";

export interface ReadRequest {
  readonly id: string;
  /** The stored outputs for a refresh, the arguments of `get`, and nothing for an import. */
  readonly properties: PropertyMap;
  readonly inputs: PropertyMap;
}

export interface Found extends Saved {
  readonly inputs: PropertyMap;
}

/** The inputs stay what the program last said: the record holds the drift, and the next plan acts on it. */
async function refreshStored(resource: Resource, { id, properties, inputs }: ReadRequest): Promise<Found | undefined> {
  const { provider, session, shape, type, urn, warn } = resource;
  const { record, prior } = await priorOf(resource, properties);
  const current = await refresh(provider, type, prior, warn);
  if (current.state === null) return undefined;
  session.history.noteRefresh(urn, { before: prior.state, after: current.state });
  const drift = driftBetween(shape.block, prior.state, current.state).map(({ path }) => String(path[0]));
  const marks = { tainted: record.tainted, drifted: [...new Set([...record.drifted, ...drift])] };
  return {
    id: refreshedId(resource, id, prior.state, current.state),
    outputs: await outputsOf(resource, current, secrecyFor(resource, inputs, properties), marks),
    inputs,
  };
}

async function lookUp(resource: Resource, { id, properties }: ReadRequest): Promise<Found | undefined> {
  const { provider, session, shape, type, urn, warn } = resource;
  session.history.noteOrigin(urn, "import");
  const stub = await importStub(provider, type, id, warn);
  // What `get` is told may be needed to find the object. Problems are expected: it need not be a whole configuration.
  const { config: hints } = toConfig(shape, properties);
  const state = mapChildren(stub.state, (own, name) => {
    const hint = childAt(hints, name);
    return isEmpty(own) && !isEmpty(hint) && isWhollyKnown(hint) ? hint : own;
  });
  const current = await refresh(provider, type, { ...stub, state }, warn);
  if (current.state === null) return undefined;
  const { config, instance } = await recoverConfig(provider, type, current);
  const inputs = withUrn(markSensitive(shape, toInputs(shape, config)), urn);
  return {
    id: idOf(resource, current.state),
    outputs: await outputsOf(resource, instance, secrecyFor(resource, properties)),
    inputs,
  };
}

/** Undefined if the object does not exist. */
export function read(resource: Resource, request: ReadRequest): Promise<Found | undefined> {
  const { properties, inputs } = request;
  // State from another bridge must be read or refused, not imported afresh: an ID does not tell all (a password's is "none").
  const isStored =
    properties.has(RECORD_KEY) ||
    hasGoBridgeKeys(properties) ||
    properties.has("id") ||
    (inputs.size > 0 && !sameProperties(inputs, properties));
  return isStored ? refreshStored(resource, request) : lookUp(resource, request);
}
