// What the host must mind where one Terraform field has two names.
import {
  isSecret,
  type PropertyMap,
  type PropertyValue,
  propertyAt,
  reveal,
  sameProperties,
  stepsOf,
} from "../../projection/property-value.js";
import { type ObjectShape, propertyNamed, type Shape } from "../../projection/shape.js";
import type { InputDiagnostic } from "../../projection/to-config.js";
import { parsePattern, startsWith } from "../../values/path.js";

/**
 * For `ignoreChanges` under the old name, the engine copies the old input back in, beside the new name that the
 * program has moved to. `Check` is not told the option, so it leaves such a clash for `Diff` to decide.
 */
export function mayBeRestored({ path, clash = [] }: InputDiagnostic, olds: PropertyMap, news: PropertyMap): boolean {
  return clash.some((name) => {
    const at = (inputs: PropertyMap): PropertyValue => [...path, name].reduce<PropertyValue>(propertyAt, inputs);
    return sameProperties(at(olds), at(news));
  });
}

export function isIgnoredClash({ path, clash = [] }: InputDiagnostic, ignoreChanges: readonly string[]): boolean {
  return clash.some((name) => ignoreChanges.some((text) => startsWith([...path, name], parsePattern(text))));
}

/** The stored outputs that are secret and have another name. The engine applies `additionalSecretOutputs` to one. */
export function secretUnderOneName(shape: ObjectShape, outputs: PropertyMap): [string, PropertyValue][] {
  return [...outputs].filter(([name, value]) => {
    const field = propertyNamed(shape, name)?.field;
    const hasAnother = field && shape.forms.get(field.name)?.some((form) => form.name !== name);
    return hasAnother && !field.sensitive && isSecret(value);
  });
}

/** Whether `stored` has a field under one of its names and not under another. */
export function lacksForm(shape: Shape, stored: PropertyValue, wanted: PropertyValue): boolean {
  if (reveal(stored) === null || reveal(wanted) === null) return false;
  const at = (inner: Shape, step: string | number): boolean =>
    lacksForm(inner, propertyAt(stored, step), propertyAt(wanted, step));
  if (shape.kind === "single") return lacksForm(shape.element, stored, wanted);
  if (shape.kind !== "object") return "element" in shape && stepsOf(wanted).some((step) => at(shape.element, step));
  const retired = new Set([...shape.retired.values()].map(({ field }) => field));
  return [...shape.properties.values()].some((property) => {
    const { name, field } = property;
    if (propertyAt(wanted, name) === null) return false;
    if (propertyAt(stored, name) !== null) return at(property.shape, name);
    return retired.has(field) || shape.forms.get(field.name)?.length !== 1;
  });
}
