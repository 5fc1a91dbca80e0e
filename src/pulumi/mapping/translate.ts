// A published plugin's resource under Terraform's names and shapes, for the rules that are written in them.

import { didYouMean } from "../../errors/suggest.js";
import { UserError } from "../../errors/user-error.js";
import type { ResourceChange, View } from "../../policy/model.js";
import { Scope } from "../../policy/scope.js";
import { touches } from "../../rules/cover.js";
import { isDefaultPack } from "../../rules/locate.js";
import { located } from "../../rules/read-rule.js";
import { isAboutType, isObjectRule, type Rule } from "../../rules/rule.js";
import { parseNumber } from "../../values/number.js";
import { ANY, formatPath, type Path, type Pattern } from "../../values/path.js";
import { childAt, isObject, isUnknown, listOf, objectOf, type Value } from "../../values/value.js";
import type { MappedResource, Mapping, Shape } from "./mapping.js";

/** Numbers and booleans that a plugin shows as text, or the other way round. Undefined if the value is neither. */
function toScalar(kind: "string" | "number" | "bool", value: Exclude<Value, null>): Value | undefined {
  if (typeof value === "object" && value.kind !== "number") return undefined;
  const text = typeof value === "object" ? value.text : String(value);
  if (kind === "string") return text;
  if (kind === "bool") return text === "true" || (text === "false" ? false : undefined);
  return parseNumber(text);
}

/** A value that does not fit its shape, because the plugin transforms it, stays as it is and is noted in `unfit`. */
function toTerraform(shape: Shape, value: Value, path: Path, unfit: Path[]): Value {
  const asItIs = (): Value => {
    unfit.push(path);
    return value;
  };
  if (isUnknown(value) || shape.kind === "dynamic") return value;
  if ("isOne" in shape) {
    // Terraform has no null for a block, and Pulumi no empty list for a single item.
    if (value === null && !shape.isOne && shape.element.kind !== "object") return null;
    const list = value === null ? listOf([]) : shape.isOne ? listOf([value]) : value;
    if (typeof list !== "object" || list.kind !== "list") return asItIs();
    const items = list.items.map((item, index) => toTerraform(shape.element, item, [...path, index], unfit));
    return { kind: shape.kind, items };
  }
  if (value === null) return null;
  if (shape.kind === "asset") return asItIs();
  if (shape.kind !== "map" && shape.kind !== "object") return toScalar(shape.kind, value) ?? asItIs();
  if (!isObject(value)) return asItIs();
  const fields =
    shape.kind === "object"
      ? shape.fields
      : [...value.entries.keys()].map((key) => ({ name: key, property: key, shape: shape.element }));
  return objectOf(
    fields.map(({ name, property, shape }) => [
      name,
      toTerraform(shape, childAt(value, property), [...path, name], unfit),
    ]),
  );
}

/** A path of the program. What Terraform has no name for keeps Pulumi's, so that `*` still covers it. */
function toTerraformPath(shape: Shape, path: Path): Path {
  const [step, ...rest] = path;
  if ("isOne" in shape && shape.isOne)
    return step === undefined && shape.element.kind === "object" ? [] : [0, ...toTerraformPath(shape.element, path)];
  if (step === undefined || shape.kind === "dynamic") return path;
  if ("element" in shape) return [step, ...toTerraformPath(shape.element, rest)];
  if (shape.kind !== "object") return [];
  const field = shape.fields.find(({ property }) => property === step);
  return field ? [field.name, ...toTerraformPath(field.shape, rest)] : path;
}

export interface TerraformView extends View {
  path(path: Path): Path;
  /** Where `old` or `new` holds something that only the plugin can turn into Terraform's value. */
  readonly unfit: readonly Path[];
}

/** `old` and `new` are in Pulumi's names, with the Pulumi ID as `id`. */
export function terraformView({ type, shape }: MappedResource, view: Omit<View, "type">): TerraformView {
  const unfit: Path[] = [];
  return {
    type,
    old: toTerraform(shape, view.old, [], unfit),
    new: toTerraform(shape, view.new, [], unfit),
    path: (path) => toTerraformPath(shape, path),
    unfit,
  };
}

