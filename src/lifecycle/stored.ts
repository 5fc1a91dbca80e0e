import { UserError } from "../errors/user-error.js";
import type { ProviderSchema } from "../schema/model.js";
import { childType } from "../values/dynamic.js";
import { identical } from "../values/equality.js";
import { type ExactJson, fromJson, parseExactJson, stringifyExactJson, toJson } from "../values/json.js";
import type { Type } from "../values/type.js";
import type { Value } from "../values/value.js";
import { ValueError } from "../values/value-error.js";
import { checked, type Warn } from "./diagnostics.js";
import { normalizeState } from "./normalize.js";
import { type Instance, type Provider, resourceSchema, type Versioned } from "./provider.js";

/** An object as a state store holds it, readable without the schema that it was written under. */
export interface Stored {
  readonly state: Versioned;
  readonly privateBytes: Uint8Array;
  readonly identity: Versioned | undefined;
}

export function store(schema: ProviderSchema, type: string, { state, privateBytes, identity }: Instance): Stored {
  const { version, block } = resourceSchema(schema, type);
  const identitySchema = identity === null ? undefined : schema.identities.get(type);
  return {
    state: { version, json: toJson(state, block.type) },
    privateBytes,
    identity: identitySchema && { version: identitySchema.version, json: toJson(identity, identitySchema.type) },
  };
}

const isInstance = (json: ExactJson, type: Type): boolean =>
  json instanceof Map && type.kind === "object" && [...json.keys()].some((key) => type.attributes.has(key));

function prune(json: ExactJson, type: Type): ExactJson {
  if (type.kind === "dynamic" || "mixed" in type) return json;
  // A block that became a list of blocks, or the reverse, without a new schema version.
  if ((type.kind === "list" || type.kind === "set") && isInstance(json, type.element))
    return [prune(json, type.element)];
  if (Array.isArray(json) && json.length < 2 && type.kind === "object") return prune(json[0] ?? null, type);
  if (Array.isArray(json)) return json.map((item, index) => prune(item, childType(type, index)));
  if (!(json instanceof Map)) return json;
  const kept = [...json].filter(([key]) => type.kind !== "object" || type.attributes.has(key));
  return new Map(kept.map(([key, item]) => [key, prune(item, childType(type, key))]));
}

/** Providers may drop an attribute without a new schema version, and then cannot read a state that has it. */
const withoutRemoved = (json: string, type: Type): string => stringifyExactJson(prune(parseExactJson(json), type));

function refuseNewer(what: string, stored: number, current: number): void {
  if (stored <= current) return;
  throw new UserError(
    `the stored ${what} was written by a newer version of the provider (its schema version is ${stored}, and this ` +
      `provider reads up to ${current}). Go back to the newer provider version.`,
  );
}

async function loadIdentity(
  provider: Provider,
  type: string,
  stored: Versioned | undefined,
  warn: Warn,
): Promise<Value> {
  const schema = stored && provider.schema.identities.get(type);
  if (!stored || !schema) return null;
  refuseNewer(`identity of this ${type}`, stored.version, schema.version);
  // Unlike a state, an identity must not be upgraded to the version that it has.
  if (stored.version === schema.version) return fromJson(withoutRemoved(stored.json, schema.type), schema.type);
  return checked(await provider.upgradeIdentity(type, stored), warn).value;
}

/** The stored state as it stands, if it fits the provider's schema. */
function readAsStored(provider: Provider, type: string, { state }: Stored): Value {
  const { version, block } = resourceSchema(provider.schema, type);
  try {
    return state.version === version ? normalizeState(block, fromJson(state.json, block.type)) : null;
  } catch (error) {
    if (error instanceof ValueError) return null;
    throw error;
  }
}

/** A larger state takes more memory to send than the call that it saves is worth. */
const LARGEST_TESTED = 1024 * 1024;

/** Whether this provider upgrades a stored state to itself, in silence. SDKv2 often does not: it normalises nulls. */
export async function isStable(provider: Provider, type: string, stored: Stored): Promise<boolean> {
  if (stored.state.json.length > LARGEST_TESTED) return false;
  const { value, diagnostics } = await provider.upgradeState(type, stored.state);
  const state = normalizeState(resourceSchema(provider.schema, type).block, value);
  return diagnostics.length === 0 && state !== null && identical(state, readAsStored(provider, type, stored));
}

/** As `load`, for a state that `isStable` under this very binary. */
export async function loadStable(provider: Provider, type: string, stored: Stored, warn: Warn): Promise<Instance> {
  const state = readAsStored(provider, type, stored);
  if (state === null) return load(provider, type, stored, warn);
  return {
    state,
    privateBytes: stored.privateBytes,
    identity: await loadIdentity(provider, type, stored.identity, warn),
  };
}

/** Has the provider read a stored object. It does so even at an equal version, where it may still normalise it. */
export async function load(provider: Provider, type: string, stored: Stored, warn: Warn): Promise<Instance> {
  const { version, block } = resourceSchema(provider.schema, type);
  refuseNewer(`state of this ${type}`, stored.state.version, version);
  const json = stored.state.version === version ? withoutRemoved(stored.state.json, block.type) : stored.state.json;
  const [upgraded, identity] = await Promise.all([
    provider.upgradeState(type, { ...stored.state, json }),
    loadIdentity(provider, type, stored.identity, warn),
  ]);
  const state = normalizeState(block, checked(upgraded, warn).value);
  if (state === null) throw new UserError(`the provider returned nothing for the stored state of this ${type}`);
  return { state, privateBytes: stored.privateBytes, identity };
}
