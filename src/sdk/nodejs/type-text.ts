import type { Property, Shape } from "../../projection/shape.js";
import { propertyHover } from "../hover.js";
import type { NamedType, Scope } from "../type-names.js";
import { docComment, key } from "./syntax.js";

/** How one kind of declaration spells a value: as a result, as a plain argument, or as one that takes outputs. */
export interface Dialect {
  readonly number: string;
  wrap(type: string): string;
  refer(type: NamedType): string;
}

const same = (type: string): string => type;
const asInput = (type: string): string => `pulumi.Input<${type}>`;

export const OUTPUT: Dialect = { number: "number", wrap: same, refer: ({ name }) => `outputs.${name}` };
export const INPUT: Dialect = { number: "numbers.Numeric", wrap: asInput, refer: ({ name }) => `inputs.${name}` };
/** Functions have both of these, so the types of the second end in `Args`. */
export const PLAIN_ARGUMENT: Dialect = { ...INPUT, wrap: same };
export const LIFTED_ARGUMENT: Dialect = { ...INPUT, refer: ({ name }) => `inputs.${name}Args` };

/** The type of a value, without the dialect's outermost wrapper. */
export function typeText(dialect: Dialect, shape: Shape, named: NamedType | undefined): string {
  const inner = (element: Shape): string => dialect.wrap(typeText(dialect, element, named));
  switch (shape.kind) {
    case "string":
      return "string";
    case "number":
      return dialect.number;
    case "bool":
      return "boolean";
    case "dynamic":
      return "any";
    case "single":
      return typeText(dialect, shape.element, named);
    case "array":
    case "wrapped":
      return `${inner(shape.element)}[]`;
    case "map":
      return `{ [key: string]: ${inner(shape.element)} }`;
    case "tuple":
      return `[${shape.elements.map(inner).join(", ")}]`;
    case "object": {
      if (named) return dialect.refer(named);
      const members = [...shape.properties.values()].map(({ name, shape }) => `${key(name)}?: ${inner(shape)};`);
      return `{ ${members.join(" ")} }`;
    }
  }
}

export const propertyType = (dialect: Dialect, scope: Scope, { shape, field }: Property): string =>
  typeText(dialect, shape, scope.nested.get(field.name));

export const propertyDoc = (property: Property): string =>
  docComment("  ", propertyHover(property), property.deprecated);

function memberText(dialect: Dialect, scope: Scope, property: Property, required: (one: Property) => boolean): string {
  const { name } = property;
  const type = propertyType(dialect, scope, property);
  if (required(property)) return `${key(name)}: ${dialect.wrap(type)}`;
  // An object that leaves out `constructor` or `toString` still has the inherited one.
  const inherited = name in Object.prototype && dialect !== OUTPUT ? " | globalThis.Function" : "";
  return `${key(name)}?: ${dialect.wrap(`${type} | undefined`)}${inherited}`;
}

export function interfaceText(
  name: string,
  dialect: Dialect,
  scope: Scope,
  properties: readonly Property[],
  required: (one: Property) => boolean,
): string {
  const members = properties.map((one) => `${propertyDoc(one)}  ${memberText(dialect, scope, one, required)};\n`);
  // An empty interface would take any property.
  const body = members.join("") || (dialect === OUTPUT ? "" : "  [key: string]: never;\n");
  return `export interface ${name} {\n${body}}\n`;
}
