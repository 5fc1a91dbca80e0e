// A `keep` writes the new values into the stored state, so that the plugin sees no change. Only the plugin knows what
// its state means: so this writes only where an output stands for the input, and the plugin is asked again afterwards.
import type { Struct, Value } from "../../gen/pulumi_pb.js";
import {
  containsUnknown,
  isArray,
  isMap,
  isSecret,
  type PropertyMap,
  type PropertyValue,
  propertyAt,
  reveal,
  sameProperties,
  secret,
} from "../../projection/property-value.js";
import { distinct, type Path, startsWith } from "../../values/path.js";
import type { Shape } from "../mapping/mapping.js";
import { fromStruct, toStruct } from "../protocol/struct.js";
import { DELTA_KEY } from "../state/raw-state-delta.js";
import { deltaFor } from "./keep-delta.js";

/** What `Diff` and `Update` requests have in common. */
interface Request {
  readonly olds?: Struct | undefined;
  readonly oldInputs?: Struct | undefined;
  readonly news?: Struct | undefined;
}

const at = (properties: PropertyValue, path: Path): PropertyValue => reveal(path.reduce(propertyAt, properties));

/** A plugin may hold the members of a set in another order than the program, so a list is written whole. */
function upToList(path: Path): Path {
  const position = path.findIndex((step) => typeof step === "number");
  return position < 0 ? path : path.slice(0, position);
}

/** An asset or a resource reference, which `fromStruct` does not carry. Of the signed values, only secrets have a `value`. */
function holdsOpaque(value: Value | undefined): boolean {
  if (value?.kind.case === "list") return value.kind.value.values.some(holdsOpaque);
  if (value?.kind.case !== "struct") return false;
  const { fields } = value.kind.value;
  const keys = fields.map(({ key }) => key);
  if (keys.includes("4dabf18193072939515e22adb298388d") && !keys.includes("value")) return true;
  return fields.some((field) => holdsOpaque(field.value));
}

/** Whether Pulumi's Go bridge wrote the outputs, in a version that records how to turn them back into Terraform's. */
export const hasDelta = ({ olds }: Request): boolean => olds?.fields.some(({ key }) => key === DELTA_KEY) ?? false;

const isScalar = (value: PropertyValue): boolean => !isMap(reveal(value)) && !isArray(reveal(value));

/** Why the value at a kept path cannot be written into the state, if it cannot. */
export function obstacleTo(
  request: Request,
  path: Path,
  others: readonly Path[],
  shape: Shape | undefined,
): string | undefined {
  const place = upToList(path);
  const structs = [request.olds, request.oldInputs, request.news];
  if (structs.some((struct) => holdsOpaque(struct?.fields.find(({ key }) => key === path[0])?.value)))
    return "it holds an asset or a resource reference, which only the plugin can record.";
  if (others.some((other) => startsWith(other, place)))
    return "the list that holds it has other changes, and a wrapper can record a list only as a whole.";
  const [outputs, inputs] = [fromStruct(request.olds), fromStruct(request.oldInputs)];
  const output = at(outputs, place);
  const above = place.map((_, length) => at(outputs, place.slice(0, length)));
  const isPlain = isScalar(output) || (isArray(output) && output.every(isScalar));
  const fits =
    above.every((each) => each === null || isMap(each)) && (isPlain || sameProperties(output, at(inputs, place)));
  return fits &&
    (!hasDelta(request) || deltaFor(shape, outputs, fromStruct(keptOutputs(request, [path]))) !== undefined)
    ? undefined
    : "the plugin stores it in another form than the program gives it, so a wrapper cannot record it.";
}

function copiedValue(target: PropertyValue, source: PropertyValue, [step, ...rest]: Path): PropertyValue {
  if (step === undefined) return isSecret(target) && source !== null ? secret(source) : source;
  const bare = reveal(target);
  const entries = new Map(isMap(bare) ? bare : []);
  const item = copiedValue(propertyAt(target, step), propertyAt(source, step), rest);
  if (item === null) entries.delete(String(step));
  else entries.set(String(step), item);
  if (entries.size === 0 && reveal(source) === null) return null;
  return isSecret(target) || isSecret(source) ? secret(entries) : entries;
}

/** `target` with the values of `from` at these paths. Its other fields stay as they came. */
export function copied(target: Struct | undefined, from: PropertyValue, paths: readonly Path[]): Struct {
  const names = new Set(paths.map(([name]) => name));
  const all = paths.reduce<PropertyValue>((to, path) => copiedValue(to, from, upToList(path)), fromStruct(target));
  const written = toStruct(new Map([...(all as PropertyMap)].filter(([name]) => names.has(name))));
  return { ...written, fields: [...(target?.fields ?? []).filter(({ key }) => !names.has(key)), ...written.fields] };
}

/** Pulumi's Go bridge lists in the inputs which keys it filled in. In an output, that list would pass for an entry. */
function withoutDefaults(value: PropertyValue): PropertyValue {
  if (isSecret(value)) return secret(withoutDefaults(value.value));
  if (isArray(value)) return value.map(withoutDefaults);
  if (!isMap(value)) return value;
  return new Map([...value].flatMap(([key, item]) => (key === "__defaults" ? [] : [[key, withoutDefaults(item)]])));
}

/** An input that the plugin does not repeat among its outputs is not written there, and neither is an unknown. */
function keptOutputs({ olds, oldInputs, news }: Request, kept: readonly Path[]): Struct {
  const [outputs, before, after] = [fromStruct(olds), fromStruct(oldInputs), fromStruct(news)];
  const stored = distinct(kept.map(upToList)).filter(
    (path) => !containsUnknown(at(after, path)) && (at(outputs, path) !== null || at(before, path) === null),
  );
  return copied(olds, withoutDefaults(after), stored);
}

/**
 * The request as it would be had the kept values always been there. A state holds no unknown, so those stay old.
 * `shape` is the resource's in Terraform, and is needed only with `hasDelta`.
 */
export function rebased<R extends Request>(request: R, kept: readonly Path[], shape: Shape | undefined): R {
  const [before, after] = [fromStruct(request.oldInputs), fromStruct(request.news)];
  const places = distinct(kept.map(upToList));
  const known = places.filter((path) => !containsUnknown(at(after, path)));
  const unknown = places.filter((path) => !known.includes(path));
  const olds = keptOutputs(request, kept);
  const delta = hasDelta(request) && deltaFor(shape, fromStruct(request.olds), fromStruct(olds));
  return {
    ...request,
    olds: delta ? copied(olds, new Map([[DELTA_KEY, delta]]), [[DELTA_KEY]]) : olds,
    oldInputs: copied(request.oldInputs, after, known),
    news: copied(request.news, before, unknown),
  };
}
