import { RESULT } from "../projection/function-shape.js";
import type { Member, Package } from "../projection/package.js";
import type { ObjectShape, Property, Shape } from "../projection/shape.js";
import { hasTerraformId, TERRAFORM_ID } from "../projection/terraform-id.js";
import { type MemberKind, memberHover, propertyHover, providerHover, TERRAFORM_ID_HOVER } from "./hover.js";
import {
  deprecation,
  inputsOf,
  isAlwaysSet,
  isAlwaysSetIn,
  isRequired,
  isSecret,
  namesOf,
  outputsOf,
  propertiesOf,
  providerOutputsOf,
  requiredCount,
  typesOf,
  withNested,
} from "./properties.js";
import {
  type FunctionMember,
  type FunctionScope,
  type NamedType,
  nameTypes,
  type ObjectScope,
  type Scope,
} from "./type-names.js";

const ANY = { $ref: "pulumi.json#/Any" };

const typeToken = (pkg: string, { name }: NamedType): string => `${pkg}:index/${name}:${name}`;

function typeSpec(pkg: string, shape: Shape, named: NamedType | undefined): object {
  switch (shape.kind) {
    case "string":
    case "number":
      return { type: shape.kind };
    case "bool":
      return { type: "boolean" };
    case "dynamic":
      return ANY;
    case "single":
      return typeSpec(pkg, shape.element, named);
    case "array":
    case "wrapped":
      return { type: "array", items: typeSpec(pkg, shape.element, named) };
    case "map":
      return { type: "object", additionalProperties: typeSpec(pkg, shape.element, named) };
    case "tuple":
      return { type: "array", items: ANY };
    case "object":
      return named ? { $ref: `#/types/${typeToken(pkg, named)}` } : ANY;
  }
}

interface Notes {
  readonly description: string;
  readonly deprecated: string | undefined;
}

function notes({ description, deprecated }: Notes): object {
  const deprecationMessage = deprecation(deprecated);
  return { ...(description && { description }), ...(deprecationMessage && { deprecationMessage }) };
}

/** A list of names under `key`, left out when it is empty. */
const listing = (key: string, items: readonly { name: string }[]): object =>
  items.length > 0 ? { [key]: namesOf(items) } : {};

function propertySpecs(pkg: string, scope: Scope, properties: readonly Property[]): object {
  return Object.fromEntries(
    properties.map((property) => [
      property.name,
      {
        ...typeSpec(pkg, property.shape, scope.nested.get(property.field.name)),
        ...notes({ description: propertyHover(property), deprecated: property.deprecated }),
        ...(isSecret(property) && { secret: true }),
      },
    ]),
  );
}

function objectSpec(
  pkg: string,
  scope: Scope,
  properties: Property[],
  required: (one: Property) => boolean,
): { type: "object"; properties: object } {
  return {
    type: "object",
    properties: propertySpecs(pkg, scope, properties),
    ...listing("required", properties.filter(required)),
  };
}

function providerSpec(pkg: string, scope: ObjectScope, description: string): object {
  return {
    description,
    ...objectSpec(pkg, scope, providerOutputsOf(scope.shape), () => false),
    inputProperties: propertySpecs(pkg, scope, inputsOf(scope.shape)),
    ...listing("requiredInputs", inputsOf(scope.shape).filter(isRequired)),
  };
}

function resourceSpec(pkg: string, { shape }: Member<ObjectShape>, scope: Scope): object {
  const outputs = objectSpec(pkg, scope, outputsOf(shape), isAlwaysSet);
  const id = hasTerraformId(shape) && { [TERRAFORM_ID]: { type: "string", description: TERRAFORM_ID_HOVER } };
  return {
    ...outputs,
    properties: { ...outputs.properties, ...id },
    inputProperties: propertySpecs(pkg, scope, inputsOf(shape)),
    ...listing("requiredInputs", inputsOf(shape).filter(isRequired)),
    stateInputs: objectSpec(pkg, scope, propertiesOf(shape), () => false),
  };
}

function dataSourceSpec(pkg: string, { shape }: Member<ObjectShape>, scope: Scope): object {
  const inputs = inputsOf(shape);
  return {
    ...(inputs.length > 0 && { inputs: objectSpec(pkg, scope, inputs, isRequired) }),
    outputs: objectSpec(pkg, scope, outputsOf(shape), isAlwaysSet),
  };
}

/**
 * How provider functions take their arguments. Pulumi's own bridge has them `positional`, with a bare result, but the
 * Python and Go generators of Pulumi 3.125 refuse a whole schema for either. The wire is the same for both.
 */
export type FunctionStyle = "named" | "positional";

