import { RESULT } from "../../projection/function-shape.js";
import { firstFree } from "../../projection/names.js";
import type { Property } from "../../projection/shape.js";
import { hasTerraformId, TERRAFORM_ID } from "../../projection/terraform-id.js";
import { TERRAFORM_ID_HOVER } from "../hover.js";
import {
  inputsOf,
  isAlwaysSet,
  isRequired,
  outputsOf,
  propertiesOf,
  providerOutputsOf,
  requiredCount,
} from "../properties.js";
import type { FunctionMember, FunctionScope, ObjectScope, Scope } from "../type-names.js";
import { CLASS_MEMBERS, type ClassNames, type FunctionNames, PROVIDER_MEMBERS } from "./exports.js";
import { commentText, docComment, identifier, isReservedWord, key } from "./syntax.js";
import {
  type Dialect,
  INPUT,
  interfaceText,
  LIFTED_ARGUMENT,
  OUTPUT,
  PLAIN_ARGUMENT,
  propertyDoc,
  propertyType,
  typeText,
} from "./type-text.js";

/** The names that index.d.ts has for its own use. */
const LOCALS = ["pulumi", "inputs", "outputs", "numbers", "globalThis"];

/** Follows the installed @pulumi/pulumi, whose later versions take `dependsOn` here. */
const OUTPUT_OPTIONS = "$InvokeOutputOptions";
export const OUTPUT_OPTIONS_DECLARATION = `type ${OUTPUT_OPTIONS} = globalThis.Parameters<typeof pulumi.runtime.invokeOutput>[2];\n`;

function outputFields(scope: Scope, properties: readonly Property[], members: readonly string[]): string {
  const fields = properties.map((property) => {
    const name = members.includes(property.name) ? `${property.name}_` : property.name;
    const type = propertyType(OUTPUT, scope, property) + (isAlwaysSet(property) ? "" : " | undefined");
    return `${propertyDoc(property)}  readonly ${key(name)}: pulumi.Output<${type}>;\n`;
  });
  return fields.join("");
}

const TERRAFORM_ID_FIELD = `${docComment("  ", TERRAFORM_ID_HOVER)}  readonly ${TERRAFORM_ID}: pulumi.Output<string | undefined>;\n`;

const argsParameter = (type: string, inputs: readonly Property[]): string =>
  `args${inputs.some(isRequired) ? "" : "?"}: ${type}`;

export function resourceDeclaration(scope: ObjectScope, { args, state }: ClassNames, hover: string): string {
  const { name, shape } = scope;
  const inputs = inputsOf(shape);
  return `${docComment("", hover, shape.block.deprecated)}export declare class ${name} extends pulumi.CustomResource {
  /** Reads an existing object by its ID, without managing it. */
  static get(name: string, id: pulumi.Input<pulumi.ID>, state?: ${state}, opts?: pulumi.CustomResourceOptions): ${name};
  static isInstance(obj: any): obj is ${name};
${outputFields(scope, outputsOf(shape), CLASS_MEMBERS)}${hasTerraformId(shape) ? TERRAFORM_ID_FIELD : ""}\
  constructor(name: string, ${argsParameter(args, inputs)}, opts?: pulumi.CustomResourceOptions);
}
${interfaceText(args, INPUT, scope, inputs, isRequired)}\
${interfaceText(state, INPUT, scope, propertiesOf(shape), () => false)}`;
}

export function providerDeclaration(scope: ObjectScope, { args }: ClassNames, hover: string): string {
  const inputs = inputsOf(scope.shape);
  const outputs = providerOutputsOf(scope.shape).filter(({ name }) => name !== "id" && name !== "urn");
  return `${docComment("", hover)}export declare class Provider extends pulumi.ProviderResource {
  static isInstance(obj: any): obj is Provider;
${outputFields(scope, outputs, PROVIDER_MEMBERS)}\
  constructor(name: string, ${argsParameter(args, inputs)}, opts?: pulumi.ResourceOptions);
}
${interfaceText(args, INPUT, scope, inputs, isRequired)}`;
}

function functionText(doc: string, name: string, parameters: readonly string[], returns: string): string {
  const signature = `(${parameters.join(", ")}): ${returns};\n`;
  return isReservedWord(name) || LOCALS.includes(name)
    ? `${doc}declare function $${name}${signature}export { $${name} as ${name} };\n`
    : `${doc}export declare function ${name}${signature}`;
}

/** Both forms of a function. `parameters` gives those before the options. */
function bothForms(
  doc: string,
  names: FunctionNames,
  parameters: (dialect: Dialect) => string[],
  result: string,
): string {
  const plain = [...parameters(PLAIN_ARGUMENT), "opts?: pulumi.InvokeOptions"];
  const lifted = [...parameters(LIFTED_ARGUMENT), `opts?: ${OUTPUT_OPTIONS}`];
  return (
    functionText(doc, names.promise, plain, `globalThis.Promise<${result}>`) +
    functionText(doc, names.output, lifted, `pulumi.Output<${result}>`)
  );
}

export function dataSourceDeclaration(scope: ObjectScope, names: FunctionNames, hover: string): string {
  const { shape } = scope;
  const inputs = inputsOf(shape);
  const parameters = (dialect: Dialect): string[] => {
    const args = argsParameter(dialect === PLAIN_ARGUMENT ? names.args : names.outputArgs, inputs);
    return inputs.length > 0 ? [args] : [];
  };
  const parts = [
    bothForms(docComment("", hover, shape.block.deprecated), names, parameters, names.result),
    interfaceText(names.result, OUTPUT, scope, outputsOf(shape), isAlwaysSet),
  ];
  if (inputs.length > 0) {
    parts.push(
      interfaceText(names.args, PLAIN_ARGUMENT, scope, inputs, isRequired),
      interfaceText(names.outputArgs, LIFTED_ARGUMENT, scope, inputs, isRequired),
    );
  }
  return parts.join("");
}

export function functionDeclaration(
  { shape }: FunctionMember,
  scope: FunctionScope,
  names: FunctionNames,
  hover: string,
): string {
  const taken = new Set(["opts"]);
  const args = shape.args.map((arg) => {
    const label = firstFree([identifier(arg.name)], (candidate) => taken.has(candidate));
    taken.add(label);
    return { ...arg, label };
  });
  const parameters = (dialect: Dialect): string[] =>
    args.map(({ name, label, shape: own, parameter, variadic }, index) => {
      const type = typeText(dialect, own, scope.nested.get(name));
      const nullable = parameter.nullable && !variadic ? " | null | undefined" : "";
      return `${label}${index < requiredCount(shape) ? "" : "?"}: ${dialect.wrap(type + nullable)}`;
    });
  const tags = args
    .filter(({ parameter }) => parameter.description)
    .map(({ label, parameter }) => `@param ${label} ${commentText(parameter.description)}`);
  const doc = docComment("", hover, shape.schema.deprecated, tags);
  const { returns } = shape;
  return returns.kind === "object"
    ? bothForms(doc, names, parameters, names.result) +
        interfaceText(names.result, OUTPUT, scope.result, outputsOf(returns), () => true)
    : bothForms(doc, names, parameters, typeText(OUTPUT, returns, scope.result.nested.get(RESULT)));
}
