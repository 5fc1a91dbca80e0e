import { UserError } from "../errors/user-error.js";
import type { ProviderSchema, TypeSchema } from "../schema/model.js";
import type { Path } from "../values/path.js";
import type { Value } from "../values/value.js";
import type { Diagnosed } from "./diagnostics.js";
import type { Reason } from "./reason.js";

/** One remote object as a provider knows it, under the current schema. A null `state` is no object. */
export interface Instance {
  readonly state: Value;
  readonly privateBytes: Uint8Array;
  /** Null for a resource type without an identity. */
  readonly identity: Value;
}

export const NO_INSTANCE: Instance = { state: null, privateBytes: new Uint8Array(), identity: null };

/** JSON as it was stored, with the version of the schema that it was stored under. */
export interface Versioned {
  readonly version: number;
  readonly json: string;
}

export interface PlanRequest {
  readonly type: string;
  /** `NO_INSTANCE` plans a create. */
  readonly prior: Instance;
  /** Null, with a null `config`, plans a delete. */
  readonly proposed: Value;
  readonly config: Value;
  /** Where `config` has prior values at ignored paths: the real one, which a new object takes. No provider is sent it. */
  readonly written?: Value;
}

export interface PlanResponse extends Diagnosed {
  readonly planned: Instance;
  /** As the provider gave them: a path counts only where its value changes. */
  readonly requiresReplace: readonly Path[];
  /** `legacy_type_system`, set by SDKv2, whose plans and results may depart from the configuration. */
  readonly legacy: boolean;
  /** Present where a rule had a say in the plan. */
  readonly reasons?: readonly Reason[];
}

export interface ApplyRequest {
  readonly type: string;
  /** Null creates. */
  readonly prior: Value;
  /** A null state deletes. */
  readonly planned: Instance;
  readonly config: Value;
}

export interface ApplyResponse extends Diagnosed {
  /** Beside errors, a state that is not null is what the failure left behind. */
  readonly result: Instance;
  readonly legacy: boolean;
}

export type FunctionResult =
  { readonly value: Value } | { readonly error: string; readonly argument: number | undefined };

/** The calls that decide and carry out a change: all that a decorator of replacements needs. */
export interface Planner {
  readonly schema: ProviderSchema;
  plan(request: PlanRequest): Promise<PlanResponse>;
  apply(request: ApplyRequest): Promise<ApplyResponse>;
}

/**
 * A Terraform provider, whatever protocol it speaks. What the provider objects to comes back as
 * diagnostics; a call rejects only when the provider could not respond.
 */
export interface Provider extends Planner {
  validateConfig(config: Value): Promise<Diagnosed>;
  configure(config: Value): Promise<Diagnosed>;
  validateResource(type: string, config: Value): Promise<Diagnosed>;
  upgradeState(type: string, stored: Versioned): Promise<Diagnosed & { readonly value: Value }>;
  upgradeIdentity(type: string, stored: Versioned): Promise<Diagnosed & { readonly value: Value }>;
  read(type: string, current: Instance): Promise<Diagnosed & { readonly result: Instance }>;
  /** The stubs of this type that the ID stands for; each still needs a `read`. */
  import(type: string, id: string): Promise<Diagnosed & { readonly stubs: readonly Instance[] }>;
  validateData(type: string, config: Value): Promise<Diagnosed>;
  readData(type: string, config: Value): Promise<Diagnosed & { readonly value: Value }>;
  /** One value for each argument, variadic ones included. */
  callFunction(name: string, args: readonly Value[]): Promise<FunctionResult>;
  /** Asks running calls to end early. They still respond, with whatever state they have. */
  stop(): Promise<void>;
}

export function resourceSchema(schema: ProviderSchema, type: string): TypeSchema {
  const found = schema.resources.get(type);
  if (!found) throw new UserError(`this version of the provider has no resource type ${type}`);
  return found;
}

export function dataSchema(schema: ProviderSchema, type: string): TypeSchema {
  const found = schema.dataSources.get(type);
  if (!found) throw new UserError(`this version of the provider has no data source ${type}`);
  return found;
}
