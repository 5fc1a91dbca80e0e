/** One item, or an array of them. */
export type Count = "single" | "many";

/** What `shapes:` may ask for. */
export type Choice = Count | "both";

/** One name under which a field appears. */
export interface Form {
  readonly name: string;
  /** One item or an array of them, whichever Terraform holds. Left out, the field has its own shape. */
  readonly shape?: Count;
  /** What to write instead, if this name is on its way out. */
  readonly deprecated?: string;
}

/** Departures from the names that the current schema alone would give, arranged like the schema's fields. */
export interface NameTree {
  /** The field's names, the newest first. At the root, the name of the resource or data source itself. */
  readonly forms?: readonly Form[];
  readonly choice?: Choice;
  /** By Terraform name. Lists, sets and maps add no level. */
  readonly fields?: ReadonlyMap<string, NameTree>;
}

export type TypeKind = "resource" | "data" | "provider";

/** The departures within one type. The provider's own configuration has the empty type name. */
export type KeptNames = (kind: TypeKind, type: string) => NameTree | undefined;

export const NO_KEPT_NAMES: KeptNames = () => undefined;
