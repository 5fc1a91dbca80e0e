import type { FunctionShape } from "../projection/function-shape.js";
import type { ObjectShape, Property } from "../projection/shape.js";
import type { NamedType, Scope } from "./type-names.js";

export const propertiesOf = (shape: ObjectShape): Property[] => [...shape.properties.values()];
export const inputsOf = (shape: ObjectShape): Property[] => propertiesOf(shape).filter((one) => one.input !== "never");
export const outputsOf = (shape: ObjectShape): Property[] =>
  propertiesOf(shape).filter((one) => one.output !== "never");

/** The settings that a provider resource shows as outputs. Other SDKs send the rest as JSON text. */
export const providerOutputsOf = (config: ObjectShape): Property[] =>
  outputsOf(config).filter(({ shape }) => shape.kind === "string");

export const namesOf = (properties: readonly { readonly name: string }[]): string[] =>
  properties.map(({ name }) => name);

export const isRequired = ({ input }: Property): boolean => input === "required";
export const isAlwaysSet = ({ output }: Property): boolean => output === "always";
export const isSecret = ({ field }: Property): boolean => field.sensitive || field.writeOnly;

/** The members of a bare object type count as set, as they do in Pulumi's own bridge. */
export const isAlwaysSetIn = (type: NamedType, property: Property): boolean => type.bare || isAlwaysSet(property);

/** How many leading arguments a call must give: only the last ones can be left out. */
export const requiredCount = ({ args }: FunctionShape): number =>
  args.findLastIndex(({ variadic, parameter }) => !variadic && !parameter.nullable) + 1;

/** A provider may deprecate without a word, which Pulumi would read as not deprecated. */
export const deprecation = (message: string | undefined): string | undefined =>
  message === undefined ? undefined : message.trim() || "Deprecated by the provider.";

/** The types of these properties. */
export const typesOf = (scope: Scope, properties: readonly Property[]): NamedType[] =>
  properties.flatMap(({ field }) => scope.nested.get(field.name) ?? []);

/** These types and all below them. */
export function withNested(types: Iterable<NamedType>): Set<NamedType> {
  const found = new Set(types);
  for (const type of found) for (const inner of type.nested.values()) found.add(inner);
  return found;
}
