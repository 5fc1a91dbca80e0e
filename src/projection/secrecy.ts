import {
  containsSecret,
  isArray,
  isMap,
  isSecret,
  isSpecial,
  type PropertyMap,
  type PropertyValue,
  reveal,
  secret,
} from "./property-value.js";
import { type ObjectShape, propertyNamed, type Shape } from "./shape.js";

/** Where the secrets are, by Terraform name and map key. Positions are left out: a provider may reorder items. */
export interface SecretPlaces {
  whole: boolean;
  readonly inside: Map<string, SecretPlaces>;
}

/** What a program keeps secret in one resource, beyond what the schema calls sensitive. */
export interface Secrecy {
  readonly places: SecretPlaces | undefined;
  /** The secret strings and numbers as text, which providers copy to other attributes (`tags` to `tags_all`). */
  readonly texts: ReadonlySet<string>;
  /** The keys of the maps that are secret as a whole. A map that has one is a copy, and is as secret. */
  readonly keys: ReadonlySet<string>;
}

export const NO_SECRETS: Secrecy = { places: undefined, texts: new Set(), keys: new Set() };

export const isSecretFree = ({ places, texts, keys }: Secrecy): boolean => !places && texts.size + keys.size === 0;

/** `own`, and whatever repeats a secret of `other`, which has other places. */
export function withCopiesOf(other: Secrecy, own: Secrecy): Secrecy {
  if (isSecretFree(other)) return own;
  return { ...own, texts: new Set([...own.texts, ...other.texts]), keys: new Set([...own.keys, ...other.keys]) };
}

/** A shorter secret counts only where it is the whole of a string, or it would be found everywhere. */
const SHORTEST_EMBEDDED = 8;

export function holdsSecretText({ texts }: Secrecy, text: string): boolean {
  if (texts.has(text)) return true;
  if (text.length > SHORTEST_EMBEDDED) {
    for (const known of texts) if (known.length >= SHORTEST_EMBEDDED && text.includes(known)) return true;
  }
  return false;
}

/** A shorter number, such as a count of retries, would be found in many outputs that are no copy of it. */
const FEWEST_DIGITS = 4;

export const isSecretNumber = ({ texts }: Secrecy, text: string): boolean =>
  text.length >= FEWEST_DIGITS && texts.has(text);

function* leaves(value: PropertyValue): Generator<PropertyValue> {
  const plain = reveal(value);
  if (isArray(plain) || isMap(plain)) for (const item of plain.values()) yield* leaves(item);
  else yield plain;
}

/** Every leaf that lies within a secret. */
export function* secretLeaves(value: PropertyValue): Generator<PropertyValue> {
  if (isSecret(value)) yield* leaves(value);
  else if (isArray(value) || isMap(value)) for (const item of value.values()) yield* secretLeaves(item);
}

function stringsIn(json: unknown): string[] {
  if (typeof json === "string") return [json];
  return typeof json === "object" && json !== null ? Object.values(json).flatMap(stringsIn) : [];
}

/**
 * The ways in which a provider may repeat a secret: as it is, quoted inside JSON, or, if it is a JSON document
 * itself, reformatted or taken apart.
 */
export function spellingsOf(text: string): string[] {
  let parts: string[] = [];
  try {
    if (/^\s*[[{]/.test(text)) parts = stringsIn(JSON.parse(text)).filter(({ length }) => length >= SHORTEST_EMBEDDED);
  } catch {
    // Then it is no document.
  }
  return [text, ...parts].flatMap((part) => [part, JSON.stringify(part).slice(1, -1)]);
}

/** The shape of the objects that a shape holds, below any arrays. */
function itemShape(shape: Shape | undefined): Shape | undefined {
  return shape && "element" in shape && shape.kind !== "map" ? itemShape(shape.element) : shape;
}

function addPlaces(places: SecretPlaces, outer: Shape | undefined, value: PropertyValue): SecretPlaces {
  if (isSecret(value)) places.whole = true;
  else if (isArray(value)) for (const item of value) addPlaces(places, outer, item);
  else if (isMap(value)) {
    const shape = itemShape(outer);
    for (const [name, item] of value) {
      if (!containsSecret(item)) continue;
      const property = shape?.kind === "object" ? propertyNamed(shape, name) : undefined;
      const key = property?.field.name ?? name.normalize("NFC");
      const inner = shape?.kind === "map" ? shape.element : property?.shape;
      places.inside.set(key, addPlaces(places.inside.get(key) ?? { whole: false, inside: new Map() }, inner, item));
    }
  }
  return places;
}

/** The keys of each map that lies within a secret. Those of an object are the schema's. */
function* secretKeys(outer: Shape | undefined, value: PropertyValue, isWithin: boolean): Generator<string> {
  const [plain, shape, isHidden] = [reveal(value), itemShape(outer), isWithin || isSecret(value)];
  if (isArray(plain)) for (const item of plain) yield* secretKeys(outer, item, isHidden);
  if (!isMap(plain)) return;
  for (const [name, item] of plain) {
    if (isHidden && shape?.kind !== "object") yield name.normalize("NFC");
    const inner =
      shape?.kind === "object" ? propertyNamed(shape, name)?.shape : shape?.kind === "map" ? shape.element : shape;
    yield* secretKeys(inner, item, isHidden);
  }
}

export function secrecyOf(shape: Shape, inputs: PropertyValue): Secrecy {
  if (!containsSecret(inputs)) return NO_SECRETS;
  const texts = [...secretLeaves(inputs)].flatMap((leaf) => {
    if (typeof leaf === "number") return String(leaf).length >= FEWEST_DIGITS ? [String(leaf)] : [];
    return typeof leaf === "string" && leaf !== "" ? [leaf] : [];
  });
  return {
    places: addPlaces({ whole: false, inside: new Map() }, shape, inputs),
    texts: new Set(texts.flatMap(spellingsOf).map((text) => text.normalize("NFC"))),
    keys: new Set(secretKeys(shape, inputs, false)),
  };
}

function markWithin(shape: Shape, value: PropertyValue): PropertyValue {
  if (value === null || typeof value !== "object" || isSpecial(value)) return value;
  if (shape.kind === "single") return markWithin(shape.element, value);
  if (shape.kind === "object") return isMap(value) ? markSensitive(shape, value) : value;
  if (!("element" in shape)) return value;
  const mark = (item: PropertyValue): PropertyValue => markWithin(shape.element, item);
  return isArray(value) ? value.map(mark) : new Map([...value].map(([key, item]) => [key, mark(item)]));
}

/** The inputs with each sensitive or write-only one made secret, since Pulumi stores inputs as well as outputs. */
export function markSensitive(shape: ObjectShape, inputs: PropertyMap): PropertyMap {
  const marked = [...inputs].map(([name, value]): [string, PropertyValue] => {
    const property = propertyNamed(shape, name);
    if (!property || value === null) return [name, value];
    return [
      name,
      property.field.sensitive || property.field.writeOnly ? secret(value) : markWithin(property.shape, value),
    ];
  });
  return new Map(marked);
}
