import type { Type } from "../values/type.js";

/** The contents of a resource, a nested block or a nested attribute. Equal blocks of one provider are one object. */
export interface Block {
  /** Attributes and nested blocks together, sorted by name. */
  readonly fields: ReadonlyMap<string, Field>;
  /** The object type of the block's values. */
  readonly type: Type;
  readonly description: string;
  /** The provider's message, possibly empty, if the block is deprecated. */
  readonly deprecated: string | undefined;
}

export type Nesting = "single" | "group" | "list" | "set" | "map";

export interface Nested {
  readonly nesting: Nesting;
  readonly block: Block;
  readonly minItems: number;
  /** 0 where there is no cap. */
  readonly maxItems: number;
}

export interface Field {
  readonly name: string;
  /** An absent attribute is null, while an absent block is empty. */
  readonly kind: "attribute" | "block";
  readonly type: Type;
  /** Present for every block, and for an attribute with nested attributes. */
  readonly nested: Nested | undefined;
  readonly required: boolean;
  readonly optional: boolean;
  readonly computed: boolean;
  readonly sensitive: boolean;
  readonly writeOnly: boolean;
  readonly description: string;
  readonly deprecated: string | undefined;
}

/** The schema of a resource type or a data source. */
export interface TypeSchema {
  readonly version: number;
  readonly block: Block;
}

export interface IdentitySchema {
  readonly version: number;
  readonly type: Type;
}

export interface Parameter {
  readonly name: string;
  readonly type: Type;
  readonly nullable: boolean;
  readonly description: string;
}

export interface FunctionSchema {
  readonly parameters: readonly Parameter[];
  readonly variadic: Parameter | undefined;
  readonly returns: Type;
  readonly description: string;
  readonly deprecated: string | undefined;
}

/** Named schemas, each parsed when it is first asked for: a program uses few of a large provider's types. */
export interface Catalog<T> {
  /** Sorted. */
  readonly names: readonly string[];
  get(name: string): T | undefined;
}

export interface Capabilities {
  /** The provider wants a plan before each delete. */
  readonly planDestroy: boolean;
  /** A process works without having been asked for its schema. */
  readonly schemaOptional: boolean;
}

export interface ProviderSchema {
  readonly config: Block;
  readonly meta: Block | undefined;
  readonly resources: Catalog<TypeSchema>;
  readonly dataSources: Catalog<TypeSchema>;
  readonly identities: Catalog<IdentitySchema>;
  readonly functions: Catalog<FunctionSchema>;
  readonly capabilities: Capabilities;
}

/** Whether a configuration may set the field. */
export const isConfigurable = (field: Field): boolean => field.required || field.optional;
