import { didYouMean } from "../../errors/suggest.js";
import { matchesGlob } from "../../schema/glob.js";
import type { Block, Field, ProviderSchema } from "../../schema/model.js";
import { holdsOne, memberBlock } from "../../schema/walk.js";
import { ANY, formatPath, type Pattern } from "../../values/path.js";
import type { Type } from "../../values/type.js";
import type { Rule } from "../rule.js";

/** Why a path does not fit: the end of a sentence that has named the path and the type. */
type Misfit = { readonly kind: "missing"; readonly hint: string } | { readonly kind: "write-only" } | undefined;

/** A rule's `change` may leave indexes out, while a condition must spell them. */
type Indexes = "optional" | "required";

const missing = (hint: string): Misfit => ({ kind: "missing", hint });

function inType(type: Type, inner: Block | undefined, path: Pattern, indexes: Indexes): Misfit {
  const [step, ...rest] = path;
  if (step === undefined || type.kind === "dynamic" || type.kind === "tuple") return undefined;
  if (type.kind === "object") return inBlock(inner ?? memberBlock(type), path, indexes);
  if (!("element" in type)) return missing(` A ${type.kind} has nothing inside it.`);
  if (type.kind === "map")
    return typeof step === "number" ? missing(" A map has keys.") : inType(type.element, inner, rest, indexes);
  if (typeof step === "string") {
    const inElement = inType(type.element, inner, path, indexes);
    return indexes === "optional"
      ? inElement
      : (inElement ?? missing(" It is inside a list: add `[0]`, or use `exists`."));
  }
  if (type.kind === "set" && step !== ANY && indexes === "optional")
    return missing(" The members of a set have no positions: leave the index out.");
  const misfit = inType(type.element, inner, rest, indexes);
  return misfit && step === ANY && indexes === "optional"
    ? inType(type.element, inner, path, indexes) && misfit
    : misfit;
}

function inField({ nested, type, writeOnly }: Field, path: Pattern, indexes: Indexes): Misfit {
  if (writeOnly) return { kind: "write-only" };
  return nested && holdsOne(nested) ? inBlock(nested.block, path, indexes) : inType(type, nested?.block, path, indexes);
}

function inBlock(block: Block, path: Pattern, indexes: Indexes): Misfit {
  const [step, ...rest] = path;
  if (step === undefined) return undefined;
  if (step === ANY)
    return [...block.fields.values()].some((field) => !inField(field, rest, indexes)) ? undefined : missing("");
  if (typeof step === "number") return missing(" It is not a list: leave the index out.");
  const field = block.fields.get(step);
  return field ? inField(field, rest, indexes) : missing(suggestField(step, block));
}

/** Beside misspellings, people leave a word out of a long name. */
function suggestField(name: string, { fields }: Block): string {
  const words = name.split("_");
  const fuller = [...fields.keys()].find((key) => words.every((word) => key.split("_").includes(word)));
  return didYouMean(name, fields.keys()) || (fuller ? ` Did you mean \`${fuller}\`?` : "");
}

/** Something that a rule names and its resources lack. */
export interface Fault {
  readonly line: number;
  readonly text: string;
}

/** The types that a rule is about, each with the schema that has it. */
export function typesOf(rule: Rule, schemas: readonly ProviderSchema[]): [string, ProviderSchema][] {
  return schemas.flatMap((schema) =>
    schema.resources.names
      .filter((name) => rule.resources.some(({ value }) => matchesGlob(value, name)))
      .map((name): [string, ProviderSchema] => [name, schema]),
  );
}

/** The paths that a rule names and that none of its types has. It is enough that one of them does. */
export function pathFaults(rule: Rule, schemas: readonly ProviderSchema[]): Fault[] {
  const types = typesOf(rule, schemas);
  const check = (path: Pattern, line: number, lead: string, indexes: Indexes): Fault[] => {
    let shown: Misfit;
    for (const [name, schema] of types) {
      const block = schema.resources.get(name)?.block;
      const misfit = block && inBlock(block, path, indexes);
      if (!misfit) return [];
      if (!shown || (shown.kind === "missing" && shown.hint === "")) shown = misfit;
    }
    if (!shown) return [];
    const named = `${lead} \`${formatPath(path)}\``;
    if (shown.kind === "write-only")
      return [{ line, text: `${named}, which is write-only: it is never stored, so no rule can see it change.` }];
    const owners =
      types.length === 1 ? `${types[0]?.[0]} does not have` : `none of its ${types.length} resource types has`;
    return [{ line, text: `${named}, which ${owners}.${shown.hint}` }];
  };

  const faults = rule.changes.flatMap(({ value, line }) => check(value, line, "the rule names", "optional"));
  const faulty: string[] = [];
  for (const path of rule.condition?.reads.toSorted((a, b) => a.length - b.length) ?? []) {
    if (faulty.some((above) => formatPath(path) === above || formatPath(path.slice(0, -1)) === above)) {
      faulty.push(formatPath(path));
      continue;
    }
    const found = check(path, rule.condition?.line ?? rule.line, "the condition reads", "required");
    if (found.length > 0) faulty.push(formatPath(path));
    faults.push(...found);
  }
  return faults;
}
