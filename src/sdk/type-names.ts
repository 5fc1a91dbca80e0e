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

/** Where a type is used: `Member/field`, or `Type.field` inside another type. It is the key of a lock's `types`. */
type Place = string;

/** Whatever has slots: a member or a type. */
interface Owner {
  /** The start of each slot's place. */
  readonly prefix: string;
  readonly into: Map<string, NamedType>;
  /** The first type of each structure in the same member. */
  readonly seen: Map<ObjectShape, NamedType>;
  /** The types that its fields had before an upgrade. */
  readonly before: Scope["nested"] | undefined;
}

/** A field that holds objects and waits for their type. */
interface Slot {
  readonly owner: Owner;
  readonly key: string;
  /** The name that its path gives. */
  readonly name: string;
  readonly shape: Shape;
  readonly bare: boolean;
}

/**
 * A field's part of a type name. The bridge singularises it for an array only (`Settings`, but `Setting[]`),
 * so a field with several forms goes by its oldest, and the name outlives a flip between one and many.
 */
function segment({ field, firstCount }: Property): string {
  const name = firstCount === "many" ? singular(camelCase(plural(field.name))) : field.name;
  return pascalCase(`x_${name}`).slice(1) || "Field";
}

function slotsOf(name: string, shape: ObjectShape, owner: Owner): Slot[] {
  return [...shape.forms].flatMap(([key, [form]]) => {
    if (!form || !objectIn(form.shape)) return [];
    return { owner, key, name: name + segment(form), shape: form.shape, bare: !form.field.nested };
  });
}

const holdsMap = (shape: Shape): boolean => "element" in shape && (shape.kind === "map" || holdsMap(shape.element));

/** What Pulumi's generators declare for a type and do not move aside by themselves. Some make a file of each. */
function claimsOf(name: string, shape: Shape): string[] {
  const wrappers = ["Array", "Ptr", ...(holdsMap(shape) ? ["Map"] : [])];
  const suffixes = ["", "Args", ...wrappers.flatMap((wrapper) => [wrapper, `${wrapper}Input`, `${wrapper}Output`])];
  return suffixes.map((suffix) => (name + suffix).toLowerCase());
}

/** What an upgrade does to the names of types. */
export interface KeptTypes {
  /** For the lock: each place whose type is not named as the new schema alone would have it. */
  readonly types: Record<Place, string>;
  /** The places that shared a type with others, and no longer have the same structure. */
  readonly split: { readonly place: Place; readonly from: string; readonly to: string }[];
}

/** Gives the slots their types. One lasts for one package. */
class Namer {
  readonly types = new Map<string, NamedType>();
  readonly kept: KeptTypes = { types: {}, split: [] };
  readonly #claimed = new Set<string>();
  readonly #oldClaims: ReadonlySet<string>;

  constructor(
    readonly reserved: ReadonlySet<string>,
    readonly locked: Readonly<Record<Place, string>>,
    oldTypes: readonly NamedType[],
  ) {
    this.#oldClaims = new Set(oldTypes.flatMap(({ name, shape }) => claimsOf(name, shape)));
  }

  /** Level by level, so that the shallower of two types with one name keeps it. */
  nameAll(roots: readonly Slot[]): void {
    for (let level = roots, depth = 1; level.length > 0; depth++)
      level = level.flatMap((slot) => this.#fill(slot, depth));
  }

  /** Returns the slots of the type, if it is a new one. */
  #fill(slot: Slot, depth: number): Slot[] {
    const shape = objectIn(slot.shape);
    if (!shape) return [];
    const { prefix, into, seen, before } = slot.owner;
    const [place, was] = [prefix + slot.key, before?.get(slot.key)];
    const name = this.#choose(slot, shape, depth, was?.name ?? this.locked[place]);
    if (was && was.name !== name) this.kept.split.push({ place, from: was.name, to: name });

    const known = this.types.get(name);
    const nested = new Map<string, NamedType>();
    const type = known ?? { name, shape, nested, bare: slot.bare };
    if (!seen.has(shape)) seen.set(shape, type);
    into.set(slot.key, type);
    if (known) return [];
    this.types.set(name, type);
    for (const claim of claimsOf(name, slot.shape)) this.#claimed.add(claim);
    return slotsOf(slot.name, shape, { prefix: `${name}.`, into: nested, seen, before: was?.nested });
  }

