// The types that a stack has, to leave the others out of a comparison.
import type { Change } from "./change.js";

/** Whether a change is to one of them. The provider's configuration is always in use. */
export type InUse = (change: Pick<Change, "kind" | "type">) => boolean;

export const inUseOf =
  (resources: ReadonlySet<string>, dataSources: ReadonlySet<string> = new Set()): InUse =>
  ({ kind, type }) =>
    kind === "provider" || (kind === "resource" ? resources : dataSources).has(type);
