// What a bridged plugin says of its resources in Terraform's names: the response to `GetMapping("terraform")`, which is
// MarshallableProvider in pkg/tfbridge/info/info.go of pulumi-terraform-bridge.
import { UserError } from "../../errors/user-error.js";
import { camelCase } from "../../projection/names.js";
import { plural } from "../../projection/plural.js";

/** A Terraform type, with what Pulumi makes of it. */
export type Shape =
  | { readonly kind: "string" | "number" | "bool" | "dynamic" }
  /** Pulumi holds a file's hash where Terraform holds its path or its content. */
  | { readonly kind: "asset" }
  /** With `isOne`, Pulumi holds the only item in place of the collection. */
  | { readonly kind: "list" | "set"; readonly element: Shape; readonly isOne: boolean }
  | { readonly kind: "map"; readonly element: Shape }
  | { readonly kind: "object"; readonly fields: readonly MappedField[] };

export interface MappedField {
  readonly name: string;
  /** Its name under Pulumi. */
  readonly property: string;
  readonly shape: Shape;
  /** Only the provider sets it. */
  readonly isOutput?: true | undefined;
}

export interface MappedResource {
  readonly token: string;
  /** The Terraform type. */
  readonly type: string;
  readonly shape: Shape;
}

/** Each resource as it is cached. Its shape stays JSON until it is needed, since aws's fill many megabytes. */
export type MappingRows = readonly (readonly [token: string, type: string, shape: string])[];

export class Mapping {
  /** The Terraform type of each token. */
  readonly types: ReadonlyMap<string, string>;
  readonly #shapes: Map<string, string | Shape>;

  constructor(rows: MappingRows) {
    this.types = new Map(rows.map(([token, type]) => [token, type]));
    this.#shapes = new Map(rows.map(([token, , shape]) => [token, shape]));
  }

  resource(token: string): MappedResource | undefined {
    const [type, held] = [this.types.get(token), this.#shapes.get(token)];
    if (type === undefined || held === undefined) return undefined;
    const shape: Shape = typeof held === "string" ? JSON.parse(held) : held;
    this.#shapes.set(token, shape);
    return { token, type, shape };
  }
}

type ByName<T> = Readonly<Record<string, T | null>> | null;

interface Schema {
  readonly type?: number;
  readonly optional?: boolean;
  readonly computed?: boolean;
  readonly maxItems?: number;
  readonly element?: { readonly schema?: Schema; readonly resource?: ByName<Schema> } | null;
}

/** What a plugin's author has changed about a field. */
interface Override {
  readonly name?: string;
  readonly maxItemsOne?: boolean;
  readonly asset?: unknown;
  readonly element?: Override | null;
  readonly fields?: ByName<Override>;
}

interface ProviderInfo {
  readonly provider?: { readonly resources?: ByName<ByName<Schema>> } | null;
  readonly resources?: ByName<{ readonly tok?: string; readonly fields?: ByName<Override> }>;
}

/** By ValueType in pkg/tfshim/shim.go. */
const KINDS = ["dynamic", "bool", "number", "number", "string", "list", "map", "set"] as const;
const DEEPEST = 200;

const entry = <T>(record: ByName<T> | undefined, name: string): T | undefined =>
  (record && Object.hasOwn(record, name) && record[name]) || undefined;

function shapeOf(schema: Schema | null | undefined, override: Override | null | undefined, depth: number): Shape {
  if (depth > DEEPEST) throw new RangeError(`a type is nested more than ${DEEPEST} deep`);
  const kind = KINDS[schema?.type ?? 0] ?? "dynamic";
  if (override?.asset) return { kind: "asset" };
  if (kind !== "list" && kind !== "set" && kind !== "map") return { kind };
  const { resource, schema: inner } = schema?.element ?? {};
  const element = resource
    ? objectShape(resource, { ...override?.fields, ...override?.element?.fields }, depth + 1)
    : shapeOf(inner, override?.element, depth + 1);
  // The shim writes a single object as a map whose element is a resource.
  if (kind === "map") return resource ? element : { kind, element };
  return { kind, element, isOne: override?.maxItemsOne ?? schema?.maxItems === 1 };
}

/** Names follow terraformToPulumiName in pkg/tfbridge/internal/naming. */
function objectShape(schemas: ByName<Schema>, overrides: ByName<Override> | undefined, depth: number): Shape {
  const fields = Object.entries(schemas ?? {}).map(([name, schema]): MappedField => {
    const shape = shapeOf(schema, entry(overrides, name), depth);
    const many = "isOne" in shape && !shape.isOne ? plural(name) : name;
    const isOutput = (schema?.computed && !schema.optional) || undefined;
    const isTaken = entry(schemas, many) !== undefined && (entry(overrides, many)?.name || many) === many;
    return { name, property: entry(overrides, name)?.name || camelCase(isTaken ? name : many), shape, isOutput };
  });
  return { kind: "object", fields };
}

function rowsOf({ provider, resources }: ProviderInfo): MappingRows {
  return Object.entries(resources ?? {}).flatMap(([name, info]) => {
    if (typeof info?.tok !== "string") return [];
    // RenameResourceWithAlias lists a type's former token under `TYPE_legacy`. So does pulumi-aws 6 with `s3.Bucket`.
    const plain = name.replace(/_legacy$/, "");
    const type = entry(resources, plain) ? plain : name;
    const schemas = entry(provider?.resources, name) ?? entry(provider?.resources, type);
    // SDKv2 leaves `id` out of its schemas.
    const shape = objectShape({ id: { type: KINDS.indexOf("string") }, ...schemas }, info.fields, 0);
    return [[info.tok, type, JSON.stringify(shape)] as const];
  });
}

export function readMapping(data: Uint8Array, plugin: string): MappingRows {
  try {
    return data.length === 0 ? [] : rowsOf(JSON.parse(new TextDecoder().decode(data)));
  } catch (error) {
    const reason = error instanceof RangeError ? error.message : "it is not the JSON that Pulumi's bridge writes";
    throw new UserError(`the mapping to Terraform's names that the plugin ${plugin} gives cannot be read: ${reason}.`);
  }
}
