// Writes a case as OpenTofu reads it.
import { Exact, LATER } from "./configs.js";
import { inside, isArgument, typeOf } from "./schemas.js";

/** Never applied, so its ID is unknown in every plan. */
export const SOURCE_OF_UNKNOWNS = 'resource "terraform_data" "later" {}\n';
const UNKNOWN = "jsondecode(terraform_data.later.id)";

const quote = (text) => JSON.stringify(text).replaceAll("${", "$$${");

function expression(value) {
  if (value === LATER) return UNKNOWN;
  if (value instanceof Exact) return value.text;
  if (Array.isArray(value)) return `[${value.map((item) => expression(item)).join(", ")}]`;
  if (value instanceof Map)
    return `{ ${[...value].map(([key, item]) => `${quote(key)} = ${expression(item)}`).join(", ")} }`;
  return typeof value === "string" ? quote(value) : String(value);
}

/** How a block, or a member of a nested attribute, is said to be unknown: see docs/internals/fidelity.md. */
const unknownObject = (fields) => new Map(fields.filter(isArgument).map(({ name }) => [name, LATER]));
const spelledOut = (fields, member) => (member === LATER ? unknownObject(fields) : member);

function blocks({ name, nesting, fields, maxItems }, value, sdk) {
  const block = (head, member) => [
    `${head} {`,
    ...body(fields, spelledOut(fields, member), sdk).map((line) => `  ${line}`),
    "}",
  ];
  if (value === null) return [];
  if (nesting === "single" || nesting === "group") return block(name, value);
  // Pulumi shows a block that is capped at one as a single value, which may turn out to be absent.
  if (value === LATER || (maxItems === 1 && value[0] === LATER)) {
    const labels = nesting === "map" ? ['  labels = ["any"]'] : [];
    const content = block("content", LATER).map((line) => `  ${line}`);
    return [`dynamic "${name}" {`, `  for_each = ${UNKNOWN}`, ...labels, ...content, "}"];
  }
  return [...value.entries()].flatMap(([key, member]) =>
    block(nesting === "map" ? `${name} ${quote(key)}` : name, member),
  );
}

/** The older SDK declares nested attributes as plain objects, in which each attribute must be written out. */
function completed(type, value, sdk) {
  const at = (step, item) => {
    const child = inside(type, step);
    const isMember = child.type[0] === "fields" && !child.field && sdk !== "sdkv2";
    return completed(child.type, isMember ? spelledOut(child.type[1], item) : item, sdk);
  };
  if (Array.isArray(value)) return value.map((item, index) => at(index, item));
  if (!(value instanceof Map)) return value;
  const keys = type[0] === "fields" ? type[1].map(({ name }) => name) : [...value.keys()];
  return new Map(keys.map((key) => [key, at(key, value.get(key) ?? null)]));
}

function body(fields, config, sdk) {
  return fields.flatMap((field) => {
    const value = config.get(field.name) ?? null;
    if (field.block) return blocks(field, value, sdk);
    return value === null ? [] : [`${field.name} = ${expression(completed(typeOf(field), value, sdk))}`];
  });
}

function traversal(type, [step, ...rest]) {
  if (step === undefined) return "";
  const isAttribute = type[0] === "fields" || type[0] === "object";
  return (isAttribute ? `.${step}` : `[${JSON.stringify(step)}]`) + traversal(inside(type, step).type, rest);
}

const holdsLater = (value) =>
  value === LATER || ((Array.isArray(value) || value instanceof Map) && [...value.values()].some(holdsLater));

/** Pulumi makes a secret unknown as a whole if any part of it is. */
const withWholeSecrets = (fields, config) =>
  new Map(
    fields.map(({ name, sensitive }) => [name, sensitive && holdsLater(config.get(name)) ? LATER : config.get(name)]),
  );

export function toHcl({ type, sdk, fields, ignore }, config) {
  const paths = ignore === "all" ? "all" : `[${ignore.map((path) => traversal(["fields", fields], path).slice(1))}]`;
  const lifecycle = ignore.length > 0 ? [`lifecycle { ignore_changes = ${paths} }`] : [];
  return `resource "${type}" "it" {\n${[...body(fields, withWholeSecrets(fields, config), sdk), ...lifecycle].map((line) => `  ${line}\n`).join("")}}\n`;
}
