// Whether the paths and comparisons in a rule fit the schemas of its types.

import { nearMiss } from "../../errors/suggest.js";
import type { Block, Field, ProviderSchema } from "../../schema/model.js";
import { holdsOne, memberBlock } from "../../schema/walk.js";
import { ANY, formatPath, type Pattern } from "../../values/path.js";
import type { Type } from "../../values/type.js";
import { isDefaultPack } from "../locate.js";
import type { Comparison, Rule } from "../rule.js";
import { type RuleDiagnostic, TypeNames } from "./known.js";

/** Why a path does not fit: the end of a sentence that has named the path and the type. */
type Mismatch =
  | { readonly kind: "missing"; readonly hint: string; readonly isNearMiss: boolean }
  | { readonly kind: "write-only" }
  | undefined;

/** A rule's `change` may leave indexes out, while a condition must spell them. */
type Indexes = "optional" | "required";

const missing = (hint: string, isNearMiss = false): Mismatch => ({ kind: "missing", hint, isNearMiss });

function inType(type: Type, inner: Block | undefined, path: Pattern, indexes: Indexes): Mismatch {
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
  const mismatch = inType(type.element, inner, rest, indexes);
  return mismatch && step === ANY && indexes === "optional"
    ? inType(type.element, inner, path, indexes) && mismatch
    : mismatch;
}

function inField({ nested, type, writeOnly }: Field, path: Pattern, indexes: Indexes): Mismatch {
  if (writeOnly) return { kind: "write-only" };
  return nested && holdsOne(nested) ? inBlock(nested.block, path, indexes) : inType(type, nested?.block, path, indexes);
}

function inBlock(block: Block, path: Pattern, indexes: Indexes): Mismatch {
  const [step, ...rest] = path;
  if (step === undefined) return undefined;
  if (step === ANY)
    return [...block.fields.values()].some((field) => !inField(field, rest, indexes)) ? undefined : missing("");
  if (typeof step === "number") return missing(" It is not a list: leave the index out.");
  const field = block.fields.get(step);
  return field ? inField(field, rest, indexes) : missingField(step, block);
}

/** Beside misspellings, people leave a word out of a long name. */
function missingField(name: string, { fields }: Block): Mismatch {
  const words = name.split("_");
  const fuller = [...fields.keys()].find((key) => words.every((word) => key.split("_").includes(word)));
  const meant = nearMiss(name, fields.keys()) ?? fuller;
  return meant === undefined ? missing("") : missing(` Did you mean \`${meant}\`?`, true);
}

export interface PathDiagnostic extends RuleDiagnostic {
  /** One of the rule's types has a name very like it. */
  readonly isNearMiss: boolean;
}

/** An entry goes with its schema. */
const typeNames = new WeakMap<ProviderSchema, TypeNames>();

/** The types that a rule is about, one at a time: a block is parsed when it is first asked for. */
function* blocksOf({ resources }: Rule, schemas: readonly ProviderSchema[]): Generator<[string, Block]> {
  const patterns = resources.length > 0 ? resources.map(({ value }) => value) : ["*"];
  for (const schema of schemas) {
    const names = typeNames.get(schema) ?? new TypeNames(schema.resources.names);
    typeNames.set(schema, names);
    for (const pattern of patterns)
      for (const name of names.matching(pattern)) {
        const block = schema.resources.get(name)?.block;
        if (block) yield [name, block];
      }
  }
}

