import type { Block, Field } from "../schema/model.js";
import type { Choice, Count, Form, NameTree } from "./kept-names.js";
import { camelCase, firstFree, naturalName, showsMany } from "./names.js";
import { plural } from "./plural.js";

export const countOf = (field: Field): Count => (showsMany(field) ? "many" : "single");

export const SUFFIX = { single: "Item", many: "List" } as const;

/** The name for a field's second count: what a plain bridge would call it, or else its first name with a suffix. */
export function secondForm(field: Field, parent: Block, first: Form, taken: ReadonlySet<string>): Form {
  const shape = (first.shape ?? countOf(field)) === "many" ? "single" : "many";
  const wanted = shape === "many" && !parent.fields.has(plural(field.name)) ? plural(field.name) : field.name;
  return { name: firstFree([camelCase(wanted), first.name + SUFFIX[shape]], (name) => taken.has(name)), shape };
}

/** Every name of every field, the newest first, whether or not `shapes:` retires it. */
export function allForms(block: Block, names: NameTree | undefined): Map<string, readonly Form[]> {
  const keptForms = (field: Field): readonly Form[] | undefined => names?.fields?.get(field.name)?.forms;
  const fields = [...block.fields.values()];
  const taken = new Set(fields.flatMap((field) => keptForms(field) ?? []).map(({ name }) => name));
  const forms = new Map<string, readonly Form[]>();
  for (const field of fields) {
    const candidates = [naturalName(field, block), camelCase(field.name), field.name];
    const own = keptForms(field) ?? [{ name: firstFree(candidates, (name) => taken.has(name)) }];
    for (const { name } of own) taken.add(name);
    forms.set(field.name, own);
  }
  for (const field of fields) {
    const choice = names?.fields?.get(field.name)?.choice;
    const [first, second] = forms.get(field.name) ?? [];
    if (!choice || !first || second || choice === (first.shape ?? countOf(field))) continue;
    const added = secondForm(field, block, first, taken);
    taken.add(added.name);
    forms.set(field.name, [added, first]);
  }
  return forms;
}

function advice({ name, shape }: Form, old: Form): string {
  return shape === "many"
    ? `Use \`${name}\`, an array, instead of \`${old.name}\`: the provider now takes more than one item.`
    : `Use \`${name}\`, a single item, instead of \`${old.name}\`: the provider now takes at most one.`;
}

/** The names that a program may use, the preferred one first. Unless `shapes:` has a say, the other is deprecated. */
export function offeredForms(field: Field, forms: readonly Form[], choice: Choice | undefined): readonly Form[] {
  const having = (count: Count): Form[] => forms.filter(({ shape = countOf(field) }) => shape === count);
  if (choice === "single" || choice === "many") return having(choice);
  const [preferred] = having(countOf(field));
  if (!preferred) return forms;
  const others = forms.filter((form) => form !== preferred);
  return [preferred, ...others.map((old) => (choice ? old : { deprecated: advice(preferred, old), ...old }))];
}