  /** Every departure from the plain name is noted, so that the lock alone leads to the same choices again. */
  #choose({ owner, key, name: own, shape: outer }: Slot, shape: ObjectShape, depth: number, wanted?: string): string {
    const clashes = (claims: ReadonlySet<string>, name: string): boolean =>
      claimsOf(name, outer).some((claim) => claims.has(claim));
    const isTaken = (name: string): boolean => this.reserved.has(name) || clashes(this.#claimed, name);
    const isSame = (name: string): boolean => this.types.get(name)?.shape === shape;
    const shared = isSame(own) ? own : depth > OWN_NAME_DEPTH ? owner.seen.get(shape)?.name : undefined;
    const plain = shared ?? firstFree([own, `${own}Type`], isTaken);
    const name =
      wanted !== undefined && (isSame(wanted) || !isTaken(wanted))
        ? wanted
        : (shared ?? firstFree([own, `${own}Type`], (each) => isTaken(each) || clashes(this.#oldClaims, each)));
    if (name !== plain) this.kept.types[owner.prefix + key] = name;
    return name;
  }
}

/** The names that every SDK gives to the parts of a function. */
function reservedNames({ dataSources, functions }: Package): Set<string> {
  const suffixes = ["Args", "Result", "Output", "OutputArgs", "ResultOutput"];
  const names = [...dataSources.values(), ...functions.values()].map(({ name }) => upperFirst(name));
  return new Set(["ProviderArgs", ...names.flatMap((name) => suffixes.map((suffix) => name + suffix))]);
}

function scopesOf({ provider, resources, dataSources, functions }: NamedPackage): Scope[] {
  const members = [...resources, ...dataSources].map(([, scope]) => scope);
  return [provider, ...members, ...functions.flatMap(([, scope]) => [scope, scope.result])];
}

function namePackage(pkg: Package, old?: NamedPackage): NamedPackage & { readonly kept: KeptTypes } {
  const slots: Slot[] = [];
  // A resource `GetX` may stand beside a data source `getX`, so each name has a list.
  const oldScopes = new Map<string, Scope[]>();
  for (const scope of old ? scopesOf(old) : [])
    oldScopes.set(scope.name, [...(oldScopes.get(scope.name) ?? []), scope]);
  function ownerOf(name: string, into: Owner["into"]): Owner {
    return { prefix: `${name}/`, into, seen: new Map(), before: oldScopes.get(name)?.shift()?.nested };
  }
  const listed = <S>(members: ReadonlyMap<string, Member<S>>) => [...members.values()].filter((one) => one.listed);

  function objectScope(name: string, shape: ObjectShape): ObjectScope {
    const nested = new Map<string, NamedType>();
    slots.push(...slotsOf(name, shape, ownerOf(name, nested)));
    return { name, shape, nested };
  }

  function valueScope(name: string, values: readonly (readonly [key: string, name: string, shape: Shape])[]): Scope {
    const into = new Map<string, NamedType>();
    const owner = ownerOf(name, into);
    for (const [key, name, shape] of values)
      slots.push({ owner: { ...owner, seen: new Map() }, key, name, shape, bare: true });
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
  const members = {
    provider: objectScope("Provider", pkg.config),
    resources: listed(pkg.resources).map(scoped),
    dataSources: listed(pkg.dataSources).map(scoped),
    functions: listed(pkg.functions).map((member) => [member, functionScope(member)] as const),
  };
  const namer = new Namer(reservedNames(pkg), pkg.typeNames ?? {}, old?.types ?? []);
  namer.nameAll(slots);
  return { ...members, types: [...namer.types.values()], kept: namer.kept };
}

/** Decides the names of nested types, for the package schema and the SDK alike. */
export const nameTypes = (pkg: Package): NamedPackage => namePackage(pkg);

/** The names to lock so that each nested type of `old` keeps its own. `next` has no locked type names yet. */
export const keepTypeNames = (old: Package, next: Package): KeptTypes => namePackage(next, nameTypes(old)).kept;

const MOST_SPLITS_SHOWN = 20;

/** What an upgrade says of the places that could not keep their type's name. */
export function splitWarning(pkg: string, split: KeptTypes["split"]): string {
  const lines = split.slice(0, MOST_SPLITS_SHOWN).map(({ place, from, to }) => `\n  ${place}: ${from} becomes ${to}`);
  const more = split.length > lines.length ? `\n  and ${split.length - lines.length} more` : "";
  return (
    `some fields of ${pkg} shared a type with others, and now differ from them. The old types stay, ` +
    `but a program that names one for such a field may need the new name:${lines.join("")}${more}`
  );
}
