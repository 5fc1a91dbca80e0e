// A published plugin's resource under Terraform's names and shapes, for the rules that are written in them.
import { didYouMean } from "../../errors/suggest.js";
import { UserError } from "../../errors/user-error.js";
import type { ResourceChange, View } from "../../policy/model.js";
import { Scope } from "../../policy/scope.js";
import { touches } from "../../rules/cover.js";
import { isAboutType, type Rule } from "../../rules/rule.js";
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

/** Why the mapping cannot carry a path of a rule that is written for this very type. */
function missingPath(rule: Rule, { token, type, shape }: MappedResource, mapping: Mapping): string | undefined {
  const prefix = type.slice(0, type.indexOf("_") + 1);
  // A path in a rule that spans providers may be meant for another one.
  if (rule.resources.length === 0 || !rule.resources.every(({ value }) => value.startsWith(prefix))) return undefined;
  // As under Terraform, it is enough that one of the rule's types has the path.
  const siblings = (): Shape[] =>
    [...mapping.types].flatMap(
      ([other, itsType]) => (isAboutType(rule, itsType) && mapping.resource(other)?.shape) || [],
    );
  const path = [...rule.changes.map(({ value }) => value), ...(rule.condition?.reads ?? [])].find(
    (each) => lacks(shape, each) !== undefined && siblings().every((other) => lacks(other, each) !== undefined),
  );
  return (
    path && `\`${formatPath(path)}\`, which the plugin's mapping of ${token} to ${type} lacks.${lacks(shape, path)}`
  );
}

/** What is usually the first word of the Terraform types that a package serves. */
const prefixOf = (pkg: string): string =>
  new Map([
    ["azure", "azurerm"],
    ["gcp", "google"],
  ]).get(pkg) ?? pkg;

/**
 * The change, with its `terraform` view if the plugin has one for the type. It throws where a rule in Terraform's names
 * is about the resource and cannot be held against it, since to go on would leave it unguarded.
 */
export function withTerraformNames(rules: readonly Rule[], mapping: Mapping, change: ResourceChange): ResourceChange {
  const [pkg = ""] = change.type.split(":");
  const resource = mapping.resource(change.type);
  if (!resource) {
    const isForPackage = ({ value }: { value: string }): boolean => value.startsWith(`${prefixOf(pkg)}_`);
    const lost = mapping.types.size === 0 && rules.find(({ resources }) => resources.some(isForPackage));
    if (!lost) return change;
    throw new UserError(
      `${lost.file}:${lost.line}: the rule names Terraform's types, and the plugin of ${change.type} gives no mapping ` +
        `to them. Write a Pulumi token, such as \`${change.type}\`.`,
    );
  }
  const terraform = terraformView(resource, change);
  const scope = new Scope({ rules }, { ...change, terraform });
  for (const rule of scope.rules.filter((each) => scope.viewFor(each) === terraform)) {
    const unfit = rule.condition?.reads.find((read) => terraform.unfit.some((path) => touches(read, path)));
    const problem =
      missingPath(rule, resource, mapping) ??
      (unfit &&
        `\`${formatPath(unfit)}\`, whose value the plugin of ${change.type} transforms on its way to Terraform.`);
    if (problem) throw new UserError(`${rule.file}:${rule.line}: the rule names ${problem} ${WRITE_TOKEN}`);
  }
  return { ...change, terraform };
}

/** Whether any rule could be about a resource by its Terraform names, so that its plugin's mapping is needed. */
export const needsMapping = (rules: readonly Rule[]): boolean =>
  rules.some(
    ({ resources, changes, condition }) =>
      resources.some(({ value }) => value !== "*" && !value.includes(":")) ||
      (!resources.some(({ value }) => value.includes(":")) &&
        [...changes.map(({ value }) => value), ...(condition?.reads ?? [])].some(([name]) => name !== ANY)),
  );
