// What the program changed in one resource, as far as its inputs tell.
import { UserError } from "../../errors/user-error.js";
import type { DiffRequest, Struct } from "../../gen/pulumi_pb.js";
import type { View } from "../../policy/model.js";
import {
  COMPUTED,
  isArray,
  isMap,
  isSecret,
  type PropertyMap,
  type PropertyValue,
  propertyAt,
  reveal,
} from "../../projection/property-value.js";
import { parseUrn } from "../../text/urn.js";
import { type Change, changedLeaves, changesBetween } from "../../values/changes.js";
import { keyOf } from "../../values/equality.js";
import { numberOf } from "../../values/number.js";
import { formatPath, type Path, type Pattern, parsePattern, startsWith } from "../../values/path.js";
import { childrenOf, listOf, objectOf, UNKNOWN, type Value } from "../../values/value.js";
import type { Leaf } from "../protocol/difference.js";
import { fromStruct } from "../protocol/struct.js";

export interface Edit extends View {
  readonly urn: string;
  readonly id: string;
  /** The changed inputs. */
  readonly paths: readonly Path[];
  /** The changed inputs, for the engine to match `replaceOnChanges` against. */
  readonly leaves: readonly Leaf[];
  /** Where the inputs differ from the stored outputs. Many of these mean nothing. */
  readonly drift: readonly Path[];
  /** As the engine sent them, secrets marked. */
  readonly properties: readonly PropertyMap[];
  readonly hasUnknownInput: boolean;
}

export const tokenOf = (urn: string): string => parseUrn(urn).token;
export const nameOf = (urn: string): string => parseUrn(urn).name;

function toValue(property: PropertyValue): Value {
  if (typeof property === "number") return Number.isFinite(property) ? numberOf(property) : String(property);
  if (property === null || typeof property !== "object") return property;
  if (isArray(property)) return listOf(property.map(toValue));
  // Pulumi's Go bridge lists here the keys that it filled in.
  if (isMap(property))
    return objectOf([...property].flatMap(([k, v]) => (k === "__defaults" ? [] : [[k, toValue(v)] as const])));
  if (property.special === "asset") return toValue(property.hash ?? null);
  return property.special === "secret" ? toValue(property.value) : UNKNOWN;
}

/** Names that start with two underscores are a plugin's or an SDK's own records. */
const entriesOf = (properties: PropertyMap): [string, Value][] =>
  [...properties].flatMap(([name, value]) => (name.startsWith("__") ? [] : [[name, toValue(value)]]));

/** What tells a stored object from another under the same URN. */
export const identityOf = (id: string, outputs: Struct | undefined): string =>
  keyOf(listOf([id, objectOf(entriesOf(fromStruct(outputs)))]));

function holdsNothing(value: Value): boolean {
  if (value === null || typeof value !== "object") return value === null;
  return (value.kind === "list" || value.kind === "object") && [...childrenOf(value)].length === 0;
}

/** A path as the engine writes it; a name that cannot be read as one stands for itself. */
export function readPath(text: string): Pattern {
  try {
    return parsePattern(text);
  } catch (error) {
    if (error instanceof UserError) return [text];
    throw error;
  }
}

/** The path as far as it may be shown: the keys inside a secret are secret too. */
export function outsideSecrets(path: Path, properties: readonly PropertyValue[]): Path {
  const [step, ...rest] = path;
  if (step === undefined || properties.some(isSecret)) return [];
  return [
    step,
    ...outsideSecrets(
      rest,
      properties.map((value) => propertyAt(value, step)),
    ),
  ];
}

function toLeaves(changes: readonly Change[], inputs: readonly PropertyMap[]): Leaf[] {
  const leaves = changes.map(({ path, before, after }): Leaf => {
    const shown = outsideSecrets(path, inputs);
    const kind = shown.length < path.length ? "update" : before === null ? "add" : after === null ? "delete" : "update";
    return { path: shown, kind, replaces: false, againstInputs: true };
  });
  return [...new Map(leaves.map((leaf) => [formatPath(leaf.path), leaf])).values()];
}

export function editIn(request: DiffRequest): Edit {
  const [outputs, oldInputs, inputs] = [
    fromStruct(request.olds),
    fromStruct(request.oldInputs),
    fromStruct(request.news),
  ];
  const [before, after] = [entriesOf(oldInputs), entriesOf(inputs)];
  const stored: [string, Value][] = [["id", request.id], ...before, ...entriesOf(outputs)];
  const ignored = request.ignoreChanges.map(readPath);
  // Whether an empty list differs from none is for a plugin to say; it is no ground for a delete.
  const counts = (change: Change): boolean =>
    !(holdsNothing(change.before) && holdsNothing(change.after)) &&
    !ignored.some((pattern) => startsWith(change.path, pattern));
  const pathsFrom = (old: Value): Path[] =>
    changesBetween(old, objectOf(after))
      .filter(counts)
      .map(({ path }) => path);
  return {
    urn: request.urn,
    id: request.id,
    type: tokenOf(request.urn),
    old: objectOf(stored),
    new: objectOf([...stored, ...before.map(([name]) => [name, null] as const), ...after]),
    paths: pathsFrom(objectOf(before)),
    drift: pathsFrom(objectOf(stored)),
    leaves: toLeaves(changedLeaves(objectOf(before), objectOf(after)).filter(counts), [oldInputs, inputs]),
    properties: [outputs, oldInputs, inputs],
    hasUnknownInput: [...inputs.values()].some((input) => reveal(input) === COMPUTED),
  };
}
