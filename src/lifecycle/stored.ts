import { UserError } from "../errors/user-error.js";
import type { ProviderSchema } from "../schema/model.js";
import { childType } from "../values/dynamic.js";
import { type ExactJson, fromJson, parseExactJson, stringifyExactJson, toJson } from "../values/json.js";
import type { Type } from "../values/type.js";
import type { Value } from "../values/value.js";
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
