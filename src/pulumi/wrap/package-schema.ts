// A plugin's own schema, as far as it takes to check the names in a rule.
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { didYouMean } from "../../errors/suggest.js";
import { GetSchemaResponseSchema } from "../../gen/pulumi_pb.js";
import { cacheDir } from "../../registry/cache-dir.js";
import { decode } from "../../rpc/codec.js";
import { StatusError } from "../../rpc/http2-call.js";
import type { RuleDiagnostic } from "../../rules/lint/known.js";
import { isOwn } from "../../rules/lint/known.js";
import type { Rule } from "../../rules/rule.js";
import { matchesGlob } from "../../schema/glob.js";
import { ANY, formatPath, type Pattern } from "../../values/path.js";
import { idleComparison } from "../mapping/translate.js";
import type { PublishedPlugin } from "../published/plugin.js";

type Members = Readonly<Record<string, TypeSpec | null>>;

interface TypeSpec {
  readonly type?: string;
  readonly $ref?: string;
  readonly oneOf?: unknown;
  readonly items?: TypeSpec;
  readonly additionalProperties?: TypeSpec;
  readonly properties?: Members;
  readonly inputProperties?: Members;
}

export interface PackageSchema {
  readonly resources: Members;
  readonly types?: Members;
}

/** Undefined for a plugin that gives none, or one without resources. */
export async function fetchSchema(plugin: PublishedPlugin): Promise<PackageSchema | undefined> {
  try {
    const { schema } = decode(GetSchemaResponseSchema, await plugin.call("GetSchema", Buffer.alloc(0)));
    const parsed: Partial<PackageSchema> | null = JSON.parse(schema);
    return parsed?.resources && Object.keys(parsed.resources).length > 0 ? (parsed as PackageSchema) : undefined;
  } catch (error) {
    if (error instanceof StatusError || error instanceof SyntaxError) return undefined;
    throw error;
  }
}

const DEEPEST_TYPE = 100;
const SCALARS = new Set(["string", "number", "integer", "boolean"]);

const referredTo = ({ types }: PackageSchema, ref: string): TypeSpec | null | undefined =>
  types?.[String(ref).replace("#/types/", "").replaceAll(/%2F/gi, "/")];

/** A hint, perhaps empty, if the type has no such path. What the schema leaves open fits. */
function lacks(schema: PackageSchema, spec: TypeSpec | null | undefined, path: Pattern, depth = 0): string | undefined {
  const [step, ...rest] = path;
  if (step === undefined || step === ANY || !spec || spec.oneOf || depth > DEEPEST_TYPE) return undefined;
  const within = (part: TypeSpec | null | undefined, tail: Pattern) => lacks(schema, part, tail, depth + 1);
  if (spec.$ref) return within(referredTo(schema, spec.$ref), path);
  if (spec.items) return within(spec.items, typeof step === "number" ? rest : path);
  if (spec.properties) {
    if (typeof step === "number") return " It is not a list: leave the index out.";
    return Object.hasOwn(spec.properties, step)
      ? within(spec.properties[step], rest)
      : didYouMean(step, Object.keys(spec.properties));
  }
  return SCALARS.has(spec.type ?? "")
    ? ` A ${spec.type} has nothing inside it.`
    : within(spec.additionalProperties, rest);
}

/** The kind of the value at a path, in the words of a condition's literals. */
function kindAt(
  schema: PackageSchema,
  spec: TypeSpec | null | undefined,
  path: Pattern,
  depth = 0,
): string | undefined {
  if (!spec || spec.oneOf || depth > DEEPEST_TYPE) return undefined;
  if (spec.$ref) return kindAt(schema, referredTo(schema, spec.$ref), path, depth + 1);
  const [step, ...rest] = path;
  if (step === undefined) return spec.type?.replace("integer", "number").replace("boolean", "bool");
  return kindAt(schema, spec.items ?? spec.additionalProperties ?? spec.properties?.[String(step)], rest, depth + 1);
}

