import { sameItems } from "../schema/compare-types.js";
import type { Field } from "../schema/model.js";
import { countOf, SUFFIX, secondForm } from "./forms.js";
import type { Count, Form, TypeKind } from "./kept-names.js";
import { firstFree, naturalName } from "./names.js";
import type { Member, Package } from "./package.js";
import { formatPlace, type LockedNames } from "./places.js";
import { type ObjectShape, objectIn, type Property } from "./shape.js";

/** Names that the lock must hold, the oldest first. */
interface Departure {
  readonly path: readonly string[];
  readonly forms: readonly Form[];
}

/** The old names that can still stand for a field, the oldest first. */
function survivingForms(old: readonly Property[], field: Field): Form[] {
  return old
    .filter((property) => property.count === countOf(field) || sameItems(property.field, field))
    .sort((a, b) => Number(b.count === b.firstCount) - Number(a.count === a.firstCount))
    .map(({ name, count }) => ({ name, shape: count }));
}

/** Names that were in use come first, then those of new fields, and last the second names of fields that flipped. */
function assignForms(old: ObjectShape, plain: ObjectShape): Map<string, Form[]> {
  const fields = [...plain.block.fields.values()];
  const forms = new Map(fields.map((field) => [field.name, survivingForms(old.forms.get(field.name) ?? [], field)]));
  const taken = new Set([...forms.values()].flat().map(({ name }) => name));
  const claim = (field: Field, form: Form): void => {
    forms.get(field.name)?.push(form);
    taken.add(form.name);
  };
  const nameless = (): [Field, string][] =>
    [...plain.properties.values()]
      .filter(({ field }) => forms.get(field.name)?.length === 0)
      .map(({ field, name }) => [field, name]);

  for (const [field, name] of nameless()) if (!taken.has(name)) claim(field, { name, shape: countOf(field) });
  for (const [field, wanted] of nameless()) {
    const shape = countOf(field);
    claim(field, { name: firstFree([wanted + SUFFIX[shape]], (name) => taken.has(name)), shape });
  }
  for (const field of fields) {
    const [first, second] = forms.get(field.name) ?? [];
    if (first && !second && first.shape !== countOf(field)) claim(field, secondForm(field, plain.block, first, taken));
  }
  return forms;
}

function ownDepartures(old: ObjectShape, plain: ObjectShape): Departure[] {
  const all = [...assignForms(old, plain)].map(([name, forms]) => ({
    path: [name],
    forms,
    own: plain.forms.get(name)?.[0],
  }));
  const departs = ({ forms, own }: (typeof all)[number]): boolean => forms.length > 1 || forms[0]?.name !== own?.name;
  // A field that lost its natural name to a sibling would take it back if that sibling's were kept as another.
  const displaced = ({ own }: (typeof all)[number]): boolean =>
    own !== undefined && (plain.properties.get(naturalName(own.field, plain.block)) ?? own) !== own;
  return all.some(departs) ? all.filter((entry) => departs(entry) || displaced(entry)) : [];
}

/** Each pair of shapes is gone through once: aws repeats some thousands of times. */
function departureFinder(): (old: ObjectShape, plain: ObjectShape) => readonly Departure[] {
  const known = new Map<ObjectShape, Map<ObjectShape, readonly Departure[]>>();
  function below(old: ObjectShape, { field, shape }: Property): Departure[] {
    const before = old.forms.get(field.name)?.[0];
    const [from, to] = [before && objectIn(before.shape), objectIn(shape)];
    return from && to ? find(from, to).map(({ path, forms }) => ({ path: [field.name, ...path], forms })) : [];
  }
  function find(old: ObjectShape, plain: ObjectShape): readonly Departure[] {
    const row = known.get(old) ?? new Map<ObjectShape, readonly Departure[]>();
    const found = row.get(plain) ?? [
      ...ownDepartures(old, plain),
      ...[...plain.properties.values()].flatMap((property) => below(old, property)),
    ];
    known.set(old, row.set(plain, found));
    return found;
  }
  return find;
}

/**
 * The names to lock so that every name of `old` goes on working. `plain` is the new version without kept names,
 * and `old` must hide none of its own.
 */
export function keepNames(old: Package, plain: Package): LockedNames {
  const find = departureFinder();
  const entries: [string, Record<string, Count>][] = [];
  function add(kind: TypeKind, type: string, departures: readonly Departure[]): void {
    for (const { path, forms } of departures) {
      const names = Object.fromEntries(forms.map(({ name, shape = "single" }) => [name, shape]));
      entries.push([formatPlace({ kind, type, path }), names]);
    }
  }
  function addMembers(kind: TypeKind, catalog: "resources" | "dataSources"): void {
    const before = new Map<string, Member<ObjectShape>>([...old[catalog].values()].map((one) => [one.type, one]));
    for (const { type, name, shape } of plain[catalog].values()) {
      const was = before.get(type);
      if (!was) continue;
      // To Pulumi, a resource under another token is another resource.
      if (was.name !== name) add(kind, type, [{ path: [], forms: [{ name: was.name }] }]);
      add(kind, type, find(was.shape, shape));
    }
  }
  add("provider", "", find(old.config, plain.config));
  addMembers("resource", "resources");
  addMembers("data", "dataSources");
  return Object.fromEntries(entries.sort(([a], [b]) => (a < b ? -1 : 1)));
}
