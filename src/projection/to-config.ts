import { didYouMean } from "../errors/suggest.js";
import { type Block, type Field, isConfigurable } from "../schema/model.js";
import { absentValue, buildObject, holdsOne } from "../schema/walk.js";
import { asDynamic } from "../values/dynamic.js";
import { setOf } from "../values/equality.js";
import { numberOf, parseNumber } from "../values/number.js";
import { formatPath, type Path } from "../values/path.js";
import { mapChildren } from "../values/transform.js";
import { isUnknown, isWhollyKnown, itemsOf, listOf, objectOf, UNKNOWN, unwrap, type Value } from "../values/value.js";
import { isArray, isMap, isSpecial, type PropertyMap, type PropertyValue, reveal } from "./property-value.js";
import { type ObjectShape, propertyNamed, type Shape } from "./shape.js";

/** Something to say of one input, at its path in the program. It never quotes the value, which may be secret. */
export interface InputDiagnostic {
  readonly path: Path;
  readonly text: string;
  /** Both names of one field, if the problem is that the object at `path` has both. */
  readonly clash?: readonly string[];
  /** Set if the problem is only that of a retired name, whose value has been converted all the same. */
  readonly retired?: true;
}

export interface Conversion {
  /** Of use only when there are no problems. */
  readonly config: Value;
  readonly problems: readonly InputDiagnostic[];
  readonly warnings: readonly InputDiagnostic[];
}

interface InputDiagnostics {
  readonly problems: InputDiagnostic[];
  readonly warnings: InputDiagnostic[];
}

export const formatInputDiagnostic = ({ path, text }: InputDiagnostic): string =>
  path.length > 0 ? `${formatPath(path)}: ${text}` : text;

const EXPECTED = { string: "a string", number: "a number", bool: "a boolean", dynamic: "a plain value" };

function expectation(shape: Shape): string {
  if (shape.kind === "single") return expectation(shape.element);
  if (shape.kind === "tuple") return `an array of ${shape.elements.length}`;
  if (shape.kind === "array" || shape.kind === "wrapped") return "an array";
  return shape.kind === "map" || shape.kind === "object" ? "an object" : EXPECTED[shape.kind];
}

/** Taking only the path would be a trap: Pulumi users expect an edit of the file to be a change. */
const BY_HASH =
  "A provider sees a change of content only through an input of its own, such as `sourceCodeHash`, `sourceHash` or " +
  "`etag`: set that to the file's hash.";
const AN_ASSET = `an asset. Terraform has no such type: pass the file's path as a string, or its text. ${BY_HASH}`;
const AN_ARCHIVE =
  "an archive. Terraform has no such type: pass the path of a zip file as a string. To make one from a folder, run " +
  `\`spandrel add hashicorp/archive\` and use the \`outputPath\` and \`outputBase64sha256\` of \`archive.getFile\`. ${BY_HASH}`;

function kindOf(input: PropertyValue): string {
  if (isSpecial(input)) return "isArchive" in input && input.isArchive ? AN_ARCHIVE : AN_ASSET;
  return isArray(input) ? "an array" : isMap(input) ? "an object" : `a ${typeof input}`;
}

/** Converts between strings, numbers and booleans where Terraform does. */
function primitive(kind: "string" | "number" | "bool", input: PropertyValue): Value | undefined {
  if (typeof input === "number") {
    if (!Number.isFinite(input) || kind === "bool") return undefined;
    return kind === "number" ? numberOf(input) : numberOf(input).text;
  }
  if (typeof input === "boolean") return kind === "bool" ? input : kind === "string" ? String(input) : undefined;
  if (typeof input !== "string") return undefined;
  if (kind === "number") return parseNumber(input);
  if (kind === "string") return input.normalize("NFC");
  return input === "true" ? true : input === "false" ? false : undefined;
}

/** The shape that a value in a dynamic place has by its own looks. */
function literalShape(input: PropertyValue): Shape | undefined {
  if (isSpecial(input)) return undefined;
  const element: Shape = { kind: "dynamic" };
  if (isArray(input)) return { kind: "array", collection: "list", element };
  if (isMap(input)) return { kind: "map", element };
  return { kind: typeof input === "string" ? "string" : typeof input === "number" ? "number" : "bool" };
}

/** Undefined if the input is of the wrong kind. */
function convertKnown(shape: Shape, input: PropertyValue, path: Path, found: InputDiagnostics): Value | undefined {
  const child = (inner: Shape, item: PropertyValue, step: string | number): Value =>
    convert(inner, item, [...path, step], found);
  switch (shape.kind) {
    case "dynamic": {
      const literal = literalShape(input);
      return literal && convertKnown(literal, input, path, found);
    }
    case "single":
      return (shape.collection === "set" ? setOf : listOf)([convert(shape.element, input, path, found)]);
    case "array":
      if (!isArray(input)) return undefined;
      return (shape.collection === "set" ? setOf : listOf)(
        input.map((item, index) => child(shape.element, item, index)),
      );
    case "wrapped":
      if (!isArray(input)) return undefined;
      if (input.length > 1) found.problems.push({ path, text: `takes at most 1 item, but has ${input.length}` });
      return child(shape.element, input[0] ?? null, 0);
    case "tuple":
      if (!isArray(input) || input.length !== shape.elements.length) return undefined;
      return listOf(shape.elements.map((element, index) => child(element, input[index] ?? null, index)));
    case "map":
      return isMap(input)
        ? objectOf([...input].map(([key, item]) => [key.normalize("NFC"), child(shape.element, item, key)]))
        : undefined;
    case "object":
      return isMap(input) ? convertObject(shape, input, path, found) : undefined;
    default:
      return primitive(shape.kind, input);
  }
}