/** A hint, perhaps empty, if the shape has no such path. Indexes may be left out. */
export function lacks(shape: Shape, path: Pattern): string | undefined {
  const [step, ...rest] = path;
  if (step === undefined || shape.kind === "dynamic") return undefined;
  if (shape.kind === "object") {
    if (step === ANY) return undefined;
    const field = shape.fields.find(({ name }) => name === step);
    const names = shape.fields.map(({ name }) => name);
    const own = shape.fields.find(({ property }) => property === step);
    if (field) return lacks(field.shape, rest);
    return own ? ` Terraform calls it \`${own.name}\`.` : didYouMean(String(step), names);
  }
  if (!("element" in shape)) return step === ANY ? undefined : "";
  return lacks(shape.element, shape.kind === "map" || typeof step !== "string" ? rest : path);
}

const WRITE_TOKEN = "Write the rule with the plugin's token and property names instead.";

function kindAt(shape: Shape | undefined, [step, ...rest]: Pattern): string | undefined {
  if (step === undefined || !shape) return shape?.kind;
  if ("element" in shape) return kindAt(shape.element, rest);
  return shape.kind === "object" ? kindAt(shape.fields.find(({ name }) => name === step)?.shape, rest) : undefined;
}

const LITERALS: Readonly<Record<string, string>> = { string: "text", number: "a number", bool: "true or false" };

/** A comparison that never holds, such as of a number with text. `kindsAt` gives a path's kind in each of the rule's types. */
export function idleComparison(
  { condition }: Rule,
  kindsAt: (path: Pattern) => (string | undefined)[],
): string | undefined {
  for (const { path, literal, text } of condition?.comparisons ?? []) {
    const kinds = kindsAt(path).map((kind) => LITERALS[kind ?? ""]);
    const tried = condition?.comparisons.filter((each) => formatPath(each.path) === formatPath(path)) ?? [];
    // A rule for several types may try each spelling.
    const fits = (kind: string | undefined): boolean =>
      kind === undefined || (kinds.length > 1 ? tried : [{ literal }]).some((each) => LITERALS[each.literal] === kind);
    if (kinds.length > 0 && !kinds.some(fits))
      return `the condition compares with ${LITERALS[literal]} in \`${text}\`, but \`${formatPath(path)}\` is ${kinds[0]}.`;
  }
  return undefined;
}

const isOutput = (shape: Shape, [step]: Pattern): boolean =>
  shape.kind === "object" && shape.fields.some((field) => field.name === step && field.isOutput);

/** Why the mapping cannot carry a path of a rule that is written for this very type. */
export function uncarriedPath(
  rule: Rule,
  { token, type, shape }: MappedResource,
  mapping: Mapping,
): string | undefined {
  const prefix = type.slice(0, type.indexOf("_") + 1);
  // A path in a rule that spans providers may be meant for another one.
  if (rule.resources.length === 0 || !rule.resources.every(({ value }) => value.startsWith(prefix))) return undefined;
  // As under Terraform, it is enough that one of the rule's types has the path.
  const shapes = (): Shape[] =>
    [...mapping.types].flatMap(
      ([other, itsType]) => (isAboutType(rule, itsType) && mapping.resource(other)?.shape) || [],
    );
  const failsAll = (test: (shape: Shape) => boolean): boolean => test(shape) && shapes().every(test);
  const changes = rule.changes.map(({ value }) => value);
  const output = changes.find((path) => failsAll((each) => isOutput(each, path)));
  if (output)
    return `the rule names \`${formatPath(output)}\`, which only the provider sets. A Pulumi plugin shows changes to inputs alone: name those.`;
  const path = [...changes, ...(rule.condition?.reads ?? [])].find((each) =>
    failsAll((other) => lacks(other, each) !== undefined),
  );
  if (!path) return idleComparison(rule, (each) => shapes().map((other) => kindAt(other, each)));
  const hint = lacks(shape, path) || ` ${WRITE_TOKEN}`;
  return `the rule names \`${formatPath(path)}\`, which the plugin's mapping of ${token} to ${type} lacks.${hint}`;
}

/** What is usually the first word of the Terraform types that a package serves. */
const prefixOf = (pkg: string): string =>
  new Map([
    ["azure", "azurerm"],
    ["gcp", "google"],
  ]).get(pkg) ?? pkg;