function functionSpec(pkg: string, { shape }: FunctionMember, scope: FunctionScope, style: FunctionStyle): object {
  const { args, returns } = shape;
  const properties = args.map(({ name, shape, parameter: { description } }) => [
    name,
    { ...typeSpec(pkg, shape, scope.nested.get(name)), ...notes({ description, deprecated: undefined }) },
  ]);
  const required = listing("required", args.slice(0, requiredCount(shape)));
  const result = typeSpec(pkg, returns, scope.result.nested.get(RESULT));
  const wrapped = { type: "object", properties: { [RESULT]: result }, required: [RESULT] };
  const value = style === "positional" ? result : wrapped;
  return {
    ...(args.length > 0 && { inputs: { type: "object", properties: Object.fromEntries(properties), ...required } }),
    ...(style === "positional" && listing("multiArgumentInputs", args)),
    outputs: returns.kind === "object" ? objectSpec(pkg, scope.result, outputsOf(returns), () => true) : value,
  };
}

/** One type serves both directions, so where it is an input, `required` speaks of inputs. */
function nestedSpec(pkg: string, type: NamedType, inputTypes: ReadonlySet<NamedType>): object {
  const properties = propertiesOf(type.shape);
  const alwaysSet = (property: Property): boolean => isAlwaysSetIn(type, property);
  if (!inputTypes.has(type)) return objectSpec(pkg, type, properties, alwaysSet);
  const differs = properties.some((property) => alwaysSet(property) !== isRequired(property));
  return {
    ...objectSpec(pkg, type, properties, isRequired),
    ...(differs && { language: { nodejs: { requiredOutputs: namesOf(properties.filter(alwaysSet)) } } }),
  };
}

/** What the writers of SDKs read of a schema. The rest is for Pulumi. */
export interface PackageSchema {
  readonly name: string;
  readonly version: string;
  readonly description: string;
  readonly language: {
    readonly go: { readonly importBasePath: string; readonly [option: string]: unknown };
    readonly [language: string]: object;
  };
  readonly resources: Readonly<Record<string, object>>;
  readonly functions: Readonly<Record<string, object>>;
  readonly types: Readonly<Record<string, object>>;
  readonly [section: string]: unknown;
}

function languages({ name, version }: Package): PackageSchema["language"] {
  const major = Number.parseInt(version, 10);
  const goModule = `github.com/pulumi/pulumi-terraform-provider/sdks/go/${name}${major > 1 ? `/v${major}` : ""}`;
  const common = { compatibility: "tfbridge20", respectSchemaVersion: true };
  return {
    csharp: { ...common, liftSingleValueMethodReturns: true },
    go: {
      importBasePath: `${goModule}/${name}`,
      rootPackageName: name.replaceAll("-", ""),
      liftSingleValueMethodReturns: true,
      generateExtraInputTypes: true,
      respectSchemaVersion: true,
    },
    nodejs: { ...common, disableUnionOutputTypes: true, liftSingleValueMethodReturns: true },
    python: { ...common, pyproject: { enabled: true } },
  };
}

/** The Pulumi package schema of the listed members. It names no download URL: the plugin is local. */
export function packageSchema(pkg: Package, style: FunctionStyle = "named"): PackageSchema {
  const { name, version } = pkg;
  const { provider, resources, dataSources, functions, types } = nameTypes(pkg);
  const inputTypes = withNested([
    ...[provider, ...[...resources, ...dataSources].map(([, scope]) => scope)].flatMap((scope) =>
      typesOf(scope, inputsOf(scope.shape)),
    ),
    ...functions.flatMap(([, scope]) => [...scope.nested.values()]),
  ]);
  const about = (kind: MemberKind, member: Member<unknown>, { description, deprecated }: Notes): object =>
    notes({ description: memberHover(pkg, kind, member, description), deprecated });
  return {
    name,
    version,
    description: `The Terraform provider ${name}, run by Spandrel.`,
    meta: { moduleFormat: "(.*)(?:/[^/]*)" },
    language: languages(pkg),
    config: { variables: propertySpecs(name, provider, inputsOf(pkg.config)) },
    provider: providerSpec(name, provider, providerHover(pkg, `The provider type for the ${name} package.`)),
    resources: Object.fromEntries(
      resources.map(([one, scope]) => [
        one.token,
        { ...about("resource", one, one.shape.block), ...resourceSpec(name, one, scope) },
      ]),
    ),
    functions: Object.fromEntries([
      ...dataSources.map(([one, scope]) => [
        one.token,
        { ...about("data source", one, one.shape.block), ...dataSourceSpec(name, one, scope) },
      ]),
      ...functions.map(([one, scope]) => [
        one.token,
        { ...about("function", one, one.shape.schema), ...functionSpec(name, one, scope, style) },
      ]),
    ]),
    types: Object.fromEntries(types.map((type) => [typeToken(name, type), nestedSpec(name, type, inputTypes)])),
  };
}
