import { toDouble } from "../values/number.js";
import { sortSets } from "../values/order.js";
import { childAt, isEmpty, isUnknown, itemsOf, unwrap, type Value } from "../values/value.js";
import { COMPUTED, type PropertyMap, type PropertyValue, secret } from "./property-value.js";
import { holdsSecretText, isSecretNumber, NO_SECRETS, type Secrecy } from "./secrecy.js";
import type { ObjectShape, Property, Shape } from "./shape.js";

const DYNAMIC: Shape = { kind: "dynamic" };

/** Which of a field's properties to write, given its value. */
type Choose = (forms: readonly Property[], value: Value) => readonly Property[];

const within = (secrecy: Secrecy, key: string): Secrecy =>
  secrecy.places ? { ...secrecy, places: secrecy.places.inside.get(key) } : secrecy;

function project(shape: Shape, wrapped: Value, secrecy: Secrecy, choose: Choose): PropertyValue {
  const value = unwrap(wrapped);
  if (secrecy.places?.whole) return hide(project(shape, value, NO_SECRETS, choose));
  if (isUnknown(value)) return COMPUTED;
  if (shape.kind === "single") return project(shape.element, childAt(value, 0), secrecy, choose);
  if (shape.kind === "wrapped") return value === null ? [] : [project(shape.element, value, secrecy, choose)];
  if (typeof value === "string") return holdsSecretText(secrecy, value) ? secret(value) : value;
  if (typeof value !== "object" || value === null) return value;
  if (value.kind === "number") {
    const number = toDouble(value) ?? value.text;
    return isSecretNumber(secrecy, String(number)) ? secret(number) : number;
  }

  const inner = (step: number): Shape =>
    (shape.kind === "tuple" ? shape.elements[step] : "element" in shape ? shape.element : undefined) ?? DYNAMIC;
  if (value.kind !== "object") return itemsOf(value).map((item, index) => project(inner(index), item, secrecy, choose));
  if (shape.kind === "object")
    return new Map([...projectObject(shape, value, secrecy, choose)].filter(([, item]) => item !== null));
  if (secrecy.keys.size > 0 && [...value.entries.keys()].some((key) => secrecy.keys.has(key)))
    return secret(project(shape, value, NO_SECRETS, choose));
  return new Map([...value.entries].map(([key, item]) => [key, project(inner(0), item, within(secrecy, key), choose)]));
}

const hide = (value: PropertyValue): PropertyValue => (value === null ? null : secret(value));

function projectObject(
  shape: ObjectShape,
  object: Value,
  secrecy: Secrecy,
  choose: Choose,
): Map<string, PropertyValue> {
  const properties = new Map<string, PropertyValue>();
  for (const [name, forms] of shape.forms) {
    const value = childAt(object, name);
    for (const property of choose(forms, value)) {
      const { sensitive } = property.field;
      const shown = project(property.shape, value, sensitive ? NO_SECRETS : within(secrecy, name), choose);
      properties.set(property.name, sensitive ? hide(shown) : shown);
    }
  }
  return properties;
}

const outputForms: Choose = (forms) => forms.filter(({ output }) => output !== "never");

/**
 * A state or a plan as a program sees it. An absent output is null at the top level and left out below it:
 * in a preview, Pulumi's SDKs take a missing output for one that is not yet known.
 */
export function toOutputs(shape: ObjectShape, state: Value, secrecy: Secrecy): Map<string, PropertyValue> {
  return projectObject(shape, sortSets(state), secrecy, outputForms);
}

/** A value that is no resource's state, such as the result of a function. */
export function toProperty(shape: Shape, value: Value): PropertyValue {
  return project(shape, sortSets(value), NO_SECRETS, outputForms);
}

/** The inputs that a program would give to arrive at a configuration. */
export function toInputs(shape: ObjectShape, config: Value): PropertyMap {
  const preferred: Choose = (forms, value) => {
    const fits = forms.filter(
      (form) => form.input !== "never" && (form.shape.kind !== "single" || itemsOf(value).length < 2),
    );
    return value === null || (forms[0]?.field.kind === "block" && isEmpty(value)) ? [] : fits.slice(0, 1);
  };
  return projectObject(shape, sortSets(config), NO_SECRETS, preferred);
}
