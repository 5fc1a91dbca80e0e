import { firstFree, upperFirst } from "../../projection/names.js";
import type { Package } from "../../projection/package.js";

export interface ClassNames {
  readonly args: string;
  readonly state: string;
}

export interface FunctionNames {
  readonly promise: string;
  readonly output: string;
  readonly args: string;
  readonly outputArgs: string;
  readonly result: string;
}

/** What the package exports for each member, by the member's name. */
export interface Exports {
  ofClass(name: string): ClassNames;
  ofFunction(name: string): FunctionNames;
}

/** A function called `then` would make the module look like a promise, and `default` is the module itself. */
const OWN_EXPORTS = ["config", "types", "default", "then", "Provider"];

/** A member keeps its name. A derived name gives way: beside a resource `XState`, the state of `X` is `XState2`. */
export function exportNames({ resources, dataSources, functions }: Package): Exports {
  const members = [...resources.values(), ...dataSources.values(), ...functions.values()];
  const taken = new Set([...OWN_EXPORTS, ...members.map(({ name }) => name)]);
  function claim(wanted: string): string {
    const name = firstFree([wanted], (candidate) => taken.has(candidate));
    taken.add(name);
    return name;
  }
  const classes = new Map(
    ["Provider", ...[...resources.values()].map(({ name }) => name)].map((name) => [
      name,
      { args: claim(`${name}Args`), state: claim(`${name}State`) },
    ]),
  );
  const invokes = new Map(
    [...dataSources.values(), ...functions.values()].map(({ name }) => [
      name,
      {
        promise: OWN_EXPORTS.includes(name) ? claim(`${name}Function`) : name,
        output: claim(`${name}Output`),
        args: claim(`${upperFirst(name)}Args`),
        outputArgs: claim(`${upperFirst(name)}OutputArgs`),
        result: claim(`${upperFirst(name)}Result`),
      },
    ]),
  );
  return {
    ofClass: (name) => classes.get(name) as ClassNames,
    ofFunction: (name) => invokes.get(name) as FunctionNames,
  };
}

/** What a Pulumi resource object already has. An output of such a name gets a trailing underscore. */
export const CLASS_MEMBERS: readonly string[] = [
  ...["constructor", "hasOwnProperty", "isPrototypeOf", "propertyIsEnumerable", "toLocaleString", "toString"],
  ...["valueOf", "getProvider"],
];
export const PROVIDER_MEMBERS: readonly string[] = [...CLASS_MEMBERS, "getPackage", "pkg"];