function convert(shape: Shape, wrapped: PropertyValue, path: Path, found: InputDiagnostics): Value {
  const input = reveal(wrapped);
  if (input === null) return null;
  if (isSpecial(input) && input.special === "unknown") return UNKNOWN;
  const value = convertKnown(shape, input, path, found);
  if (value === undefined) {
    found.problems.push({ path, text: `expected ${expectation(shape)}, but got ${kindOf(input)}` });
    return UNKNOWN;
  }
  return shape.kind === "dynamic" ? typed(value) : value;
}

/** One type for the whole, as Terraform gives it: the values inside a dynamic one carry none of their own. */
function typed(value: Value): Value {
  return asDynamic(mapChildren(value, unwrap));
}

/**
 * Terraform never sends a block that is unknown as a whole. Providers take one, or such a member of a collection,
 * for an empty one, but can be told that each of its arguments is unknown.
 */
function unknownObject(block: Block): Value {
  return buildObject(block, (field) => {
    if (field.kind === "block" && field.nested && holdsOne(field.nested)) return unknownObject(field.nested.block);
    return isConfigurable(field) ? UNKNOWN : null;
  });
}

/** Holds a list, set or map of nested objects to what Terraform's own language can say. */
function checkMembers({ nested, kind }: Field, value: Value, path: Path, { problems }: InputDiagnostics): Value {
  if (nested && holdsOne(nested) && kind === "block" && isUnknown(value)) return unknownObject(nested.block);
  if (!nested || holdsOne(nested) || isUnknown(value)) return value;
  const count = itemsOf(value).length;
  if (nested.nesting !== "map" && count < nested.minItems) {
    problems.push({
      path,
      text: `needs at least ${nested.minItems} item${nested.minItems > 1 ? "s" : ""}, but has ${count}`,
    });
  } else if (nested.maxItems > 0 && count > nested.maxItems && (nested.nesting === "list" || isWhollyKnown(value))) {
    problems.push({
      path,
      text: `takes at most ${nested.maxItems} item${nested.maxItems > 1 ? "s" : ""}, but has ${count}`,
    });
  }
  return mapChildren(value, (member, step) => {
    if (member === null && kind === "block")
      problems.push({ path: [...path, step], text: "expected an object, but got null" });
    return isUnknown(member) ? unknownObject(nested.block) : member;
  });
}

function convertField(
  field: Field,
  owner: ObjectShape,
  input: PropertyMap,
  path: Path,
  found: InputDiagnostics,
): Value {
  const forms = owner.forms.get(field.name) ?? [];
  const retired = [...owner.retired.values()].filter((property) => property.field === field);
  const [given, second] = [...forms, ...retired].filter(({ name }) => reveal(input.get(name) ?? null) !== null);
  if (!given) {
    const name = forms[0]?.name ?? field.name;
    if (field.required) found.problems.push({ path: [...path, name], text: "missing required property" });
    return absentValue(field);
  }
  const at = [...path, given.name];
  if (second)
    found.problems.push({
      path,
      text: `\`${given.name}\` and \`${second.name}\` are two names for one property; set only one`,
      clash: [given.name, second.name],
    });
  if (retired.includes(given)) {
    const text = `this name is retired under \`shapes\` in spandrel.yaml. Use \`${forms[0]?.name}\`.`;
    found.problems.push({ path: at, text, retired: true });
  }
  if (given.input === "never") found.problems.push({ path: at, text: "this is an output, which a program cannot set" });
  // The provider warns of its own deprecations.
  if (given.deprecated !== undefined && given.deprecated !== field.deprecated)
    found.warnings.push({ path: at, text: given.deprecated });
  const value = convert(given.shape, input.get(given.name) ?? null, at, found);
  return checkMembers(field, value ?? absentValue(field), at, found);
}

function convertObject(shape: ObjectShape, input: PropertyMap, path: Path, found: InputDiagnostics): Value {
  for (const [name, value] of input) {
    if (propertyNamed(shape, name) || value === null || (path.length === 0 && name.startsWith("__"))) continue;
    const inputs = [...shape.properties.values()]
      .filter((property) => property.input !== "never")
      .map((property) => property.name);
    found.problems.push({ path: [...path, name], text: `unknown property.${didYouMean(name, inputs)}` });
  }
  return buildObject(shape.block, (field) => convertField(field, shape, input, path, found));
}

/** The Terraform value that a program's input stands for. At the top of an object, keys with `__` are bookkeeping. */
export function toConfig(shape: Shape, input: PropertyValue, path: Path = []): Conversion {
  const found: InputDiagnostics = { problems: [], warnings: [] };
  return { config: convert(shape, input, path, found), ...found };
}
