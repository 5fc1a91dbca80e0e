// A resource of a provider that Spandrel bridges, under Terraform's names. Its record is a secret, so this goes by
// the outputs that a program sees.
import { camelCase } from "../../projection/names.js";
import type { Member } from "../../projection/package.js";
import { toFieldPatterns } from "../../projection/paths.js";
import { plural } from "../../projection/plural.js";
import { isArray, isMap, type PropertyMap } from "../../projection/property-value.js";
import type { ObjectShape } from "../../projection/shape.js";
import { toConfig } from "../../projection/to-config.js";
import type { Rule } from "../../rules/rule.js";
import { ANY, type Path } from "../../values/path.js";
import { childAt, isObject, objectOf, UNKNOWN, type Value, withEntry } from "../../values/value.js";
import { packageOf } from "./preview.js";
import { secretPaths, toValue } from "./properties.js";

/** The way from Pulumi's names of one type to those that rules use. */
export interface Names {
  readonly type: string;
  value(properties: PropertyMap): Value;
  path(path: Path): Path[];
  /** Where `value` is unknown though the engine knows it, in the rules' names. */
  masked(properties: PropertyMap): Path[];
}

export const pulumiNames = (type: string): Names => ({
  type,
  value: (properties) => toValue(properties),
  path: (path) => [path],
  masked: (properties) => secretPaths(properties),
});

export function lockedNames({ type, shape }: Member<ObjectShape>): Names {
  const path = (at: Path): Path[] =>
    [at, at.slice(0, 1)]
      .map((each) => toFieldPatterns(shape, each).map((pattern) => pattern.filter((step) => step !== ANY)))
      .find((found) => found.length > 0) ?? [];
  const hasPulumiId = shape.forms.get("id")?.length === 0;
  return {
    type,
    value(properties) {
      const { config } = toConfig(shape, new Map([...properties].filter(([name]) => shape.properties.has(name))));
      return hasPulumiId && isObject(config) ? withEntry(config, "id", childAt(toValue(properties), "id")) : config;
    },
    path,
    masked: (properties) => secretPaths(properties).flatMap((at) => (at[0] === "id" ? [at] : path(at))),
  };
}

const snakeCase = (name: string): string => name.replace(/(?<=.)[A-Z]/g, "_$&").toLowerCase();
const letters = (name: string): string => name.replace(/[_-]/g, "").toLowerCase();

/** A package may have been given any name. So if no rule knows its own, one for a type of the same noun counts. */
function inferType(token: string, rules: readonly Rule[]): string {
  const noun = snakeCase(token.slice(token.lastIndexOf(":") + 1));
  const prefix = `${packageOf(token).split("-")[0]}_`;
  const named = rules.flatMap(({ resources }) => resources.map(({ value }) => value));
  const own = named.filter((type) => type.startsWith(prefix));
  const hasSameNoun = (type: string): boolean => letters(type.slice(type.indexOf("_") + 1)) === letters(noun);
  return (own.length > 0 ? own : named).find(hasSameNoun) ?? prefix + noun;
}

/** Without the provider's schema only plain values can be told: an object may stand for a list of one. */
export function inferredNames(token: string, rules: readonly Rule[]): Names {
  const mentioned = rules
    .flatMap(({ changes, condition }) => [...changes.map(({ value }) => value), ...(condition?.reads ?? [])])
    .flatMap(([name]) => (typeof name === "string" ? name : []));
  const spellings = new Map([
    ...mentioned.map((name) => [camelCase(plural(name)), name] as const),
    ...mentioned.map((name) => [camelCase(name), name] as const),
  ]);
  const namesOf = (property: string): string[] => [
    ...new Set([spellings.get(property) ?? snakeCase(property), snakeCase(property)]),
  ];
  const isNested = (properties: PropertyMap, name: string): boolean => {
    const value = properties.get(name) ?? null;
    return isMap(value) || isArray(value);
  };
  return {
    type: inferType(token, rules),
    value: (properties) =>
      objectOf(
        [...properties].flatMap(([property, value]) =>
          namesOf(property).map((name) => [name, isNested(properties, property) ? UNKNOWN : toValue(value)] as const),
        ),
      ),
    path: ([property]) => namesOf(String(property)).map((name) => [name]),
    masked: (properties) =>
      [...properties]
        .filter(([property, value]) => isNested(properties, property) || secretPaths(value).length > 0)
        .flatMap(([property]) => namesOf(property).map((name) => [name])),
  };
}