/** The paths that a rule names and that none of its types has. It is enough that one of them does. */
export function pathDiagnostics(rule: Rule, schemas: readonly ProviderSchema[]): PathDiagnostic[] {
  if (isDefaultPack(rule.file)) return [];
  const check = (path: Pattern, line: number, lead: string, indexes: Indexes): PathDiagnostic[] => {
    const types = new Set<string>();
    let shown: Mismatch;
    for (const [name, block] of blocksOf(rule, schemas)) {
      const mismatch = inBlock(block, path, indexes);
      if (!mismatch) return [];
      if (!shown || (shown.kind === "missing" && shown.hint === "")) shown = mismatch;
      types.add(name);
    }
    if (!shown) return [];
    const named = `${lead} \`${formatPath(path)}\`, which`;
    if (shown.kind === "write-only")
      return [
        { line, text: `${named} is write-only: it is never stored, so no rule can see it change.`, isNearMiss: false },
      ];
    const owners = types.size === 1 ? `${[...types][0]} does not have` : `none of its ${types.size} resource types has`;
    return [{ line, text: `${named} ${owners}.${shown.hint}`, isNearMiss: shown.isNearMiss }];
  };

  const diagnostics = rule.changes.flatMap(({ value, line }) => check(value, line, "the rule names", "optional"));
  const reported = new Set<string>();
  for (const path of rule.condition?.reads.toSorted((a, b) => a.length - b.length) ?? []) {
    const isRepeat = reported.has(formatPath(path)) || reported.has(formatPath(path.slice(0, -1)));
    const found = isRepeat ? [] : check(path, rule.condition?.line ?? rule.line, "the condition reads", "required");
    if (isRepeat || found.length > 0) reported.add(formatPath(path));
    diagnostics.push(...found);
  }
  return diagnostics;
}

/** The type at a path as a condition spells it; undefined where there is none, or the schema leaves it open. */
function typeAt(type: Type | undefined, [step, ...rest]: Pattern): Type | undefined {
  if (type === undefined || step === undefined) return type;
  if ("element" in type) return typeAt(type.element, rest);
  if (type.kind === "object" && typeof step === "string") return typeAt(type.attributes.get(step), rest);
  return type.kind === "dynamic" || step === ANY ? { kind: "dynamic" } : undefined;
}

export const KINDS: Readonly<Record<string, string>> = { string: "text", number: "a number", bool: "true or false" };

function rewritten({ text, literal }: Comparison, wanted: Type["kind"]): string {
  const quoted = text.replaceAll(/(?<![\w.["'])(-?\d[\d.]*|true|false)(?![\w\]"'])/g, '"$1"');
  const bare = text.replaceAll(
    wanted === "number" ? /(?<![\w\]]\[\??)["'](-?\d[\d.]*)["']/g : /["'](true|false)["']/g,
    "$1",
  );
  const better = wanted === "string" ? quoted : literal === "string" && wanted in KINDS ? bare : text;
  return better === text ? "" : ` Write \`${better}\`.`;
}

/** CEL does not convert: a number is never equal to text, so such a comparison always comes out the same. */
export function comparisonDiagnostics(rule: Rule, schemas: readonly ProviderSchema[]): RuleDiagnostic[] {
  const { comparisons = [], line = rule.line } = rule.condition ?? {};
  const isSeveral = rule.resources.length !== 1 || rule.resources[0]?.value.includes("*");
  return comparisons.flatMap((comparison) => {
    const path = formatPath(comparison.path);
    const literals = comparisons.filter((each) => formatPath(each.path) === path).map(({ literal }) => literal);
    let found: [string, Type["kind"]] | undefined;
    for (const [name, block] of blocksOf(rule, schemas)) {
      const kind = typeAt(block.type, comparison.path)?.kind;
      if (kind === "dynamic" || kind === comparison.literal) return [];
      // A rule for several types may try each spelling.
      if (kind && !(isSeveral && literals.some((literal) => literal === kind))) found ??= [name, kind];
    }
    if (!found) return [];
    const [name, kind] = found;
    const is = `\`${path}\` of ${name} is ${KINDS[kind] ?? (kind === "object" ? "an object" : `a ${kind}`)}`;
    const text = `the condition compares with ${KINDS[comparison.literal]} in \`${comparison.text}\`, but ${is}.`;
    return [{ line, text: text + rewritten(comparison, kind) }];
  });
}
