// The declarations are made from this folder alone, so no type here may come from outside it.

/** A provider's schema, from `loadSchema`. The lists hold Terraform names, sorted. */
export interface Schema {
  readonly resources: readonly string[];
  readonly dataSources: readonly string[];
  readonly functions: readonly string[];
}

export interface LoadSchemaOptions {
  /** Which provider to take from a schema file that holds several, such as `hashicorp/tls`. */
  readonly provider?: string | undefined;
  /** Receives what the command would show as a warning, such as that a release is unsigned. */
  readonly onWarning?: ((message: string) => void) | undefined;
}

/** One entry of `spandrel diff --format json`. */
export interface Change {
  readonly kind: "resource" | "data" | "provider";
  /** Empty for the provider's configuration. */
  readonly type: string;
  /** Dotted, without indexes; empty for a whole type. */
  readonly path: string;
  /** `widened`, `narrowed`, `added`, `removed`, `retyped`, `now-required` or another kebab-case word. */
  readonly change: string;
  /** `pulumi` speaks of a plain bridge, without kept names. */
  readonly breaks: { readonly terraform: boolean; readonly pulumi: boolean };
  readonly summary: string;
}

/** A rule, from `loadRules`. */
export interface Rule {
  readonly file: string;
  readonly line: number;
  /** Empty for a rule about every type. */
  readonly resources: readonly string[];
  /** The patterns of the rule's `address`, if it has one. */
  readonly addresses?: readonly string[] | undefined;
  /** Empty for a rule with `create`, and for one about the object, which applies to every delete. */
  readonly changes: readonly string[];
  /** The rule's `if`. */
  readonly condition: string | undefined;
  /** The rule's `then`. */
  readonly action: "replace" | "keep" | "ignore" | "forget" | "deny" | "forbid" | "warn" | "allow";
  readonly order: "delete-first" | "create-first" | undefined;
  readonly because: string | undefined;
  /** Set if the rule refuses at plan time what depends on a value that arrives at apply. */
  readonly unknown?: "deny" | undefined;
  /** Set if the rule is about a new object. */
  readonly create?: true | undefined;
  /** Set if the rule, or an include that led to it, has `only-warn`. */
  readonly onlyWarn?: true | undefined;
  /** The `if` of each include that led to the rule, if any has one. */
  readonly includedIf?: readonly string[] | undefined;
  /** The last day of an `allow`. One that has expired is not listed. */
  readonly until?: string | undefined;
  /** Set if the rule is in a `final` file, or in what that includes. */
  readonly final?: true | undefined;
}

export interface RuleCheck {
  /** What `spandrel rules check` would print. Each starts with a file and a line. */
  readonly findings: readonly string[];
  /** Included rules that are about none of the schemas' resource types. */
  readonly unchecked: readonly Rule[];
}

export interface ProjectSchemaOptions {
  /** The provider's address, such as `hashicorp/tls`. With it, descriptions link to the registry's pages. */
  readonly source?: string;
  /** The Pulumi package's name, such as `tls`. */
  readonly name: string;
  readonly version: string;
  /** Globs over Terraform names. Without any, everything is included. */
  readonly only?: readonly string[] | undefined;
}

/** A Pulumi package schema, ready for `JSON.stringify`. The three tables are by token. */
export interface PackageSchema {
  readonly name: string;
  readonly version: string;
  readonly resources: Readonly<Record<string, unknown>>;
  readonly functions: Readonly<Record<string, unknown>>;
  readonly types: Readonly<Record<string, unknown>>;
  readonly [key: string]: unknown;
}

export interface CheckPlanOptions {
  /** Paths of rule files, each applied on its own. Without any, the rules of the working directory hold. */
  readonly rules?: readonly string[] | undefined;
  /** Address patterns, as for `--allow`. `SPANDREL_ALLOW` is not read. */
  readonly allow?: readonly string[] | undefined;
  /** The same for `--allow-change`. */
  readonly allowChange?: readonly string[] | undefined;
  readonly workspace?: string | undefined;
  readonly appliedThroughExec?: boolean | undefined;
}
