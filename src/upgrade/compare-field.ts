import { objectShape } from "../projection/shape.js";
import type { FieldPair } from "../schema/compare.js";
import {
  flips,
  holdsMany,
  itemType,
  looseOutline,
  outline,
  referencesSurvive,
  syntaxSurvives,
} from "../schema/compare-types.js";
import { type Block, type Field, isConfigurable } from "../schema/model.js";
import { BREAKS_BOTH, BREAKS_NOBODY, BREAKS_PULUMI, type Difference } from "./change.js";

/** A field that both versions have, with the names that a plain bridge gives it. */
interface Survivor {
  readonly before: Field;
  readonly after: Field;
  readonly oldName: string;
  readonly newName: string;
}

const pulumiName = (parent: Block, name: string): string => objectShape(parent).forms.get(name)?.[0]?.name ?? name;

function describe({ kind, nested, type }: Field): string {
  if (kind === "attribute") return outline(type);
  return nested?.maxItems === 1 && type.kind !== "object" ? `${type.kind} block of one` : `${nested?.nesting} block`;
}

const terraformSurvives = ({ before, after }: Survivor): boolean =>
  referencesSurvive(before.type, after.type) && syntaxSurvives(before, after);

function flip(survivor: Survivor): Difference {
  const { before, after, oldName, newName } = survivor;
  const widened = holdsMany(after);
  const onlyTheCap = before.kind === after.kind && before.type.kind === after.type.kind;
  const cause = onlyTheCap
    ? `max_items = 1 was ${widened ? "lifted" : "set"}`
    : `${describe(before)} is now ${describe(after)}`;
  const sameName = widened ? "an array" : "one object";
  return {
    change: widened ? "widened" : "narrowed",
    breaks: { terraform: !terraformSurvives(survivor) || (!widened && isConfigurable(before)), pulumi: true },
    summary: `${cause}: ${oldName} becomes ${newName === oldName ? sameName : newName}`,
  };
}

/** A field's type as a Pulumi program sees it. */
function pulumiOutline(field: Field): string {
  return looseOutline(holdsMany(field) ? field.type : itemType(field.type));
}

function shapeDifferences(survivor: Survivor): Difference[] {
  const { before, after, oldName, newName } = survivor;
  if (flips(before, after)) return [flip(survivor)];
  const renaming = oldName === newName ? "" : `: ${oldName} becomes ${newName}`;
  if (before.kind !== after.kind || outline(before.type) !== outline(after.type)) {
    const pulumi = renaming !== "" || pulumiOutline(before) !== pulumiOutline(after);
    const summary = `${describe(before)} is now ${describe(after)}${renaming}`;
    return [{ change: "retyped", breaks: { terraform: !terraformSurvives(survivor), pulumi }, summary }];
  }
  if (renaming === "") return [];
  return [{ change: "renamed", breaks: BREAKS_PULUMI, summary: `a sibling's name came or went${renaming}` }];
}

/** Limits on a count of items, apart from those that make a field required or flip it. */
function limitDifferences(before: Field, after: Field): Difference[] {
  if (!holdsMany(before) || !holdsMany(after)) return [];
  const limits = ({ nested }: Field): [number, number] => [
    Math.max(1, nested?.minItems ?? 0),
    nested?.maxItems || Number.POSITIVE_INFINITY,
  ];
  const [[oldMin, oldMax], [newMin, newMax]] = [limits(before), limits(after)];
  if (oldMin === newMin && oldMax === newMax) return [];
  const range = (min: number, max: number): string => (Number.isFinite(max) ? `${min} to ${max}` : `${min} or more`);
  return [
    {
      change: "limits-changed",
      breaks: newMin > oldMin || newMax < oldMax ? BREAKS_BOTH : BREAKS_NOBODY,
      summary: `took ${range(oldMin, oldMax)} items, and now takes ${range(newMin, newMax)}`,
    },
  ];
}

function usageDifference(before: Field, after: Field): Difference | undefined {
  if (after.required && !before.required) {
    return { change: "now-required", breaks: BREAKS_BOTH, summary: "must now be set" };
  }
  if (isConfigurable(before) && !isConfigurable(after)) {
    return { change: "now-read-only", breaks: BREAKS_BOTH, summary: "can no longer be set" };
  }
  if (isConfigurable(after) && !isConfigurable(before)) {
    return { change: "now-configurable", breaks: BREAKS_NOBODY, summary: "can now be set" };
  }
  if (before.required && !after.required) {
    return { change: "now-optional", breaks: BREAKS_NOBODY, summary: "may now be left out" };
  }
  return undefined;
}

export function deprecationDifferences(before: string | undefined, after: string | undefined): Difference[] {
  if (before !== undefined || after === undefined) return [];
  return [
    { change: "deprecated", breaks: BREAKS_NOBODY, summary: after ? `deprecated: ${after}` : "is now deprecated" },
  ];
}

function flagDifferences(before: Field, after: Field): Difference[] {
  const usage = usageDifference(before, after);
  const differences = usage ? [usage] : [];
  if (after.sensitive && !before.sensitive) {
    const summary = "is now secret: a Terraform output that shows it must be marked sensitive";
    differences.push({ change: "now-sensitive", breaks: { terraform: true, pulumi: false }, summary });
  }
  if (before.sensitive && !after.sensitive) {
    differences.push({ change: "no-longer-sensitive", breaks: BREAKS_NOBODY, summary: "is no longer secret" });
  }
  if (after.writeOnly && !before.writeOnly) {
    differences.push({
      change: "now-write-only",
      breaks: BREAKS_BOTH,
      summary: "is no longer stored, and cannot be read",
    });
  }
  return [...differences, ...deprecationDifferences(before.deprecated, after.deprecated)];
}

function addition(field: Field): Difference {
  if (field.required) return { change: "added", breaks: BREAKS_BOTH, summary: `new ${field.kind} that must be set` };
  const summary = `new ${isConfigurable(field) ? "optional" : "read-only"} ${field.kind}`;
  return { change: "added", breaks: BREAKS_NOBODY, summary };
}

/** What became of one field, and whom that breaks. The fields inside it are compared on their own. */
export function compareField({ name, before, after, parents, flagged }: FieldPair): Difference[] {
  if (!after) return [{ change: "removed", breaks: BREAKS_BOTH, summary: `the ${before?.kind} is gone` }];
  if (!before) return [flagged ? addition(after) : { ...addition(after), summary: "new member" }];
  const [oldName, newName] = [pulumiName(parents.before, name), pulumiName(parents.after, name)];
  return [
    ...shapeDifferences({ before, after, oldName, newName }),
    ...limitDifferences(before, after),
    ...(flagged ? flagDifferences(before, after) : []),
  ];
}
