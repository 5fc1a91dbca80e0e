// The bridge's response to `Diff`, as what it means to the next `pulumi up`.
import { toFieldPatterns } from "../../projection/paths.js";
import type { Resource } from "../../pulumi/bridge/resource.js";
import type { Difference, Leaf } from "../../pulumi/protocol/difference.js";
import type { Exported } from "../../pulumi/state/export.js";
import { ANY, formatPath, type Path, parsePattern, startsWith } from "../../values/path.js";

/** What the next `pulumi up` would do with a stored resource. A reason never holds a secret. */
export interface Forecast {
  readonly kind: "unreadable" | "replace" | "fail" | "unknown" | "update" | "state-only" | "same";
  readonly reason: string;
  /** After a refresh with the new version, the resource would stay as it is. */
  readonly endsWithRefresh?: boolean;
}

const VERBS = { add: "be set", delete: "be unset", update: "change" } as const;

function clause({ programNames }: Resource, path: Path, verb: string): string {
  const field = programNames.showable(path);
  const [own, terraform] = [programNames.path(field), formatPath(field)];
  return `\`${own}\`${own === terraform ? "" : ` (${terraform})`} would ${verb}`;
}

const joined = (clauses: readonly string[]): string => [...new Set(clauses)].join(", ");

function describeLeaves(resource: Resource, leaves: readonly Leaf[]): string {
  const fieldOf = (path: Path): Path =>
    (toFieldPatterns(resource.shape, path)[0] ?? path).filter((step) => step !== ANY);
  return joined(leaves.map(({ path, kind }) => clause(resource, fieldOf(path), VERBS[kind])));
}

/** It applies the options that the engine would. */
export function describeDiff(
  resource: Resource,
  { action, leaves }: Difference,
  { replaceOnChanges }: Exported,
): Forecast {
  if (action === "none") return { kind: "same", reason: "" };
  const { programNames, session, urn } = resource;
  const { reasons = [], edits = [], refusal, ifRequested } = session.history.diffOf(urn)?.details ?? {};
  const ruled = reasons.filter(({ kind }) => kind !== "forced");
  const byRules = ruled.map((reason) => programNames.explain(reason)).join(" ");
  // The bridge gives the engine no leaf for a planned value that it could not display.
  const edited = joined(edits.map((path) => clause(resource, path, VERBS.update)));
  if (action === "replace" || ruled.some(({ kind }) => kind === "forget")) {
    const causes =
      describeLeaves(
        resource,
        leaves.filter((leaf) => leaf.replaces),
      ) || edited;
    const own = causes ? `${causes}, which forces a replacement` : "its last create failed halfway";
    return { kind: "replace", reason: byRules || own };
  }
  const patterns = (replaceOnChanges ?? []).map(parsePattern);
  const named = leaves.filter(({ path }) => patterns.some((pattern) => startsWith(path, pattern)));
  const requested = named.length > 0 ? ifRequested?.("plan") : undefined;
  if (requested?.kind === "deny")
    return { kind: "fail", reason: requested.reasons.map((reason) => programNames.explain(reason)).join(" ") };
  if (named.length > 0)
    return { kind: "replace", reason: `${describeLeaves(resource, named)}, and replaceOnChanges names it` };
  if (refusal) return { kind: "fail", reason: programNames.error(refusal).message };
  const reason = byRules || describeLeaves(resource, leaves) || edited;
  return { kind: reason ? "update" : "state-only", reason };
}
