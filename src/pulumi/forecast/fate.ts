import { toFieldPatterns } from "../../projection/paths.js";
import { ANY, formatPath, parsePattern, startsWith } from "../../values/path.js";
import type { Resource } from "../bridge/resource.js";
import type { Difference, Leaf } from "../protocol/difference.js";
import type { Exported } from "../state/export.js";

/** What the next `pulumi up` would do with a stored resource. A reason never holds a value. */
export interface Fate {
  readonly kind: "unreadable" | "replace" | "fail" | "unknown" | "update" | "state-only" | "same";
  readonly reason: string;
}

export interface Forecast extends Fate {
  readonly resource: Exported;
}

const VERBS = { add: "be set", delete: "be unset", update: "change" } as const;

function describe({ shape, programNames }: Resource, leaves: readonly Leaf[]): string {
  const clauses = leaves.map(({ path, kind }) => {
    const field = programNames.showable((toFieldPatterns(shape, path)[0] ?? path).filter((step) => step !== ANY));
    const [own, terraform] = [programNames.path(field), formatPath(field)];
    return `\`${own}\`${own === terraform ? "" : ` (${terraform})`} would ${VERBS[kind]}`;
  });
  return [...new Set(clauses)].join(", ");
}

/** What the host's answer to `Diff` comes to, with the options that the engine would apply to it. */
export function fateOf(resource: Resource, { action, leaves }: Difference, { replaceOnChanges }: Exported): Fate {
  if (action === "none") return { kind: "same", reason: "" };
  const { programNames, session, urn } = resource;
  const { reasons = [], refusal, ifRequested } = session.history.diffOf(urn)?.details ?? {};
  const ruled = reasons.filter(({ kind }) => kind !== "forced");
  const byRules = ruled.map((reason) => programNames.explain(reason)).join(" ");
  if (action === "replace" || ruled.some(({ kind }) => kind === "forget")) {
    const causes = leaves.filter((leaf) => leaf.replaces);
    const own =
      causes.length > 0
        ? `${describe(resource, causes)}, which forces a replacement`
        : "its last create failed halfway";
    return { kind: "replace", reason: byRules || own };
  }
  const patterns = (replaceOnChanges ?? []).map(parsePattern);
  const named = leaves.filter(({ path }) => patterns.some((pattern) => startsWith(path, pattern)));
  const requested = named.length > 0 ? ifRequested?.("plan") : undefined;
  if (requested?.kind === "deny")
    return { kind: "fail", reason: requested.reasons.map((reason) => programNames.explain(reason)).join(" ") };
  if (named.length > 0)
    return { kind: "replace", reason: `${describe(resource, named)}, and replaceOnChanges names it` };
  if (refusal) return { kind: "fail", reason: programNames.error(refusal).message };
  const reason = byRules || describe(resource, leaves);
  return { kind: reason ? "update" : "state-only", reason };
}

/**
 * A plan from stored inputs says nothing of a resource whose inputs come from one that changes, whichever provider
 * it belongs to. A stack lists each resource after those that it depends on.
 */
export function withDependents(resources: readonly Exported[], fates: ReadonlyMap<Exported, Fate>): Forecast[] {
  const changing = new Map<string, string>();
  return resources.flatMap((resource): Forecast[] => {
    let fate = fates.get(resource);
    const [input, source] =
      Object.entries(resource.propertyDependencies ?? {})
        .flatMap(([name, urns]) => (urns ?? []).map((urn) => [name, changing.get(urn)]))
        .find(([, found]) => found !== undefined) ?? [];
    const name = resource.urn.split("::").slice(3).join("::");
    if (source !== undefined && (!fate || ["same", "state-only", "update"].includes(fate.kind))) {
      fate = { kind: "unknown", reason: `\`${input}\` comes from ${source}` };
    }
    if (fate?.kind === "replace") changing.set(resource.urn, `${name}, which would be replaced`);
    else if (source !== undefined) changing.set(resource.urn, `${name}, which may change`);
    else if (fate?.kind === "update") changing.set(resource.urn, `${name}, which would be updated`);
    return fate ? [{ ...fate, resource }] : [];
  });
}
