// A plugin's own schema, as far as it takes to check the names in a rule.
import { didYouMean } from "../../errors/suggest.js";
import { GetSchemaResponseSchema } from "../../gen/pulumi_pb.js";
import { decode } from "../../rpc/codec.js";
import { StatusError } from "../../rpc/http2-call.js";
import type { Fault } from "../../rules/lint/fit.js";
import type { Rule } from "../../rules/rule.js";
import { matchesGlob } from "../../schema/glob.js";
import { ANY, formatPath, type Pattern } from "../../values/path.js";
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
export async function fetchSchema(wrapped: PublishedPlugin): Promise<PackageSchema | undefined> {
  try {
    const { schema } = decode(GetSchemaResponseSchema, await wrapped.call("GetSchema", Buffer.alloc(0)));
    const parsed: Partial<PackageSchema> | null = JSON.parse(schema);
    return parsed?.resources && Object.keys(parsed.resources).length > 0 ? (parsed as PackageSchema) : undefined;
  } catch (error) {
    if (error instanceof StatusError || error instanceof SyntaxError) return undefined;
    throw error;
  }
}

const DEEPEST_TYPE = 100;
const SCALARS = new Set(["string", "number", "integer", "boolean"]);

/** A hint, perhaps empty, if the type has no such path. What the schema leaves open fits. */
function misfit(
  schema: PackageSchema,
  spec: TypeSpec | null | undefined,
  path: Pattern,
  depth = 0,
): string | undefined {
  const [step, ...rest] = path;
  if (step === undefined || step === ANY || !spec || spec.oneOf || depth > DEEPEST_TYPE) return undefined;
  const within = (inner: TypeSpec | null | undefined, tail: Pattern) => misfit(schema, inner, tail, depth + 1);
  if (spec.$ref)
    return within(schema.types?.[String(spec.$ref).replace("#/types/", "").replaceAll(/%2F/gi, "/")], path);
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

/** The paths that a rule names and that none of its types has. */
export function propertyFaults(rule: Rule, schema: PackageSchema): Fault[] {
  const types = Object.entries(schema.resources).filter(([token]) =>
    rule.resources.some(({ value }) => matchesGlob(value, token)),
  );
  const check = (path: Pattern, line: number, lead: string, members: (spec: TypeSpec) => Members): Fault[] => {
    const hints = types.map(([, spec]) => misfit(schema, spec?.inputProperties && { properties: members(spec) }, path));
    if (hints.length === 0 || hints.includes(undefined)) return [];
    const owners =
      types.length === 1 ? `${types[0]?.[0]} does not have` : `none of its ${types.length} resource types has`;
    return [{ line, text: `${lead} \`${formatPath(path)}\`, which ${owners}.${hints.find(Boolean) ?? ""}` }];
  };
  const inputs = (spec: TypeSpec): Members => spec.inputProperties ?? {};
  const stored = (spec: TypeSpec): Members => ({ id: { type: "string" }, ...spec.inputProperties, ...spec.properties });
  const { condition } = rule;
  const reads = condition?.reads.flatMap((path) => check(path, condition.line, "the condition reads", stored)) ?? [];
  return [
    ...rule.changes.flatMap(({ value, line }) => check(value, line, "the rule names the input", inputs)),
    ...reads.slice(0, 1),
  ];
}