/** The paths that a rule names and that none of its types has. */
export function propertyDiagnostics(rule: Rule, schema: PackageSchema): RuleDiagnostic[] {
  const types = Object.entries(schema.resources).filter(([token]) =>
    rule.resources.some(({ value }) => matchesGlob(value, token)),
  );
  const check = (path: Pattern, line: number, lead: string, members: (spec: TypeSpec) => Members): RuleDiagnostic[] => {
    const hints = types.map(([, spec]) => lacks(schema, spec?.inputProperties && { properties: members(spec) }, path));
    if (hints.length === 0 || hints.includes(undefined)) return [];
    const owners =
      types.length === 1 ? `${types[0]?.[0]} does not have` : `none of its ${types.length} resource types has`;
    return [{ line, text: `${lead} \`${formatPath(path)}\`, which ${owners}.${hints.find(Boolean) ?? ""}` }];
  };
  const inputs = (spec: TypeSpec): Members => spec.inputProperties ?? {};
  const stored = (spec: TypeSpec): Members => ({ id: { type: "string" }, ...spec.inputProperties, ...spec.properties });
  const { condition } = rule;
  const reads = condition?.reads.flatMap((path) => check(path, condition.line, "the condition reads", stored)) ?? [];
  const idle = idleComparison(rule, (path) =>
    types.map(([, spec]) => kindAt(schema, spec && { properties: stored(spec) }, path)),
  );
  return [
    ...(idle && condition ? [{ line: condition.line, text: idle }] : []),
    ...rule.changes.flatMap(({ value, line }) => check(value, line, "the rule names the input", inputs)),
    ...reads.slice(0, 1),
  ];
}

/** A file that says that these rules fit this installed plugin. A schema can take seconds to fetch. */
function fitMarker({ copy, copies }: PublishedPlugin, pkg: string, rules: readonly Rule[]): string | undefined {
  if (copy?.version === undefined || pkg !== copies.name) return undefined;
  const names = rules.map(({ resources, changes, condition, included, depth }) => [
    resources.map(({ value }) => value),
    changes.map(({ value }) => formatPath(value)),
    [condition?.text, included, depth],
  ]);
  const key = JSON.stringify([copy.folder, statSync(copy.folder).mtimeMs, names]);
  return join(cacheDir(), "wrapped-rules-2", createHash("sha256").update(key).digest("hex"));
}

/** The tokens and properties of one package that the rules name and a running plugin lacks. */
export async function schemaDiagnostics(
  plugin: PublishedPlugin,
  pkg: string,
  all: readonly Rule[],
): Promise<Map<Rule, RuleDiagnostic[]>> {
  // A rule on every type may name what only another provider has.
  const rules = all.filter(
    ({ resources: names }) => names.length > 0 && names.every(({ value }) => value.startsWith(`${pkg}:`)),
  );
  const marker = rules.length > 0 ? fitMarker(plugin, pkg, rules) : undefined;
  const schema = rules.length === 0 || (marker && existsSync(marker)) ? undefined : await fetchSchema(plugin);
  if (!schema) return new Map();
  const tokens = Object.keys(schema.resources);
  const diagnosticsOf = (rule: Rule): RuleDiagnostic[] => [
    ...rule.resources
      .filter(({ value }) => isOwn(rule) && !tokens.some((token) => matchesGlob(value, token)))
      .map(({ value, line }) => ({ line, value, hint: didYouMean(value, tokens) }))
      // Another version in the same stack may have a type that is like none of these.
      .filter(({ hint }) => hint !== "" || plugin.copies.list.length === 1)
      .map(({ line, value, hint }) => ({
        line,
        text: `the rule names \`${value}\`, which ${pkg} does not have.${hint}`,
      })),
    ...propertyDiagnostics(rule, schema),
  ];
  const found = new Map(rules.map((rule) => [rule, diagnosticsOf(rule)]));
  try {
    if (marker && [...found.values()].flat().length === 0) {
      mkdirSync(dirname(marker), { recursive: true });
      writeFileSync(marker, "");
    }
  } catch {
    // The next run checks again.
  }
  return found;
}