/** Whether a rule lists a Terraform type of this very package. Pulumi's kubernetes is not made from Terraform's. */
export const listsTypeOf = ({ resources, file }: Rule, pkg: string): boolean =>
  !(isDefaultPack(file) && pkg === "kubernetes") &&
  resources.some(({ value }) => value.startsWith(`${prefixOf(pkg)}_`));

const SPARING_ACTIONS: readonly Rule["action"][] = ["deny", "forbid", "forget", "keep", "ignore"];

/** Throws if a rule that spares an object names the Terraform types of a package whose plugin gives no mapping at all. */
export function assertMapped(rules: readonly Rule[], mapping: Mapping, token: string): void {
  if (mapping.types.size > 0) return;
  const [pkg = ""] = token.split(":");
  const lost = rules.find(
    (rule) => SPARING_ACTIONS.includes(rule.action) && !isAboutType(rule, token) && listsTypeOf(rule, pkg),
  );
  if (!lost) return;
  const text = `the rule names Terraform's types, and the plugin of ${token} gives no mapping to them. Write a Pulumi token, such as \`${token}\`.`;
  throw new UserError(located(lost.file, lost.line, text));
}

const NOTHING = {
  address: undefined,
  old: null,
  new: null,
  action: "change",
  stage: "plan",
  changed: [],
  forcing: [],
} as const;

/** Whether the policy holds a rule against the resource's Terraform view, and not against its Pulumi properties. */
function isReadInTerraformNames(rule: Rule, token: string, type: string): boolean {
  const terraform = { type, old: null, new: null, path: (path: Path) => path };
  return new Scope({ rules: [] }, { ...NOTHING, type: token, terraform }).viewFor(rule) === terraform;
}

/** The rules whose paths are known to fit a resource's shape. An entry goes with its mapping. */
const fitting = new WeakMap<Shape, Set<Rule>>();

/** Throws if a rule in Terraform's names is about this token, and names a path that the mapping cannot carry. */
export function assertCarried(
  rules: readonly Rule[],
  mapping: Mapping,
  token: string,
  unfit: readonly Path[] = [],
): void {
  const resource = mapping.resource(token);
  if (!resource) return;
  for (const rule of rules.filter(
    (each) => !isDefaultPack(each.file) && isReadInTerraformNames(each, token, resource.type),
  )) {
    const read = rule.condition?.reads.find((each) => unfit.some((path) => touches(each, path)));
    const text =
      (fitting.get(resource.shape)?.has(rule) ? undefined : uncarriedPath(rule, resource, mapping)) ??
      (read &&
        `the condition reads \`${formatPath(read)}\`, whose value the plugin of ${token} transforms on its way to Terraform. ${WRITE_TOKEN}`);
    if (text) throw new UserError(located(rule.file, rule.line, text));
    fitting.set(resource.shape, (fitting.get(resource.shape) ?? new Set<Rule>()).add(rule));
  }
}

/**
 * The change, with its `terraform` view if the plugin has one for the type. It throws where a rule in Terraform's names
 * is about the resource and cannot be held against it, since to go on would leave it unguarded.
 */
export function withTerraformNames(all: readonly Rule[], mapping: Mapping, change: ResourceChange): ResourceChange {
  const rules = change.action === "delete" ? all.filter(isObjectRule) : all;
  // For want of a mapping, a default pack stops only a delete.
  const isInPlace = change.action === "create" || (change.action === "change" && change.forcing.length === 0);
  const mustMap = rules.filter((rule) => !isDefaultPack(rule.file) || (isObjectRule(rule) && !isInPlace));
  assertMapped(mustMap, mapping, change.type);
  const resource = mapping.resource(change.type);
  if (!resource) return change;
  const terraform = terraformView(resource, change);
  assertCarried(rules, mapping, change.type, terraform.unfit);
  return { ...change, terraform };
}

/** Whether any rule could be about a resource by its Terraform names, so that its plugin's mapping is needed. */
export const needsMapping = (rules: readonly Rule[]): boolean =>
  rules.some(
    (rule) =>
      rule.resources.some(({ value }) => value !== "*" && !value.includes(":")) ||
      isReadInTerraformNames(rule, "any:index:Token", "any_type"),
  );
