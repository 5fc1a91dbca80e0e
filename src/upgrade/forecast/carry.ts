// What an input becomes when a resource that it comes from changes. A state records only which resource that is, so the
// output is recognized by its value.
import {
  COMPUTED,
  containsSecret,
  isArray,
  isMap,
  isSecret,
  type PropertyMap,
  type PropertyValue,
  propertyAt,
  reveal,
  sameProperties,
  secret,
  stepsOf,
} from "../../projection/property-value.js";

/** A resource's outputs as they are stored, and as they are planned. */
export interface Outputs {
  readonly stored: PropertyMap;
  readonly planned: PropertyMap;
}

/** An output, or a part of one. */
interface Part {
  readonly old: PropertyValue;
  readonly now: PropertyValue;
  readonly changes: boolean;
}

/** A shorter text turns up inside others by chance. */
const SHORTEST_PIECE = 4;

const isBlank = (value: PropertyValue): boolean =>
  value === null || value === "" || ((isMap(value) || isArray(value)) && stepsOf(value).length === 0);

function partsOf(stored: PropertyValue, planned: PropertyValue): Part[] {
  const [old, now] = [reveal(stored), reveal(planned)];
  const below = stepsOf(old).flatMap((step) => {
    const child = now === COMPUTED ? now : propertyAt(now, step);
    return partsOf(propertyAt(old, step), isSecret(planned) ? secret(child) : child);
  });
  return [{ old, now: planned, changes: !sameProperties(old, now) && !(isBlank(old) && isBlank(now)) }, ...below];
}

/** An output that only the new version has cannot be where a stored input came from. */
const allParts = ({ stored, planned }: Outputs): Part[] =>
  [...stored].flatMap(([name, value]) => (name.startsWith("__") ? [] : partsOf(value, planned.get(name) ?? null)));

export const changesOutputs = (outputs: Outputs): boolean => allParts(outputs).some(({ changes }) => changes);

/** The input as the program would give it next, or undefined if that cannot be told. */
export function carry(input: PropertyValue, sources: readonly Outputs[]): PropertyValue | undefined {
  const bySource = sources.map((source) => allParts(source).filter(({ old }) => !isBlank(old)));
  const parts = bySource.flat();
  const recognized = new Set<Part>();
  let isInDoubt = false;

  function next(given: PropertyValue, isWhole: boolean): PropertyValue {
    const value = reveal(given);
    // A number or a boolean inside a larger input is no sign of where it came from.
    if (isBlank(value) || (!isWhole && typeof value !== "string" && typeof value !== "object")) return given;
    const same = parts.filter(({ old }) => sameProperties(old, value));
    const isPiece = ({ old }: Part): boolean =>
      typeof value === "string" && typeof old === "string" && old.length >= SHORTEST_PIECE && value.includes(old);
    const found = same.length > 0 ? same : parts.filter(isPiece);
    for (const part of found) recognized.add(part);
    const [changed] = found.filter(({ changes }) => changes);
    let result = value;
    if (changed) {
      const isOne = found.every(
        ({ now, changes }) => (changes || same.length === 0) && (!changes || sameProperties(now, changed.now)),
      );
      // Only the program knows how it builds a text around a piece, but around an unknown it builds an unknown.
      isInDoubt ||= !isOne || (same.length === 0 && reveal(changed.now) !== COMPUTED);
      result = changed.now;
    } else if (same.length === 0 && isArray(value)) result = value.map((item) => next(item, false));
    else if (same.length === 0 && isMap(value))
      result = new Map([...value].map(([key, item]) => [key, next(item, false)]));
    return isSecret(given) || (changed && containsSecret(given)) ? secret(result) : result;
  }

  const carried = next(input, true);
  const isEachRecognized = bySource.every((own) => own.some((part) => recognized.has(part)));
  return isEachRecognized && !isInDoubt ? carried : undefined;
}
