import { RESULT } from "../projection/function-shape.js";
import { camelCase, firstFree, pascalCase, upperFirst } from "../projection/names.js";
import type { Member, Package } from "../projection/package.js";
import { plural } from "../projection/plural.js";
import { type ObjectShape, objectIn, type Property, type Shape } from "../projection/shape.js";
import { singular } from "./singular.js";

/** Down to this depth each path has a type of its own. Below it, equal structures share the shallowest one. */
const OWN_NAME_DEPTH = 3;

/** Anything with fields that may hold objects: a resource, a data source, a function or a nested type. */
export interface Scope {
  readonly name: string;
  /** The type of the objects in each field, by Terraform name. */
  readonly nested: ReadonlyMap<string, NamedType>;
}

export interface ObjectScope extends Scope {
  readonly shape: ObjectShape;
}

export interface NamedType extends ObjectScope {
  /** A bare object type, whose members Terraform does not describe as required, optional or computed. */
  readonly bare: boolean;
}

export interface FunctionScope extends Scope {
  /** By argument name. */
  readonly nested: ReadonlyMap<string, NamedType>;
  /** An object result is this scope itself; any other is its field `RESULT`. */
  readonly result: Scope;
}

/** The listed members of a package, with a name for every object type in them. */
export interface NamedPackage {
  readonly provider: ObjectScope;
  readonly resources: readonly (readonly [Member<ObjectShape>, ObjectScope])[];
  readonly dataSources: readonly (readonly [Member<ObjectShape>, ObjectScope])[];
  readonly functions: readonly (readonly [FunctionMember, FunctionScope])[];
  readonly types: readonly NamedType[];
}

export type FunctionMember = NonNullable<ReturnType<Package["functions"]["get"]>>;

/** A field that holds objects and waits for their type. */
interface Slot {
  readonly into: Map<string, NamedType>;
  readonly key: string;
  readonly name: string;
  readonly shape: Shape;
  readonly bare: boolean;
  /** The first type of each structure in the same member. */
  readonly seen: Map<ObjectShape, NamedType>;
}

/**
 * A field's part of a type name. The bridge singularises it for an array only (`Settings`, but `Setting[]`),
 * so a field with several forms goes by its oldest, and the name outlives a flip between one and many.
 */
function segment({ field, firstCount }: Property): string {
  const name = firstCount === "many" ? singular(camelCase(plural(field.name))) : field.name;
  return pascalCase(`x_${name}`).slice(1) || "Field";
}

function slotsOf(name: string, shape: ObjectShape, into: Slot["into"], seen: Slot["seen"]): Slot[] {
  return [...shape.forms].flatMap(([key, [form]]) => {
    if (!form || !objectIn(form.shape)) return [];
    return { into, key, name: name + segment(form), shape: form.shape, bare: !form.field.nested, seen };
  });
}

const holdsMap = (shape: Shape): boolean => "element" in shape && (shape.kind === "map" || holdsMap(shape.element));

/** What Pulumi's generators declare for a type and do not move aside by themselves. Some make a file of each. */
function claimsOf(name: string, shape: Shape): string[] {
  const wrappers = ["Array", "Ptr", ...(holdsMap(shape) ? ["Map"] : [])];
  const suffixes = ["", "Args", ...wrappers.flatMap((wrapper) => [wrapper, `${wrapper}Input`, `${wrapper}Output`])];
  return suffixes.map((suffix) => (name + suffix).toLowerCase());
}

/** Names level by level, so that the shallower of two types with one name keeps it. */
function nameSlots(roots: readonly Slot[], reserved: ReadonlySet<string>): NamedType[] {
  const types = new Map<string, NamedType>();
  const claimed = new Set<string>();
  let level = roots;
  for (let depth = 1; level.length > 0; depth++) {
    level = level.flatMap((slot) => {
      const shape = objectIn(slot.shape);
      if (!shape) return [];
      const namesake = types.get(slot.name);
      let type = namesake?.shape === shape ? namesake : depth > OWN_NAME_DEPTH ? slot.seen.get(shape) : undefined;
      let below: Slot[] = [];
      if (!type) {
        const name = firstFree(
          [slot.name, `${slot.name}Type`],
          (candidate) => reserved.has(candidate) || claimsOf(candidate, slot.shape).some((claim) => claimed.has(claim)),
        );
        for (const claim of claimsOf(name, slot.shape)) claimed.add(claim);
        const nested = new Map<string, NamedType>();
        type = { name, shape, nested, bare: slot.bare };
        types.set(name, type);
        below = slotsOf(slot.name, shape, nested, slot.seen);
      }
      if (!slot.seen.has(shape)) slot.seen.set(shape, type);
      slot.into.set(slot.key, type);
      return below;
    });
  }
  return [...types.values()];
}

/** The names that every SDK gives to the parts of a function. */
function reservedNames({ dataSources, functions }: Package): Set<string> {
  const suffixes = ["Args", "Result", "Output", "OutputArgs", "ResultOutput"];
  const names = [...dataSources.values(), ...functions.values()].map(({ name }) => upperFirst(name));
  return new Set(["ProviderArgs", ...names.flatMap((name) => suffixes.map((suffix) => name + suffix))]);
}

/** Decides the names of nested types, for the package schema and the SDK alike. */
export function nameTypes(pkg: Package): NamedPackage {
  const slots: Slot[] = [];
  const listed = <S>(members: ReadonlyMap<string, Member<S>>) => [...members.values()].filter((one) => one.listed);

  function objectScope(name: string, shape: ObjectShape): ObjectScope {
    const nested = new Map<string, NamedType>();
    slots.push(...slotsOf(name, shape, nested, new Map()));
    return { name, shape, nested };
  }

  function valueScope(name: string, values: readonly (readonly [key: string, name: string, shape: Shape])[]): Scope {
    const into = new Map<string, NamedType>();
    slots.push(...values.map(([key, name, shape]) => ({ into, key, name, shape, bare: true, seen: new Map() })));
    return { name, nested: into };
  }

  function functionScope({ name: own, shape: { args, returns } }: FunctionMember): FunctionScope {
    const name = upperFirst(own);
    const values = args.map((arg) => [arg.name, name + pascalCase(arg.name), arg.shape] as const);
    const result =
      returns.kind === "object"
        ? objectScope(`${name}Result`, returns)
        : valueScope(`${name}Result`, [[RESULT, `${name}ResultItem`, returns]]);
    return { ...valueScope(name, values), result };
  }

  const scoped = (member: Member<ObjectShape>) => [member, objectScope(upperFirst(member.name), member.shape)] as const;
  return {
    provider: objectScope("Provider", pkg.config),
    resources: listed(pkg.resources).map(scoped),
    dataSources: listed(pkg.dataSources).map(scoped),
    functions: listed(pkg.functions).map((member) => [member, functionScope(member)] as const),
    types: nameSlots(slots, reservedNames(pkg)),
  };
}
