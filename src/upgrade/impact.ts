import { SUFFIX } from "../projection/forms.js";
import { camelCase } from "../projection/names.js";
import type { Package } from "../projection/package.js";
import { type ObjectShape, objectIn, type Property } from "../projection/shape.js";
import { sameItems } from "../schema/compare-types.js";
import type { Change } from "./change.js";
import { listChanges } from "./changes.js";

/** The changes of an upgrade, by what they mean to a program once the old names are kept. */
export interface UpgradeImpact {
  /** Resource types whose state schema version goes down. */
  readonly unreadable: readonly Change[];
  readonly toEdit: readonly Change[];
  /** Each summary says which name goes on working. */
  readonly kept: readonly Change[];
  readonly harmless: readonly Change[];
}

type Lookup = (change: Change) => readonly Property[];

function lookupIn(pkg: Package): Lookup {
  const byType = (members: Package["resources"]) => new Map([...members.values()].map((one) => [one.type, one]));
  const members = {
    provider: new Map([["", { shape: pkg.config }]]),
    resource: byType(pkg.resources),
    data: byType(pkg.dataSources),
  };
  return ({ kind, type, path }) => {
    let shape: ObjectShape | undefined = members[kind].get(type)?.shape;
    let forms: readonly Property[] = [];
    for (const step of path.split(".")) {
      forms = shape?.forms.get(step) ?? [];
      shape = forms[0] && objectIn(forms[0].shape);
    }
    return forms;
  };
}

/** What a program may go on writing, if the change was only one of name or count. */
function keptSummary(old: readonly Property[], now: readonly Property[]): string | undefined {
  const [[was], [preferred, other]] = [old, now];
  if (!was || !preferred || !sameItems(was.field, preferred.field)) return undefined;
  if (!other) return `\`${preferred.name}\` keeps its name and its shape`;
  const advice = other.deprecated === undefined ? "so does" : "it is deprecated in favour of";
  return `\`${other.name}\` still works; ${advice} \`${preferred.name}\``;
}

/** Says what an added property is called, if an older one has its natural name. */
function withName(change: Change, [form]: readonly Property[]): Change {
  const isSuffixed =
    form && !camelCase(form.field.name).endsWith(SUFFIX[form.count]) && form.name.endsWith(SUFFIX[form.count]);
  return change.change === "added" && isSuffixed
    ? { ...change, summary: `${change.summary}, named \`${form.name}\`` }
    : change;
}

const OF_NAME_OR_COUNT = new Set<Change["change"]>(["widened", "narrowed", "renamed", "retyped"]);

/** Sorts the changes to the types that `isListed` has in the SDK. */
export function impactOf(before: Package, after: Package, isListed: (type: string) => boolean): UpgradeImpact {
  const [inOld, inNew] = [lookupIn(before), lookupIn(after)];
  const impact: Record<keyof UpgradeImpact, Change[]> = { unreadable: [], toEdit: [], kept: [], harmless: [] };
  for (const change of listChanges(before.schema, after.schema)) {
    if (change.kind !== "provider" && !isListed(change.type)) continue;
    const summary =
      change.breaks.pulumi && OF_NAME_OR_COUNT.has(change.change)
        ? keptSummary(inOld(change), inNew(change))
        : undefined;
    if (change.change === "narrowed" && inNew(change).some(({ input }) => input !== "never")) {
      impact.toEdit.push({ ...change, summary: "only if it is given several items: it now takes at most one" });
    }
    if (summary !== undefined) impact.kept.push({ ...change, summary });
    else if (change.change === "schema-version" && change.breaks.pulumi) impact.unreadable.push(change);
    else (change.breaks.pulumi ? impact.toEdit : impact.harmless).push(withName(change, inNew(change)));
  }
  return impact;
}
