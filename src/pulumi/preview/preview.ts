// What Pulumi says of a preview, whether as one JSON document or as a log of events.
import * as z from "zod/mini";

const text = z.nullish(z.string());
const flag = z.nullish(z.boolean());
export const texts = z.nullish(z.array(z.string()));

/** ResourceV3 in sdk/go/common/apitype/core.go. An event has only some of these. */
export const stateJson = z.object({
  urn: z.string(),
  type: z.string(),
  id: text,
  provider: text,
  parent: text,
  custom: flag,
  external: flag,
  delete: flag,
  protect: flag,
  taint: flag,
  pendingReplacement: flag,
  retainOnDelete: flag,
  deletedWith: text,
  viewOf: text,
  inputs: z.optional(z.unknown()),
  outputs: z.optional(z.unknown()),
  initErrors: texts,
  dependencies: texts,
  propertyDependencies: z.nullish(z.record(z.string(), texts)),
  // Only newer versions of Pulumi store these three.
  ignoreChanges: texts,
  replaceOnChanges: texts,
  resourceHooks: z.nullish(z.record(z.string(), texts)),
});

export type State = z.infer<typeof stateJson>;

export interface Step {
  readonly op: string;
  readonly urn: string;
  readonly old?: State | undefined;
  readonly new?: State | undefined;
  /** The top-level properties that differ. */
  readonly diffs: readonly string[];
  /** The top-level properties for which it is replaced. */
  readonly keys: readonly string[];
  /** A kind such as `update-replace` for each path, if the provider gives that much. */
  readonly detailedDiff: readonly (readonly [path: string, kind: string])[];
}

export interface Diagnostic {
  readonly urn?: string | null | undefined;
  readonly severity?: string | null | undefined;
  readonly message?: string | null | undefined;
}

export const diagnosticJson = z.object({ urn: text, severity: text, message: text });

export interface Preview {
  readonly steps: readonly Step[];
  readonly diagnostics: readonly Diagnostic[];
  /** Each delete of a replaced object is a step of its own, as with `--show-replacement-steps`. */
  readonly hasReplacementSteps: boolean;
  /** Each unchanged resource is a step, as with `--show-sames`. */
  readonly hasSames: boolean;
  readonly isDestroy: boolean;
}

export const errorsIn = ({ diagnostics }: Pick<Preview, "diagnostics">): Diagnostic[] =>
  diagnostics.filter(({ severity }) => severity === "error");

/** The first part of a token. */
export const packageOf = (type: string): string => type.split(":")[0] ?? "";

/** Whether a resource stands for something that a provider can delete. A view belongs to a resource that does so. */
export const isObject = ({ type, custom, viewOf, external }: State): boolean =>
  Boolean(custom || viewOf) && !external && packageOf(type) !== "pulumi";

/** Whether a replacement of this resource deletes nothing: it is retained, or a run that failed has deleted it already. */
export const needsNoDelete = (state: State): boolean => Boolean(state.retainOnDelete || state.pendingReplacement);
