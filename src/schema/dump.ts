// One provider's entry in the output of `providers schema -json`. The plugin client and the schema cache
// produce this form too, so that a single reader builds the model.

export interface AttributeDump {
  type?: unknown;
  nested_type?: { attributes?: Record<string, AttributeDump>; nesting_mode: string };
  description?: string;
  required?: boolean;
  optional?: boolean;
  computed?: boolean;
  sensitive?: boolean;
  write_only?: boolean;
  deprecated?: boolean;
  deprecation_message?: string;
}

export interface NestedBlockDump {
  nesting_mode: string;
  block?: BlockDump;
  min_items?: number;
  max_items?: number;
}

export interface BlockDump {
  attributes?: Record<string, AttributeDump>;
  block_types?: Record<string, NestedBlockDump>;
  description?: string;
  deprecated?: boolean;
  deprecation_message?: string;
}

export interface TypeDump {
  version?: number;
  block?: BlockDump;
}

export interface IdentityDump {
  version?: number;
  attributes?: Record<string, { type: unknown }>;
}

export interface ParameterDump {
  name?: string;
  type: unknown;
  is_nullable?: boolean;
  description?: string;
}

export interface FunctionDump {
  parameters?: ParameterDump[];
  variadic_parameter?: ParameterDump;
  return_type: unknown;
  summary?: string;
  description?: string;
  deprecation_message?: string;
}

export interface ProviderDump {
  provider?: TypeDump;
  resource_schemas?: Record<string, TypeDump>;
  data_source_schemas?: Record<string, TypeDump>;
  resource_identity_schemas?: Record<string, IdentityDump>;
  functions?: Record<string, FunctionDump>;
  /** These two come from a running provider only. */
  provider_meta?: TypeDump;
  capabilities?: { plan_destroy: boolean; get_provider_schema_optional: boolean };
}
